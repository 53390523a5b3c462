// What a dump's files say about its kernels.
#pragma once

#include "inspect/kernels.h"
#include "ir/module.h"

// Each Kernel, from the last stage that is there. Completes the dump's own fields too.
// Appends the device functions of a relocatable cubin to `functions`, unless that is nullptr.
GPtrArray *read_dump(Dump *dump, GPtrArray *functions);

// One of the bitcode stages, in a context of its own, which dump_module_free ends.
LLVMModuleRef dump_module(const Dump *dump, DumpStage stage);
void dump_module_free(LLVMModuleRef module);

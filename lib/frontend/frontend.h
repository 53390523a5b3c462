// The front-end stages. Each adds the files that it reads to `dependencies`.
#pragma once

#include "options/options.h"
#include "toolchain/arch.h"

typedef enum { SOURCE_CUDA, SOURCE_C, SOURCE_IR, SOURCE_UNKNOWN } SourceKind;

// By its suffix, unless -x cu is given.
SourceKind source_kind(const char *source, const Options *options);

// A .cu, .c, .ll, .bc or .mlir file to .codegen.bc.
GBytes *device_ir_stage(const char *source, const Options *options, const Arch *arch,
                        Words *dependencies);

// A .cu or .c file to the JSON of interface/interface.h.
GBytes *interface_stage(const char *source, const Options *options, const Arch *arch,
                        Words *dependencies);

// The host half of a .cu file to bitcode, with a placeholder for its fatbin.
GBytes *host_ir_stage(const char *source, const Options *options, Words *dependencies);

// That bitcode to an object; `path` is for errors.
GBytes *host_object_stage(GBytes *bitcode, const char *path, const Options *options);

// A .cu file to PTX through nvcc itself, for the kernels that a tuning file takes from it.
GBytes *nvcc_ptx_stage(const char *source, const Options *options, const Arch *arch,
                       Words *dependencies);

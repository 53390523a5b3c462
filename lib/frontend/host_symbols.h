// Gives function templates the symbols that the host compiler gives them.
//
// The Itanium ABI mangles a specialisation with its template's signature as written, and GCC and
// clang disagree on expressions in it, such as std::is_integral<T>::value. GCC 14 and later also
// mangle constraints and `auto` parameters. clang's symbol lacks the information to derive GCC's.
// So if such a symbol can link objects, nvcc compiles the host side and its symbols are read.
#pragma once

#include "clang/compile.h"
#include "ir/module.h"

// Renames references and adds aliases to definitions. Fails if a symbol has no unique counterpart.
// `dependencies` lists the files that the source read.
void match_host_symbols(LLVMModuleRef module, const Compile *compile, const Words *dependencies);

// The clang flags that make an object link and run with those of the host compiler.
#pragma once

#include "clang/compile.h"

// For both sides of a CUDA C++ source, precompiled headers included, so the flags must not depend
// on the source.
void add_host_abi_flags(Words *command, const Compile *compile);

// Appends `options->host_flags`, then the flags that must override them.
void add_user_host_flags(Words *command, const Options *options);

// The major version of the GCC whose C++ library the host compiler uses.
int get_gcc_major_version(const Options *options);

// "17" for C++17.
const char *get_cpp_standard(const Options *options);

// Returns true if the source is compiled as C++20 or later.
static inline bool uses_cpp20(const Options *options) {
    return get_cpp_standard(options)[0] == '2';
}

// clang's command line.
#pragma once

#include "clang/compile.h"
#include "support/process.h"

// The program and every flag that a source shares with its precompiled headers. It leaves out the
// user's macros, folders and pre-included files, the language and the files to read and write.
Words *clang_command(const Compile *compile);

// The program and the flags that turn the host half's bitcode into an object.
Words *clang_host_object_command(const Options *options);

// The user's include folders, without those that clang_command has already.
Words *user_include_flags(const Options *options);

// Runs clang on `input`, which ends the command, adding to `dependencies` each file that it reads.
Outcome clang_run(const Words *command, const char *input, const char *output, Words *dependencies);

// Adds each argument behind -Xclang.
#define words_add_cc1(words, ...) add_cc1_list(words, (const char *const[]){__VA_ARGS__, NULL})
void add_cc1_list(Words *command, const char *const *arguments);

// What an #include names, and whether that is worth precompiling.
#pragma once

#include "clang/compile.h"
#include "pch/directives.h"

typedef enum {
    HEADER_USER,     // found beside its includer, or in one of the user's folders
    HEADER_IDLE,     // the prelude has read it, and reading it again does nothing
    HEADER_LIGHT,    // of the C library, or as cheap
    HEADER_STANDARD, // of the C++ library
    HEADER_TOOLKIT,
    HEADER_OTHER, // of some other library on the system
} HeaderKind;

typedef struct {
    HeaderKind kind;
    const char *name; // as spelt
    const char *path; // of a user's header; else NULL
    const char *line; // an #include that finds the same file from the cache's folder
} Include;

typedef struct {
    const Words *folders; // the user's include flags
    const char *toolkit_folder;
    const Words *in_prelude; // files
    Words *precompiled;      // lines of the includes that a layer has already
} Resolver;

// `folders` are the user's include flags, and `in_prelude` the files that the prelude read.
Resolver resolver_new(const Options *options, const Words *folders, const Words *in_prelude);

Include resolve_name(const Resolver *resolver, const char *includer, const char *name,
                     bool is_quoted);

// False for a directive that is not a plain #include.
bool resolve_include(const Resolver *resolver, const char *includer, const Directive *directive,
                     Include *include);

// Whether reading it, and what it includes, costs more than loading one more layer.
// A library's header counts from the kind `least` up.
bool is_heavy(const Resolver *resolver, const Include *include, HeaderKind least);

// PyTorch's headers lie in the user's folders, but work in any order as a library's do.
bool is_pytorch(const char *name);

// The #include that stands for -include.
char *pre_include_line(const char *name);

// The flag that hides from __FILE__ how these lines spell a relative path.
char *relative_prefix_map(void);

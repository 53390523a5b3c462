// The files through which the build steps of one source agree on the fallback to nvcc. A build
// graph is fixed, so every step still runs and writes its output:
//
//   <flags stem>.<digest>.origin   the arguments that compile a source, from its device parse
//   <fatbin>.origin      the path of that file, and the fatbin's images
//   a placeholder        replaces bitcode or a host object that clang's stages did not make
//   <output>.fallback    says that nvcc made this PTX, cubin or object, and why
//   <output>.pinned      says that this dump has code which nvcc would not have, such as an
//   override
#pragma once

#include "options/options.h"

// Always renews the file's mtime, so that the next steps run again.
void write_placeholder(const char *path, const char *cause);

// The cause in a placeholder; null for any other file.
char *read_placeholder(const char *path);

// The path of a dump without its stage suffix; null if it has none.
char *get_dump_stem(const char *dump);

// `arguments` may be null, to remove the file.
void write_origin(const Options *options, const char *dump, const Words *arguments);

// The path of the origin file of the dump's source; null if there is none.
char *find_origin(const Options *options, const char *dump);

// Whether any dump of that source and architecture is pinned.
bool is_source_pinned(const char *dump);

typedef enum { OUTPUT_STAGED, OUTPUT_FROM_NVCC, OUTPUT_PINNED } OutputStatus;

// `cause` is only for OUTPUT_FROM_NVCC.
void record_output_status(const char *output, OutputStatus status, const char *cause);
bool is_output_pinned(const char *output);

// Null unless nvcc made the output. Empty if it was asked to.
char *read_fallback_cause(const char *output);

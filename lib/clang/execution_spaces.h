// What the text of a source file suggests about a position in it. This is a lexical estimate, which
// only selects the warnings to print.
#pragma once

typedef struct {
    const char *path;
    long line, column; // from 1
} SourcePosition;

typedef enum { SPACE_HOST_ONLY, SPACE_DEVICE_ONLY, SPACE_BOTH } ExecutionSpace;

// That of the innermost function around the position that names one. A macro counts if its name is
// in capitals and holds DEVICE, GLOBAL, KERNEL or HOST.
ExecutionSpace guess_execution_space(SourcePosition position);

// Whether the file has a pragma that suppresses warnings of nvcc's front end.
bool has_diagnostic_pragma(const char *path);

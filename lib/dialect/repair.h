// Rewrites what nvcc takes and clang refuses, in a copy of the source, guided by clang's errors.
// A repair keeps every line where it is. If it guesses wrongly, the next compile fails too.
#pragma once

#include "dialect/report.h"

// An error, with the notes that follow it.
typedef struct {
    const Diagnostic *error;
    const Diagnostic *notes;
    guint note_count;
    bool in_device_half;
} Fault;

typedef struct {
    const char *message; // a regular expression
    void (*repair)(const Fault *fault);
} Repair;

// Each list ends with an empty entry.
extern const Repair syntax_repairs[], variable_repairs[], assembly_repairs[], pragma_repairs[],
    execution_space_repairs[], constant_repairs[], template_repairs[];

// Patterns for balanced brackets. Each takes one group.
#define ANGLES "(<(?:[^<>;{}()]|(?-1))*>)"
#define PARENTHESES "(\\((?:[^()]++|(?-1))*\\))"

#define UNROLL_PRAGMA "#[ \\t]*pragma[ \\t]+(no)?unroll\\b"

// Stands in the text of a repair that may be wrong. clang quotes the line if it is.
#define GUESS_MARK "gpu_stages.guess"

// Whether the innermost braces around `at` belong to a template, or lie inside one.
bool is_in_template_body(const char *text, const char *at);

bool says(const Diagnostic *diagnostic, const char *pattern);

// The first note that matches, or NULL.
const Diagnostic *find_note(const Fault *fault, const char *pattern);

// The groups of a pattern that matches at exactly this point, the whole match first. NULL if
// it does not match, or if the point is NULL.
char **match_at(const char *at, const char *pattern);

// Where the first match of a pattern starts in the text shortly before a place, or NULL.
const char *match_before(Place place, const char *pattern);

// Puts the repaired files into `edited`. False if no error had a repair. `may_guess` allows the
// lists whose repairs can write GUESS_MARK.
bool repair_sources(const char *diagnostics, bool device_half, bool may_guess, GHashTable *edited);

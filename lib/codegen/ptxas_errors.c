#include "codegen/ptxas_errors.h"

#include "support/demangle.h"
#include "support/fail.h"

#include <stdio.h>

// The first row that matches ptxas's words counts.
static const struct {
    const char *pattern, *cure;
} cures[] = {
    {"too much shared data",
     "Static shared memory ends at 48 KB; use less, or take it as dynamic shared memory."},
    {"too much parameter space", "Pass the large argument through a pointer."},
    {"too much (global )?constant data",
     "Constant memory ends at 64 KB; move data to global memory."},
    {"too much local|stack size", "Make its local arrays smaller, or move them to global memory."},
    {"[Ii]nsufficient registers|[Rr]egister allocation failed",
     "Allow it more registers, through -maxrregcount or its launch bounds."},
    {"Unresolved extern|unresolved",
     "Define it in this file, or use separable compilation (-rdc=true)."},
    {"Unsupported \\.version|requires PTX ISA|does not support \\.target",
     "It needs a newer PTX version; use a newer CUDA toolkit."},
    {"not supported on \\.target|requires \\.target|cannot be compiled for architecture|higher "
     "than default SM",
     "Set this source's GPU_ARCHITECTURES to those that have it; some need a suffix, as in 90a."},
    {"Unknown option|not defined for option|Unknown arch",
     "Correct the flags given with -Xptxas, or the architecture."},
    {"32[- ][Bb]it|\\.address_size", "Generate it for 64-bit addresses."},
    {"[Ww]arning.* as error|is used for function|spilled",
     "Cure that, or do not make it an error."},
    {"",
     "Correct it where it is inline assembly or your own PTX. Otherwise write that code another "
     "way; for a .cu file, GPU_FRONTEND nvcc avoids LLVM."},
};

// The first group of the first match, or NULL.
static char *find(const char *pattern, const char *text) {
    GMatchInfo *match = NULL;
    return g_regex_match(g_regex_new(pattern, G_REGEX_RAW, 0, NULL), text, 0, &match)
               ? g_match_info_fetch(match, 1)
               : NULL;
}

// NULL past the last.
static const char *line_start(const char *text, long number) {
    for (; text && number > 1; number--)
        text = (text = strchr(text, '\n')) ? text + 1 : NULL;
    return text;
}

// The function whose heading or body holds that place; NULL outside all.
static char *function_at(const char *ptx, const char *place) {
    g_autofree char *before = g_strndup(ptx, (size_t)(place - ptx) + strcspn(place, "\n"));
    g_autoptr(GRegex) heading =
        g_regex_new("(?m)^\\}|^[.\\w\\h]*\\.(?:entry|func)\\s+(?:\\([^)]*\\)\\s*)?([\\w$%]+)",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    char *name = NULL;
    for (g_regex_match(heading, before, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        name = g_match_info_fetch(match, 1);
    return name && *name ? name : NULL;
}

static const char *cure_for(const char *messages) {
    size_t row = 0;
    while (!g_regex_match_simple(cures[row].pattern, messages, G_REGEX_RAW, 0))
        row++;
    return cures[row].cure;
}

void report_ptxas(const Outcome *outcome, const char *ptx, const char *path, const Arch *arch) {
    fputs(outcome->messages, stderr);
    if (!outcome->failure)
        return;
    const char *first = find("(.*\\b(?:error|fatal) *:.*)", outcome->messages);
    first = first ? first : "";
    const char *named = find("(?:[Ff]unction|kernel) '([^']+)' uses", first);
    const char *number = named ? NULL : find(", line (\\d+);", first);
    const char *line = number ? line_start(ptx, whole_number(number)) : NULL;
    const char *function = line ? function_at(ptx, line) : named;
    const char *quoted = line ? g_strstrip(g_strndup(line, MIN(strcspn(line, "\n"), 200))) : NULL;
    (outcome->was_killed ? fail_transiently : fail)(
        "%s: %s%s%sptxas %s for %s%s%s\n%s", path, function ? "in " : "",
        function ? demangle(function) : "", function ? ": " : "", outcome->failure, arch->name,
        quoted ? ", at: " : "", quoted ? quoted : "", cure_for(first));
}

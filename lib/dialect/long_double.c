#include "dialect/long_double.h"

#include "dialect/project_files.h"
#include "support/fail.h"
#include "support/file.h"

#define LONG_DOUBLE "\\b(?:long\\s+double|double\\s+long)\\b"

// The alternatives before (*SKIP) consume comments and the harmless uses.
static const char stored_pattern[] =
    "(?://.*|/\\*[\\s\\S]*?\\*/"
    "|(?<!sizeof|alignof|alignas|sizeof |alignof )\\(\\s*(?:const\\s+)?" LONG_DOUBLE
    "\\s*\\w*\\s*(?=[,)])"
    "|,\\s*(?:const\\s+)?" LONG_DOUBLE "(?:\\s+\\w+\\s*(?=[,)])|\\s*\\))"
    "|_cast\\s*<\\s*" LONG_DOUBLE "\\s*>"
    "|" LONG_DOUBLE "\\s+(?:operator\\b|\\w+\\s*(?=\\()))(*SKIP)(*FAIL)|" LONG_DOUBLE;

bool needs_narrow_long_double(const char *diagnostics) {
    return strstr(diagnostics, "requires 128 bit size 'long double' type support") ||
           strstr(diagnostics, "requires 128 bit size 'const long double' type support");
}

void reject_stored_long_double(const Compile *compile, const Words *dependencies) {
    g_autoptr(GRegex) regex =
        g_regex_new(stored_pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, nullptr);
    g_autoptr(GPtrArray) files = select_project_files(compile->options, dependencies);
    for (guint i = 0; i < files->len; i++) {
        const char *path = word_at(files, i);
        // The C library's headers are no project's.
        g_autoptr(GBytes) text =
            g_regex_match_simple("^/usr/include/([^/]*$|[^/]*-linux-gnu/)", path, G_REGEX_RAW, 0)
                ? nullptr
                : try_read_file(path);
        if (text && g_regex_match(regex, bytes_text(text), 0, nullptr))
            fail("%s: device code computes with 'long double', and %s may store one, whose size "
                 "would then "
                 "differ from the host's. Use double in device code.",
                 compile->source, path);
    }
}

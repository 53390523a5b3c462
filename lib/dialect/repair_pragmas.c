// Repairs for pragmas.
#include "dialect/repair.h"

// nvcc parses what the preprocessor wrote, so a macro can stand for a pragma, as in CUTLASS. All of
// the file's are repaired at once, because clang may stop before it meets the others.
static void quote_pragmas(const Fault *fault) {
    Place place = fault->error->place;
    if (*place.at != '#')
        return;
    for (const char *at = place.file->text; (at = strchr(at, '#')); at++) {
        g_auto(GStrv) pragma = match_at(at, "#[ \\t]*pragma[ \\t]+([^\"/\\\\\\r\\n]*)");
        if (pragma &&
            match_before(place_at(place, at), "\\bdefine[ \\t]+\\w+([ \\t]|\\\\\\r?\\n)+\\z"))
            edit_at(place_at(place, at), strlen(pragma[0]), "_Pragma(\"%s\")", pragma[1]);
    }
}

static void blank_line_at(Place place, const char *start) {
    if (start)
        blank_at(place_at(place, start), strcspn(start, "\r\n"));
}

// nvcc ignores an unrolling pragma that it cannot follow.
static void drop_this_unroll(const Fault *fault) {
    Place place = fault->error->place;
    blank_line_at(place, match_before(place, "#[ \\t]*pragma[ \\t]+(unroll\\b.*)?\\z"));
}

// Or one that no loop follows. Outside a function, the error is at the pragma itself.
static void drop_last_unroll(const Fault *fault) {
    Place place = fault->error->place;
    g_auto(GStrv) here = match_at(place.at, UNROLL_PRAGMA);
    blank_line_at(place,
                  here ? place.at
                       : match_before(place, UNROLL_PRAGMA ".*\\n(\\s|//.*\\n|/\\*.*\\*/)*\\z"));
}

// Such as CUTLASS_PRAGMA_UNROLL.
static void drop_unroll_macro(const Fault *fault) {
    Place place = fault->error->macro_use;
    const char *start =
        match_before(place, "(?i)\\b(\\w*unroll\\w*|_Pragma)\\s*" PARENTHESES "?(\\s|//.*\\n)*\\z");
    if (start)
        blank_at(place_at(place, start), (size_t)(place.at - start));
}

const Repair pragma_repairs[] = {
    {"^expected (expression|unqualified-id|member name|statement)", quote_pragmas},
    {"must be positive$|^expression is not an integral constant|^(duplicate|incompatible) "
     "directives",
     drop_this_unroll},
    {"^expected (a for, while, or do-while loop|statement|unqualified-id)", drop_last_unroll},
    {"^expected a for, while, or do-while loop", drop_unroll_macro},
    {NULL, NULL},
};

#include "dialect/repair.h"

enum { LOOK_BACK = 2000 }; // bytes; more than any declaration's specifiers take

static const Repair *const sure_repairs[] = {syntax_repairs,          variable_repairs,
                                             assembly_repairs,        pragma_repairs,
                                             execution_space_repairs, NULL};
static const Repair *const guesses[] = {constant_repairs, template_repairs, NULL};

// Source text need not be UTF-8.
static GMatchInfo *find(const char *pattern, const char *text, gssize length,
                        GRegexMatchFlags flags) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool found = g_regex_match_full(regex, text, length, 0, flags, &match, NULL);
    return found ? g_steal_pointer(&match) : NULL;
}

char **match_at(const char *at, const char *pattern) {
    g_autoptr(GMatchInfo) match = at ? find(pattern, at, -1, G_REGEX_MATCH_ANCHORED) : NULL;
    return match ? g_match_info_fetch_all(match) : NULL;
}

const char *match_before(Place place, const char *pattern) {
    gssize length = MIN(place.at - place.file->text, LOOK_BACK);
    g_autoptr(GMatchInfo) match = find(pattern, place.at - length, length, 0);
    int start = 0;
    return match && g_match_info_fetch_pos(match, 0, &start, NULL) ? place.at - length + start
                                                                   : NULL;
}

bool says(const Diagnostic *diagnostic, const char *pattern) {
    return g_regex_match_simple(pattern, diagnostic->message, G_REGEX_RAW, 0);
}

const Diagnostic *find_note(const Fault *fault, const char *pattern) {
    for (guint i = 0; i < fault->note_count; i++)
        if (says(&fault->notes[i], pattern))
            return &fault->notes[i];
    return NULL;
}

// Stops at the first repair that proposes an edit, and returns whether there was one.
static bool try_repairs(const Repair *const *lists, const Fault *fault, const Report *report) {
    const guint before = report_count_proposals(report);
    for (; *lists; lists++)
        for (const Repair *repair = *lists; repair->message; repair++) {
            if (!says(fault->error, repair->message))
                continue;
            repair->repair(fault);
            if (report_count_proposals(report) > before)
                return true;
        }
    return false;
}

bool repair_sources(const char *diagnostics, bool device_half, bool may_guess, GHashTable *edited) {
    Report report = report_parse(diagnostics, edited);
    const GArray *all = report.diagnostics;
    for (guint i = 0; i < all->len; i++) {
        const Diagnostic *error = &g_array_index(all, Diagnostic, i);
        if (!error->is_error)
            continue;
        Fault fault = {error, error + 1, 0, device_half};
        while (i + 1 + fault.note_count < all->len && !fault.notes[fault.note_count].is_error)
            fault.note_count++;
        if (!try_repairs(sure_repairs, &fault, &report) && may_guess)
            try_repairs(guesses, &fault, &report);
    }
    return report_finish(&report);
}

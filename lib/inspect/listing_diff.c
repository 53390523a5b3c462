#include "inspect/listing_diff.h"

#include "inspect/numbering.h"
#include "inspect/text.h"
#include "support/file.h"
#include "support/process.h"

static char *run_diff(const char *old, const char *new) {
    g_autoptr(GBytes) old_bytes = text_bytes(old);
    g_autoptr(GBytes) new_bytes = text_bytes(new);
    g_auto(Scratch) old_file = scratch_new(old_bytes);
    g_auto(Scratch) new_file = scratch_new(new_bytes);
    g_autoptr(GPtrArray) command = words_new();
    words_add(command, "diff", "-a", "-U2", old_file.path, new_file.path);
    const Outcome outcome = run_command(command);
    if (!starts_with(outcome.messages, "--- "))
        report_outcome(&outcome, command, "comparing two listings");
    return outcome.messages;
}

static void append_line(GString *out, char mark, const GPtrArray *listing, guint number) {
    g_autofree char *text =
        printable(number - 1 < listing->len ? line_at(listing, number - 1)->text : "");
    g_string_append_printf(out, "%c%s\n", mark, text);
}

// The hunks are of the text without numbers; the reader gets the lines as they are in the dumps.
static void append_hunks(GString *out, const char *hunks, const GPtrArray *old,
                         const GPtrArray *new) {
    g_auto(GStrv) lines = g_strsplit_set(strstr(hunks, "\n@@") + 1, "\n", -1);
    guint old_number = 0;
    guint new_number = 0;
    for (char **line = lines; *line && **line; line++) {
        if (**line == '@') {
            old_number = (guint)strtoul(strchr(*line, '-') + 1, NULL, 10);
            new_number = (guint)strtoul(strchr(*line, '+') + 1, NULL, 10);
            g_string_append_printf(out, "%s\n", *line);
        } else if (**line == '-') {
            append_line(out, '-', old, old_number++);
        } else {
            append_line(out, **line, new, new_number++);
            old_number += **line == ' ';
        }
    }
}

static bool have_same_lines(const GPtrArray *old, const GPtrArray *new) {
    guint same = 0;
    while (same < MIN(old->len, new->len) &&
           g_str_equal(line_at(old, same)->text, line_at(new, same)->text))
        same++;
    return same == MAX(old->len, new->len);
}

bool append_listing_diff(GString *out, const GPtrArray *old, const GPtrArray *new,
                         DumpStage stage) {
    if (have_same_lines(old, new))
        return false;
    // The second form tells listings apart that only wire the same instructions differently.
    char *(*const forms[])(const GPtrArray *, DumpStage) = {unnumbered_text, renumbered_text};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *old_text = forms[i](old, stage);
        g_autofree char *new_text = forms[i](new, stage);
        if (!g_str_equal(old_text, new_text)) {
            g_autofree char *hunks = run_diff(old_text, new_text);
            append_hunks(out, hunks, old, new);
            return true;
        }
    }
    return false;
}

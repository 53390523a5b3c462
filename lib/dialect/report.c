#include "dialect/report.h"
#include "support/file.h"
#include "support/words.h"

#include <stdlib.h>

typedef struct {
    size_t offset, length;
    char *text;
} Edit;

static void clear_edit(void *edit) {
    g_free(((Edit *)edit)->text);
}

static void clear_diagnostic(void *diagnostic) {
    g_free(((Diagnostic *)diagnostic)->message);
}

static GArray *array_new(guint element_size, GDestroyNotify clear) {
    GArray *array = g_array_new(false, false, element_size);
    g_array_set_clear_func(array, clear);
    return array;
}

static void free_file(void *data) {
    SourceFile *file = data;
    g_array_unref(file->edits);
    g_free(file->text);
    g_free(file->path);
    g_free(file);
}

// NULL for what clang names but is no file, such as "<scratch space>".
static SourceFile *find_file(const Report *report, const char *path) {
    SourceFile *file = g_hash_table_lookup(report->files, path);
    if (file)
        return file;
    const char *edited = g_hash_table_lookup(report->edited, path);
    g_autoptr(GBytes) contents = edited ? text_bytes(edited) : try_read_file(path);
    if (!contents)
        return NULL;
    file = g_new(SourceFile, 1);
    *file = (SourceFile){g_strdup(path), g_strdup(bytes_text(contents)),
                         array_new(sizeof(Edit), clear_edit)};
    g_hash_table_insert(report->files, file->path, file);
    return file;
}

// Lines and columns count from 1. NULL if the text has no such place, as after a #line.
static const char *find_position(const char *text, size_t line, size_t column) {
    for (; text && line > 1; line--) {
        text = strchr(text, '\n');
        text = text ? text + 1 : NULL;
    }
    return text && column > 0 && column <= strcspn(text, "\n") + 1 ? text + column - 1 : NULL;
}

enum { PATH = 1, LINE, COLUMN, SEVERITY, MESSAGE };

static Place find_place(const Report *report, char **fields) {
    SourceFile *file = find_file(report, fields[PATH]);
    return (Place){file, file ? find_position(file->text, strtoul(fields[LINE], NULL, 10),
                                              strtoul(fields[COLUMN], NULL, 10))
                              : NULL};
}

// Whether the name at a place in a macro's definition is one of its parameters.
static bool is_parameter(Place place) {
    const char *start = place.file->text;
    const char *definition = g_strrstr_len(start, place.at - start, "define");
    g_autofree char *text = definition ? g_strndup(definition, strcspn(definition, ")") + 1) : NULL;
    g_autofree char *pattern = g_strdup_printf("^define\\s+\\w+\\((.*\\W)?%.*s\\W",
                                               (int)identifier_length(place.at), place.at);
    return starts_with(place.at, "__VA_ARGS__") ||
           (text && identifier_length(place.at) > 0 &&
            g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_DOTALL, 0));
}

// Code that is passed to a macro is repaired where it is written. A lone name is not code.
static void follow_expansion(Diagnostic *diagnostic, Place in_macro) {
    const char *rest = diagnostic->place.at + identifier_length(diagnostic->place.at);
    rest += strspn(rest, " \t");
    if (!is_parameter(in_macro) || *rest == ',' || *rest == ')')
        diagnostic->place = in_macro;
}

static void add_diagnostic(Report *report, char **fields) {
    GArray *all = report->diagnostics;
    Place place = find_place(report, fields);
    if (!place.at)
        return;
    if (all->len && g_str_has_prefix(fields[MESSAGE], "expanded from macro ")) {
        follow_expansion(&g_array_index(all, Diagnostic, all->len - 1), place);
        return;
    }
    Diagnostic added = {g_str_equal(fields[SEVERITY], "error"), g_strdup(fields[MESSAGE]), place,
                        place};
    g_array_append_val(all, added);
}

static char *without_colours(const char *output) {
    g_autoptr(GRegex) colour = g_regex_new("\x1b\\[[0-9;]*m", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(colour, output, -1, 0, "", 0, NULL);
}

Report report_parse(const char *output, GHashTable *edited) {
    Report report = {array_new(sizeof(Diagnostic), clear_diagnostic),
                     g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_file), edited};
    g_autofree char *plain = without_colours(output);
    g_autoptr(GRegex) line = g_regex_new("^(.+?):(\\d+):(\\d+): (error|warning|note): (.*)$",
                                         G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool in_error = false;
    for (g_regex_match(line, plain, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) fields = g_match_info_fetch_all(match);
        if (!g_str_equal(fields[SEVERITY], "note"))
            in_error = g_str_equal(fields[SEVERITY], "error");
        if (in_error)
            add_diagnostic(&report, fields);
    }
    return report;
}

// A template gives the same error once for each instantiation.
static bool collide(const Edit *a, const Edit *b) {
    if (a->offset == b->offset && g_str_equal(a->text, b->text))
        return true;
    return a->offset < b->offset + b->length && b->offset < a->offset + a->length;
}

static void add_edit(GArray *edits, Edit edit) {
    guint earlier = 0;
    for (guint i = 0; i < edits->len; i++) {
        const Edit *other = &g_array_index(edits, Edit, i);
        if (collide(&edit, other)) {
            clear_edit(&edit);
            return;
        }
        earlier += other->offset + other->length <= edit.offset;
    }
    g_array_insert_val(edits, earlier, edit);
}

void edit_at(Place place, size_t length, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    place.file->proposals++;
    add_edit(place.file->edits, (Edit){(size_t)(place.at - place.file->text), length, text});
}

void blank_at(Place place, size_t length) {
    g_autofree char *text = g_strndup(place.at, length);
    edit_at(place, length, "%s", g_strcanon(text, "\r\n", ' '));
}

guint report_count_proposals(const Report *report) {
    guint count = 0;
    g_autoptr(GList) files = g_hash_table_get_values(report->files);
    for (const GList *each = files; each; each = each->next)
        count += ((const SourceFile *)each->data)->proposals;
    return count;
}

static char *edited_text(const SourceFile *file) {
    GString *text = g_string_new(NULL);
    size_t copied = 0;
    for (guint i = 0; i < file->edits->len; i++) {
        const Edit *edit = &g_array_index(file->edits, Edit, i);
        g_string_append_len(text, file->text + copied, (gssize)(edit->offset - copied));
        g_string_append(text, edit->text);
        copied = edit->offset + edit->length;
    }
    g_string_append(text, file->text + copied);
    return g_string_free(text, false);
}

bool report_finish(Report *report) {
    bool changed = false;
    g_autoptr(GList) files = g_hash_table_get_values(report->files);
    for (const GList *each = files; each; each = each->next) {
        const SourceFile *file = each->data;
        if (file->edits->len == 0)
            continue;
        g_hash_table_replace(report->edited, g_strdup(file->path), edited_text(file));
        changed = true;
    }
    g_array_unref(report->diagnostics);
    g_hash_table_unref(report->files);
    return changed;
}

SourcePosition get_position(Place place) {
    SourcePosition position = {place.file->path, 1, 1};
    for (const char *at = place.file->text; at < place.at; at++)
        position = *at == '\n'
                       ? (SourcePosition){position.path, position.line + 1, 1}
                       : (SourcePosition){position.path, position.line, position.column + 1};
    return position;
}

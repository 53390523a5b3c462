#include "inspect/listing.h"

static void clear_line(void *line) {
    g_free(((Line *)line)->text);
}

GArray *add_definition(Definitions *definitions, const char *name) {
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(Line));
    g_array_set_clear_func(lines, clear_line);
    g_hash_table_insert(definitions, g_strdup(name), lines);
    return lines;
}

void add_line(GArray *definition, char *text, Place place) {
    const Line line = {g_strchomp(text), place};
    g_array_append_val(definition, line);
}

static Definitions *read_definitions(const Dump *dump, DumpStage stage, Disassembler *sass) {
    Definitions *definitions =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    if (stage == SASS)
        read_sass_definitions(definitions, dump, sass);
    else if (stage == PTX)
        read_ptx_definitions(definitions, dump);
    else
        read_ir_definitions(definitions, dump, stage);
    return definitions;
}

static bool is_name_letter(char letter) {
    return g_ascii_isalnum(letter) || letter == '_' || letter == '$' || letter == '.';
}

typedef struct {
    Definitions *definitions;
    GPtrArray *found; // in the order of their first mention
    GHashTable *seen;
    GString *name;
} Reach;

static void reach_name(Reach *reach, const char *name) {
    GArray *definition = g_hash_table_lookup(reach->definitions, name);
    if (definition && g_hash_table_add(reach->seen, definition))
        g_ptr_array_add(reach->found, definition);
}

// IR puts unusual names in quotes.
static void reach_names_in(Reach *reach, const char *text) {
    for (const char *at = text; *at;) {
        const bool is_quoted = *at == '"';
        const char *start = at + is_quoted;
        for (at = start; *at && (is_quoted ? *at != '"' : is_name_letter(*at));)
            at++;
        if (at > start)
            reach_name(
                reach,
                g_string_append_len(g_string_truncate(reach->name, 0), start, at - start)->str);
        at += *at && (is_quoted || *at != '"');
    }
}

static GPtrArray *listing_of(Definitions *definitions, const Kernel *kernel) {
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) name = g_string_new(NULL);
    Reach reach = {definitions, found, seen, name};
    reach_name(&reach, kernel->symbol);
    GPtrArray *listing = g_ptr_array_new();
    for (guint i = 0; i < found->len; i++) {
        const GArray *lines = found->pdata[i];
        for (guint j = 0; j < lines->len; j++) {
            g_ptr_array_add(listing, &g_array_index(lines, Line, j));
            reach_names_in(&reach, g_array_index(lines, Line, j).text);
        }
    }
    return listing;
}

GPtrArray *list_kernel(Lister *lister, const Kernel *kernel, DumpStage stage) {
    for (DumpStage each = 0; lister->dump != kernel->dump && each < DUMP_STAGE_COUNT; each++)
        g_clear_pointer(&lister->stages[each], g_hash_table_unref);
    lister->dump = kernel->dump;
    if (!kernel->dump->files[stage])
        return g_ptr_array_new();
    if (!lister->stages[stage])
        lister->stages[stage] = read_definitions(kernel->dump, stage, &lister->sass);
    return listing_of(lister->stages[stage], kernel);
}

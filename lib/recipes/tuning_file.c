#include "recipes/tuning_file.h"

#include "recipes/sections.h"
#include "support/fail.h"
#include "support/file.h"

enum { TUNING_VERSION = 1 };

static void require_known_version(const Section *first, const char *path) {
    if (!g_str_equal(first->name, "tuning"))
        fail("%s is not a tuning file, which starts with [tuning]; name the file that a bundle's "
             "run wrote, not the spec",
             path);
    const char *version = section_text(first, "version", NULL);
    if (whole_number(version) != TUNING_VERSION)
        fail("%s has version %s, but these tools read version %d; update GPU Stages, or tune again",
             path, version, TUNING_VERSION);
}

static TuningEntry read_entry(const Section *section) {
    const TuningEntry entry = {section->name,
                               section_text(section, "source", NULL),
                               section_text(section, "symbol", NULL),
                               section_text(section, "arch", NULL),
                               section_text(section, "fingerprint", NULL),
                               section_words(section, "macros"),
                               section_words(section, "launch-macros"),
                               recipe_parse(section_text(section, "recipe", NULL), section->origin),
                               section_text(section, "measured", "")};
    Arch arch;
    if (!arch_lookup(entry.arch, &arch) || !g_str_equal(arch.name, entry.arch))
        fail("%s: '%s' is no architecture; write it as sm_90", section->origin, entry.arch);
    return entry;
}

GArray *tuning_read(const char *path) {
    g_autoptr(GArray) sections = sections_read(path);
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(TuningEntry));
    if (sections->len)
        require_known_version(&g_array_index(sections, Section, 0), path);
    for (guint i = 1; i < sections->len; i++) {
        const TuningEntry entry = read_entry(&g_array_index(sections, Section, i));
        g_array_append_val(entries, entry);
    }
    return entries;
}

char *tuned_source_path(const char *path, const TuningEntry *entry) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *beside = g_path_is_absolute(entry->source)
                                  ? g_strdup(entry->source)
                                  : g_build_filename(folder, entry->source, NULL);
    return is_file(beside) ? g_steal_pointer(&beside) : NULL;
}

// A file that is not kept beside its spec, or a generated source, is matched by its path's end.
bool is_entry_for(const char *path, const TuningEntry *entry, const char *source) {
    g_autofree char *beside = tuned_source_path(path, entry);
    if (beside)
        return is_same_file(beside, source);
    g_autofree char *ending = g_canonicalize_filename(entry->source, "/");
    g_autofree char *whole = g_canonicalize_filename(source, NULL);
    return g_str_has_suffix(whole, ending);
}

GArray *tuning_read_for(const char *path, const char *source) {
    g_autoptr(GArray) all = tuning_read(path);
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(TuningEntry));
    for (guint i = 0; i < all->len; i++)
        if (is_entry_for(path, &g_array_index(all, TuningEntry, i), source))
            g_array_append_vals(entries, &g_array_index(all, TuningEntry, i), 1);
    return entries;
}

// Macros can change a kernel's symbol, and its source can move.
static bool is_same_search(const TuningEntry *old, const TuningEntry *entry) {
    g_autofree char *old_name = g_path_get_basename(old->source);
    g_autofree char *name = g_path_get_basename(entry->source);
    return g_str_equal(old->arch, entry->arch) &&
           ((starts_with(old->label, entry->label) && g_str_equal(old_name, name)) ||
            (g_str_equal(old->source, entry->source) && g_str_equal(old->symbol, entry->symbol)));
}

static bool is_replaced(const TuningEntry *old, const GArray *entries) {
    for (guint i = 0; i < entries->len; i++)
        if (is_same_search(old, &g_array_index(entries, TuningEntry, i)))
            return true;
    return false;
}

// Two specs may use one name for kernels of different files.
static void make_labels_unique(GArray *entries) {
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < entries->len; i++) {
        TuningEntry *entry = &g_array_index(entries, TuningEntry, i);
        const char *wanted = entry->label;
        for (int number = 2; !g_hash_table_add(taken, (char *)entry->label); number++)
            entry->label = g_strdup_printf("%s, %d", wanted, number);
    }
}

static void append_entry(GString *text, const TuningEntry *entry) {
    g_string_append_printf(text, "\n[%s]\nsource = %s\nsymbol = %s\narch = %s\nfingerprint = %s\n",
                           entry->label, entry->source, entry->symbol, entry->arch,
                           entry->fingerprint);
    if (entry->macros->len)
        g_string_append_printf(text, "macros = %s\n", words_quote(entry->macros, " "));
    if (entry->launch_macros->len)
        g_string_append_printf(text, "launch-macros = %s\n",
                               words_quote(entry->launch_macros, " "));
    g_string_append_printf(text, "recipe = %s\nmeasured = %s\n", recipe_text(&entry->recipe),
                           entry->measured);
}

static int by_label(const void *left, const void *right) {
    return strcmp(((const TuningEntry *)left)->label, ((const TuningEntry *)right)->label);
}

void tuning_update(const char *path, const GArray *entries) {
    g_autoptr(GArray) all = g_array_copy((GArray *)entries);
    g_autoptr(GArray) old = is_file(path) ? tuning_read(path) : NULL;
    for (guint i = 0; old && i < old->len; i++)
        if (!is_replaced(&g_array_index(old, TuningEntry, i), entries))
            g_array_append_vals(all, &g_array_index(old, TuningEntry, i), 1);
    make_labels_unique(all);
    g_array_sort(all, by_label);
    g_autoptr(GString) text =
        g_string_new("# Written by gpu-tune. GPU_TUNING or --tuning applies it to a build.\n");
    g_string_append_printf(text, "[tuning]\nversion = %d\n", TUNING_VERSION);
    for (guint i = 0; i < all->len; i++)
        append_entry(text, &g_array_index(all, TuningEntry, i));
    write_text_output(path, text->str);
}

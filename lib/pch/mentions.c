// The cache keeps two lists for a header, each with a newline before and after every item:
// its identifiers, and the file names in its directives.
#include "pch/mentions.h"

#include "cache/entry.h"
#include "cache/scan.h"
#include "options/host_flags.h"
#include "pch/directives.h"
#include "support/file.h"

typedef void Collector(GHashTable *items, const char *text);

static void collect_identifiers(GHashTable *items, const char *at) {
    g_autoptr(GString) name = g_string_new(NULL);
    while (*at) {
        const size_t length = identifier_length(at);
        g_string_append_len(g_string_truncate(name, 0), at, (gssize)length);
        if (length && !g_hash_table_contains(items, name->str))
            g_hash_table_add(items, g_strdup(name->str));
        // A comment mark after a quote may be inside a string.
        const bool may_skip = *at == '/' && !memchr(at, '"', strcspn(at, "\n"));
        at = MAX(may_skip ? skip_comment(at) : at, at + MAX(length, 1));
    }
}

static void collect_file_names(GHashTable *items, const char *text) {
    g_autoptr(GString) names = g_string_new(NULL);
    scan_source(text, names);
    for (const char *line = names->str; *line; line = next_name(line))
        g_hash_table_add(items, name_in(line));
}

static GBytes *list_for(const Pch *pch, const Options *options, const char *suffix,
                        Collector *collect) {
    const Digest key = digest_of_text(pch->path);
    GBytes *list = entry_read(options, TIER_LOCAL, &key, suffix).body;
    if (list)
        return list;
    g_autoptr(GHashTable) items = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < pch->files->len; i++) {
        g_autoptr(GBytes) text = read_file(word_at(pch->files, i));
        collect(items, bytes_text(text));
    }
    g_autofree char **all = (char **)g_hash_table_get_keys_as_array(items, NULL);
    list = text_bytes(g_strconcat("\n", g_strjoinv("\n", all), "\n", NULL));
    entry_write(options, TIER_LOCAL, &key, suffix, &(Entry){list, ""});
    return list;
}

bool pch_mentions_macros(const Pch *pch, const Options *options, const Words *macros) {
    g_autoptr(GBytes) list =
        macros->len ? list_for(pch, options, "identifiers", collect_identifiers) : NULL;
    for (guint i = 0; i < macros->len; i++) {
        const char *name = word_at(macros, i) + strlen("-D");
        g_autofree char *item = g_strdup_printf("\n%.*s\n", (int)identifier_length(name), name);
        if (strstr(bytes_text(list), item))
            return true;
    }
    return false;
}

static bool has_listed_file(const char *folder, const char *list) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *entry = NULL; entries && (entry = g_dir_read_name(entries));) {
        g_autofree char *start = g_strconcat("\n", entry, NULL);
        for (const char *at = list; (at = strstr(at, start)); at++) {
            g_autofree char *path =
                g_strdup_printf("%s/%.*s", folder, (int)strcspn(at + 1, "\n"), at + 1);
            if (is_file(path))
                return true;
        }
    }
    return false;
}

bool pch_looks_in_folders(const Pch *pch, const Options *options, const Words *folders) {
    g_autoptr(GBytes) list =
        folders->len ? list_for(pch, options, "includes", collect_file_names) : NULL;
    for (guint i = 0; i < folders->len; i++)
        if (has_listed_file(include_flag_folder(word_at(folders, i)), bytes_text(list)))
            return true;
    return false;
}

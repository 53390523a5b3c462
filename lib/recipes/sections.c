#include "recipes/sections.h"

#include "support/fail.h"
#include "support/file.h"

enum { LARGEST_FILE_MIB = 16 };

// GKeyFile would merge them, and so lose one side of a careless merge or copy.
static void refuse_repeats(const char *text, const char *path) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
    guint heading = 0;
    for (guint i = 0; lines[i]; i++) {
        char *name = g_strstrip(lines[i]);
        if (!*name || *name == '#')
            continue;
        if (*name == '[')
            heading = i;
        else
            *strchrnul(name, '=') = '\0';
        if (!g_hash_table_add(
                seen, g_strdup_printf("%u %s", *name == '[' ? 0 : heading, g_strchomp(name))))
            fail("%s:%u: %s is given twice; remove one", path, i + 1, name);
    }
}

GArray *sections_read(const char *path) {
    // With lone CRs, the whole file would pass for its first comment.
    g_autofree char *text = g_strdelimit(read_text(path), "\r", '\n');
    if (strlen(text) > (size_t)LARGEST_FILE_MIB << 20)
        fail("%s is larger than %d MiB; split it", path, LARGEST_FILE_MIB);
    if (!g_utf8_validate(text, -1, NULL))
        fail("%s is not UTF-8 text; save it as that", path);
    GKeyFile *file = g_key_file_new();
    GError *error = NULL;
    if (!g_key_file_load_from_data(file, text, strlen(text), G_KEY_FILE_NONE, &error))
        fail("%s: %s; it must hold [sections] of `key = value` lines", path, error->message);
    refuse_repeats(text, path);
    GArray *sections = g_array_new(FALSE, FALSE, sizeof(Section));
    for (char **name = g_key_file_get_groups(file, NULL); *name; name++) {
        const Section section = {file, *name, g_strdup_printf("%s: [%s]", path, *name)};
        g_array_append_val(sections, section);
    }
    return sections;
}

Words *section_keys(const Section *section) {
    g_auto(GStrv) names = g_key_file_get_keys(section->file, section->name, NULL, NULL);
    Words *keys = words_new();
    words_add_list(keys, (const char *const *)names);
    return keys;
}

char *section_text(const Section *section, const char *key, const char *otherwise) {
    char *value = g_key_file_get_value(section->file, section->name, key, NULL);
    if (!value && !otherwise)
        fail("%s needs a line `%s = ...`", section->origin, key);
    return value ? g_strchomp(value) : g_strdup(otherwise);
}

Words *section_words(const Section *section, const char *key) {
    g_autofree char *text = section_text(section, key, "");
    Words *words = words_new();
    words_add_unquoted(words, text, section->origin);
    return words;
}

#include "watch/changes.h"

#include "cache/scan.h"

// An editor writes a new file and renames it, which takes a moment.
static bool was_just_written(const History *history, const Stamp *now) {
    enum { RENAME_NANOSECONDS = 20000000 };
    return now->modified >= history->last_look &&
           now->changed - now->modified <= RENAME_NANOSECONDS;
}

static bool is_backdated(const History *history, const Stamp *before, const Stamp *now) {
    if (!before || !now->changed || is_same_stamp(before, now))
        return false;
    return now->modified <= before->modified ||
           (now->modified <= history->last_build && !was_just_written(history, now));
}

static const char *name_of(const char *path) {
    return strrchr(path, '/') + 1;
}

// From a header's name to the paths that have it.
static GHashTable *headers_by_name(GHashTable *files) {
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, files);
    for (void *path = NULL; g_hash_table_iter_next(&entries, &path, NULL);)
        if (is_header(path))
            g_hash_table_insert(names, g_strdup(name_of(path)),
                                g_slist_prepend(g_hash_table_lookup(names, name_of(path)), path));
    return names;
}

static const char *system_namesake(const Words *folders, const char *path) {
    for (const char *ending = strchr(path, '/'); ending; ending = strchr(ending + 1, '/'))
        for (guint i = 0; i < folders->len; i++) {
            g_autofree char *other = g_build_filename(word_at(folders, i), ending, NULL);
            if (!g_str_equal(other, path) && is_file(other))
                return g_steal_pointer(&other);
        }
    return NULL;
}

static const char *namesake(const History *history, GHashTable *names, const char *path) {
    for (const GSList *other = g_hash_table_lookup(names, name_of(path)); other;
         other = other->next)
        if (!g_str_equal(other->data, path))
            return other->data;
    const char *generated = system_namesake(history->generated, path);
    return generated ? generated : system_namesake(history->system, path);
}

static char *find_hiding_header(const History *history, GHashTable *files, const Words *added) {
    GHashTable *names = headers_by_name(files);
    for (guint i = 0; i < added->len; i++) {
        const char *hidden = namesake(history, names, word_at(added, i));
        if (hidden)
            return g_strdup_printf("%s is new, and may hide %s", word_at(added, i), hidden);
    }
    return NULL;
}

// Which of the headers the file may ask for, or NULL.
static const char *header_asked_for(const char *path, const Words *headers) {
    g_autoptr(GBytes) contents = try_read_file(path);
    const char *question = contents ? strstr(bytes_text(contents), "__has_include") : NULL;
    for (guint i = 0; question && i < headers->len; i++)
        if (strstr(question, name_of(word_at(headers, i))))
            return word_at(headers, i);
    return NULL;
}

static char *find_awaited_header(GHashTable *files, const Words *added) {
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, files);
    for (void *path = NULL; g_hash_table_iter_next(&entries, &path, NULL);) {
        const char *header = header_asked_for(path, added);
        if (header)
            return g_strdup_printf("%s is new, and %s may ask for it", header, (char *)path);
    }
    return NULL;
}

// The build tool orders the steps that write and read such a file. In Ninja's log, a tab follows
// each output's path.
static bool is_build_output(const History *history, GBytes **log, const char *path) {
    bool is_generated = false;
    for (guint i = 0; i < history->generated->len; i++)
        is_generated |= is_within(path, word_at(history->generated, i));
    if (is_generated && history->log && !*log)
        *log = try_read_file(history->log);
    g_autofree char *field_end = g_strconcat(name_of(path), "\t", nullptr);
    return is_generated && *log && strstr(bytes_text(*log), field_end);
}

char *find_unseen_change(const History *history, GHashTable *files) {
    g_autoptr(GPtrArray) added = words_new();
    g_autoptr(GBytes) log = nullptr;
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, files);
    for (void *path = NULL, *now = NULL; g_hash_table_iter_next(&entries, &path, &now);) {
        const Stamp *before = g_hash_table_lookup(history->files, path);
        if ((before && is_same_stamp(before, now)) || is_build_output(history, &log, path))
            continue;
        if (is_backdated(history, before, now))
            return g_strdup_printf("%s has changed, but has an old date", (char *)path);
        if (!(before && before->changed) && ((Stamp *)now)->changed && is_header(path))
            words_add(added, path);
    }
    if (added->len == 0)
        return NULL;
    char *change = find_hiding_header(history, files, added);
    return change ? change : find_awaited_header(files, added);
}

void keep_missing_files(const History *history, GHashTable *files) {
    static Stamp gone;
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, history->files);
    for (void *path = NULL; g_hash_table_iter_next(&entries, &path, NULL);)
        if (!g_hash_table_contains(files, path))
            g_hash_table_insert(files, path, &gone);
}

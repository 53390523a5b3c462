#include "watch/listing.h"

#include "cache/scan.h"

#include <dirent.h>

// Bounds the cost of a data set that lies among the sources. The shallowest folders come first.
enum { NAMES_PER_FOLDER_LIMIT = 20000, NAME_LIMIT = 200000 };

Listing listing_new(void) {
    return (Listing){g_hash_table_new(g_str_hash, g_str_equal), words_new()};
}

void listing_add_file(Listing *listing, const char *path) {
    Stamp stamp = stamp_of(path);
    stamp.device = 0; // which may differ after a restart
    g_hash_table_insert(listing->files, g_strdup(path), g_memdup2(&stamp, sizeof stamp));
}

static bool is_code(const char *path) {
    static const char *const suffixes[] = {"cu", "c",    "cc",  "cpp",   "cxx",    "ll",
                                           "bc", "mlir", "ptx", "cubin", "tuning", NULL};
    return is_header(path) || has_suffix_among(path, suffixes);
}

bool is_within(const char *path, const char *directory) {
    const size_t length = strlen(directory);
    return starts_with(path, directory) && (length == 1 || !path[length] || path[length] == '/');
}

static bool is_generated_folder(const char *folder) {
    static const char *const marks[] = {"CMakeCache.txt", ".ninja_log", "CACHEDIR.TAG"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        g_autofree char *mark = g_build_filename(folder, marks[i], NULL);
        if (is_file(mark))
            return true;
    }
    return false;
}

static bool leads_back(const char *link, const char *folder) {
    g_autofree char *target = realpath(link, NULL);
    g_autofree char *here = realpath(folder, NULL);
    return !target || !here || is_within(here, target);
}

typedef struct {
    Listing *listing;
    const Words *skipped;
    Words *queue;       // of folders
    GHashTable *queued; // the same, as a set
    int names_left;
} Walk;

static bool is_skipped(const Walk *walk, const char *directory) {
    for (guint i = 0; i < walk->skipped->len; i++)
        if (is_within(directory, word_at(walk->skipped, i)))
            return true;
    return false;
}

// Its subdirectories may hold the whole build.
static void add_generated_headers(Listing *listing, const char *directory) {
    if (words_contain(listing->generated_directories, directory))
        return;
    words_add(listing->generated_directories, directory);
    g_autoptr(GPtrArray) entries = list_folder(directory);
    for (guint i = 0; i < entries->len; i++)
        if (is_header(word_at(entries, i)))
            listing_add_file(listing, word_at(entries, i));
}

static void enqueue(Walk *walk, const char *directory) {
    if (!is_skipped(walk, directory) && g_hash_table_add(walk->queued, g_strdup(directory)))
        words_add(walk->queue, directory);
}

static void visit_entry(Walk *walk, const char *directory, const struct dirent *entry) {
    if (entry->d_name[0] == '.' || (entry->d_type == DT_REG && !is_code(entry->d_name)))
        return;
    g_autofree char *path = g_build_filename(directory, entry->d_name, nullptr);
    if (entry->d_type == DT_REG || !is_folder(path)) {
        if (is_code(path))
            listing_add_file(walk->listing, path);
    } else if (!is_generated_folder(path) &&
               (entry->d_type == DT_DIR || !leads_back(path, directory))) {
        enqueue(walk, path);
    }
}

static void walk_directory(Walk *walk, const char *directory) {
    DIR *entries = opendir(directory);
    if (!entries)
        return;
    const int stop = MAX(walk->names_left - NAMES_PER_FOLDER_LIMIT, 0);
    for (const struct dirent *entry = nullptr;
         walk->names_left > stop && (entry = readdir(entries)); walk->names_left--)
        visit_entry(walk, directory, entry);
    closedir(entries);
}

void listing_add_trees(Listing *listing, const Words *trees, const Words *skipped) {
    Walk walk = {listing, skipped, words_new(), g_hash_table_new(g_str_hash, g_str_equal),
                 NAME_LIMIT};
    for (guint i = 0; i < trees->len; i++)
        if (is_skipped(&walk, word_at(trees, i)))
            add_generated_headers(listing, word_at(trees, i));
        else
            enqueue(&walk, word_at(trees, i));
    for (guint i = 0; i < walk.queue->len && walk.names_left > 0; i++)
        walk_directory(&walk, word_at(walk.queue, i));
}

static void append_file(void *path, void *stamp, void *bytes) {
    g_byte_array_append(bytes, stamp, sizeof(Stamp));
    g_byte_array_append(bytes, path, (guint)strlen(path) + 1);
}

// For each file, its Stamp, its path and a NUL.
void files_save(const char *path, GHashTable *files) {
    GByteArray *bytes = g_byte_array_new();
    g_hash_table_foreach(files, append_file, bytes);
    write_output(path, g_byte_array_free_to_bytes(bytes));
}

GHashTable *files_load(const char *path) {
    GBytes *bytes = try_read_file(path);
    if (!bytes)
        return NULL;
    GHashTable *files = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t at = 0; at + sizeof(Stamp) < g_bytes_get_size(bytes);) {
        const char *record = bytes_text(bytes) + at;
        char *name = g_strdup(record + sizeof(Stamp));
        g_hash_table_insert(files, name, g_memdup2(record, sizeof(Stamp)));
        at += sizeof(Stamp) + strlen(name) + 1;
    }
    return files;
}

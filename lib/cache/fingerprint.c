// The cache has an entry for each folder: a run of Records, each followed by its names and padding.
#include "cache/fingerprint.h"

#include "cache/entry.h"
#include "cache/scan.h"
#include "support/bitstream.h"
#include "support/elf_view.h"

// A file this young could change again without getting a new stamp.
enum { SETTLING_SECONDS = 2, FOLDER_BYTES_LIMIT = 1 << 20 };

typedef struct {
    Stamp stamp;
    Digest digest;
    guint8 traits;
    guint32 names_size; // with the NUL and the padding
} Record;

typedef struct {
    Digest key;
    GString *records;
    bool has_grown;
} Folder;

static GMutex lock;
static GHashTable *folders; // from a path to its Folder
static GHashTable *known;   // from a Stamp to its Fingerprint

static guint hash_stamp(const void *stamp) {
    return (guint)(((const Stamp *)stamp)->inode ^ (guint64)((const Stamp *)stamp)->changed);
}

static gboolean stamps_are_equal(const void *a, const void *b) {
    return is_same_stamp(a, b);
}

static void learn_records(const char *at, size_t size) {
    for (const char *end = at + size; at < end;) {
        const Record *record = (const Record *)at;
        const Fingerprint fingerprint = {record->digest, record->traits, at + sizeof *record};
        g_hash_table_insert(known, (void *)&record->stamp,
                            g_memdup2(&fingerprint, sizeof fingerprint));
        at += sizeof *record + record->names_size;
    }
}

// A linker's build id is a hash of the contents, and saves reading hundreds of megabytes.
static Digest digest_of_binary(GBytes *contents) {
    ElfView elf;
    const size_t id = elf_view_open(&elf, contents) ? elf_view_find(&elf, ".note.gnu.build-id") : 0;
    if (!id || elf.sections[id].sh_type != SHT_NOTE)
        return digest_of_bytes(contents);
    g_autofree char *text = g_strdup_printf(
        "%zu %s", elf.size, digest_of(elf_view_contents(&elf, id), elf.sections[id].sh_size).hex);
    return digest_of_text(text);
}

// NULL for a small file, or one that is no program or library.
static GBytes *map_binary(const char *path, const Stamp *stamp) {
    enum { SMALL = 1 << 20 };
    g_autoptr(GMappedFile) file = stamp->size > SMALL ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    const bool is_elf = file && g_mapped_file_get_length(file) > SELFMAG &&
                        memcmp(g_mapped_file_get_contents(file), ELFMAG, SELFMAG) == 0;
    return is_elf ? g_mapped_file_get_bytes(file) : NULL;
}

// clang reads on past a NUL, but programs and bitcode are no sources.
static unsigned scan_all(GBytes *contents, GString *names) {
    static const char *const binary_marks[] = {ELFMAG, BITCODE_MAGIC, NULL};
    if (has_any_prefix(bytes_text(contents), binary_marks))
        return 0;
    unsigned traits = 0;
    const char *end = bytes_text(contents) + g_bytes_get_size(contents);
    for (const char *at = bytes_text(contents); at < end; at += strlen(at) + 1)
        traits |= scan_source(at, names);
    return traits;
}

const Fingerprint *fingerprint_afresh(const char *path, const Stamp *stamp) {
    g_autoptr(GBytes) binary = map_binary(path, stamp);
    g_autoptr(GBytes) contents = binary ? NULL : try_read_file(path);
    if (!binary && !contents)
        return NULL;
    GString *names = g_string_new(NULL);
    Fingerprint result = {binary ? digest_of_binary(binary) : digest_of_bytes(contents),
                          binary ? 0 : scan_all(contents, names)};
    result.names = g_string_free(names, FALSE);
    return has_stamp(path, stamp) ? g_memdup2(&result, sizeof result) : NULL;
}

// The number changes with a Record's layout, and with what a scan finds.
static Digest folder_key(const char *path) {
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *text = g_strconcat("fingerprints 2 " GPU_STAGES_VERSION, whole, NULL);
    return digest_of_text(text);
}

static Folder *open_folder_of(const Options *options, const char *file) {
    g_autofree char *path = g_path_get_dirname(file);
    Folder *folder = g_hash_table_lookup(folders, path);
    if (folder)
        return folder;
    folder = g_memdup2(&(Folder){folder_key(path), g_string_new(NULL)}, sizeof *folder);
    const Entry entry = entry_read(options, TIER_LOCAL, &folder->key, "fingerprints");
    const size_t size = entry.body ? g_bytes_get_size(entry.body) : 0;
    if (size > 0 && size < FOLDER_BYTES_LIMIT) {
        learn_records(bytes_text(entry.body), size);
        g_string_append_len(folder->records, bytes_text(entry.body), (gssize)size);
    }
    g_hash_table_insert(folders, g_steal_pointer(&path), folder);
    return folder;
}

static void remember(Folder *folder, const Stamp *stamp, const Fingerprint *fingerprint) {
    const size_t length = strlen(fingerprint->names) + 1;
    g_autofree Record *record = g_new0(Record, 1);
    record->stamp = *stamp;
    record->digest = fingerprint->digest;
    record->traits = (guint8)fingerprint->traits;
    record->names_size = (guint32)((length + 7) / 8 * 8);
    g_string_append_len(folder->records, (const char *)record, sizeof *record);
    g_string_append_len(folder->records, fingerprint->names, (gssize)length);
    pad_to_multiple(folder->records, 8);
    folder->has_grown = true;
    g_hash_table_insert(known, g_memdup2(stamp, sizeof *stamp), (void *)fingerprint);
}

static const Fingerprint *recall(const Options *options, const char *path, const Stamp *stamp,
                                 Folder **folder) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    if (!known) {
        known = g_hash_table_new(hash_stamp, stamps_are_equal);
        folders = g_hash_table_new(g_str_hash, g_str_equal);
    }
    if (!g_hash_table_contains(known, stamp))
        *folder = open_folder_of(options, path);
    return g_hash_table_lookup(known, stamp);
}

const Fingerprint *fingerprint_file(const Options *options, const char *path, const Stamp *stamp) {
    Folder *folder = NULL;
    const Fingerprint *fingerprint = recall(options, path, stamp, &folder);
    if (fingerprint)
        return fingerprint;
    const gint64 settled = (g_get_real_time() - (SETTLING_SECONDS * G_TIME_SPAN_SECOND)) * 1000;
    fingerprint = fingerprint_afresh(path, stamp);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    if (fingerprint && stamp->changed < settled && !g_hash_table_contains(known, stamp))
        remember(folder, stamp, fingerprint);
    return fingerprint;
}

static void save_folder(G_GNUC_UNUSED void *path, void *value, void *options) {
    Folder *folder = value;
    if (!folder->has_grown)
        return;
    g_autoptr(GBytes) body = g_bytes_new_static(folder->records->str, folder->records->len);
    entry_write(options, TIER_LOCAL, &folder->key, "fingerprints", &(Entry){body, ""});
    folder->has_grown = false;
}

void fingerprints_save(const Options *options) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    if (folders)
        g_hash_table_foreach(folders, save_folder, (void *)options);
}

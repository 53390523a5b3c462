#include "inspect/dumps.h"

#include "inspect/text.h"
#include "support/fail.h"
#include "support/file.h"

static const struct {
    const char *name, *other_name, *suffix;
} stages[] = {
    {"codegen", "codegen.bc", ".codegen.bc"},
    {"linked", "linked.bc", ".linked.bc"},
    {"optimized", "ir", ".optimized.bc"},
    {"ptx", "ptx", ".ptx"},
    {"sass", "cubin", ".cubin"},
};

const char *stage_name(DumpStage stage) {
    return stages[stage].name;
}

DumpStage stage_named(const char *name) {
    for (DumpStage stage = 0; stage < DUMP_STAGE_COUNT; stage++)
        if (g_str_equal(name, stages[stage].name) || g_str_equal(name, stages[stage].other_name))
            return stage;
    misuse("'%s' is no stage; choose codegen, linked, optimized (or ir), ptx or sass", name);
}

DumpStage stage_of_file(const char *path) {
    DumpStage stage = 0;
    while (stage < DUMP_STAGE_COUNT && !g_str_has_suffix(path, stages[stage].suffix))
        stage++;
    return stage;
}

DumpStage last_stage(const Dump *dump, DumpStage latest) {
    for (int stage = (int)latest; stage >= 0; stage--)
        if (dump->files[stage])
            return (DumpStage)stage;
    return DUMP_STAGE_COUNT;
}

void require_finished(const Dump *dump) {
    const bool has_bitcode = last_stage(dump, OPTIMIZED) != DUMP_STAGE_COUNT ||
                             dump->has_placeholder[LINKED] || dump->has_placeholder[OPTIMIZED];
    const DumpStage last = last_stage(dump, SASS);
    for (DumpStage stage = 0; has_bitcode && stage < last; stage++)
        if (!dump->files[stage] && !dump->has_placeholder[stage])
            fail("%s is left from an earlier build, as its %s stage is gone; build again",
                 dump->files[last], stages[stage].name);
}

void add_files_below(Words *files, const char *directory, bool (*is_selected)(const char *path)) {
    g_autoptr(GPtrArray) entries = list_folder(directory);
    for (guint i = 0; i < entries->len; i++) {
        const char *path = word_at(entries, i);
        if (!is_folder(path))
            words_add(files, is_selected(path) ? path : nullptr);
        else if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            add_files_below(files, path, is_selected);
    }
}

static bool is_dump_file(const char *path) {
    return stage_of_file(path) != DUMP_STAGE_COUNT;
}

static bool is_fallback_placeholder(const char *path) {
    static const char marker[] = "GPU Stages fallback";
    constexpr gint64 MAX_PLACEHOLDER_BYTES = 16384;
    g_autoptr(GBytes) contents =
        stamp_of(path).size <= MAX_PLACEHOLDER_BYTES ? try_read_file(path) : nullptr;
    return contents && starts_with(bytes_text(contents), marker);
}

// The "/sm_<arch>/" in a path: that of a .gpu folder, else the first from `root_end` on.
static const char *find_arch_folder(const char *path, size_t root_end, Arch *arch) {
    g_autofree char *tail = first_group("^.*\\.gpu(?:/[^/]+)?\?(/sm_\\d+[af]?/.*)$", path);
    tail = tail ? tail : first_group("(/sm_\\d+[af]?/.*)$", path + root_end);
    g_autofree char *name = tail ? g_strndup(tail + 1, strcspn(tail + 1, "/")) : NULL;
    return name && arch_lookup(name, arch) ? path + strlen(path) - strlen(tail) : NULL;
}

Dump *new_dump(const char *stem, const char *root) {
    Dump *dump = g_new0(Dump, 1);
    const size_t root_length = g_str_equal(root, "/") ? 0 : strlen(root);
    const char *arch = find_arch_folder(stem, (size_t)(strrchr(root, '/') - root), &dump->arch);
    const char *below = stem + root_length + 1;
    g_autofree char *folder = g_strndup(below, arch && arch > below ? (gsize)(arch - below) : 0);
    dump->work = first_group("^(.*\\.gpu(?:/[^/]+)?\?)/sm_\\d", stem);
    dump->folder = printable(folder);
    dump->source = printable(arch ? strchr(arch + 1, '/') + 1 : below);
    dump->label = dump->source;
    return dump;
}

typedef struct {
    GPtrArray *dumps;
    GHashTable *by_stem;
    bool requires_dumps; // in each directory
} Search;

static void add_file(Search *search, const char *path, const char *root) {
    const DumpStage stage = stage_of_file(path);
    char *stem = g_canonicalize_filename(path, NULL);
    stem[strlen(stem) - strlen(stages[stage].suffix)] = '\0';
    Dump *dump = g_hash_table_lookup(search->by_stem, stem);
    if (!dump) {
        dump = new_dump(stem, root);
        g_hash_table_insert(search->by_stem, stem, dump);
        g_ptr_array_add(search->dumps, dump);
    }
    dump->has_placeholder[stage] = stage < PTX && is_fallback_placeholder(path);
    dump->files[stage] = dump->has_placeholder[stage] ? nullptr : g_strdup(path);
}

// A build tree also has cubins that are no dumps, such as those of CMake's compiler checks.
static void add_folder(Search *search, const char *folder) {
    static const char in_dump_folder[] = "\\.gpu/([^/]+/)?sm_";
    g_autoptr(GPtrArray) files = words_new();
    add_files_below(files, folder, is_dump_file);
    if (files->len == 0 && search->requires_dumps)
        fail("%s holds no dumps; build first, then name a .gpu folder or the build folder", folder);
    bool has_dump_folder = false;
    for (guint i = 0; i < files->len && !has_dump_folder; i++)
        has_dump_folder = has_match(in_dump_folder, word_at(files, i));
    g_autofree char *root = g_canonicalize_filename(folder, NULL);
    for (guint i = 0; i < files->len; i++)
        if (!has_dump_folder || has_match(in_dump_folder, word_at(files, i)))
            add_file(search, word_at(files, i), root);
}

static void add_file_and_earlier(Search *search, const char *path) {
    const DumpStage last = stage_of_file(path);
    if (last == DUMP_STAGE_COUNT)
        fail("%s is no dump; name a folder, or a .cubin, .ptx or <stage>.bc file", path);
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *root = g_path_get_dirname(whole);
    g_autofree char *stem = g_strndup(path, strlen(path) - strlen(stages[last].suffix));
    for (DumpStage stage = 0; stage <= last; stage++) {
        g_autofree char *file = g_strconcat(stem, stages[stage].suffix, NULL);
        if (stage == last || is_file(file))
            add_file(search, file, root);
    }
}

// Best for a baseline, as it does not depend on where the build is.
static char *short_qualifier(const Dump *dump) {
    return *dump->folder ? g_strdup(dump->folder)
                         : g_path_get_basename(dump->work ? dump->work : "");
}

static char *long_qualifier(const Dump *dump) {
    return g_path_get_dirname(dump->files[last_stage(dump, SASS)]);
}

static void qualify(Dump *dump, char *(*qualifier)(const Dump *)) {
    g_autofree char *label = g_strconcat(qualifier(dump), ":", dump->source, NULL);
    dump->label = printable(label);
}

static void label_twins(const GPtrArray *dumps, char *(*qualifier)(const Dump *)) {
    g_autoptr(GHashTable) first = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < dumps->len; i++) {
        Dump *dump = dumps->pdata[i];
        char *key = g_strconcat(dump->arch.name, "/", dump->label, NULL);
        Dump *twin = g_hash_table_lookup(first, key);
        if (twin) {
            qualify(twin, qualifier);
            qualify(dump, qualifier);
        }
        g_hash_table_insert(first, key, dump);
    }
}

static GPtrArray *search_paths(const Words *paths, bool requires_dumps) {
    Search search = {g_ptr_array_new(), g_hash_table_new(g_str_hash, g_str_equal), requires_dumps};
    for (guint i = 0; i < paths->len; i++) {
        const char *path = word_at(paths, i);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            fail("%s does not exist; build first, or correct the path", path);
        (is_folder(path) ? add_folder : add_file_and_earlier)(&search, path);
    }
    for (guint i = search.dumps->len; i-- > 0;)
        if (last_stage(search.dumps->pdata[i], SASS) == DUMP_STAGE_COUNT)
            g_ptr_array_remove_index(search.dumps, i);
    return search.dumps;
}

GPtrArray *search_dumps(const Words *paths) {
    return search_paths(paths, false);
}

void label_dumps(const GPtrArray *dumps) {
    label_twins(dumps, short_qualifier);
    label_twins(dumps, long_qualifier);
}

GPtrArray *find_dumps(const Words *paths) {
    GPtrArray *dumps = search_paths(paths, true);
    label_dumps(dumps);
    return dumps;
}

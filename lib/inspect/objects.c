#include "inspect/objects.h"

#include "inspect/object_images.h"
#include "inspect/text.h"
#include "support/fail.h"
#include "support/file.h"

typedef struct {
    GPtrArray *current;    // of Dump
    GHashTable *by_object; // from a launcher's object to the array of the dumps beside it
    GPtrArray *unattached; // the dumps that lie beside no object
} DumpIndex;

static bool is_object_path(const char *path) {
    return has_suffix_among(path, (const char *const[]){"o", "obj", nullptr});
}

// gpu-nvcc writes the dumps of OUTPUT to OUTPUT.gpu.
static char *get_launcher_output(const Dump *dump) {
    return dump->work && g_str_has_suffix(dump->work, ".gpu")
               ? g_strndup(dump->work, strlen(dump->work) - strlen(".gpu"))
               : nullptr;
}

// Under add_gpu_*, a source's object is in the target's .gpu directory.
static char *get_target_object(const Dump *dump) {
    g_autofree char *plain = g_strdup_printf("%s/objects/%s.o", dump->work, dump->source);
    g_autofree char *staged = g_strdup_printf("%s/objects/%s.staged", dump->work, dump->source);
    return g_strdup(stamp_of(staged).modified > stamp_of(plain).modified ? staged : plain);
}

// The build makes these outputs from the dumps, so a difference means an unfinished build.
static void require_matching_output(const Dump *dump) {
    if (!dump->work)
        return;
    g_autofree char *launcher_output = get_launcher_output(dump);
    g_autofree char *target_object = get_target_object(dump);
    const char *const outputs[] = {launcher_output, target_object};
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++)
        if (outputs[i] && output_contradicts_dump(outputs[i], dump))
            fail("%s is stale: %s holds other code. Build again, or remove that file if the build "
                 "no longer makes it",
                 dump->files[last_stage(dump, SASS)], outputs[i]);
}

static void index_dump(DumpIndex *index, Dump *dump) {
    char *object = get_launcher_output(dump);
    if (!object || !is_object_path(object)) {
        require_finished(dump);
        require_matching_output(dump);
        g_ptr_array_add(index->unattached, dump);
        g_ptr_array_add(index->current, dump);
        return;
    }
    if (!g_hash_table_contains(index->by_object, object))
        g_hash_table_insert(index->by_object, object, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(index->by_object, object), dump);
}

// The path among `paths` from which labels are taken.
static char *find_root(const Words *paths, const char *object) {
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *root = g_canonicalize_filename(word_at(paths, i), nullptr);
        if (starts_with(object, root) && object[strlen(root)] == '/')
            return g_steal_pointer(&root);
    }
    return g_path_get_dirname(object);
}

static void add_object(DumpIndex *index, const char *path, const Words *paths) {
    if (!is_file(path))
        fail("the object %s does not exist, so its kernels cannot be checked. Build first, or "
             "remove %s.gpu if its source has left the project",
             path, path);
    GPtrArray *dumps = g_hash_table_lookup(index->by_object, path);
    g_auto(ObjectImages) object = read_object_images(path);
    if (dumps && images_equal_dumps(&object, dumps)) {
        for (guint i = 0; i < dumps->len; i++)
            require_finished(dumps->pdata[i]);
        g_ptr_array_extend(index->current, dumps, nullptr, nullptr);
    } else if (dumps ||
               (object.has_own_code && !dumps_contain_images(index->unattached, &object))) {
        g_autofree char *root = find_root(paths, path);
        const char *source = dumps ? ((const Dump *)dumps->pdata[0])->source : object.source;
        extract_dumps(index->current, &object, source, root);
    }
}

static bool is_outside_dump_directories(const char *path) {
    return is_object_path(path) && !strstr(path, ".gpu/");
}

static Words *list_objects(const Words *paths, const char *object_list, const DumpIndex *index) {
    g_autoptr(GPtrArray) found = words_new();
    if (object_list) {
        g_autofree char *text = read_text(object_list);
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        words_add_list(found, (const char *const *)lines);
    } else {
        g_autofree void **attached = g_hash_table_get_keys_as_array(index->by_object, nullptr);
        words_add_list(found, (const char *const *)attached);
        for (guint i = 0; i < paths->len; i++)
            add_files_below(found, word_at(paths, i), is_outside_dump_directories);
    }
    Words *objects = words_new();
    for (guint i = 0; i < found->len; i++)
        if (*word_at(found, i))
            g_ptr_array_add(objects, g_canonicalize_filename(word_at(found, i), nullptr));
    return objects;
}

// An object stands for its dump directory, if it has one.
static Words *split_off_objects(const Words *paths, Words *objects) {
    Words *dump_paths = words_new();
    for (guint i = 0; i < paths->len; i++) {
        const char *path = word_at(paths, i);
        g_autofree char *directory = g_strconcat(path, ".gpu", nullptr);
        if (!is_object_path(path) || is_folder(path)) {
            words_add(dump_paths, path);
            continue;
        }
        g_ptr_array_add(objects, g_canonicalize_filename(path, nullptr));
        words_add(dump_paths, is_folder(directory) ? directory : nullptr);
    }
    return dump_paths;
}

static void require_dump_below(const GPtrArray *dumps, const char *directory) {
    g_autofree char *root = g_canonicalize_filename(directory, nullptr);
    for (guint i = 0; i < dumps->len; i++) {
        const Dump *dump = dumps->pdata[i];
        g_autofree char *path = g_canonicalize_filename(
            dump->object ? dump->work : dump->files[last_stage(dump, SASS)], nullptr);
        if (starts_with(path, root))
            return;
    }
    fail("%s holds no dumps; build first, then name a .gpu directory or the build directory",
         directory);
}

GPtrArray *find_current_dumps(const Words *paths, const char *object_list) {
    g_autoptr(GPtrArray) objects = words_new();
    g_autoptr(GPtrArray) dump_paths = split_off_objects(paths, objects);
    g_autoptr(GPtrArray) dumps = search_dumps(dump_paths);
    DumpIndex index = {g_ptr_array_new(), g_hash_table_new(g_str_hash, g_str_equal),
                       g_ptr_array_new()};
    for (guint i = 0; i < dumps->len; i++)
        index_dump(&index, dumps->pdata[i]);
    g_autoptr(GPtrArray) more_objects = list_objects(dump_paths, object_list, &index);
    words_extend(objects, more_objects);
    words_sort(objects);
    for (guint i = 0; i < objects->len; i++)
        if (i == 0 || !g_str_equal(word_at(objects, i), word_at(objects, i - 1)))
            add_object(&index, word_at(objects, i), dump_paths);
    for (guint i = 0; i < paths->len && !object_list; i++)
        if (is_folder(word_at(paths, i)))
            require_dump_below(index.current, word_at(paths, i));
    label_dumps(index.current);
    return index.current;
}

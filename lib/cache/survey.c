// Each name that a directive could look up is tried in every folder where it could be sought. A
// find is noted as "<folder>:<file>", by their indices, so a new file that would be found first,
// or that a __has_include asks for, changes the survey.
#include "cache/survey.h"

#include "cache/scan.h"

enum { BESIDE = -1, UNREAD = -1 };

typedef struct {
    const Places *places;
    RaceCheck *check;
    Survey *survey;
    Words *searched;
    GHashTable *entries; // from a name to a GArray of the searched folders that list it
    GHashTable *read;    // the first Surveyed for each inode
    GHashTable *stamps;  // from a path to its Stamp
} Surveyor;

static guint hash_inode(const void *file) {
    return (guint)((const Surveyed *)file)->stamp.inode;
}

static gboolean is_same_inode(const void *left, const void *right) {
    const Stamp *a = &((const Surveyed *)left)->stamp;
    const Stamp *b = &((const Surveyed *)right)->stamp;
    return a->inode == b->inode && a->device == b->device;
}

static long index_of(const Surveyor *surveyor, const Stamp *stamp) {
    const Surveyed *file = g_hash_table_lookup(surveyor->read, &(Surveyed){.stamp = *stamp});
    return file ? file - surveyed_at(surveyor->survey, 0) : UNREAD;
}

static void add_find(Surveyed *asker, const char *name, int folder, long file) {
    asker->finds = asker->finds ? asker->finds : g_string_new(NULL);
    g_string_append_printf(asker->finds, "%s>%d:%ld ", name, folder, file);
}

// `label` stands for a name that may hold a checkout's path.
static void try_path(Surveyor *surveyor, Surveyed *asker, const char *label, int folder,
                     char *path) {
    Stamp *stamp = g_hash_table_lookup(surveyor->stamps, path);
    if (stamp) {
        g_free(path);
    } else {
        stamp = g_new(Stamp, 1);
        *stamp = stamp_of(path);
        g_hash_table_insert(surveyor->stamps, path, stamp);
        if (stamp->inode) {
            race_check_note(surveyor->check, path, stamp);
            race_check_note_route(surveyor->check, path);
        }
    }
    if (stamp->inode)
        add_find(asker, label, folder, index_of(surveyor, stamp));
}

static void try_in(Surveyor *surveyor, Surveyed *asker, const char *name, int index,
                   const char *folder) {
    try_path(surveyor, asker, name, index, g_strconcat(folder, "/", name, NULL));
}

static void try_searched(Surveyor *surveyor, Surveyed *asker, const char *name) {
    char first[NAME_MAX + 1];
    g_strlcpy(first, name, MIN(strcspn(name, "/") + 1, sizeof first));
    const GArray *folders = g_hash_table_lookup(surveyor->entries, first);
    for (guint i = 0; folders && i < folders->len; i++) {
        const guint index = g_array_index(folders, guint, i);
        try_in(surveyor, asker, name, (int)index, word_at(surveyor->searched, index));
    }
}

static void try_name(Surveyor *surveyor, Surveyed *asker, const char *beside, char kind,
                     const char *name) {
    if (g_path_is_absolute(name)) {
        try_path(surveyor, asker, "/", BESIDE, g_strdup(name));
        return;
    }
    if (kind != NAME_ANGLED && beside)
        try_in(surveyor, asker, name, BESIDE, beside);
    try_searched(surveyor, asker, name);
    const Words *system = surveyor->places->system;
    for (guint i = 0; kind == NAME_ASKED && i < system->len; i++)
        try_in(surveyor, asker, name, BESIDE - 1 - (int)i, word_at(system, i));
}

// What a toolchain's header includes is covered by the endings of the files that were read.
static void try_names(Surveyor *surveyor, Surveyed *file, const char *names) {
    g_autofree char *beside = file->is_project ? g_path_get_dirname(file->path) : NULL;
    for (const char *line = names; *line; line = next_name(line)) {
        if (!file->is_project && *line != NAME_ASKED)
            continue;
        g_autofree char *name = name_in(line);
        try_name(surveyor, file, beside, *line, name);
    }
}

// A file may have been included under any ending of its path. With a macro for the name, that may
// reach above its anchor.
static void try_endings(Surveyor *surveyor, Surveyed *file) {
    const char *ending = file->path;
    if (file->anchor >= 0 && !(file->is_project && surveyor->survey->traits & INCLUDES_BY_MACRO))
        ending += strlen(word_at(surveyor->places->anchors, (guint)file->anchor));
    for (; *ending; ending = strchrnul(ending, '/'), ending += *ending == '/')
        if (*ending != '/' && !starts_with(ending, "./") && !starts_with(ending, "../"))
            try_searched(surveyor, file, ending);
}

static void add_entry(GHashTable *entries, const char *name, guint folder) {
    GArray *folders = g_hash_table_lookup(entries, name);
    if (!folders)
        g_hash_table_insert(entries, g_strdup(name),
                            folders = g_array_new(FALSE, FALSE, sizeof folder));
    g_array_append_val(folders, folder);
}

static GHashTable *list_searched(const Words *searched) {
    GHashTable *entries =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < searched->len; i++) {
        add_entry(entries, ".", i);
        add_entry(entries, "..", i);
        g_autoptr(GDir) listing = g_dir_open(word_at(searched, i), 0, NULL);
        for (const char *name = NULL; listing && (name = g_dir_read_name(listing));)
            add_entry(entries, name, i);
    }
    return entries;
}

static void examine(Surveyor *surveyor, const Options *options, Surveyed *file, bool is_first) {
    const Places *places = surveyor->places;
    file->stamp = stamp_of(file->path);
    file->anchor = anchor_of(places->anchors, file->path);
    file->is_project = is_first || (guint)file->anchor >= places->toolchain_size;
    file->fingerprint = is_first ? fingerprint_afresh(file->path, &file->stamp)
                                 : fingerprint_file(options, file->path, &file->stamp);
    const Stamp last = file->fingerprint ? file->stamp : stamp_of(file->path);
    race_check_note(surveyor->check, file->path, &last);
    // A toolchain has hundreds of files, and is swapped by the folder.
    g_autofree char *folder = file->is_project ? NULL : g_path_get_dirname(file->path);
    race_check_note_route(surveyor->check, folder ? folder : file->path);
    surveyor->survey->is_whole &= file->fingerprint != NULL;
    if (file->fingerprint)
        surveyor->survey->traits |=
            file->fingerprint->traits & (file->is_project ? ~0U : USES_ARCH_LIST);
    // #pragma once tells a second name for a file from a copy of it.
    if (!g_hash_table_contains(surveyor->read, file))
        g_hash_table_add(surveyor->read, file);
    else if (file->is_project)
        add_find(file, "=", BESIDE, index_of(surveyor, &file->stamp));
}

// The command line can say what a file can.
static void try_command_line(Surveyor *surveyor, const Options *options) {
    Surveyed *source = surveyed_at(surveyor->survey, 0);
    for (guint i = 0; i < options->pre_includes->len; i++)
        try_name(surveyor, source, ".", NAME_QUOTED, word_at(options->pre_includes, i));
    for (guint i = 0; i < options->macros->len; i++) {
        const char *value = strchr(word_at(options->macros, i), '=');
        g_autofree char *line = g_strconcat("#include ", value ? value + 1 : "", NULL);
        g_autoptr(GString) names = g_string_new(NULL);
        const unsigned traits = scan_source(line, names);
        if (surveyor->survey->traits & INCLUDES_BY_MACRO)
            try_names(surveyor, source, names->str);
        surveyor->survey->traits |= traits & ~(unsigned)INCLUDES_BY_MACRO;
    }
}

// The search for a name that a macro gives may also start beside the file that uses it.
static Words *searched_folders(const Places *places, const Survey *survey) {
    Words *folders = words_copy(places->searched);
    for (guint i = 0; i < survey->files->len; i++) {
        const Surveyed *file = surveyed_at(survey, i);
        if (!file->is_project || !(file->fingerprint->traits & INCLUDES_BY_MACRO))
            continue;
        g_autofree char *folder = g_path_get_dirname(file->path);
        words_add(folders, words_contain(folders, folder) ? NULL : folder);
    }
    return folders;
}

static void try_all(Surveyor *surveyor, const Options *options) {
    surveyor->searched = searched_folders(surveyor->places, surveyor->survey);
    surveyor->entries = list_searched(surveyor->searched);
    for (guint i = 0; i < surveyor->survey->files->len; i++) {
        Surveyed *file = surveyed_at(surveyor->survey, i);
        try_names(surveyor, file, file->fingerprint->names);
        if (i > 0)
            try_endings(surveyor, file);
    }
    if (surveyor->places->has_source)
        try_command_line(surveyor, options);
    g_hash_table_unref(surveyor->entries);
}

Survey survey_files(const Options *options, const Places *places, const Words *paths,
                    RaceCheck *check) {
    Survey survey = {g_array_new(FALSE, TRUE, sizeof(Surveyed)), 0, paths->len > 0};
    g_array_set_size(survey.files, paths->len);
    g_autoptr(GHashTable) read = g_hash_table_new(hash_inode, is_same_inode);
    g_autoptr(GHashTable) stamps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Surveyor surveyor = {places, check, &survey, .read = read, .stamps = stamps};
    for (guint i = 0; i < paths->len; i++) {
        surveyed_at(&survey, i)->path = word_at(paths, i);
        examine(&surveyor, options, surveyed_at(&survey, i), i == 0);
    }
    if (survey.is_whole)
        try_all(&surveyor, options);
    return survey;
}

bool survey_still_holds(const Survey *survey) {
    for (guint i = 0; i < survey->files->len; i++) {
        const Surveyed *file = surveyed_at(survey, i);
        if (file->is_project && !has_stamp(file->path, &file->stamp))
            return false;
    }
    return true;
}

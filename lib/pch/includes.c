#include "pch/includes.h"

#include "options/host_flags.h"
#include "support/file.h"
#include "toolchain/toolchain.h"

enum { SMALL_HEADER_BYTES = 32 * 1024, NESTING_LIMIT = 4 };

static const char *const idle_headers[] = {"builtin_types.h",
                                           "cmath",
                                           "cstdlib",
                                           "ctype.h",
                                           "cuda_runtime.h",
                                           "cuda_runtime_api.h",
                                           "driver_functions.h",
                                           "driver_types.h",
                                           "math.h",
                                           "stdio.h",
                                           "stdlib.h",
                                           "string.h",
                                           "time.h",
                                           "vector_functions.h",
                                           "vector_types.h",
                                           NULL};

static const char *const light_headers[] = {"assert.h",
                                            "cassert",
                                            "cctype",
                                            "cerrno",
                                            "cfloat",
                                            "cinttypes",
                                            "climits",
                                            "cstdarg",
                                            "cstddef",
                                            "cstdint",
                                            "cstdio",
                                            "cstring",
                                            "ctime",
                                            "cuda.h",
                                            "cuda_profiler_api.h",
                                            "device_launch_parameters.h",
                                            "errno.h",
                                            "fcntl.h",
                                            "float.h",
                                            "inttypes.h",
                                            "limits.h",
                                            "math_constants.h",
                                            "omp.h",
                                            "stdarg.h",
                                            "stdbool.h",
                                            "stddef.h",
                                            "stdint.h",
                                            "strings.h",
                                            "sys/stat.h",
                                            "sys/time.h",
                                            "sys/types.h",
                                            "unistd.h",
                                            NULL};

// Unlike any path that a user would write, so that the map leaves theirs alone.
static char *relative_prefix(void) {
    g_autofree char *folder = g_get_current_dir();
    return g_strconcat(folder, "/././", NULL);
}

char *relative_prefix_map(void) {
    return g_strdup_printf("-fmacro-prefix-map=%s=", relative_prefix());
}

static char *line_for_file(const char *path) {
    return g_strdup_printf("#include \"%s%s\"\n", g_path_is_absolute(path) ? "" : relative_prefix(),
                           path);
}

char *pre_include_line(const char *name) {
    return is_file(name) ? line_for_file(name) : g_strdup_printf("#include \"%s\"\n", name);
}

static char *file_in(const char *folder, const char *name) {
    g_autofree char *path =
        g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
    return is_file(path) ? g_steal_pointer(&path) : NULL;
}

// In clang's order, which is by kind of flag first.
static char *file_in_user_folders(const Resolver *resolver, const char *name, bool is_quoted) {
    static const char *const kinds[] = {"-iquote", "-I", "-isystem", "-idirafter"};
    for (size_t kind = !is_quoted; kind < G_N_ELEMENTS(kinds); kind++)
        for (guint i = 0; i < resolver->folders->len; i++) {
            const char *flag = word_at(resolver->folders, i);
            char *path =
                starts_with(flag, kinds[kind]) ? file_in(include_flag_folder(flag), name) : NULL;
            if (path)
                return path;
        }
    return NULL;
}

static bool prelude_has_read(const Resolver *resolver, const char *name) {
    g_autofree char *ending = g_strconcat("/", name, NULL);
    for (guint i = 0; i < resolver->in_prelude->len; i++)
        if (g_str_has_suffix(word_at(resolver->in_prelude, i), ending))
            return true;
    return false;
}

static HeaderKind library_kind(const Resolver *resolver, const char *name) {
    if (g_strv_contains(idle_headers, name))
        return prelude_has_read(resolver, name) ? HEADER_IDLE : HEADER_LIGHT;
    if (g_strv_contains(light_headers, name))
        return HEADER_LIGHT;
    if (!strpbrk(name, "./"))
        return HEADER_STANDARD;
    g_autofree char *in_cccl = g_build_filename("cccl", name, NULL);
    return file_in(resolver->toolkit_folder, name) || file_in(resolver->toolkit_folder, in_cccl)
               ? HEADER_TOOLKIT
               : HEADER_OTHER;
}

Resolver resolver_new(const Options *options, const Words *folders, const Words *in_prelude) {
    return (Resolver){folders, find_cuda_include_dir(options), in_prelude, words_new()};
}

Include resolve_name(const Resolver *resolver, const char *includer, const char *name,
                     bool is_quoted) {
    g_autofree char *folder = g_path_get_dirname(includer);
    const char *beside = is_quoted ? file_in(folder, name) : NULL;
    const char *path = beside ? beside : file_in_user_folders(resolver, name, is_quoted);
    const char *line =
        beside ? line_for_file(beside)
               : g_strdup_printf(path && is_quoted ? "#include \"%s\"\n" : "#include <%s>\n", name);
    return (Include){path ? HEADER_USER : library_kind(resolver, name), name, path, line};
}

bool resolve_include(const Resolver *resolver, const char *includer, const Directive *directive,
                     Include *include) {
    const char *name = included_name(directive);
    if (name)
        *include = resolve_name(resolver, includer, name, *directive->argument == '"');
    return name != NULL;
}

static bool is_heavy_at(const Resolver *resolver, const Include *include, HeaderKind least,
                        int nesting, Words *visited) {
    if (words_contain(resolver->precompiled, include->line) ||
        words_contain(visited, include->line))
        return false;
    if (include->kind != HEADER_USER)
        return include->kind >= least;
    words_add(visited, include->line);
    g_autoptr(GBytes) text = read_file(include->path);
    if (g_bytes_get_size(text) > SMALL_HEADER_BYTES || nesting == NESTING_LIMIT)
        return true;
    g_autoptr(GArray) directives = read_directives(bytes_text(text));
    Include inner;
    // A system header that is not the toolkit's is, as often as not, for another platform.
    for (guint i = 0; i < directives->len; i++)
        if (resolve_include(resolver, include->path, &g_array_index(directives, Directive, i),
                            &inner) &&
            inner.kind != HEADER_OTHER &&
            is_heavy_at(resolver, &inner, least, nesting + 1, visited))
            return true;
    return false;
}

bool is_heavy(const Resolver *resolver, const Include *include, HeaderKind least) {
    g_autoptr(GPtrArray) visited = words_new();
    return is_heavy_at(resolver, include, least, 0, visited);
}

bool is_pytorch(const char *name) {
    static const char *const folders[] = {"ATen/", "c10/", "torch/", NULL};
    return has_any_prefix(name, folders);
}

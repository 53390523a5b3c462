#include "driver/object_edge.h"

#include "clang/depfile.h"
#include "driver/fallback.h"
#include "driver/fallback_files.h"
#include "driver/fatbin_step.h"
#include "pack/embed.h"
#include "pack/fatbin_reader.h"
#include "pack/image_file.h"
#include "support/fail.h"
#include "support/file.h"
#include "support/process.h"
#include "support/tool.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    char *path;
    char *arch;        // such as "sm_90"
    const char *stage; // "ptx" or "cubin"
} DeviceDump;

typedef struct {
    const Options *options;
    const char *fatbin;
    Words *images; // empty unless the source may fall back
    GArray *dumps; // DeviceDump, each PTX before its cubin
    char *origin;
} ObjectEdge;

static char *get_image_list_path(const char *fatbin) {
    return g_strconcat(fatbin, ".origin", nullptr);
}

void run_fatbin_edge(const Options *options) {
    g_autofree char *list_path = get_image_list_path(options->output);
    const char *origin = find_origin(options, image_file_parse(word_at(options->inputs, 0)).path);
    g_autoptr(GPtrArray) list = words_new();
    words_add(list, origin);
    words_extend(list, options->inputs);
    if (origin)
        write_text_output(list_path, words_quote(list, "\n"));
    else
        unlink(list_path);
    write_output(options->output, run_fatbin_step(options->inputs, options));
}

static void add_dump(GArray *dumps, const char *image, const char *stage) {
    g_autofree char *stem = get_dump_stem(strchr(image, '=') + 1);
    const char *number = strchr(image, '_');
    const DeviceDump dump = {g_strconcat(stem ? stem : "", ".", stage, nullptr),
                             g_strdup_printf("sm%.*s", (int)strcspn(number, "="), number), stage};
    for (guint i = 0; i < dumps->len; i++)
        if (g_str_equal(g_array_index(dumps, DeviceDump, i).path, dump.path))
            return;
    if (is_file(dump.path))
        g_array_append_val(dumps, dump);
}

static ObjectEdge open_object_edge(const Options *options) {
    ObjectEdge edge = {options, word_at(options->inputs, 0), words_new(),
                       g_array_new(false, false, sizeof(DeviceDump))};
    g_autofree char *list_path = get_image_list_path(edge.fatbin);
    if (is_file(list_path))
        words_add_unquoted(edge.images, read_text(list_path), list_path);
    edge.origin = edge.images->len ? g_ptr_array_steal_index(edge.images, 0) : nullptr;
    for (guint i = 0; i < edge.images->len; i++) {
        add_dump(edge.dumps, word_at(edge.images, i), "ptx");
        if (starts_with(word_at(edge.images, i), "sm_"))
            add_dump(edge.dumps, word_at(edge.images, i), "cubin");
    }
    return edge;
}

static char *find_cause(const ObjectEdge *edge, const char *host_object) {
    char *cause = read_placeholder(host_object);
    for (guint i = 0; !cause && i < edge->dumps->len; i++)
        cause = read_fallback_cause(g_array_index(edge->dumps, DeviceDump, i).path);
    return cause;
}

static Options *read_origin(const ObjectEdge *edge) {
    g_autoptr(GPtrArray) arguments = words_new();
    add_response_file(arguments, edge->origin);
    return options_parse(arguments);
}

static Words *make_tool_command(const char *tool) {
    Words *command = words_new();
    g_ptr_array_add(command, installed_path(g_build_filename("bin", tool, nullptr)));
    return command;
}

static void run_tool(const Words *command) {
    const Outcome outcome = run_command(command);
    if (outcome.failure)
        fail_with_text(outcome.exit_status, outcome.messages);
    fputs(outcome.messages, stderr);
}

// Another step owns the file, and the build tool must not take it for changed.
static void restore_mtime(const char *path, const Stamp *stamp) {
    constexpr gint64 NANOSECONDS_PER_SECOND = 1'000'000'000;
    const struct timespec times[] = {
        {.tv_nsec = UTIME_OMIT},
        {stamp->modified / NANOSECONDS_PER_SECOND, stamp->modified % NANOSECONDS_PER_SECOND}};
    utimensat(AT_FDCWD, path, times, 0);
}

static void rerun_step(const Words *command, const char *output) {
    const Stamp stamp = stamp_of(output);
    run_tool(command);
    restore_mtime(output, &stamp);
}

// The last build left nvcc's code in the outputs of steps that have had no reason to run since.
static void restore_staged_dumps(const ObjectEdge *edge) {
    const char *flags_stem = read_origin(edge)->flags_stem;
    for (guint i = 0; i < edge->dumps->len; i++) {
        const DeviceDump *dump = &g_array_index(edge->dumps, DeviceDump, i);
        g_autoptr(GPtrArray) command = make_tool_command("gpu-ptx-gen");
        words_addf(command, "@%s.%s.rsp", flags_stem, dump->stage);
        words_add(command, "--arch", dump->arch, "--stage", dump->stage, "-o", dump->path);
        words_addf(command, "%s.%s", get_dump_stem(dump->path),
                   g_str_equal(dump->stage, "ptx") ? "optimized.bc" : "ptx");
        if (!is_output_pinned(dump->path))
            rerun_step(command, dump->path);
    }
    g_autoptr(GPtrArray) command = make_tool_command("gpu-pack");
    words_add(command, "fatbin", g_strdup_printf("@%s.fatbin.rsp", flags_stem), "-o", edge->fatbin);
    words_extend(command, edge->images);
    rerun_step(command, edge->fatbin);
}

static void replace_dumps(const ObjectEdge *edge, const char *nvcc_dump_directory) {
    for (guint i = 0; i < edge->dumps->len; i++) {
        const DeviceDump *dump = &g_array_index(edge->dumps, DeviceDump, i);
        const Stamp stamp = stamp_of(dump->path);
        write_output(dump->path, read_file(g_strdup_printf("%s/%s/source.%s", nvcc_dump_directory,
                                                           dump->arch, dump->stage)));
        restore_mtime(dump->path, &stamp);
    }
}

static void build_object_with_nvcc(const ObjectEdge *edge, const char *cause) {
    const Options *options = edge->options;
    const Options *origin = read_origin(edge);
    g_autofree char *directory = g_strconcat(options->output, ".nvcc", nullptr);
    g_autofree char *depfile = g_build_filename(directory, "source.d", nullptr);
    g_autoptr(GPtrArray) command = make_tool_command("gpu-nvcc");
    words_addf(command, "@%s", edge->origin);
    words_add(command, "--frontend", "nvcc", "--dump-dir", directory, "--dump-name", "source",
              "--depfile", depfile, "-c", "-o", options->output);
    run_tool(command);
    record_output_status(options->output, OUTPUT_FROM_NVCC, cause);
    replace_dumps(edge, directory);
    g_autoptr(GPtrArray) dependencies = words_new();
    depfile_read(dependencies, depfile);
    words_addf(dependencies, "%s.all.rsp", origin->flags_stem);
    depfile_write(options, dependencies);
    remove_tree(directory);
    if (*cause)
        print_fallback_line(word_at(origin->inputs, 0), cause);
}

static bool can_use_nvcc(const ObjectEdge *edge) {
    for (guint i = 0; i < edge->dumps->len; i++)
        if (is_source_pinned(g_array_index(edge->dumps, DeviceDump, i).path))
            return false;
    return edge->origin != nullptr;
}

void run_object_edge(const char *host_object, const Options *options) {
    const ObjectEdge edge = open_object_edge(options);
    if (edge.origin && !read_placeholder(host_object) && read_fallback_cause(options->output))
        restore_staged_dumps(&edge);
    const char *cause = find_cause(&edge, host_object);
    if (cause && !can_use_nvcc(&edge))
        fail("%s needs nvcc: %s. nvcc cannot replace device code that has a bitcode library or an "
             "override, or whose dumps lack their usual suffixes; correct the source.",
             options->output, cause);
    if (cause) {
        build_object_with_nvcc(&edge, cause);
        return;
    }
    g_autoptr(GPtrArray) no_dependencies = words_new();
    depfile_write(options, no_dependencies);
    g_autoptr(GBytes) fatbin = read_file(edge.fatbin);
    require_intact_fatbin(fatbin, edge.fatbin);
    write_output(options->output, embed_fatbin(read_file(host_object), host_object, fatbin));
    record_output_status(options->output, OUTPUT_STAGED, nullptr);
}

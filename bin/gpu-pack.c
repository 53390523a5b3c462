#include "driver/object_edge.h"
#include "interface/from_image.h"
#include "interface/header.h"
#include "nvcc/configuration.h"
#include "pack/block_sizes.h"
#include "pack/contents.h"
#include "pack/embed.h"
#include "pack/writer.h"
#include "support/fail.h"
#include "support/file.h"
#include "support/tool.h"

#include <stdio.h>

static char *help(void) {
    return g_strdup(
        "Usage: gpu-pack COMMAND ARGUMENT...\n"
        "Puts device images into packs and fatbins, and those into objects.\n"
        "\n"
        "For KERNELS and libgpupack:\n"
        "  create -o PACK (--source PATH IMAGE...)...  images and their launch metadata\n"
        "  merge -o PACK PACK...                       all the sources of those packs, in one\n"
        "  embed --name NAME -o OBJECT PACK            an object that holds the pack\n"
        "  header --name NAME -o HEADER (--source PATH FILE)...\n"
        "                                              typed launchers, in C, for that pack\n"
        "  list PACK                                   sources, images and kernels\n"
        "  verify PACK                                 exits 1 if any byte is cut or changed\n"
        "  extract -o FOLDER PACK                      each image as a file of its own\n"
        "For an ordinary .cu file and the CUDA runtime:\n"
        "  fatbin [FLAG...] -o FATBIN IMAGE...         takes nvcc's flags\n"
        "  embed --host HOST_OBJECT -o OBJECT FATBIN   the host half, with the fatbin in place\n"
        "For both:\n"
        "  blocks --block-size ... -o STAMP IMAGE...   exits 1 if a block size reached no kernel\n"
        "\n"
        "An IMAGE is sm_90=FILE.cubin or compute_90=FILE.ptx. Among a source's images may stand:\n"
        "  --assembled-from sm_90=FILE.ptx   tells which pointers that cubin's kernels only read\n"
        "  --compress-mode MODE              zstd, for speed, balance or size; or none\n"
        "A header's FILE is an IMAGE, or what gpu-ir-gen --stage interface writes.\n"
        "In a list, a parameter is size@offset, in bytes.\n"
        "@FILE gives more arguments, quoted as in a shell.\n"
        "--help and --version do as they say.\n");
}

static char *require_option(Words *arguments, const char *option) {
    char *value = take_option(arguments, option);
    if (!value || !*value)
        misuse("%s and its value are missing", option);
    return value;
}

static PackIndex only_pack(const Words *arguments) {
    for (guint i = 0; i < arguments->len; i++)
        if (*word_at(arguments, i) == '-')
            misuse("this command has no option %s", word_at(arguments, i));
    if (arguments->len != 1)
        misuse("name one pack, not %u", arguments->len);
    return read_verified_pack(word_at(arguments, 0));
}

// Gives Words for each --source: its path, and the arguments up to the next.
static GPtrArray *split_by_source(const Words *arguments) {
    GPtrArray *groups = g_ptr_array_new();
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < arguments->len; i++) {
        if (g_str_equal(word_at(arguments, i), "--source") && i + 1 < arguments->len) {
            g_ptr_array_add(groups, words_new());
            if (!g_hash_table_add(paths, arguments->pdata[++i]))
                misuse("the source %s is named twice; give all its images together",
                       word_at(arguments, i));
        } else if (groups->len == 0) {
            misuse("%s belongs to no source; put --source PATH before it", word_at(arguments, i));
        }
        words_add(groups->pdata[groups->len - 1], word_at(arguments, i));
    }
    return groups;
}

static void refuse_overwriting(const char *input, const char *output) {
    if (g_str_equal(input, output) || is_same_file(input, output))
        misuse("%s is both an input and the output; name another output", output);
}

static void add_image(GArray *files, const char *argument, const char *source, const char *output) {
    const ImageFile file = image_file_parse(argument);
    refuse_overwriting(file.path, output);
    if (image_file_find(files, file.target))
        misuse("%s has two images for %s", source, gpupack_target_name(file.target).text);
    g_array_append_val(files, file);
}

static SourceFiles parse_source(Words *group, const char *output) {
    SourceFiles source = {g_ptr_array_steal_index(group, 0),
                          g_array_new(FALSE, FALSE, sizeof(ImageFile)),
                          g_array_new(FALSE, FALSE, sizeof(ImageFile))};
    for (const char *ptx; (ptx = take_option(group, "--assembled-from"));)
        add_image(source.assembly, ptx, source.path, output);
    for (const char *mode; (mode = take_option(group, "--compress-mode"));)
        words_addf(group, "--fatbin-flag=--compress-mode=%s", mode);
    Options *options = options_parse(group);
    options->output = output;
    if (options->has_unapplied_flags)
        configure_from_nvcc(options);
    if (options->inputs->len == 0)
        misuse("%s has no image", source.path);
    for (guint i = 0; i < options->inputs->len; i++)
        add_image(source.images, word_at(options->inputs, i), source.path, output);
    source.zstd_level = zstd_level_of(options->fatbin_flags);
    return source;
}

static void create(Words *arguments) {
    const char *output = require_option(arguments, "-o");
    const GPtrArray *groups = split_by_source(arguments);
    g_autofree SourceFiles *files = g_new(SourceFiles, groups->len);
    for (guint i = 0; i < groups->len; i++)
        files[i] = parse_source(groups->pdata[i], output);
    claim_output(output);
    g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(PackedSource));
    for (guint i = 0; i < groups->len; i++) {
        const PackedSource source = source_from_files(&files[i]);
        g_array_append_val(sources, source);
    }
    write_output(output, write_pack(sources));
}

// `owners` leads from each source's path to the pack that had it.
static void add_sources_of(GArray *sources, const char *path, GHashTable *owners) {
    const PackIndex pack = read_verified_pack(path);
    g_autoptr(GArray) more = sources_of_pack(&pack, path);
    for (guint i = 0; i < more->len; i++) {
        const char *source = g_array_index(more, PackedSource, i).path;
        const char *owner = g_hash_table_lookup(owners, source);
        if (owner)
            fail("%s and %s both have the source %s; create one pack with all its images", owner,
                 path, source);
        g_hash_table_insert(owners, (char *)source, (char *)path);
    }
    g_array_append_vals(sources, more->data, more->len);
}

static void merge(Words *arguments) {
    const Options *options = parse_and_configure(arguments, 1, G_MAXUINT);
    g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(PackedSource));
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < options->inputs->len; i++)
        add_sources_of(sources, word_at(options->inputs, i), owners);
    write_output(options->output, write_pack(sources));
}

static void fatbin(Words *arguments) {
    run_fatbin_edge(parse_and_configure(arguments, 1, G_MAXUINT));
}

static void blocks(Words *arguments) {
    const Options *options = parse_and_configure(arguments, 1, G_MAXUINT);
    check_block_sizes(block_sizes_parse(options->block_sizes), options->inputs);
    write_text_output(options->output, "");
}

static void embed(Words *arguments) {
    const char *host = take_option(arguments, "--host");
    if (host) {
        run_object_edge(host, parse_and_configure(arguments, 1, 1));
        return;
    }
    const char *name = require_option(arguments, "--name");
    const Options *options = parse_and_configure(arguments, 1, 1);
    const PackIndex pack = only_pack(options->inputs);
    write_output(options->output, embed_pack(name, &pack));
}

static json_t *read_interface(const char *argument) {
    if (!strchr(argument, '=') ||
        !has_any_prefix(argument, (const char *const[]){"sm_", "compute_", NULL}))
        return interface_read(argument);
    const ImageFile file = image_file_parse(argument);
    GBytes *bytes = NULL;
    const Image image = image_file_read(&file, &bytes);
    return interface_from_image(&image);
}

static void require_one_file(const Words *group, const char *output) {
    if (group->len != 2)
        misuse("%s needs one interface or image, not %u", word_at(group, 0), group->len - 1);
    refuse_overwriting(word_at(group, 1), output);
}

static void header(Words *arguments) {
    const char *name = require_option(arguments, "--name");
    const char *output = require_option(arguments, "-o");
    const GPtrArray *groups = split_by_source(arguments);
    g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(SourceInterface));
    for (guint i = 0; i < groups->len; i++)
        require_one_file(groups->pdata[i], output);
    claim_output(output);
    for (guint i = 0; i < groups->len; i++) {
        const SourceInterface source = {word_at(groups->pdata[i], 0),
                                        read_interface(word_at(groups->pdata[i], 1))};
        g_array_append_val(sources, source);
    }
    write_text_output(output, kernels_header(name, sources));
}

static void list(Words *arguments) {
    const PackIndex pack = only_pack(arguments);
    list_pack(&pack);
}

static void verify(Words *arguments) {
    only_pack(arguments);
    printf("%s is intact\n", word_at(arguments, 0));
}

static void extract(Words *arguments) {
    const char *folder = require_option(arguments, "-o");
    const PackIndex pack = only_pack(arguments);
    extract_pack(&pack, folder);
}

static const struct {
    const char *name;
    void (*run)(Words *arguments);
} commands[] = {
    {"create", create},   {"merge", merge},   {"embed", embed},
    {"header", header},   {"list", list},     {"verify", verify},
    {"extract", extract}, {"fatbin", fatbin}, {"blocks", blocks},
};

int main(G_GNUC_UNUSED int argc, char **argv) {
    Words *arguments = tool_start("gpu-pack", help, argv);
    if (arguments->len == 0)
        misuse("no command is named");
    g_autofree char *command = g_ptr_array_steal_index(arguments, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(command, commands[i].name)) {
            commands[i].run(arguments);
            return 0;
        }
    }
    misuse("'%s' is no command", command);
}

#include "nvcc/configuration.h"
#include "support/fail.h"
#include "support/file.h"
#include "support/tool.h"
#include "toolchain/toolchain.h"

static const struct {
    const char *name;
    Stage stage;
} files[] = {
    {"device", STAGE_DEVICE},     {"host", STAGE_HOST}, {"link", STAGE_LINK},
    {"optimize", STAGE_OPTIMIZE}, {"ptx", STAGE_PTX},   {"cubin", STAGE_CUBIN},
    {"fatbin", STAGE_FATBIN},     {"all", STAGE_NVCC},
};

static char *help(void) {
    return g_strconcat(
        "Usage: gpu-options -o PREFIX [--lines FILE] [FLAG...]\n"
        "Sorts flags by the stage that they reach, so that a changed flag reruns no earlier "
        "stage.\n"
        "Writes PREFIX.{device,host,link,optimize,ptx,cubin,fatbin}.rsp, and PREFIX.all.rsp for\n"
        "nvcc's compilers. A file given with --lines has one flag on each line, unquoted.\n",
        options_help(~0U, "output"), NULL);
}

// An architecture among the flags cannot add edges to the build, so it must have them already.
static void require_no_new_architectures(const Options *options) {
    g_autoptr(GArray) built = arch_targets_parse(options->architectures);
    g_autoptr(GPtrArray) all = words_copy(options->architectures);
    g_autofree char *flags = words_quote(options->architecture_flags, " ");
    g_auto(GStrv) pieces = g_regex_split_simple("(?:sm|compute)_(\\w+)", flags, G_REGEX_RAW, 0);
    for (guint i = 1; i < g_strv_length(pieces); i += 2)
        words_add(all, pieces[i]);
    if (arch_targets_parse(all)->len != built->len)
        misuse("-arch, -code or -gencode names an architecture that is not built; list it under "
               "ARCHITECTURES or in CMAKE_CUDA_ARCHITECTURES instead");
}

int main(int, char **argv) {
    Options *options = options_parse(tool_start("gpu-options", help, argv));
    options_require_files(options, 0, 0);
    require_no_new_architectures(options);
    // Only some steps are told of block sizes and the back end, yet each must know of no fallback.
    if (!options->frontend || g_str_equal(options->frontend, "auto"))
        options->frontend =
            options->block_sizes->len || uses_nvvm_backend(options) ? "clang" : "auto";
    if (options->has_unapplied_flags || options->cuda_macros->len == 0)
        configure_from_nvcc(options);
    resolve_ptx_version(options);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        write_text_output(
            g_strdup_printf("%s.%s.rsp", options->output, files[i].name),
            g_strconcat(words_quote(options_for_stage(options, files[i].stage), "\n"), "\n", NULL));
    return 0;
}

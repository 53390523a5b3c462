#include "driver/driver.h"
#include "driver/nvcc_command.h"
#include "driver/nvcc_pipeline.h"
#include "nvcc/configuration.h"
#include "options/nvcc_flags.h"
#include "support/fail.h"
#include "support/file.h"
#include "support/tool.h"

static char *help(void) {
    return g_strconcat(
        "Usage: gpu-nvcc [NVCC] ARGUMENT...\n"
        "       gpu-nvcc --frontend nvcc --architectures LIST --dump-dir DIR --dump-name PATH\n"
        "                -c SOURCE -o OBJECT\n"
        "Does what nvcc would do with the arguments, through the stages, and leaves the dumps in\n"
        "<output>.gpu/sm_<arch>/. A source that clang's stages cannot compile goes through nvcc's\n"
        "own compilers, with one line that says why; GPU_STAGES_STRICT=1 makes that an error.\n"
        "The second form takes the files of gpu-options.\n",
        options_help(0, "frontend dump-dir dump-name tuning backend block-size overrides clang "
                        "cache-dir show-commands"),
        "\nEvery flag of nvcc's means what `nvcc --dryrun` shows. These are special:\n",
        describe_nvcc_flags(), NULL);
}

static void use_nvcc_as_frontend(Options *options) {
    options_require_files(options, 1, 1);
    if (!options->dump_dir || !options->dump_name)
        misuse("--frontend nvcc with --architectures needs --dump-dir and --dump-name");
    configure_from_nvcc(options);
    build_source_with_nvcc(word_at(options->inputs, 0), options, nullptr);
}

static bool is_program(const char *word) {
    g_autofree char *name = g_path_get_basename(word);
    return !strchr(name, '.') && g_find_program_in_path(word);
}

// Also an executable with a suffix, such as nvcc-13 or nvcc.real, but not Kokkos's nvcc_wrapper.
static bool is_nvcc_name(const char *word) {
    g_autofree char *program = g_find_program_in_path(word);
    return (g_str_has_suffix(word, "nvcc") && *word != '-') ||
           (program && g_regex_match_simple("/nvcc(-[\\d.]+|\\.real)$", program, G_REGEX_RAW, 0));
}

// One that comes before this link on PATH, such as ccache's, would call it again.
static char *find_real_nvcc(void) {
    g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", -1);
    char *next = NULL;
    for (char **folder = folders; *folder; folder++) {
        char *path = g_build_filename(*folder, "nvcc", NULL);
        if (is_same_file(path, "/proc/self/exe"))
            next = NULL;
        else if (!next && g_path_is_absolute(path) && is_file(path))
            next = path;
    }
    if (!next)
        fail("this nvcc is a link to gpu-nvcc, and no other follows it; add the toolkit's bin "
             "folder to the end of PATH");
    return next;
}

// Through a link named nvcc, every argument is nvcc's, --version too.
static char **with_real_nvcc(char **argv) {
    g_autofree char *name = g_path_get_basename(argv[0]);
    if (!g_str_equal(name, "nvcc"))
        return argv;
    g_set_prgname("gpu-nvcc");
    Words *all = words_new();
    words_add(all, argv[0], find_real_nvcc());
    words_add_list(all, (const char *const *)argv + 1);
    return (char **)all->pdata;
}

int main(G_GNUC_UNUSED int argc, char **argv) {
    Words *arguments = tool_start("gpu-nvcc", help, with_real_nvcc(argv));
    const Words *settings = take_own_settings(arguments);
    if (arguments->len == 0)
        misuse("no arguments are given");
    const char *first = word_at(arguments, 0);
    const bool is_nvcc = is_nvcc_name(first);
    if (!is_nvcc && is_program(first))
        pass_on_command(arguments, g_strdup_printf("%s is not nvcc", first));
    words_extend(arguments, settings);
    const char *nvcc = is_nvcc ? g_ptr_array_steal_index(arguments, 0) : nullptr;
    Options *options = options_parse(arguments);
    if (!nvcc && uses_nvcc_frontend(options) && options->architectures->len)
        use_nvcc_as_frontend(options);
    else
        run_nvcc_command(nvcc, options, arguments);
    return 0;
}

#include "options/settings.h"

#include "support/fail.h"

#define FIELD(type, field) SETTING_##type, offsetof(Options, field)

enum {
    HALVES = STAGE_DEVICE | STAGE_HOST,
    BACK_END = STAGE_OPTIMIZE | STAGE_PTX,
    NUMERICS = STAGE_LINK | BACK_END,
    ASSEMBLY = STAGE_CUBIN | STAGE_FATBIN,
    CACHED = HALVES | NUMERICS | ASSEMBLY | STAGE_NVCC,
};

static const Setting settings[] = {
    {"output", FIELD(TEXT, output), 0, "FILE", "the file to write (also -o)"},
    {"depfile", FIELD(TEXT, depfile), 0, "FILE", "list the files read, for Ninja or Make"},
    {"depfile-target", FIELD(TEXT, depfile_target), 0, "NAME", "the depfile's name for the output"},
    {"stage", FIELD(TEXT, stage), 0, "NAME", "the step to run"},
    {"arch", FIELD(TEXT, arch), 0, "ARCH", "the architecture, such as 90, 90a or sm_120f"},
    {"id", FIELD(TEXT, id), 0, "TEXT", "a name for this object, unique in its program"},
    {"other-half", FIELD(TEXT, other_half), 0, "FILE",
     "its flags, to precompile its headers rather than wait for a job"},
    {"frontend", FIELD(TEXT, frontend), CACHED, "NAME",
     "clang, nvcc, or auto: clang, and nvcc where that fails"},
    {"backend", FIELD(TEXT, backend), STAGE_PTX, "NAME", "llvm (the default) or nvvm"},
    {"tuning", FIELD(TEXT, tuning), HALVES, "FILE", "apply the winners that gpu-tune recorded"},
    {"block-size", FIELD(LIST, block_sizes), STAGE_LINK | STAGE_PTX, "[KERNEL=]SIZE",
     "the block that kernels require, such as 256 or 32x8"},
    {"shared-block-sizes", FIELD(SWITCH, shares_block_sizes), STAGE_LINK | STAGE_PTX, NULL,
     "other sources may have the kernels that block sizes name"},
    {"overrides", FIELD(TEXT, overrides), 0, "DIR", "edited dumps that stand for their stages"},
    {"dump-dir", FIELD(TEXT, dump_dir), 0, "DIR", "where the dumps go; default <object>.gpu"},
    {"dump-name", FIELD(TEXT, dump_name), 0, "PATH", "the dumps' stem; default the source's name"},
    {"show-commands", FIELD(SWITCH, verbose), 0, NULL, "print each child process's command"},

    {"cuda-path", FIELD(TEXT, cuda_path),
     HALVES | STAGE_LINK | STAGE_PTX | STAGE_CUBIN | STAGE_FATBIN | STAGE_NVCC, "DIR",
     "the CUDA toolkit; default $CUDA_PATH, else nvcc's on PATH"},
    {"nvcc", FIELD(TEXT, nvcc), STAGE_NVCC, "FILE", "nvcc, or a wrapper script of it"},
    {"clang", FIELD(TEXT, clang), HALVES | STAGE_NVCC, "FILE", "clang 22"},
    {"libdevice", FIELD(TEXT, libdevice), STAGE_LINK, "FILE", "in place of the toolkit's"},
    {"ptxas", FIELD(TEXT, ptxas), STAGE_CUBIN | STAGE_NVCC, "FILE", "in place of the toolkit's"},
    {"ptx-version", FIELD(TEXT, ptx_version), STAGE_PTX, "NN",
     "the highest PTX version to write, such as 88; default ptxas's"},
    {"host-compiler", FIELD(TEXT, host_compiler), STAGE_HOST},
    {"gcc-dir", FIELD(TEXT, gcc_dir), HALVES, "DIR",
     "the GCC whose C++ headers to use; default the host compiler's"},
    {"cache-dir", FIELD(TEXT, cache_dir), CACHED, "DIR",
     "the cache, unless $GPU_STAGES_CACHE_DIR names one"},
    {"architectures", FIELD(LIST, architectures), HALVES | STAGE_NVCC, "LIST",
     "all of the source's architectures, as CMake spells them"},

    {"arch-list", FIELD(TEXT, arch_list), HALVES},
    {"cuda-macro", FIELD(LIST, cuda_macros), HALVES},
    {"device-macro", FIELD(LIST, device_macros), STAGE_DEVICE},
    {"macro", FIELD(LIST, macros), HALVES},
    {"include-dir", FIELD(LIST, include_dirs), HALVES},
    {"read-first", FIELD(LIST, pre_includes), HALVES},
    {"language-flag", FIELD(LIST, language_flags), HALVES},
    {"host-flag", FIELD(LIST, host_flags), STAGE_HOST},
    {"diagnostic", FIELD(LIST, diagnostics), HALVES},
    {"host-warnings", FIELD(TEXT, host_warnings), STAGE_HOST},
    {"ptxas-flag", FIELD(LIST, ptxas_flags), STAGE_CUBIN},
    {"fatbin-flag", FIELD(LIST, fatbin_flags), STAGE_FATBIN},
    {"architecture-flag", FIELD(LIST, architecture_flags)},
    {"nvcc-flag", FIELD(LIST, nvcc_flags), STAGE_NVCC},
    {"fast-math", FIELD(SWITCH, fast_math), STAGE_DEVICE | NUMERICS},
    {"flush-denormals", FIELD(CHOICE, ftz), NUMERICS},
    {"exact-division", FIELD(CHOICE, prec_div), NUMERICS},
    {"exact-roots", FIELD(CHOICE, prec_sqrt), NUMERICS},
    {"fuse-multiply-add", FIELD(CHOICE, fmad), STAGE_DEVICE | NUMERICS},
    {"line-tables", FIELD(SWITCH, line_info), STAGE_DEVICE | STAGE_LINK | BACK_END | ASSEMBLY},
    {"debug-device", FIELD(SWITCH, device_debug), HALVES | STAGE_LINK | BACK_END | ASSEMBLY},
    {"relocatable", FIELD(SWITCH, relocatable), HALVES | STAGE_LINK | ASSEMBLY},
    {"restrict-pointers", FIELD(SWITCH, restrict_pointers), STAGE_LINK},
    {"keep-functions", FIELD(SWITCH, keep_device_functions), STAGE_LINK},
    {"relaxed-constexpr", FIELD(SWITCH, relaxed_constexpr), HALVES},
    {"extended-lambdas", FIELD(SWITCH, extended_lambda), HALVES},
    {"static-stubs", FIELD(SWITCH, static_stubs), STAGE_HOST},
    {"hidden-device-entities", FIELD(SWITCH, hidden_device_entities), STAGE_HOST},
    {"openmp", FIELD(SWITCH, openmp), HALVES},
    {"unsupported", FIELD(TEXT, unsupported), HALVES},

    {"phase", FIELD(TEXT, phase)},
    {"language", FIELD(TEXT, language)},
    {"output-dir", FIELD(TEXT, output_dir)},
    {"links-libraries", FIELD(SWITCH, links_libraries)},
    {"wants-depfile", FIELD(SWITCH, wants_depfile)},
    {"omits-system-dependencies", FIELD(SWITCH, omits_system_dependencies)},
    {"verbatim-target", FIELD(SWITCH, is_target_verbatim)},
    {"flags-stem", FIELD(TEXT, flags_stem)},
    {"phony-dependencies", FIELD(SWITCH, phony_dependencies)},
    {NULL},
};

static void *field_of(const Options *options, const Setting *setting) {
    return (char *)options + setting->offset;
}

Options *options_new(void) {
    Options *options = g_new0(Options, 1);
    options->inputs = words_new();
    for (const Setting *setting = settings; setting->name; setting++)
        if (setting->type == SETTING_LIST)
            *(Words **)field_of(options, setting) = words_new();
    return options;
}

const Setting *find_setting(const char *name) {
    for (const Setting *setting = settings; setting->name; setting++)
        if (g_str_equal(setting->name, name))
            return setting;
    return NULL;
}

static bool parse_truth(const Setting *setting, const char *value) {
    if (!value || g_str_equal(value, "true") || g_str_equal(value, "1"))
        return true;
    if (!g_str_equal(value, "false") && !g_str_equal(value, "0"))
        misuse("'%s' is no value for %s; say true or false", value, setting->name);
    return false;
}

void apply_setting(Options *options, const Setting *setting, const char *value) {
    void *field = field_of(options, setting);
    switch (setting->type) {
    case SETTING_SWITCH:
        *(bool *)field = parse_truth(setting, value);
        break;
    case SETTING_CHOICE:
        *(Choice *)field = parse_truth(setting, value) ? CHOICE_ON : CHOICE_OFF;
        break;
    case SETTING_TEXT:
        *(const char **)field = g_strdup(value);
        break;
    case SETTING_LIST:
        words_add(*(Words **)field, value);
        break;
    }
}

static void add_setting(Words *words, const Setting *setting, const void *field) {
    const char *name = setting->name;
    if (setting->type == SETTING_SWITCH && *(const bool *)field)
        words_addf(words, "--%s", name);
    if (setting->type == SETTING_CHOICE && *(const Choice *)field != CHOICE_UNSET)
        words_addf(words, "--%s=%d", name, *(const Choice *)field == CHOICE_ON);
    if (setting->type == SETTING_TEXT && *(const char *const *)field)
        words_addf(words, "--%s=%s", name, *(const char *const *)field);
    if (setting->type == SETTING_LIST)
        for (guint i = 0; i < (*(Words *const *)field)->len; i++)
            words_addf(words, "--%s=%s", name, word_at(*(Words *const *)field, i));
}

Words *options_for_stage(const Options *options, Stage stage) {
    Words *words = words_new();
    // A tuned kernel may come from nvcc.
    if (stage == STAGE_DEVICE && options->tuning)
        stage |= STAGE_NVCC;
    for (const Setting *setting = settings; setting->name; setting++)
        if (setting->reach & stage)
            add_setting(words, setting, field_of(options, setting));
    return words;
}

char *options_help(unsigned stages, const char *names) {
    g_auto(GStrv) named = g_strsplit(names, " ", -1);
    GString *text = g_string_new("\nOptions:\n");
    for (const Setting *setting = settings; setting->name; setting++) {
        if (!setting->help ||
            !(setting->reach & stages || g_strv_contains((const char **)named, setting->name)))
            continue;
        g_autofree char *usage = g_strjoin(" ", setting->name, setting->value, NULL);
        g_string_append_printf(text, "  --%-21s %s\n", usage, setting->help);
    }
    g_string_append(text, "  --help, --version\n"
                          "  @FILE                   more arguments, quoted as in a shell\n"
                          "nvcc's flags count too; 'gpu-nvcc --help' lists them.\n");
    return g_string_free(text, FALSE);
}

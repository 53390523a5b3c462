#include "nvcc/device_compiler.h"

#include "options/settings.h"

// Options that turn a setting on.
static const struct {
    const char *option, *setting;
} switches[] = {
    {"-fast-math", "fast-math"},
    {"-generate-line-info", "line-tables"},
    {"--debug_mode", "debug-device"},
    {"--device-c", "relocatable"},
    {"-kernel-params-are-restrict", "restrict-pointers"},
    {"--keep-device-functions", "keep-functions"},
    {"--relaxed_constexpr", "relaxed-constexpr"},
    {"--extended-lambda", "extended-lambdas"},
    {"--static-host-stub", "static-stubs"},
    {"--device-hidden-visibility", "hidden-device-entities"},
};

// These name files, repeat what other commands say, format messages, or are optimisation hints.
static const char *const ignored_with_value[] = {"--orig_src_file_name",
                                                 "--orig_src_path_name",
                                                 "--include_file_name",
                                                 "--module_id_file_name",
                                                 "--gen_c_file_name",
                                                 "--stub_file_name",
                                                 "--gen_device_file_name",
                                                 "-arch",
                                                 "-maxreg",
                                                 "--frandom-seed",
                                                 "-split-compile",
                                                 "-split-compile-extended",
                                                 "-o",
                                                 nullptr};
static const char *const ignored_prefixes[] = {"--gnu_version=",
                                               "--clang",
                                               "--unicode_source_kind=",
                                               "--allow_managed",
                                               "-m64",
                                               "--no-version-ident",
                                               "-tused",
                                               "--gen_module_id_file",
                                               "--gen_div_approx_",
                                               "--host-stub-linkage-explicit",
                                               "--aligned_new",
                                               "--unsigned_wchar_t",
                                               "--fassociative-math",
                                               "-ftz=",
                                               "-prec_div=",
                                               "-prec_sqrt=",
                                               "-fmad=",
                                               "--display_error_number",
                                               "--no_display_error_number",
                                               "--brief_diagnostics",
                                               "--error_limit",
                                               "--unsigned_chars",
                                               "--signed_chars",
                                               "--no_exceptions",
                                               "--Ofast-compile=",
                                               "-extra-device-vectorization",
                                               "-jump-table-density=",
                                               "-show-src",
                                               "-inline-info",
                                               "-jobserver",
                                               "--no_host_device_",
                                               nullptr};

// A value that is the default stays unset, so that the flags can add to a response file's.
static void read_numerics_option(Choice *choice, const Words *words, const char *option,
                                 bool by_default) {
    g_autofree char *opposite = g_strdup_printf("%s=%d", option, !by_default);
    if (words_contain(words, opposite))
        *choice = by_default ? CHOICE_OFF : CHOICE_ON;
}

static void read_numerics(Options *options, const Words *words) {
    const bool is_fast = words_contain(words, "-fast-math");
    read_numerics_option(&options->ftz, words, "-ftz", is_fast);
    read_numerics_option(&options->prec_div, words, "-prec_div", !is_fast);
    read_numerics_option(&options->prec_sqrt, words, "-prec_sqrt", !is_fast);
    read_numerics_option(&options->fmad, words, "-fmad", true);
}

// Such as --diag_error 177,550 and --diag_suppress=177. Returns the number of words that it read.
static guint read_diagnostic_option(Options *options, const char *option, const char *next) {
    const char *action = option + strlen("--diag_");
    const char *joined = strchr(option, '=');
    const char *list = joined ? joined + 1 : next;
    const char *severity = *action == 'w' ? "warn" : "suppress";
    g_auto(GStrv) names = g_strsplit(list ? list : "", ",", -1);
    for (char **name = names; *name; name++)
        words_addf(options->diagnostics, "%s=%s", *action == 'e' ? "error" : severity, *name);
    return joined ? 1 : 2;
}

static bool has_standard(const Options *options) {
    for (guint i = 0; i < options->language_flags->len; i++)
        if (starts_with(word_at(options->language_flags, i), "-std="))
            return true;
    return false;
}

static bool read_language_option(Options *options, const char *option) {
    const char *value = strchrnul(option, '=');
    if (starts_with(option, "--pending_instantiations="))
        words_addf(options->language_flags, "-ftemplate-depth%s", value);
    else if (starts_with(option, "--context_limit="))
        words_addf(options->language_flags, "-ftemplate-backtrace-limit%s", value);
    else if (g_str_equal(option, "--promote_warnings"))
        words_add(options->diagnostics, "error=all");
    else if (g_str_equal(option, "-w") || g_str_equal(option, "--no_warnings"))
        words_add(options->diagnostics, "suppress=all");
    else if (!starts_with(option, "--c++"))
        return false;
    else if (!has_standard(options) && !g_str_equal(option, "--c++17")) // clang's default
        words_addf(options->language_flags, "-std=gnu%s", option + strlen("--c"));
    return true;
}

static bool read_switch(Options *options, const char *option) {
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
        if (g_str_equal(option, switches[i].option)) {
            apply_setting(options, find_setting(switches[i].setting), nullptr);
            return true;
        }
    return options->device_debug && (g_str_equal(option, "-g") || g_str_equal(option, "-O0"));
}

void configure_from_device_compiler(Options *options, const NvccCommand *cicc) {
    const Words *words = cicc->words;
    for (guint i = 1; i < words->len; i++) {
        const char *option = word_at(words, i);
        if (g_strv_contains(ignored_with_value, option))
            i++;
        else if (starts_with(option, "--diag_") || starts_with(option, "--diag-"))
            i += read_diagnostic_option(options, option, word_at(words, i + 1)) - 1;
        else if (option != cicc->input && !has_any_prefix(option, ignored_prefixes) &&
                 !read_switch(options, option) && !read_language_option(options, option) &&
                 !options->unsupported)
            options->unsupported = g_strdup_printf("cicc's option %s", option);
    }
    read_numerics(options, words);
}

#include "nvcc/host_compiler.h"

#include "nvcc/host_queries.h"
#include "options/host_flags.h"

// These change what the source means, or the layout of its types, so both sides must agree.
static const char *const language_flags[] = {"-std=",
                                             "-stdlib=",
                                             "-ansi",
                                             "--sysroot",
                                             "-isysroot",
                                             "-nostdinc",
                                             "-imacros",
                                             "-include",
                                             "-iprefix",
                                             "-iwithprefix",
                                             "-undef",
                                             "-trigraphs",
                                             "-pthread",
                                             "-m",
                                             "-fshort-",
                                             "-funsigned-char",
                                             "-fsigned-char",
                                             "-fpack-struct",
                                             "-frtti",
                                             "-fno-rtti",
                                             "-fexceptions",
                                             "-fno-exceptions",
                                             "-fchar8_t",
                                             "-fno-char8_t",
                                             "-fcoroutines",
                                             "-fms-extensions",
                                             "-ftemplate-",
                                             "-fconstexpr-depth",
                                             "-fno-operator-names",
                                             "-ffile-prefix-",
                                             "-fmacro-prefix-",
                                             "-fdebug-prefix-",
                                             "-fno-strict-aliasing",
                                             "-fwrapv",
                                             "-fsized-dealloc",
                                             "-fno-sized-dealloc",
                                             "-faligned-new",
                                             "-Wno-",
                                             "-fdiagnostics-color",
                                             nullptr};

// clang accepts these, but they would change nothing in its object, which holds machine code.
static const char *const dropped_flags[] = {
    "--param",        "-flto", "-fno-fat-lto-", "-ffat-lto-", "-fuse-linker-plugin",
    "-frandom-seed",  "-m64",  "-Wl,",          "-Werror",    "-Wno-error",
    "-Wfatal-errors", "-pipe", nullptr};

// clang accepts these, but gives them another meaning, or needs another run-time library for them.
static const char *const gcc_only_flags[] = {
    "--coverage", "-fprofile-", "-ftest-coverage", "-fsingle-precision-constant",
    "-fopenacc",  "-fplugin",   "-specs",          "-B",
    "-M",         nullptr};

bool uses_auxiliary_files(const Words *command) {
    static const char *const flags[] = {"-flto",
                                        "-gsplit-dwarf",
                                        "-fstack-usage",
                                        "-fcallgraph-info",
                                        "-fdump-",
                                        "-fopt-info",
                                        "-save-temps",
                                        "-ftime-trace",
                                        "-fauto-profile",
                                        "-Wa,",
                                        "-frecord-",
                                        "-iwithprefix",
                                        "-isysroot",
                                        "-Xclang",
                                        "-fbranch-prob",
                                        "-fsanitize-ignorelist",
                                        "@",
                                        nullptr};
    for (guint i = 1; i < command->len; i++) {
        const char *word = word_at(command, i);
        const bool is_placeholder =
            starts_with(word, WORK_PLACEHOLDER) || g_str_equal(word, SOURCE_PLACEHOLDER);
        if (!is_placeholder &&
            (has_any_prefix(word, flags) || has_any_prefix(word, gcc_only_flags)))
            return true;
    }
    return false;
}

// GCC passes what follows -Wp, and -Xpreprocessor to the preprocessor after its own -D and -U.
static Words *unwrap_preprocessor_flags(const NvccCommand *preprocessor) {
    Words *words = words_new();
    g_autoptr(GPtrArray) unwrapped = words_new();
    for (guint i = 1; word_at(preprocessor->words, i) != preprocessor->input; i++) {
        const char *word = word_at(preprocessor->words, i);
        if (starts_with(word, "-Wp,"))
            words_add_list(unwrapped,
                           (const char *const *)g_strsplit(word + strlen("-Wp,"), ",", -1));
        else if (g_str_equal(word, "-Xpreprocessor") &&
                 word_at(preprocessor->words, i + 1) != preprocessor->input)
            words_add(unwrapped, word_at(preprocessor->words, ++i));
        else
            words_add(words, word);
    }
    words_extend(words, unwrapped);
    return words;
}

// nvcc joins its own macros to -D, and passes the user's as a word of their own.
static bool add_builtin_macro(Options *options, const char *word) {
    static const char *const common[] = {"-D__CUDACC", "-D__NVCC_", "-D__CUDA_API_VER_", nullptr};
    // Those of the device side are read for each architecture, and the prelude defines the last.
    static const char *const elsewhere[] = {"-D__CUDA_ARCH", "-DCUDA_DOUBLE_MATH_FUNCTIONS",
                                            "-D__NV_NO_HOST_COMPILER_CHECK", nullptr};
    if (has_any_prefix(word, common))
        words_add(options->cuda_macros, word);
    return has_any_prefix(word, common) || has_any_prefix(word, elsewhere);
}

// Returns the flags that are not macros, include directories or pre-included files.
static Words *take_preprocessor_flags(Options *options, const Words *words) {
    Words *others = words_new();
    bool is_after_runtime_header = false;
    for (guint i = 0; i < words->len; i++) {
        const char *word = word_at(words, i);
        i += g_str_equal(word, "-x");
        if (g_str_equal(word, "-E") || g_str_equal(word, "-x") || add_builtin_macro(options, word))
            continue;
        const bool has_value = host_flag_takes_value(word) && i + 1 < words->len;
        g_autofree char *flag = join_host_flag(word, has_value ? word_at(words, ++i) : nullptr);
        if (starts_with(flag, "-D") || starts_with(flag, "-U"))
            words_add(options->macros, flag);
        else if (is_include_directory_flag(flag))
            words_add(options->include_dirs, flag);
        else if (!is_after_runtime_header && g_str_equal(flag, "-includecuda_runtime.h"))
            is_after_runtime_header = true;
        else if (is_after_runtime_header && starts_with(flag, "-include"))
            words_add(options->pre_includes, flag + strlen("-include"));
        else
            words_add(others, flag);
    }
    return others;
}

// For a flag that clang does not know.
static bool changes_no_behavior(const HostCompiler *compiler, const char *flag) {
    static const char *const prefixes[] = {"-g",
                                           "-fconcepts",
                                           "-fno-gnu-unique",
                                           "-fconstexpr-",
                                           "-fdiagnostics-",
                                           "-fno-diagnostics-",
                                           "-fext-numeric-literals",
                                           "-fno-canonical-system-headers",
                                           "-fcanonical-system-headers",
                                           "-ftrack-macro-expansion",
                                           "-fno-pretty-templates",
                                           "-fno-enforce-eh-specs",
                                           "-fanalyzer",
                                           "-fno-analyzer",
                                           "-fcanon-prefix-map",
                                           nullptr};
    return has_any_prefix(flag, prefixes) || is_optimization_flag(compiler, flag);
}

static void add_clang_flags(Options *options, const HostCompiler *compiler, const Words *flags) {
    g_autoptr(GPtrArray) unknown = find_flags_unknown_to_clang(options, flags);
    for (guint i = 0; i < flags->len; i++) {
        const char *flag = word_at(flags, i);
        const bool is_unknown = words_contain(unknown, flag);
        if (has_any_prefix(flag, dropped_flags) || g_str_equal(flag, "-w"))
            continue;
        if (has_any_prefix(flag, gcc_only_flags) ||
            (is_unknown && !changes_no_behavior(compiler, flag)))
            options->unsupported = options->unsupported ? options->unsupported : g_strdup(flag);
        else if (g_str_equal(flag, "-fopenmp") || g_str_equal(flag, "-fno-openmp"))
            options->openmp = g_str_equal(flag, "-fopenmp");
        else if (g_str_equal(flag, "-pedantic-errors"))
            words_add(options->host_flags, "-pedantic");
        else if (!is_unknown)
            words_add(has_any_prefix(flag, language_flags) ? options->language_flags
                                                           : options->host_flags,
                      flag);
    }
}

// Returns the flags whose macros clang's device side would lack, and adds the rest to `common`.
static Words *split_by_side(const Words *flags, Words *common) {
    static const char *const without_macros[] = {"-W",          "-w",       "-g", "-pedantic",
                                                 "-include",    "-imacros", "-M", "-frandom-seed",
                                                 "-save-temps", nullptr};
    Words *host_only = words_new();
    for (guint i = 0; i < flags->len; i++) {
        const char *flag = word_at(flags, i);
        if (!has_any_prefix(flag, without_macros) && !strstr(flag, "-prefix-map="))
            words_add(has_any_prefix(flag, language_flags) ? common : host_only, flag);
    }
    return host_only;
}

void configure_from_host_compiler(Options *options, const NvccCommand *preprocessor) {
    const HostCompiler compiler = {options, word_at(preprocessor->words, 0)};
    g_autoptr(GPtrArray) words = unwrap_preprocessor_flags(preprocessor);
    g_autoptr(GPtrArray) flags = take_preprocessor_flags(options, words);
    add_clang_flags(options, &compiler, flags);
    g_autoptr(GPtrArray) common = words_new();
    g_autoptr(GPtrArray) host_only = split_by_side(flags, common);
    add_implied_macros(options->cuda_macros, &compiler, common, host_only);
    options->host_warnings = list_host_warnings(&compiler, flags);
    if (words_contain(flags, "-Werror"))
        words_add(options->diagnostics, "error=preprocessor");
    if (!options->host_compiler)
        options->host_compiler = compiler.path;
    if (!options->gcc_dir)
        options->gcc_dir = find_gcc_directory(&compiler);
}

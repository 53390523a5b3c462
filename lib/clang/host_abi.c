#include "clang/host_abi.h"

#include "clang/command.h"
#include "toolchain/toolchain.h"

int get_gcc_major_version(const Options *options) {
    g_autofree char *directory = find_gcc_dir(options);
    g_autofree char *version = g_path_get_basename(directory);
    return (int)strtol(version, nullptr, 10);
}

const char *get_cpp_standard(const Options *options) {
    const char *standard = "17";
    for (guint i = 0; i < options->language_flags->len; i++) {
        const char *flag = word_at(options->language_flags, i);
        if (starts_with(flag, "-std=") && strstr(flag, "++"))
            standard = strstr(flag, "++") + 2;
    }
    return standard;
}

static bool is_macro_defined(const Options *options, const char *name) {
    bool is_defined = false;
    for (guint i = 0; i < options->macros->len; i++) {
        const char *flag = word_at(options->macros, i);
        const char *macro = flag + strlen("-D");
        if (starts_with(macro, name) && identifier_length(macro) == strlen(name))
            is_defined = starts_with(flag, "-D");
    }
    return is_defined;
}

// GCC 12 defines _OPENMP as version 4.5, but accepts the loops of 5.0.
static void add_openmp_flags(Words *command, const Compile *compile) {
    constexpr int OPENMP_5_2_SINCE = 16;
    const Options *options = compile->options;
    words_addf(command, "-D__GPU_STAGES_HOST_OMP_H=\"%s/include/omp.h\"", find_gcc_dir(options));
    if (!options->openmp)
        return;
    if (compile->half == HALF_HOST)
        words_add(command, "-fopenmp=libomp", "-fopenmp-version=50", "-U_OPENMP");
    words_addf(command, "-D_OPENMP=%d",
               get_gcc_major_version(options) >= OPENMP_5_2_SINCE ? 202111 : 201511);
}

// Undefined behaviour that clang's optimiser exploits, and that works under GCC: a missing return
// statement, an uninitialised argument, a store through void ** to a pointer of another type, and
// an infinite loop without side effects.
static void add_gcc_semantics_flags(Words *command) {
    words_add(command, "-fno-strict-return", "-fno-pointer-tbaa", "-fno-finite-loops");
    words_add_cc1(command, "-no-enable-noundef-analysis");
}

void add_host_abi_flags(Words *command, const Compile *compile) {
    // Later versions mangle template parameter declarations, which nvcc's device compiler and
    // GCC 13 do not. frontend/host_symbols.h covers the names that still differ.
    words_add(command, "-fclang-abi-compat=17");
    add_openmp_flags(command, compile);
    if (compile->half != HALF_HOST)
        return;
    add_gcc_semantics_flags(command);
    if (is_macro_defined(compile->options, "CUDA_API_PER_THREAD_DEFAULT_STREAM"))
        words_add_cc1(command, "-fgpu-default-stream=per-thread");
    if (compile->options->hidden_device_entities)
        words_add_cc1(command, "-mdefault-visibility-export-mapping=explicit");
}

void add_user_host_flags(Words *command, const Options *options) {
    words_extend(command, options->host_flags);
    // clang's groups include these checks. GCC has none of them, or not in -fsanitize=undefined.
    words_add(command, "-fno-sanitize=function,local-bounds");
    bool checks_float_casts = false;
    for (guint i = 0; i < options->host_flags->len; i++)
        checks_float_casts |= strstr(word_at(options->host_flags, i), "float-cast-") != nullptr;
    if (!checks_float_casts)
        words_add(command, "-fno-sanitize=float-cast-overflow");
}

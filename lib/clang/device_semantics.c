#include "clang/device_semantics.h"

// nvcc gives long double the host's size and alignment.
#ifdef __x86_64__
static const char long_double_flag[] = "-mlong-double-80";
#else
static const char long_double_flag[] = "-mlong-double-128";
#endif

Words *find_const_device_variables(const Compile *compile) {
    static const char definition[] = "(?:\\bconst(?:expr)?\\b[\\w\\s]*\\b__device__|\\b__device__"
                                     "\\b[\\w\\s]*\\bconst(?:expr)?)\\b"
                                     "[^;(){}=[]*\\b(\\w+)\\s*[=[{]";
    Words *names = words_new();
    g_autofree char *text = nullptr;
    if (!g_file_test(compile->source, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(compile->source, &text, nullptr, nullptr) || !strstr(text, "Symbol"))
        return names;
    g_autoptr(GRegex) regex = g_regex_new(definition, G_REGEX_RAW, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, nullptr)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        if (!g_str_equal(name, "operator"))
            words_add(names, name);
    }
    return names;
}

static void add_abi_flags(Words *command, const Compile *compile) {
    words_add(command, "-Xclang", long_double_flag);
    // Marks the trivially copyable parameters for dialect/calling_convention.c.
    if (!compile->is_c)
        words_add(command, "-Xclang", "-fpass-by-value-is-noalias");
}

// Undefined behaviour that nvcc does not exploit. dialect/undefined_behavior.c has the rest.
static void add_undefined_behavior_flags(Words *command) {
    // CUDA code puns types freely, and nvcc lets a function end without a return statement.
    words_add(command, "-fno-strict-aliasing", "-fno-strict-return");
    // Threads pass __shfl_sync variables that only one of them has set.
    words_add(command, "-Xclang", "-no-enable-noundef-analysis");
    // Device `new` returns null when the heap is full, and a loop without side effects may spin.
    words_add(command, "-fno-delete-null-pointer-checks", "-fno-finite-loops");
    // A local variable or a temporary keeps its value until its function returns.
    words_add(command, "-Xclang", "-disable-lifetime-markers");
}

void add_device_semantics_flags(Words *command, const Compile *compile) {
    if (compile->half != HALF_DEVICE)
        return;
    // With errno, clang leaves sinf a call rather than an intrinsic that NVPTX lacks.
    words_add(command, "-fmath-errno");
    // modf would become one even so.
    words_add(command, "-fno-builtin-modf", "-fno-builtin-modff");
    add_abi_flags(command, compile);
    add_undefined_behavior_flags(command);
    g_autoptr(GPtrArray) const_variables = find_const_device_variables(compile);
    if (const_variables->len)
        words_add(command, "-fkeep-static-consts");
}

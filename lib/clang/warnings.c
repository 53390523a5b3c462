#include "clang/warnings.h"

#include "clang/execution_spaces.h"
#include "support/fail.h"

#include <stdio.h>

typedef enum {
    ON_IN_BOTH,      // by default, in clang and in nvcc
    ON_ONLY_IN_NVCC, // so clang needs a flag
    OFF_IN_BOTH,
} DefaultState;

// clang's warning groups, and the numbers and tags that nvcc's front end has for them.
static const struct {
    const char *group, *nvcc_names;
    DefaultState state;
} nvcc_warnings[] = {
    {"array-bounds", "175,subscript_out_of_range"},
    {"constant-conversion", "69,integer_truncated"},
    {"deprecated-declarations",
     "1215,1444,deprecated_entity,deprecated_entity_with_custom_message"},
    {"division-by-zero", "39,divide_by_zero"},
    {"format", "181,printf_arg_mismatch"},
    {"format-extra-args", "225,too_many_printf_args"},
    {"format-insufficient-args", "224,too_few_printf_args"},
    {"integer-overflow", "61,integer_overflow"},
    {"return-mismatch", "117,no_value_returned_in_non_void_function"},
    {"return-stack-address", "1056,returning_ptr_to_local_variable"},
    {"return-type", "940,implicit_return_from_non_void_function"},
    {"shift-count-negative", "62,negative_shift_count"},
    {"shift-count-overflow", "63,shift_count_too_large"},
    {"unused-comparison", "174,expr_has_no_effect"},
    {"unused-result", "2809,nodiscard_routine"},
    {"unused-value", "174,expr_has_no_effect"},
    {"writable-strings", "2464,deprecated_string_conv"},
    {"tautological-unsigned-zero-compare", "186,unsigned_compare_with_zero", ON_ONLY_IN_NVCC},
    {"uninitialized", "549,used_before_set", ON_ONLY_IN_NVCC},
    {"unused-but-set-variable", "550,set_but_not_used", ON_ONLY_IN_NVCC},
    {"unused-label", "177,declared_but_not_referenced", ON_ONLY_IN_NVCC},
    {"unused-variable", "177,declared_but_not_referenced", ON_ONLY_IN_NVCC},
    {"reorder-ctor", "1719,out_of_order_ctor_init", OFF_IN_BOTH},
};

// GCC's names for the groups that clang names differently.
static const struct {
    const char *group, *gcc_name;
} gcc_aliases[] = {
    {"constant-conversion", "overflow"},
    {"division-by-zero", "div-by-zero"},
    {"format-insufficient-args", "format"},
    {"implicit-int-conversion", "conversion"},
    {"implicit-float-conversion", "float-conversion"},
    {"reorder-ctor", "reorder"},
    {"return-stack-address", "return-local-addr"},
    {"shorten-64-to-32", "conversion"},
    {"unused-local-typedef", "unused-local-typedefs"},
    {"writable-strings", "write-strings"},
};

static const char *const preprocessor_groups[] = {"#warnings", "macro-redefined", "extra-tokens",
                                                  nullptr};

// Returns false if no option names the warning.
static bool find_named_severity(const Options *options, const char *names, Severity *severity) {
    g_auto(GStrv) list = g_strsplit(names, ",", -1);
    for (guint i = options->diagnostics->len; i-- > 0;) {
        const char *entry = word_at(options->diagnostics, i);
        if (!g_strv_contains((const char *const *)list, strchrnul(entry, '=') + 1))
            continue;
        *severity = starts_with(entry, "warn") ? SEVERITY_WARNING : SEVERITY_SUPPRESSED;
        *severity = starts_with(entry, "error") ? SEVERITY_ERROR : *severity;
        return true;
    }
    return false;
}

Severity get_nvcc_severity(const Options *options, const char *names) {
    Severity severity = SEVERITY_WARNING;
    find_named_severity(options, names, &severity);
    if (severity != SEVERITY_WARNING)
        return severity;
    if (words_contain(options->diagnostics, "suppress=all"))
        return SEVERITY_SUPPRESSED;
    return words_contain(options->diagnostics, "error=all") ? SEVERITY_ERROR : SEVERITY_WARNING;
}

// A warning that clang has off by default stays off, unless an option names it or makes it an
// error.
static Severity get_row_severity(const Options *options, size_t row) {
    Severity named = SEVERITY_SUPPRESSED;
    const bool is_named = find_named_severity(options, nvcc_warnings[row].nvcc_names, &named);
    if (!is_named && nvcc_warnings[row].state == OFF_IN_BOTH)
        return SEVERITY_SUPPRESSED;
    const Severity severity = get_nvcc_severity(options, nvcc_warnings[row].nvcc_names);
    const bool is_hidden = nvcc_warnings[row].state == ON_ONLY_IN_NVCC && severity < SEVERITY_ERROR;
    return is_hidden ? SEVERITY_SUPPRESSED : severity;
}

void add_warning_flags(Words *command, const Options *options) {
    for (size_t row = 0; row < G_N_ELEMENTS(nvcc_warnings); row++) {
        if (nvcc_warnings[row].state != ON_IN_BOTH &&
            get_row_severity(options, row) != SEVERITY_SUPPRESSED)
            words_addf(command, "-W%s", nvcc_warnings[row].group);
    }
}

typedef struct {
    const char *group; // without -W; empty if it has none
    SourcePosition position;
} Warning;

static Severity get_front_end_severity(const Compile *compile, const Warning *warning) {
    size_t row = 0;
    while (row < G_N_ELEMENTS(nvcc_warnings) &&
           !g_str_equal(nvcc_warnings[row].group, warning->group))
        row++;
    if (row == G_N_ELEMENTS(nvcc_warnings) || has_diagnostic_pragma(warning->position.path))
        return SEVERITY_SUPPRESSED;
    // A variable's only use may be under a test of __CUDA_ARCH__, so its own side decides.
    const ExecutionSpace space = guess_execution_space(warning->position);
    const bool is_other_side =
        compile->half == HALF_HOST
            ? space == SPACE_DEVICE_ONLY
            : space == SPACE_HOST_ONLY && starts_with(warning->group, "unused-");
    return is_other_side ? SEVERITY_SUPPRESSED : get_row_severity(compile->options, row);
}

static Severity get_host_compiler_severity(const Compile *compile, const Warning *warning) {
    const char *list = compile->half == HALF_HOST ? compile->options->host_warnings : nullptr;
    if (!list || guess_execution_space(warning->position) == SPACE_DEVICE_ONLY)
        return SEVERITY_SUPPRESSED;
    const char *name = strchr(list, '*') ? "*" : warning->group;
    for (size_t i = 0; i < G_N_ELEMENTS(gcc_aliases); i++)
        name = g_str_equal(name, gcc_aliases[i].group) ? gcc_aliases[i].gcc_name : name;
    g_autofree char *as_error = g_strdup_printf(",!%s,", name);
    g_autofree char *as_warning = g_strdup_printf(",%s,", name);
    if (strstr(list, as_error))
        return SEVERITY_ERROR;
    return strstr(list, as_warning) ? SEVERITY_WARNING : SEVERITY_SUPPRESSED;
}

static Severity get_severity(const Compile *compile, const Warning *warning) {
    const Options *options = compile->options;
    if (g_str_equal(warning->group, "#pragma-messages"))
        return SEVERITY_WARNING;
    if (words_contain(options->diagnostics, "suppress=all"))
        return SEVERITY_SUPPRESSED;
    if (g_strv_contains(preprocessor_groups, warning->group))
        return words_contain(options->diagnostics, "error=preprocessor") ? SEVERITY_ERROR
                                                                         : SEVERITY_WARNING;
    // nvcc has no kernels in C to compare with.
    if (compile->is_c)
        return words_contain(options->diagnostics, "error=preprocessor")
                   ? SEVERITY_ERROR
                   : get_nvcc_severity(options, "");
    const Severity front_end = get_front_end_severity(compile, warning);
    const Severity host_compiler = get_host_compiler_severity(compile, warning);
    return MAX(front_end, host_compiler);
}

// Returns false unless the line starts a warning. It may hold escape sequences for colours.
static bool parse_warning(const char *line, Warning *warning) {
    g_autoptr(GRegex) color = g_regex_new("\\e\\[[0-9;]*m", G_REGEX_RAW, 0, nullptr);
    g_autofree char *plain = g_regex_replace_literal(color, line, -1, 0, "", 0, nullptr);
    g_auto(GStrv) fields = g_regex_split_simple(
        "^(?:(\\S.*?):(\\d+):(\\d+): )?warning: .*?(?: \\[-W([^],]+)[^]]*\\])?$", plain,
        G_REGEX_RAW, 0);
    const guint field_count = g_strv_length(fields);
    if (field_count < 2)
        return false;
    *warning = (Warning){g_strdup(field_count > 5 ? fields[4] : ""), {g_strdup("")}};
    if (field_count > 4)
        warning->position =
            (SourcePosition){g_strdup(fields[1]), whole_number(fields[2]), whole_number(fields[3])};
    return true;
}

// A warning's text is the include stack before it, its own line, and all lines up to the next such
// stack or warning. clang's closing count is left out, since it names the side.
void report_warnings(const Compile *compile, const char *output) {
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    g_autoptr(GString) include_stack = g_string_new(nullptr);
    Severity severity = SEVERITY_WARNING;
    const char *first_error = nullptr;
    for (char **line = lines; *line; line++) {
        Warning warning;
        if (starts_with(*line, "In file included from ")) {
            g_string_append_printf(include_stack, "%s\n", *line);
            continue;
        }
        if (strstr(*line, "warning: ") && parse_warning(*line, &warning)) {
            severity = get_severity(compile, &warning);
            first_error = !first_error && severity == SEVERITY_ERROR ? *line : first_error;
        }
        if (severity != SEVERITY_SUPPRESSED && **line &&
            !(g_ascii_isdigit(**line) && strstr(*line, " generated")))
            fprintf(stderr, "%s%s\n", include_stack->str, *line);
        g_string_truncate(include_stack, 0);
    }
    if (first_error)
        fail("the flags make this an error: %s", first_error);
}

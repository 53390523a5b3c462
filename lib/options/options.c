#include "options/options.h"

#include "options/host_flags.h"
#include "options/nvcc_flags.h"
#include "options/settings.h"
#include "support/fail.h"
#include "support/file.h"
#include "support/process.h"
#include "support/tool.h"

enum { OPTIONS_FILE_DEPTH_LIMIT = 16 };

typedef struct {
    Options *options;
    const Words *arguments;
    guint next; // the first argument not yet read
    int depth;  // of files of arguments
} Parser;

static void parse_all(Options *options, const Words *arguments, int depth);

static const char *take_value(Parser *parser, const char *flag, const char *joined) {
    if (joined)
        return joined;
    if (parser->next == parser->arguments->len)
        misuse("%s needs a value", flag);
    return word_at(parser->arguments, parser->next++);
}

// One argument on each line, as CMake can write them without knowing how to quote.
static void add_lines(Words *arguments, const char *path) {
    g_auto(GStrv) lines = g_strsplit(read_text(path), "\n", -1);
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "SHELL:"))
            words_add_unquoted(arguments, *line + strlen("SHELL:"), *line);
        else if (**line)
            words_add(arguments, *line);
    }
}

static bool parse_file_of_arguments(Parser *parser, const char *name, const char *joined) {
    const bool is_lines = g_str_equal(name, "--lines");
    if (!is_lines && !g_str_equal(name, "--options-file") && !g_str_equal(name, "-optf"))
        return false;
    const char *paths = take_value(parser, name, joined);
    if (parser->depth == OPTIONS_FILE_DEPTH_LIMIT)
        misuse("%s: option files nest more than %d deep; does one name itself?", paths,
               OPTIONS_FILE_DEPTH_LIMIT);
    g_autoptr(GPtrArray) arguments = words_new();
    g_auto(GStrv) list = g_strsplit(paths, ",", is_file(paths) ? 1 : -1);
    for (char **path = list; *path; path++)
        (is_lines ? add_lines : add_response_file)(arguments, *path);
    parse_all(parser->options, arguments, parser->depth + 1);
    return true;
}

static bool parse_setting(Parser *parser, const char *name, const char *joined) {
    const Setting *setting = g_str_has_prefix(name, "--") ? find_setting(name + 2) : NULL;
    if (setting)
        apply_setting(parser->options, setting,
                      setting->type == SETTING_SWITCH ? joined : take_value(parser, name, joined));
    return setting;
}

// A bare -Werror, and -Werror=<a warning of GCC's>, are meant for the host compiler.
static bool is_host_werror(const Parser *parser, const NvccFlag *flag, const char *joined) {
    static const char *const kinds[] = {
        "all-warnings", "cross-execution-",        "reorder", "default-stream", "missing-launch-",
        "ext-lambda-",  "deprecated-declarations", NULL};
    const char *kind = joined ? joined : word_at(parser->arguments, parser->next);
    return g_str_equal(flag->short_name, "Werror") && !(kind && has_any_prefix(kind, kinds));
}

static bool parse_nvcc_flag(Parser *parser, const char *argument) {
    const char *joined = nullptr;
    const NvccFlag *flag = find_nvcc_flag(argument, &joined);
    if (!flag || is_host_werror(parser, flag, joined))
        return false;
    add_nvcc_flag(parser->options, flag,
                  flag->takes_value ? take_value(parser, argument, joined) : nullptr);
    return true;
}

// One of nvcc's without a value, or one of the host compiler's.
static void parse_other_flag(Parser *parser, const char *argument) {
    const char *value = host_flag_takes_value(argument) ? take_value(parser, argument, NULL) : NULL;
    g_ptr_array_add(parser->options->nvcc_flags, join_host_flag(argument, value));
    parser->options->has_unapplied_flags = true;
}

static void parse_all(Options *options, const Words *arguments, int depth) {
    Parser parser = {options, arguments, 0, depth};
    while (parser.next < arguments->len) {
        const char *argument = word_at(arguments, parser.next++);
        g_auto(GStrv) sides = g_strsplit(argument, "=", 2);
        if (argument[0] != '-' || !argument[1])
            words_add(options->inputs, *argument ? argument : NULL);
        else if (!parse_file_of_arguments(&parser, sides[0], sides[1]) &&
                 !parse_setting(&parser, sides[0], sides[1]) && !parse_nvcc_flag(&parser, argument))
            parse_other_flag(&parser, argument);
    }
}

// gpu-options writes <stem>.<stage>.rsp. The one for nvcc belongs to no stage.
static char *find_flags_stem(const char *response_file) {
    g_auto(GStrv) parts =
        g_regex_split_simple("\\.(?:device|host|link|optimize|ptx|cubin|fatbin)\\.rsp$",
                             response_file ? response_file : "", G_REGEX_RAW, 0);
    return g_strv_length(parts) == 2 ? g_strdup(parts[0]) : nullptr;
}

Options *options_parse(const Words *arguments) {
    Options *options = options_new();
    options->flags_stem = find_flags_stem(get_first_response_file());
    parse_all(options, arguments, 0);
    static const char *const frontends[] = {"auto", "clang", "nvcc", nullptr};
    if (options->frontend && !g_strv_contains(frontends, options->frontend))
        misuse("'%s' is no front end; say auto, clang or nvcc", options->frontend);
    if (options->backend && !uses_nvvm_backend(options) && !g_str_equal(options->backend, "llvm"))
        misuse("'%s' is no back end; say llvm or nvvm", options->backend);
    if (options->verbose)
        show_commands();
    return options;
}

void options_require_files(const Options *options, guint least_inputs, guint most_inputs) {
    static const char *const source_suffixes[] = {"cu", "cuh", "c",  "cc",   "cpp",  "cxx",
                                                  "h",  "hpp", "ll", "mlir", nullptr};
    if (options->driver_flag)
        misuse("%s works only in a command of nvcc's own; remove it", options->driver_flag);
    if (!options->output)
        misuse("no output is named; give -o FILE");
    if (options->inputs->len < least_inputs)
        misuse("no input file is named");
    if (options->inputs->len > most_inputs)
        misuse("%s is one input too many", word_at(options->inputs, most_inputs));
    for (guint i = 0; i < options->inputs->len; i++)
        if (is_same_file(word_at(options->inputs, i), options->output))
            misuse("%s is both an input and the output; name another output", options->output);
    if (most_inputs > 0 && has_suffix_among(options->output, source_suffixes))
        misuse("the output %s is named like a source; are -o and the input swapped?",
               options->output);
    // With a missing input the operands may be swapped, and the output a file of the user's.
    for (guint i = 0; i < options->inputs->len; i++)
        if (!strchr(word_at(options->inputs, i), '=') &&
            !g_file_test(word_at(options->inputs, i), G_FILE_TEST_EXISTS))
            return;
    claim_output(options->output);
}

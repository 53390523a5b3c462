// A dry run prints lines of these forms, among nvcc's own warnings:
//
//   #$ NAME=value
//   #$ "$CICC_PATH/cicc" -arch compute_90 "input" -o "output"
#include "nvcc/plan.h"

#include "nvcc/dry_run.h"
#include "nvcc/probe.h"

const char *find_option_value(const Words *words, const char *option) {
    guint index = 0;
    return g_ptr_array_find_with_equal_func((Words *)words, option, g_str_equal, &index)
               ? word_at(words, index + 1)
               : nullptr;
}

const NvccCommand *find_command(const NvccPlan *plan, NvccCommandKind kind) {
    for (guint i = 0; i < plan->commands->len; i++)
        if (get_command(plan, i)->kind == kind)
            return get_command(plan, i);
    return nullptr;
}

const NvccCommand *find_producer(const NvccPlan *plan, const char *path) {
    for (guint i = 0; i < plan->commands->len; i++)
        if (g_strcmp0(get_command(plan, i)->output, path) == 0)
            return get_command(plan, i);
    return nullptr;
}

Words *get_ptxas_options(const NvccCommand *command) {
    Words *options = words_new();
    for (guint i = 1; word_at(command->words, i) != command->input; i++)
        if (!starts_with(word_at(command->words, i), "-arch="))
            words_add(options, word_at(command->words, i));
    return options;
}

static bool has_word_with_prefix(const Words *words, const char *prefix) {
    for (guint i = 0; i < words->len; i++)
        if (starts_with(word_at(words, i), prefix))
            return true;
    return false;
}

// Returns false for a command that a compilation does not have.
static bool classify_command(NvccCommand *command) {
    const Words *words = command->words;
    g_autofree char *program = g_path_get_basename(word_at(words, 0));
    if (g_str_equal(program, "cudafe++"))
        command->kind = NVCC_CUDAFE;
    else if (g_str_equal(program, "cicc"))
        command->kind = NVCC_CICC;
    else if (g_str_equal(program, "ptxas"))
        command->kind = NVCC_PTXAS;
    else if (g_str_equal(program, "fatbinary"))
        command->kind = NVCC_FATBINARY;
    else if (g_strcmp0(command->input, SOURCE_PLACEHOLDER) == 0)
        command->kind = has_word_with_prefix(words, "-D__CUDA_ARCH__=") ? NVCC_PREPROCESS_DEVICE
                                                                        : NVCC_PREPROCESS_HOST;
    else if (g_strcmp0(command->output, OUTPUT_PLACEHOLDER) == 0)
        command->kind = NVCC_COMPILE_HOST;
    else
        return false;
    return true;
}

static void find_operands(NvccCommand *command) {
    const Words *words = command->words;
    command->input = word_at(words, words->len - 1);
    for (guint i = 1; i + 1 < words->len; i++) {
        if (g_str_equal(word_at(words, i), "-o")) {
            command->input = word_at(words, i - 1);
            command->output = word_at(words, i + 1);
        }
        if (g_str_equal(word_at(words, i), "-arch") || starts_with(word_at(words, i), "-arch=")) {
            const char *number = strchr(word_at(words, i + !strchr(word_at(words, i), '=')), '_');
            command->arch = number ? g_strconcat("sm", number, nullptr) : nullptr;
        }
    }
}

static char *find_on_search_path(const char *program, const char *search_path) {
    g_auto(GStrv) directories = g_strsplit(search_path ? search_path : "", ":", -1);
    for (char **directory = directories; *directory && !strchr(program, '/'); directory++) {
        g_autofree char *path = g_build_filename(*directory, program, nullptr);
        if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
            return g_steal_pointer(&path);
    }
    return g_strdup(program);
}

// nvcc runs each line in a shell, which would expand these.
static bool has_shell_expansion(const char *line) {
    for (const char *at = line; *at; at++) {
        if (*at == '$' || *at == '`')
            return true;
        at += at[0] == '\\' && at[1];
    }
    return false;
}

// Returns null if only a shell can run the line.
static Words *split_command_line(const NvccPlan *plan, const char *line) {
    static const char cicc[] = "\"$CICC_PATH/cicc\"";
    const bool is_cicc = starts_with(line, cicc);
    const char *rest = line + (is_cicc ? strlen(cicc) : 0);
    // Under --threads, nvcc redirects each command's output.
    const char *redirection = g_str_has_suffix(rest, "_stderr") ? g_strrstr(rest, " > ") : nullptr;
    g_autofree char *text =
        g_strndup(rest, redirection ? (size_t)(redirection - rest) : strlen(rest));
    g_auto(GStrv) arguments = nullptr;
    if (has_shell_expansion(text) || !g_shell_parse_argv(text, nullptr, &arguments, nullptr))
        return nullptr;
    Words *words = words_new();
    if (is_cicc)
        words_addf(words, "%s/cicc", g_environ_getenv(plan->environment, "CICC_PATH"));
    else
        g_ptr_array_add(
            words, find_on_search_path(arguments[0], g_environ_getenv(plan->environment, "PATH")));
    words_add_list(words, (const char *const *)arguments + !is_cicc);
    return words;
}

static void parse_command(NvccPlan *plan, const char *line, const Words *literals) {
    NvccCommand command = {.words = split_command_line(plan, line)};
    if (!command.words) {
        plan->obstacle = "a flag holds $ or `, which nvcc has a shell expand";
        return;
    }
    restore_literals(command.words, literals);
    find_operands(&command);
    const bool is_known = classify_command(&command);
    NvccCommand *preprocessor =
        command.kind == NVCC_CICC ? (NvccCommand *)find_producer(plan, command.input) : nullptr;
    if (preprocessor)
        preprocessor->arch = command.arch;
    if (is_known && (preprocessor || command.kind != NVCC_CICC))
        g_array_append_val(plan->commands, command);
    else if (!plan->obstacle)
        plan->obstacle = g_strdup_printf("nvcc would also run: %.60s", line);
}

static NvccPlan parse_dry_run(const Outcome *outcome, const Words *literals) {
    static const char prefix[] = "#$ ";
    NvccPlan plan = {g_array_new(false, false, sizeof(NvccCommand)), g_get_environ(),
                     g_string_new(nullptr), outcome->failure != nullptr};
    g_auto(GStrv) lines = g_strsplit(outcome->messages, "\n", -1);
    for (char **line = lines; *line; line++) {
        char *text = starts_with(*line, prefix) ? *line + strlen(prefix) : nullptr;
        char *name_end = text ? text + identifier_length(text) : nullptr;
        if (!text && **line) {
            g_string_append_printf(plan.messages, "%s\n", *line);
        } else if (text && *name_end == '=') {
            *name_end = '\0';
            plan.environment = g_environ_setenv(plan.environment, text, name_end + 1, true);
        } else if (text && !plan.is_rejected && !starts_with(text, "rm ")) {
            parse_command(&plan, text, literals);
        }
    }
    if (!plan.is_rejected && !plan.obstacle && !find_command(&plan, NVCC_CICC))
        plan.obstacle = "nvcc --dryrun prints no device compilation";
    return plan;
}

// nvcc's answer depends on the version of the host compiler.
static const char *find_host_compiler(const char *dry_run_output) {
    g_autoptr(GPtrArray) no_literals = words_new();
    const NvccPlan plan =
        parse_dry_run(&(Outcome){.messages = (char *)dry_run_output}, no_literals);
    const NvccCommand *preprocessor = find_command(&plan, NVCC_PREPROCESS_DEVICE);
    return preprocessor ? word_at(preprocessor->words, 0) : nullptr;
}

NvccPlan read_nvcc_plan(const Options *options) {
    g_autoptr(GPtrArray) literals = words_new();
    g_autoptr(GPtrArray) command = make_dry_run_command(options, literals);
    const Outcome outcome = run_probe(options, command, find_host_compiler);
    return parse_dry_run(&outcome, literals);
}

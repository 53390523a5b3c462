#include "nvcc/dry_run.h"

#include "nvcc/plan.h"
#include "options/host_flags.h"
#include "toolchain/toolchain.h"

#define LITERAL_PREFIX "GPU_STAGES_LITERAL_"

static const char special_characters[] = ",$`\"'\\ \t\n";

static void add_literal(Words *command, const char *flag, const char *value, Words *literals) {
    words_addf(command, "%s" LITERAL_PREFIX "%u_", flag, literals->len);
    words_add(literals, value);
}

void restore_literals(Words *words, const Words *literals) {
    for (guint i = 0; i < words->len; i++) {
        char *word = words->pdata[i];
        const char *placeholder = strstr(word, LITERAL_PREFIX);
        char *end = nullptr;
        const size_t index =
            placeholder ? strtoul(placeholder + strlen(LITERAL_PREFIX), &end, 10) : 0;
        if (!placeholder || index >= literals->len || *end != '_')
            continue;
        words->pdata[i] = g_strdup_printf("%.*s%s%s", (int)(placeholder - word), word,
                                          word_at(literals, (guint)index), end + 1);
        g_free(word);
    }
}

// -DA,B defines two macros. Any other definition is one, whatever it holds.
static void add_definition(Words *command, const char *definition, Words *literals) {
    static const char list_pattern[] =
        "^\\w+(=[^,\"'(<\\\\]*)?(,[A-Za-z_]\\w*(=[^,\"'(<\\\\]*)?)+$";
    const bool is_list = g_regex_match_simple(list_pattern, definition, G_REGEX_RAW, 0);
    g_auto(GStrv) macros = g_strsplit(definition, ",", is_list ? -1 : 1);
    for (char **macro = macros; *macro; macro++) {
        g_autoptr(GString) text = g_string_new(*macro);
        g_string_replace(text, "\\,", ",", 0);
        add_literal(command, "--define-macro=", text->str, literals);
    }
}

// nvcc would take these for its own, and reject them.
static bool needs_host_compiler_prefix(const char *flag) {
    return starts_with(flag, "-Werror") || starts_with(flag, "-O") ||
           is_include_directory_flag(flag) ||
           (starts_with(flag, "--") ? starts_with(flag, "--param") || starts_with(flag, "--sysroot")
                                    : strpbrk(flag, special_characters) != nullptr);
}

static void add_flag(Words *command, const char *flag, bool is_quoted_for_nvcc, Words *literals) {
    static const char *const path_flags[] = {
        "--include-path=", "--system-include=", "--pre-include=", nullptr};
    const char *value = strchrnul(flag, '=');
    value += *value == '=';
    const bool is_special = strpbrk(value, special_characters) != nullptr;
    const bool is_path = has_any_prefix(flag, path_flags);
    const bool is_macro = starts_with(flag, "--define-macro=");
    // A generated directory need not exist yet.
    const bool is_literal_path = is_path && (g_file_test(value, G_FILE_TEST_EXISTS) ||
                                             !(is_quoted_for_nvcc || strpbrk(value, ",\"")));
    if (*value && (is_special ? is_literal_path : is_path || is_macro))
        add_literal(command, g_strndup(flag, (gsize)(value - flag)), value, literals);
    else if (!is_quoted_for_nvcc && is_special && is_macro)
        add_definition(command, value, literals);
    else if (!is_quoted_for_nvcc && needs_host_compiler_prefix(flag))
        add_literal(command, "--compiler-options=", flag, literals);
    else
        words_add(command, flag);
}

Words *make_dry_run_command(const Options *options, Words *literals) {
    Words *command = words_new();
    words_add(command, find_nvcc(options), "--dryrun");
    if (!options->is_nvcc_command)
        words_add(command, "-forward-unknown-to-host-compiler");
    for (guint i = 0; i < options->nvcc_flags->len; i++)
        add_flag(command, word_at(options->nvcc_flags, i), options->is_nvcc_command, literals);
    words_extend(command, options->architecture_flags);
    const char *phase = options->phase ? options->phase : "o";
    if (g_str_equal(phase, "o"))
        words_add(command, "-c");
    else
        words_addf(command, "-%s", g_str_equal(phase, "optixir") ? "optix-ir" : phase);
    // --keep gives the temporary files fixed names.
    words_add(command, "--keep", "--keep-dir", WORK_PLACEHOLDER, "-x", "cu", SOURCE_PLACEHOLDER,
              "-o", OUTPUT_PLACEHOLDER);
    return command;
}

// Version 1 of the format. It is UTF-8 text, with or without a BOM or CRLF. A line is words, quoted
// as in a shell; # starts a comment. Order matters only where it is said to.
//
//   gpu-inspect baseline 1                        comes first
//   toolchain TOOL...                             what made the kernels
//   tolerance FIGURE N[%] [KERNELS [ARCHES]]      the last one that covers a kernel counts
//   budget FIGURE N [KERNELS [ARCHES]]
//   require INSTRUCTION [KERNELS [ARCHES]]
//   forbid INSTRUCTION [KERNELS [ARCHES]]
//   pin [KERNELS [ARCHES]]
//   build TYPE [-G]                             CMake's configuration, or - if it is not known
//   kernel NAME SOURCE ARCH
//   function SIGNATURE SOURCE ARCH              a device function of relocatable code
//     [code=DIGEST] FIGURE=N...                 follows each of those two
//
// Without a build line, functions are not listed, and stack_bytes leaves out relocatable callees.
//
// The last line has each gated figure, with - for one that is unknown. As a line that seldom
// changes lies between any two of those, branches that change neighbouring kernels merge.
#include "inspect/baseline.h"

#include "inspect/text.h"
#include "support/fail.h"
#include "support/file.h"

static const char heading[] = "gpu-inspect baseline ";
static const char version[] = "1";

static const char first_rules[] =
    "# 'gpu-inspect check --update' rewrites the kernels, and keeps rules and comments.\n"
    "# Rules: tolerance FIGURE N[%], budget FIGURE N, require or forbid INSTRUCTION, and pin.\n"
    "# Each may end in a pattern for kernels, and then in one for architectures.\n"
    "tolerance code_bytes 10%\n";

static const struct {
    const char *word;
    guint operands;
    const char *usage;
} rule_forms[] = {
    [TOLERANCE] = {"tolerance", 2, "FIGURE N[%] "},
    [BUDGET] = {"budget", 2, "FIGURE N "},
    [REQUIRE] = {"require", 1, "INSTRUCTION "},
    [FORBID] = {"forbid", 1, "INSTRUCTION "},
    [PIN] = {"pin", 0, ""},
};

typedef struct {
    Baseline *baseline;
    guint line;
    Entry *open_entry; // whose figures must come next
} Reader;

static _Noreturn G_GNUC_PRINTF(2, 3) void refuse(const Reader *reader, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fail("%s:%u: %s", reader->baseline->path, reader->line, printable(message));
}

static gint64 read_number(const Reader *reader, const char *text) {
    const long value = whole_number(text);
    if (value < 0 || value > G_MAXUINT32)
        refuse(reader, "'%s' is no whole number from 0 to %u", text, G_MAXUINT32);
    return value;
}

static Figure read_figure(const Reader *reader, const char *key, bool must_be_gated) {
    const Figure figure = figure_named(key);
    if (figure == FIGURE_COUNT)
        refuse(reader, "'%s' is no figure; choose from %s", key, figure_keys());
    if (must_be_gated && !figure_kinds[figure].is_gated)
        refuse(reader, "a baseline does not store %s; give it a budget instead", key);
    return figure;
}

static void read_operands(const Reader *reader, Rule *rule, char **words) {
    if (rule->kind == REQUIRE || rule->kind == FORBID) {
        rule->instruction = words[1];
        if (!has_match("^([a-z][\\w:]*|[A-Z][A-Z0-9_]*)(\\.[\\w:]+)*$", words[1]))
            refuse(reader, "'%s' is no instruction; write PTX as ld.local, and SASS as LDG.128",
                   words[1]);
    } else if (rule->kind != PIN) {
        rule->figure = read_figure(reader, words[1], rule->kind == TOLERANCE);
        rule->is_percent = rule->kind == TOLERANCE && g_str_has_suffix(words[2], "%");
        rule->amount =
            read_number(reader, g_strndup(words[2], strlen(words[2]) - rule->is_percent));
    }
}

static void read_rule(const Reader *reader, char **words, guint count) {
    RuleKind kind = 0;
    while (!g_str_equal(words[0], rule_forms[kind].word))
        if (++kind == G_N_ELEMENTS(rule_forms))
            refuse(reader, "'%.40s' starts no line of a baseline; correct or remove it", words[0]);
    const guint patterns = 1 + rule_forms[kind].operands;
    if (count < patterns || count > patterns + 2)
        refuse(reader, "write '%s %s[KERNELS [ARCHES]]', and quote a pattern that has spaces",
               words[0], rule_forms[kind].usage);
    Rule *rule = g_new(Rule, 1);
    *rule = (Rule){kind, reader->line, .kernels = count > patterns ? words[patterns] : "*",
                   .arches = count > patterns + 1 ? words[patterns + 1] : "*"};
    read_operands(reader, rule, words);
    g_ptr_array_add(reader->baseline->rules, rule);
}

static void read_kernel_line(Reader *reader, char **words, guint count) {
    if (count != 4)
        refuse(reader, "write '%s NAME SOURCE ARCH', and quote a name that has spaces", words[0]);
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){words[1], words[2], words[3], reader->line,
                     .is_function = g_str_equal(words[0], "function")};
    if (!g_hash_table_insert(reader->baseline->by_key, kernel_key(words[1], words[2], words[3]),
                             entry))
        refuse(reader, "%s is listed twice for %s; remove one", words[1], words[3]);
    g_ptr_array_add(reader->baseline->entries, entry);
    reader->open_entry = entry;
}

static void read_figures_line(const Reader *reader, Entry *entry, char **words) {
    bool is_given[FIGURE_COUNT] = {0};
    for (char *equals = NULL; *words && (equals = strchr(*words, '=')); words++) {
        *equals = '\0';
        if (g_str_equal(*words, "code")) {
            entry->code = equals + 1;
            continue;
        }
        const Figure figure = read_figure(reader, *words, true);
        entry->figures[figure] =
            g_str_equal(equals + 1, "-") ? UNKNOWN : read_number(reader, equals + 1);
        is_given[figure] = true;
    }
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
        if (figure_kinds[figure].is_gated && !is_given[figure])
            refuse(reader, "%s lacks %s=N; restore the line, or remove the kernel", entry->label,
                   figure_kinds[figure].key);
    if (*words)
        refuse(reader, "'%.40s' is no FIGURE=N; correct or remove it", *words);
}

static void read_build_line(const Reader *reader, char **words, guint count) {
    if (count != 2 && !(count == 3 && g_str_equal(words[2], "-G")))
        refuse(reader, "write 'build TYPE [-G]', or update the baseline");
    reader->baseline->build_type = words[1];
    reader->baseline->has_debug_info = count == 3;
}

// Returns whether the line is the user's own.
static bool read_line(Reader *reader, const char *line) {
    if (has_any_prefix(line, (const char *const[]){"<<<<<<<", "=======", ">>>>>>>", NULL}))
        refuse(reader, "a merge conflict is left here; keep either side, then update the baseline");
    char **words = NULL;
    int count = 0;
    if (*line == '#' || !*line)
        return *line;
    if (!g_shell_parse_argv(line, &count, &words, NULL))
        refuse(reader, "a quotation mark is not closed");
    if (reader->open_entry) {
        read_figures_line(reader, g_steal_pointer(&reader->open_entry), words);
    } else if (g_str_equal(words[0], "kernel") || g_str_equal(words[0], "function")) {
        read_kernel_line(reader, words, (guint)count);
    } else if (g_str_equal(words[0], "build")) {
        read_build_line(reader, words, (guint)count);
    } else if (g_str_equal(words[0], "toolchain")) {
        words_add_list(reader->baseline->toolchain, (const char *const *)words + 1);
    } else {
        read_rule(reader, words, (guint)count);
        return true;
    }
    return false;
}

static void read_heading(const Reader *reader, const char *line) {
    if (!starts_with(line, heading))
        refuse(reader, "this is no baseline, which starts with '%s%s'", heading, version);
    if (!g_str_equal(line + strlen(heading), version))
        refuse(reader, "this gpu-inspect reads version %s of baselines, not %.20s; use a newer one",
               version, line + strlen(heading));
}

static Baseline parse_baseline(const char *path, const char *text) {
    Baseline baseline = {path,
                         .toolchain = words_new(),
                         .rules = g_ptr_array_new(),
                         .own_lines = g_string_new(NULL),
                         .entries = g_ptr_array_new(),
                         .by_key = g_hash_table_new(g_str_hash, g_str_equal)};
    Reader reader = {&baseline};
    bool has_heading = false;
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    for (char **each = lines; *each; each++) {
        const char *line = g_strstrip(*each);
        reader.line++;
        if (!has_heading && *line && *line != '#') {
            read_heading(&reader, line);
            has_heading = true;
        } else if (read_line(&reader, line)) {
            g_string_append_printf(baseline.own_lines, "%s\n", line);
        }
    }
    if (!has_heading)
        fail("%s is empty, so it is no baseline; remove it and run with --update", path);
    if (reader.open_entry)
        refuse(&reader, "the figures of %s are missing; is the file cut short?",
               reader.open_entry->label);
    return baseline;
}

Baseline read_baseline(const char *path) {
    g_autofree char *text = read_text(path);
    return parse_baseline(path, text);
}

Baseline default_baseline(const char *path) {
    return parse_baseline(path, g_strconcat(heading, version, "\n", first_rules, NULL));
}

// A kernel need not have a required instruction, or reach a floor, in each function that it calls.
static bool applies_to_functions(const Rule *rule) {
    return rule->kind != REQUIRE &&
           !(rule->kind == BUDGET && figure_kinds[rule->figure].more_is_better);
}

bool rule_covers(const Rule *rule, const Kernel *kernel) {
    if (!g_pattern_match_simple(rule->arches, kernel->dump->arch.name) ||
        (kernel->is_function && !applies_to_functions(rule)))
        return false;
    // Without -rdc, the callee's code would be part of the kernel's.
    const bool covers_callees = rule->kind == FORBID || rule->kind == PIN;
    for (guint i = 0; covers_callees && kernel->callers && i < kernel->callers->len; i++)
        if (kernel_matches(kernel->callers->pdata[i], rule->kernels))
            return true;
    return kernel_matches(kernel, rule->kernels);
}

bool is_pinned(const Baseline *baseline, const Kernel *kernel) {
    for (guint i = 0; i < baseline->rules->len; i++) {
        const Rule *rule = baseline->rules->pdata[i];
        if (rule->kind == PIN && rule_covers(rule, kernel))
            return true;
    }
    return false;
}

static void append_kernel(GString *text, const Kernel *kernel) {
    g_autoptr(GPtrArray) words = words_new();
    words_add(words, kernel->is_function ? "function" : "kernel", kernel->label,
              kernel->dump->label, kernel->dump->arch.name);
    g_string_append_printf(text, "%s\n ", words_quote(words, " "));
    if (*kernel->code.hex)
        g_string_append_printf(text, " code=%s", kernel->code.hex);
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
        if (figure_kinds[figure].is_gated)
            g_string_append_printf(text, " %s=%s", figure_kinds[figure].key,
                                   figure_text(kernel->figures[figure]));
    g_string_append_c(text, '\n');
}

void write_baseline(const Baseline *baseline, const GPtrArray *kernels) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GPtrArray) toolchain = toolchain_of(kernels);
    g_ptr_array_insert(toolchain, 0, g_strdup("toolchain"));
    g_string_printf(text, "%s%s\n%s\n\n%s\n", heading, version, words_quote(toolchain, " "),
                    baseline->own_lines->str);
    g_autoptr(GPtrArray) build = words_new();
    words_add(build, "build", baseline->build_type, baseline->has_debug_info ? "-G" : nullptr);
    g_string_append_printf(text, "%s\n\n", words_quote(build, " "));
    for (guint i = 0; i < kernels->len; i++)
        append_kernel(text, kernels->pdata[i]);
    // It holds the user's rules, so it is never absent, not even for a moment.
    g_autofree char *real = realpath(baseline->path, NULL);
    g_autofree char *folder = g_path_get_dirname(baseline->path);
    make_folder(folder);
    GError *error = NULL;
    g_file_set_contents(real ? real : baseline->path, text->str, (gssize)text->len, &error);
    fail_on(error);
}

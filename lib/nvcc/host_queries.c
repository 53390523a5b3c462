#include "nvcc/host_queries.h"

#include "nvcc/probe.h"
#include "support/file.h"
#include "toolchain/toolchain.h"

// Returns null if the compiler fails. `flags` may be null.
static char *query_compiler(const HostCompiler *compiler, const Words *flags,
                            const char *const *query) {
    g_autoptr(GPtrArray) command = words_new();
    words_add(command, compiler->path);
    if (flags)
        words_extend(command, flags);
    words_add_list(command, query);
    const Outcome outcome = run_probe(compiler->options, command, nullptr);
    return outcome.failure ? nullptr : outcome.messages;
}

char *find_gcc_directory(const HostCompiler *compiler) {
    char *libgcc =
        query_compiler(compiler, nullptr, (const char *[]){"-print-libgcc-file-name", nullptr});
    return libgcc && is_file(g_strchomp(libgcc)) ? g_canonicalize_filename("..", libgcc) : nullptr;
}

// Returns a map from the name of each reserved object-like macro to its value, or null.
static GHashTable *read_predefined_macros(const HostCompiler *compiler, const Words *flags) {
    static const char prefix[] = "#define ";
    char *text = query_compiler(compiler, flags,
                                (const char *[]){"-dM", "-E", "-x", "c++", "/dev/null", nullptr});
    GHashTable *macros = text ? g_hash_table_new(g_str_hash, g_str_equal) : nullptr;
    for (char *line = nullptr; (line = strsep(&text, "\n"));) {
        char *name =
            has_any_prefix(line, (const char *[]){"#define __", "#define _REENTRANT", nullptr})
                ? line + strlen(prefix)
                : nullptr;
        char *end = name ? name + identifier_length(name) : nullptr;
        if (end && *end == ' ') {
            *end = '\0';
            g_hash_table_insert(macros, name, end + 1);
        }
    }
    return macros;
}

static void add_changed_names(Words *names, GHashTable *macros, GHashTable *other_macros) {
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, macros);
    for (void *name = nullptr, *value = nullptr; g_hash_table_iter_next(&entries, &name, &value);)
        if (g_strcmp0(value, g_hash_table_lookup(other_macros, name)) != 0 &&
            !words_contain(names, name))
            words_add(names, name);
}

void add_implied_macros(Words *macros, const HostCompiler *compiler, const Words *common_flags,
                        const Words *host_only_flags) {
    g_autoptr(GPtrArray) all_flags = words_copy(common_flags);
    words_extend(all_flags, host_only_flags);
    g_autoptr(GHashTable) before = read_predefined_macros(compiler, common_flags);
    g_autoptr(GHashTable) after = read_predefined_macros(compiler, all_flags);
    if (!before || !after)
        return;
    // clang's device side has an optimisation level and a relocation model of its own.
    g_autoptr(GPtrArray) names = words_new();
    words_add(names, "__OPTIMIZE__", "__NO_INLINE__", "__PIC__", "__pic__", "__PIE__", "__pie__");
    add_changed_names(names, before, after);
    add_changed_names(names, after, before);
    words_sort(names);
    for (guint i = 0; i < names->len; i++) {
        const char *value = g_hash_table_lookup(after, word_at(names, i));
        words_addf(macros, "-U%s", word_at(names, i));
        if (value)
            words_addf(macros, "-D%s=%s", word_at(names, i), value);
    }
}

static bool is_warning_an_error(const Words *flags, const char *name) {
    bool is_default_error = false;
    Choice own_choice = CHOICE_UNSET;
    for (guint i = 0; i < flags->len; i++) {
        const char *flag = word_at(flags, i);
        const bool is_on = starts_with(flag, "-Werror");
        if (!is_on && !starts_with(flag, "-Wno-error"))
            continue;
        const char *subject = strchr(flag, '=');
        if (!subject)
            is_default_error = is_on;
        else if (g_str_equal(subject + 1, name))
            own_choice = is_on ? CHOICE_ON : CHOICE_OFF;
    }
    return choice_is_on(own_choice, is_default_error);
}

// A line is "  -Wname  <state>", where the state may also be a level or the flag that it stands
// for.
static void append_warning(GString *list, const char *line, const Words *flags) {
    const char *flag = line + strspn(line, " ");
    g_autofree char *name =
        starts_with(flag, "-W") ? g_strndup(flag + 2, strcspn(flag + 2, " \t")) : nullptr;
    if (name && !strpbrk(name, "=<") && !strstr(flag, "[disabled]"))
        g_string_append_printf(list, "%s%s,", is_warning_an_error(flags, name) ? "!" : "", name);
}

char *list_host_warnings(const HostCompiler *compiler, const Words *flags) {
    if (words_contain(flags, "-w"))
        return nullptr;
    g_autoptr(GPtrArray) warning_flags = words_new();
    for (guint i = 0; i < flags->len; i++)
        if (has_any_prefix(word_at(flags, i),
                           (const char *[]){"-W", "-pedantic", "-std=", nullptr}))
            words_add(warning_flags, word_at(flags, i));
    char *table = query_compiler(compiler, warning_flags,
                                 (const char *[]){"-Q", "--help=warnings", "-fsyntax-only", "-x",
                                                  "c++", "/dev/null", nullptr});
    // Only GCC has this table. If the host compiler is clang, all of clang's warnings are its own.
    if (!table)
        return g_strdup(is_warning_an_error(warning_flags, "") ? ",!*," : ",*,");
    GString *list = g_string_new(",");
    for (const char *line = nullptr; (line = strsep(&table, "\n"));)
        append_warning(list, line, warning_flags);
    return g_string_free(list, false);
}

bool is_optimization_flag(const HostCompiler *compiler, const char *flag) {
    if (!starts_with(flag, "-f"))
        return false;
    const char *table =
        query_compiler(compiler, nullptr, (const char *[]){"--help=optimizers", nullptr});
    const char *name = flag + strlen(starts_with(flag, "-fno-") ? "-fno-" : "-f");
    g_autofree char *entry = g_strdup_printf("\n  -f%.*s", (int)strcspn(name, "="), name);
    for (const char *at = table; at && (at = strstr(at, entry)); at++)
        if (strchr(" =\n", at[strlen(entry)]))
            return true;
    return false;
}

Words *find_flags_unknown_to_clang(const Options *options, const Words *flags) {
    static const char *const always_known[] = {
        "-W", "-O", "-std=", "-m64", "-fPIC", "-frandom-seed", "-ffile-prefix-map=", nullptr};
    Words *unknown = words_new();
    g_autoptr(GPtrArray) command = words_new();
    for (guint i = 0; i < flags->len; i++)
        if (!has_any_prefix(word_at(flags, i), always_known) &&
            !g_str_equal(word_at(flags, i), "-g"))
            words_add(command, word_at(flags, i));
    if (command->len == 0)
        return unknown;
    g_ptr_array_insert(command, 0, g_strdup(find_clang(options)));
    words_add(command, "-###", "-fno-color-diagnostics", "-c", "-x", "c++", "/dev/null");
    const char *answer = run_probe(options, command, nullptr).messages;
    for (guint i = 0; i < flags->len; i++) {
        g_autofree char *escaped = g_regex_escape_string(word_at(flags, i), -1);
        g_autofree char *pattern =
            g_strdup_printf("error: (unknown argument:?|unsupported option) '%s'", escaped);
        if (strstr(answer, "error: un") && g_regex_match_simple(pattern, answer, G_REGEX_RAW, 0))
            words_add(unknown, word_at(flags, i));
    }
    return unknown;
}

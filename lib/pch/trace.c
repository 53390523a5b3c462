// A trace is the output of clang -E -dD -dI: code, the #define, #undef, #include and #pragma lines
// that took effect, and markers. A marker is `# LINE "PATH"`, then 1 on entering a file or 2 on
// returning to one. Conditions are not in it, so they come from the project's files.
#include "pch/trace.h"

#include "support/file.h"

typedef struct {
    char *path;
    const char *wanted; // its name, if it is one of those headers
    GBytes *text;       // NULL for a library's file
    GArray *directives;
    guint tested_directives;
    long line;
} OpenFile;

typedef struct {
    const Resolver *resolver;
    const char *const *wanted;
    GArray *files;           // the innermost last
    bool includes_library;   // as the last #include does
    GHashTable *definitions; // the project's, by name
    GHashTable *tested;      // the names in its conditions so far
    bool has_obstacle;
    Findings findings;
} Reader;

static OpenFile *innermost(const Reader *reader) {
    return &g_array_index(reader->files, OpenFile, reader->files->len - 1);
}

static char *identifier_at(const char *at) {
    return g_strndup(at, identifier_length(at));
}

// Testing a macro tests those in its definition.
static void note_tested(Reader *reader, const char *text) {
    for (; *text; text += MAX(identifier_length(text), 1)) {
        char *name = identifier_at(text);
        const char *definition = g_hash_table_lookup(reader->definitions, name);
        if (definition && g_hash_table_add(reader->tested, g_strdup(definition)))
            note_tested(reader, definition);
        g_hash_table_add(reader->tested, name);
    }
}

static size_t offset_after_line(GBytes *text, long line) {
    const char *start = bytes_text(text), *at = start;
    for (; *at && line > 0; at++)
        line -= *at == '\n';
    return (size_t)(at - start);
}

static void note_conditions(Reader *reader, OpenFile *file, size_t until) {
    for (; file->tested_directives < file->directives->len; file->tested_directives++) {
        const Directive *next =
            &g_array_index(file->directives, Directive, file->tested_directives);
        if (next->end > until)
            return;
        if (starts_with(next->name, "if") || starts_with(next->name, "elif"))
            note_tested(reader, next->argument);
        reader->has_obstacle |= g_str_equal(next->name, "line");
    }
}

static void enter(Reader *reader, char *path) {
    OpenFile file = {path, .line = 1};
    if (!reader->includes_library && *path != '<') {
        file.text = read_file(path);
        file.directives = read_directives(bytes_text(file.text));
    }
    for (const char *const *name = reader->wanted; *name && !file.text; name++) {
        g_autofree char *ending = g_strconcat("/", *name, NULL);
        file.wanted = g_str_has_suffix(path, ending) ? *name : file.wanted;
    }
    g_array_append_val(reader->files, file);
}

static void leave(Reader *reader) {
    OpenFile *file = innermost(reader);
    if (file->text)
        note_conditions(reader, file, G_MAXSIZE);
    if (file->wanted) {
        words_add(reader->findings.movable, file->wanted);
        g_autofree char **names =
            (char **)g_hash_table_get_keys_as_array(reader->definitions, NULL);
        reader->findings.macros = words_new();
        words_add_list(reader->findings.macros, (const char *const *)names);
    }
    g_array_set_size(reader->files, reader->files->len - 1);
}

static void follow_marker(Reader *reader, const char *marker) {
    const char *opening = strchr(marker, '"'), *closing = strrchr(marker, '"');
    if (opening == closing)
        return;
    g_autofree char *escaped = g_strndup(opening + 1, (gsize)(closing - opening - 1));
    if (reader->files->len == 0 || starts_with(closing, "\" 1"))
        enter(reader, g_strcompress(escaped));
    else if (starts_with(closing, "\" 2") && reader->files->len > 1)
        leave(reader);
    innermost(reader)->line = strtol(marker + 1, NULL, 10);
}

// Another library on the system may configure Thrust, but one in C does not.
static bool is_library(const Include *include) {
    if (is_pytorch(include->name))
        return true;
    if (include->kind != HEADER_OTHER)
        return include->kind != HEADER_USER;
    return !strchr(include->name, '/') || starts_with(include->name, "sys/");
}

static void follow_include(Reader *reader, const Directive *directive) {
    OpenFile *file = innermost(reader);
    Include include;
    note_conditions(reader, file, offset_after_line(file->text, file->line));
    reader->includes_library =
        resolve_include(reader->resolver, file->path, directive, &include) && is_library(&include);
}

static void follow_project(Reader *reader, const char *line) {
    g_autoptr(GArray) one = read_directives(line);
    const Directive *directive = &g_array_index(one, Directive, 0);
    const char *name = directive->name, *argument = directive->argument;
    if (starts_with(name, "include") || g_str_equal(name, "import"))
        follow_include(reader, directive);
    else if (g_str_equal(name, "pragma"))
        reader->has_obstacle |= starts_with(argument, "pack") || strstr(argument, "visibility");
}

// NULL for any other line.
static const char *defined_macro(const char *line) {
    return starts_with(line, "#define ") || starts_with(line, "#undef ") ? strchr(line, ' ') + 1
                                                                         : NULL;
}

static void follow_directive(Reader *reader, const char *line) {
    const bool in_project = innermost(reader)->text != NULL;
    const char *macro = defined_macro(line);
    g_autofree char *name = macro ? identifier_at(macro) : NULL;
    if (macro && in_project) {
        reader->has_obstacle |= g_str_equal(name, "NDEBUG");
        g_hash_table_insert(reader->definitions, g_strdup(name), g_strdup(macro));
    } else if (macro) {
        reader->has_obstacle |= g_hash_table_contains(reader->tested, name);
    } else if (in_project) {
        follow_project(reader, line);
    } else {
        reader->includes_library = true;
    }
}

static void follow_line(Reader *reader, const char *start, size_t length) {
    g_autofree char *line = *start == '#' ? g_strndup(start, length) : NULL;
    if (line && line[1] == ' ') {
        follow_marker(reader, line);
    } else if (reader->files->len > 0) {
        if (line)
            follow_directive(reader, line);
        innermost(reader)->line++;
    }
}

Findings read_trace(const char *trace, const Resolver *resolver, const char *const *wanted) {
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(OpenFile));
    g_autoptr(GHashTable) definitions =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) tested = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = {resolver,
                     wanted,
                     files,
                     .definitions = definitions,
                     .tested = tested,
                     .findings = {words_new(), words_new()}};
    for (const char *end = NULL; !reader.has_obstacle && (end = strchr(trace, '\n'));
         trace = end + 1)
        follow_line(&reader, trace, (size_t)(end - trace));
    return reader.findings;
}

#include "dialect/class_layout.h"

#include "clang/host_abi.h"
#include "dialect/project_files.h"
#include "support/file.h"

#define MARKER "__gpu_stages_not_pod"
#define DEFAULTED "[^;{}]*=\\s*(?:default|delete)\\s*;"

typedef struct {
    const Words *paths;       // the project's files
    bool affects_all;         // any defaulted constructor counts, not only an explicit one
    GRegex *constructor;      // matches every file that can hold an affected class
    GRegex *class_definition; // compiled on demand; groups: keyword, name, body
} LayoutSearch;

// What a class's member declarations say about it.
typedef struct {
    bool is_public;  // the current access
    bool is_not_pod; // for clang already
    bool has_data_member, has_defaulted_constructor, has_explicit_constructor;
} ClassTraits;

static GRegex *compile_regex(const char *pattern) {
    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, nullptr);
}

// The first occurrence of `word` as a whole identifier, from `start` on in `text`; or nullptr.
static const char *find_word(const char *text, const char *start, const char *word) {
    for (; (start = strstr(start, word)); start++)
        if ((start == text || !is_identifier_character(start[-1])) &&
            identifier_length(start) == strlen(word))
            return start;
    return nullptr;
}

static bool has_word(const char *text, const char *word) {
    return find_word(text, text, word) != nullptr;
}

// The length of the comment, directive or string literal at `text`, or 0.
static size_t get_comment_or_string_length(const char *text) {
    if (starts_with(text, "//") || *text == '#')
        return strcspn(text, "\n");
    if (starts_with(text, "/*"))
        return strstr(text + 2, "*/") ? (size_t)(strstr(text + 2, "*/") - text) + 2 : 0;
    if (text[0] == '\'' && text[1] && text[2] == '\'')
        return 3;
    size_t length = 1;
    while (*text == '"' && text[length] && !strchr("\"\n", text[length]))
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return *text == '"' && text[length] == '"' ? length + 1 : 0;
}

// Keeps every offset.
static char *blank_comments_and_strings(const char *text) {
    char *code = g_strdup(text);
    for (char *position = code; (position = strpbrk(position, "/#'\"")); position++)
        memset(position, ' ', get_comment_or_string_length(position));
    return code;
}

// Leaves the class's own declarations.
static void blank_nested_blocks(char *body) {
    for (int depth = 0; *body; body++) {
        depth -= *body == '}';
        const bool is_nested = depth > 1;
        depth += *body == '{';
        *body = is_nested ? ' ' : *body;
    }
}

static bool is_in_base_clause(const char *text, const char *name) {
    const char *start = name;
    while (start > text && !strchr(";{}", start[-1]))
        start--;
    g_autofree char *prefix = g_strndup(start, (size_t)(name - start));
    const char *keyword =
        find_word(prefix, prefix, has_word(prefix, "struct") ? "struct" : "class");
    return strstr(prefix, "no_unique_address") || (keyword && strchr(keyword, ':'));
}

static bool is_named_as_base(const LayoutSearch *search, const char *name) {
    for (guint i = 0; i < search->paths->len; i++) {
        g_autoptr(GBytes) contents = try_read_file(word_at(search->paths, i));
        const char *text = contents ? bytes_text(contents) : "";
        for (const char *use = text; (use = find_word(text, use, name)); use++)
            if (is_in_base_clause(text, use))
                return true;
    }
    return false;
}

// Returns the text after any access specifiers.
static const char *read_access_specifiers(ClassTraits *traits, const char *declaration) {
    static const char *const specifiers[] = {"public", "protected", "private"};
    const char *rest = declaration;
    for (size_t i = 0; i < G_N_ELEMENTS(specifiers); i++)
        for (const char *found = rest; (found = find_word(declaration, found, specifiers[i]));
             found++) {
            const char *end = found + strlen(specifiers[i]);
            end += strspn(end, " \t\r\n");
            if (*end == ':') {
                traits->is_public = i == 0;
                rest = end + 1;
            }
        }
    return rest;
}

static bool declares_data_member(const char *declaration) {
    static const char *const keywords[] = {"using", "typedef", "friend", "static", "template",
                                           "enum",  "struct",  "class",  "union"};
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
        if (has_word(declaration, keywords[i]))
            return false;
    return declaration[strspn(declaration, " \t\r\n")] && !strchr(declaration, '(');
}

// Returns the opening parenthesis of a constructor's parameters, or nullptr.
static const char *find_constructor_parameters(const char *declaration, const char *name) {
    const char *use = find_word(declaration, declaration, name);
    if (!use || (use > declaration && use[-1] == '~') || has_word(declaration, "operator"))
        return nullptr;
    use += strlen(name);
    use += strspn(use, " \t\r\n");
    return *use == '(' && use[1] != '*' ? use : nullptr;
}

static void read_member(ClassTraits *traits, const char *text, const char *name) {
    const char *declaration = read_access_specifiers(traits, text);
    const char *parameters = find_constructor_parameters(declaration, name);
    traits->is_not_pod |= has_word(declaration, "virtual");
    if (parameters && (has_word(parameters, "default") || has_word(parameters, "delete"))) {
        traits->has_defaulted_constructor = true;
        traits->has_explicit_constructor |= has_word(declaration, "explicit");
    } else if (parameters) {
        traits->is_not_pod |=
            parameters == strpbrk(declaration, "(") && !has_word(declaration, "static");
    } else if (declares_data_member(declaration)) {
        traits->has_data_member = true;
        traits->is_not_pod |= !traits->is_public || strpbrk(declaration, "={");
    }
}

// The constructor is harmless in any class, so each further condition only saves a parse.
static bool needs_constructor(const LayoutSearch *search, const char *name, const char *body,
                              bool is_struct) {
    if (strstr(body, MARKER) || !g_regex_match(search->constructor, body, 0, nullptr))
        return false;
    ClassTraits traits = {.is_public = is_struct};
    g_auto(GStrv) members = g_strsplit_set(body + 1, ";}", -1);
    for (char **member = members; *member; member++)
        read_member(&traits, *member, name);
    if (traits.is_not_pod || !traits.has_data_member || !traits.has_defaulted_constructor)
        return false;
    return traits.has_explicit_constructor ||
           (search->affects_all && is_named_as_base(search, name));
}

// Inserts into `text` and `code` alike. Returns the offset at which to search on, or -1.
static int fix_next_class(LayoutSearch *search, GString *text, GString *code, int offset) {
    g_autoptr(GMatchInfo) match = nullptr;
    if (!g_regex_match_full(search->class_definition, code->str, (gssize)code->len, offset, 0,
                            &match, nullptr))
        return -1;
    g_autofree char *name = g_match_info_fetch(match, 2);
    g_autofree char *keyword = g_match_info_fetch(match, 1);
    g_autofree char *body = g_match_info_fetch(match, 3);
    int start = 0, end = 0;
    g_match_info_fetch_pos(match, 3, &start, &end);
    blank_nested_blocks(body);
    if (needs_constructor(search, name, body, g_str_equal(keyword, "struct"))) {
        g_autofree char *declaration = g_strdup_printf(
            " __attribute__((unused)) %s(void *volatile &, void *volatile &" MARKER ");", name);
        g_string_insert(text, start + 1, declaration);
        g_string_insert(code, start + 1, declaration);
    }
    return start;
}

// Returns nullptr if `original` needs no change.
static char *fix_classes(LayoutSearch *search, const char *original) {
    if (!g_regex_match(search->constructor, original, 0, nullptr))
        return nullptr;
    // A class with a base is no POD.
    if (!search->class_definition)
        search->class_definition = compile_regex("\\b(struct|class)\\s+(?:\\w+\\s*\\([^;{}]*?\\)"
                                                 "\\s*|\\[\\[.*?]]\\s*|\\w+\\s+)*(\\w+)\\s*"
                                                 "(?:<[^;{}]*>\\s*)?(\\{(?:[^{}]++|(?3))*+})");
    g_autofree char *blanked = blank_comments_and_strings(original);
    g_autoptr(GString) code = g_string_new(blanked);
    g_autoptr(GString) text = g_string_new(original);
    for (int offset = 0; offset >= 0;)
        offset = fix_next_class(search, text, code, offset);
    return text->len == strlen(original) ? nullptr : g_strdup(text->str);
}

static bool fix_file(LayoutSearch *search, const char *path, GHashTable *texts) {
    const char *replacement = g_hash_table_lookup(texts, path);
    g_autoptr(GBytes) contents = replacement ? nullptr : try_read_file(path);
    char *text = replacement || contents
                     ? fix_classes(search, replacement ? replacement : bytes_text(contents))
                     : nullptr;
    if (text)
        g_hash_table_insert(texts, g_strdup(path), text);
    return text != nullptr;
}

bool match_class_layouts(const Compile *compile, const Words *dependencies, GHashTable *texts) {
    constexpr int GCC_WITH_CPP20_PODS = 16;
    if (compile->is_c)
        return false;
    const Options *options = compile->options;
    g_autoptr(GPtrArray) paths = select_project_files(options, dependencies);
    const bool affects_all =
        uses_cpp20(options) && get_gcc_major_version(options) < GCC_WITH_CPP20_PODS;
    g_autoptr(GRegex) constructor =
        compile_regex(affects_all ? "=\\s*(?:default|delete)\\s*;" : "explicit\\b" DEFAULTED);
    LayoutSearch search = {paths, affects_all, constructor};
    bool changed = false;
    for (guint i = 0; i < paths->len; i++) {
        const char *path = word_at(paths, i);
        const bool is_source = i == 0 && is_same_file(path, compile->source);
        changed |= fix_file(&search, is_source ? compile->source : path, texts);
    }
    g_clear_pointer(&search.class_definition, g_regex_unref);
    return changed;
}

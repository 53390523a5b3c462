#include "cache/scan.h"

#include "support/words.h"

static const char *end_of_directive(const char *at) {
    for (at = strchrnul(at, '\n'); *at && (at[-1] == '\\' || (at[-1] == '\r' && at[-2] == '\\'));)
        at = strchrnul(at + 1, '\n');
    return at;
}

bool is_header(const char *path) {
    static const char *const suffixes[] = {"h",   "hh",  "hpp", "hxx", "H",   "cuh", "inc",
                                           "inl", "ipp", "tcc", "tpp", "def", NULL};
    return has_suffix_among(path, suffixes);
}

// NULL unless "name" or <name> starts at `at`.
static char *name_at(const char *at) {
    if (*at != '"' && *at != '<')
        return NULL;
    const size_t length = strcspn(at + 1, *at == '"' ? "\"\n" : "<>\n");
    return length && at[length + 1] == (*at == '"' ? '"' : '>') ? g_strndup(at + 1, length) : NULL;
}

static bool take_name(const char *at, char kind, GString *names) {
    g_autofree char *name = name_at(at);
    if (name)
        g_string_append_printf(names, "%c%s\n", kind, name);
    return name != NULL;
}

// A macro may carry a header's name to an #include or a __has_include elsewhere.
static void take_header_names(const char *at, const char *end, GString *names) {
    for (; (at += strcspn(at, "<\"\n")) < end; at++) {
        g_autofree char *name = name_at(at);
        if (name && is_header(name))
            take_name(at, *at, names);
    }
}

// Libraries wrap __has_include in macros, so any name that opens a bracket counts.
static void take_asked_names(const char *at, const char *end, GString *names) {
    while ((at = memchr(at, '(', (size_t)(end - at)))) {
        at += 1 + strspn(at + 1, " \t");
        take_name(at, NAME_ASKED, names);
    }
}

static bool asks_by_macro(const char *at, const char *end) {
    static const char keyword[] = "__has_include";
    while ((at = memmem(at, (size_t)(end - at), keyword, strlen(keyword)))) {
        while (is_identifier_character(*at))
            at++;
        const size_t opening = strspn(at, " \t(");
        if (memchr(at, '(', opening) && is_identifier_character(at[opening]))
            return true;
    }
    return false;
}

static unsigned scan_directive(const char *word, const char *end, GString *names) {
    static const char *const readers[] = {"include", "import", "embed", NULL};
    if (has_any_prefix(word, readers)) {
        const char *name = word + strspn(word, G_CSET_a_2_z "_");
        name += strspn(name, " \t");
        if (take_name(name, *name, names))
            return 0;
        take_header_names(name, end, names);
        return INCLUDES_BY_MACRO;
    }
    take_header_names(word, end, names);
    const bool is_condition = starts_with(word, "if") || starts_with(word, "elif");
    if (is_condition ||
        (starts_with(word, "define") && memmem(word, (size_t)(end - word), "has_include", 11)))
        take_asked_names(word, end, names);
    return is_condition && asks_by_macro(word, end) ? ASKS_BY_MACRO : 0;
}

unsigned scan_source(const char *text, GString *names) {
    static const struct {
        const char *word;
        Trait trait;
    } signs[] = {
        {"__DATE__", USES_TIME}, {"__TIME", USES_TIME}, {"__CUDA_ARCH_LIST__", USES_ARCH_LIST}};
    unsigned traits = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        traits |= strstr(text, signs[i].word) ? signs[i].trait : 0;
    for (const char *at = text; (at = strchr(at, '#'));) {
        const char *end = end_of_directive(at);
        traits |= scan_directive(at + 1 + strspn(at + 1, " \t"), end, names);
        at = end;
    }
    return traits;
}

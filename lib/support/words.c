#include "support/words.h"

#include "support/fail.h"

Words *words_new(void) {
    return g_ptr_array_new_null_terminated(8, g_free, TRUE);
}

void words_add_list(Words *words, const char *const *list) {
    for (; *list; list++)
        g_ptr_array_add(words, g_strdup(*list));
}

void words_addf(Words *words, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(words, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void words_extend(Words *words, const Words *more) {
    for (guint i = 0; i < more->len; i++)
        words_add(words, word_at(more, i));
}

Words *words_copy(const Words *words) {
    Words *copy = words_new();
    words_extend(copy, words);
    return copy;
}

static int compare_words(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void words_sort(Words *words) {
    g_ptr_array_sort(words, compare_words);
}

bool words_contain(const Words *words, const char *word) {
    return g_ptr_array_find_with_equal_func((Words *)words, word, g_str_equal, NULL);
}

char *words_quote(const Words *words, const char *separator) {
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=/.,:@%";
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < words->len; i++) {
        const char *word = word_at(words, i);
        g_autofree char *quoted = *word && !word[strspn(word, plain)] ? NULL : g_shell_quote(word);
        g_string_append(text, i ? separator : "");
        g_string_append(text, quoted ? quoted : word);
    }
    return g_string_free(text, FALSE);
}

void words_add_unquoted(Words *words, const char *text, const char *origin) {
    g_auto(GStrv) list = NULL;
    g_autoptr(GError) error = NULL;
    if (g_shell_parse_argv(text, NULL, &list, &error))
        words_add_list(words, (const char *const *)list);
    else if (error->code != G_SHELL_ERROR_EMPTY_STRING)
        misuse("%s has an open quote or ends in a backslash; quote as in a shell", origin);
}

bool has_any_prefix(const char *text, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        if (starts_with(text, *prefixes))
            return true;
    return false;
}

bool has_suffix_among(const char *path, const char *const *suffixes) {
    const char *dot = strrchr(path, '.');
    return dot && g_strv_contains(suffixes, dot + 1);
}

char *take_option(Words *arguments, const char *option) {
    g_autofree char *joined = g_strconcat(option, "=", NULL);
    for (guint i = 0; i < arguments->len; i++) {
        if (g_str_has_prefix(word_at(arguments, i), joined))
            return (char *)g_ptr_array_steal_index(arguments, i) + strlen(joined);
        if (g_str_equal(word_at(arguments, i), option) && i + 1 < arguments->len) {
            g_ptr_array_remove_index(arguments, i);
            return g_ptr_array_steal_index(arguments, i);
        }
    }
    return NULL;
}

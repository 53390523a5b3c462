// A growing list of strings, such as a command line. It owns copies, and pdata ends in NULL.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef GPtrArray Words;

Words *words_new(void);
Words *words_copy(const Words *words);
void words_add_list(Words *words, const char *const *list);
void words_addf(Words *words, const char *format, ...) G_GNUC_PRINTF(2, 3);
void words_extend(Words *words, const Words *more);
void words_sort(Words *words);
bool words_contain(const Words *words, const char *word);

// Adds the arguments up to the first that is NULL.
#define words_add(words, ...) words_add_list(words, (const char *const[]){__VA_ARGS__, NULL})

static inline const char *word_at(const Words *words, guint index) {
    return words->pdata[index];
}

// The words with shell quoting where it is needed, and the reverse; `origin` is named in errors.
char *words_quote(const Words *words, const char *separator);
void words_add_unquoted(Words *words, const char *text, const char *origin);

// Removes `option VALUE` or `option=VALUE` from the arguments. NULL if it is not there.
char *take_option(Words *arguments, const char *option);

// Unlike g_str_has_prefix, it does not measure the whole text, which may be a whole file.
static inline bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

// Whether `text` starts with one of the prefixes, which end in NULL.
bool has_any_prefix(const char *text, const char *const *prefixes);

// Whether what follows the last dot is one of the suffixes, which end in NULL.
bool has_suffix_among(const char *path, const char *const *suffixes);

static inline bool is_identifier_character(char c) {
    return g_ascii_isalnum(c) || c == '_';
}

static inline size_t identifier_length(const char *at) {
    size_t length = 0;
    while (is_identifier_character(at[length]))
        length++;
    return length;
}

// -1 unless the text is all digits. GLib's own parser can fail when threads first call it together.
static inline long whole_number(const char *text) {
    return *text && !text[strspn(text, G_CSET_DIGITS)] ? strtol(text, NULL, 10) : -1;
}

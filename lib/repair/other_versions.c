#include "repair/other_versions.h"

#include "support/words.h"

#include <math.h>

// Both end a match that starts inside a string, a comment or a name.
#define OUTSIDE_TEXT "(?:\"[^\"]*+\"|;[^\\n]*+)(*SKIP)(*FAIL)|"
#define WORD_START "(?<![-\\w.$%@!#])"

static const struct {
    const char *sign, *pattern, *replacement; // the pattern is only tried if the sign occurs
} respellings[] = {
    // Before LLVM 12, the type was the pointer's.
    {"* ",
     "((?:%\"[^\"]*\"|%[-\\w.$]+|\\{[^{}\\n]*\\}|\\[[^][\\n]*\\]|\\bi\\d+))"
     "((?: addrspace\\(\\d+\\))?\\*(?: \\w+)*? (?:byval|sret))(?![(\\w])",
     "\\1\\2(\\1)"},
    // LLVM 23 replaced these.
    {"denormal_fpenv", OUTSIDE_TEXT "denormal_fpenv\\([^)]*preservesign[^)]*\\)",
     "\"denormal-fp-math-f32\"=\"preserve-sign,preserve-sign\""},
    {"denormal_fpenv", OUTSIDE_TEXT "denormal_fpenv\\([^)]*\\)", "\"denormal-fp-math\"=\"ieee\""},
    {"dead_on_return(", OUTSIDE_TEXT "dead_on_return\\(\\d+\\)", ""},
    {"target_mem:", OUTSIDE_TEXT "target_mem: (\\w+)", "target_mem0: \\1, target_mem1: \\1"},
};

typedef struct {
    const char *name;
    int fraction_bits, exponent_bits;
    const char *prefix; // of its bits in LLVM 22; NULL where a double stands for it
} FloatType;

static const FloatType float_types[] = {
    {"double", 52, 11}, {"float", 23, 8}, {"half", 10, 5, "0xH"}, {"bfloat", 7, 8, "0xR"}};
static const FloatType *const double_type = &float_types[0];

static guint64 bits_of(double number) {
    guint64 bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static int least_exponent(const FloatType *type) {
    return 2 - (1 << (type->exponent_bits - 1)) - type->fraction_bits;
}

// Like the functions below, gives the bits of a double.
static guint64 not_finite(guint64 fraction, const FloatType *type) {
    return bits_of(INFINITY) | fraction << (double_type->fraction_bits - type->fraction_bits);
}

static guint64 widened(guint64 bits, const FloatType *type) {
    const guint64 one = 1ULL << type->fraction_bits;
    const guint64 fraction = bits & (one - 1);
    const int most = (1 << type->exponent_bits) - 1;
    const int exponent = (int)(bits >> type->fraction_bits) & most;
    const guint64 sign = bits >> (type->fraction_bits + type->exponent_bits) << 63;
    if (exponent == most)
        return sign | not_finite(fraction, type);
    return sign | bits_of(ldexp((double)(exponent ? one + fraction : fraction),
                                least_exponent(type) + MAX(exponent - 1, 0)));
}

static guint64 rounded(double number, const FloatType *type) {
    int exponent = 0;
    frexp(number, &exponent);
    const int unit = MAX(exponent - 1 - type->fraction_bits, least_exponent(type));
    return bits_of(ldexp(nearbyint(ldexp(number, -unit)), unit));
}

// Since LLVM 23: f0x3F800000, +inf, -qnan, +nan(0x1), +snan(0x1), 0x1.8p3 and an inexact 0.1.
static guint64 literal_value(const char *literal, const FloatType *type) {
    if (*literal == 'f')
        return widened(g_ascii_strtoull(literal + 1, NULL, 16), type);
    if (!strstr(literal, "nan"))
        return rounded(g_ascii_strtod(literal, NULL), type);
    const char *payload = strchr(literal, '(');
    const guint64 quiet = (guint64)(literal[1] != 's') << (type->fraction_bits - 1);
    return (guint64)(*literal == '-') << 63 |
           not_finite(quiet | (payload ? g_ascii_strtoull(payload + 1, NULL, 16) : 0), type);
}

// NULL for one that a GPU lacks.
static const FloatType *float_type_named(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(float_types); i++)
        if (g_str_equal(name, float_types[i].name))
            return &float_types[i];
    return NULL;
}

// A literal has the floating-point type that was named last.
static gboolean respell_literal(const GMatchInfo *match, GString *result, void *latest_type) {
    const FloatType **type = latest_type;
    g_autofree char *word = g_match_info_fetch(match, 0);
    if (g_ascii_isalpha(*word) && !starts_with(word, "f0x")) {
        *type = float_type_named(word);
        g_string_append(result, word);
    } else if (!*type) {
        g_string_append(result, word);
    } else if (*word == 'f' && (*type)->prefix) {
        g_string_append_printf(result, "%s%s", (*type)->prefix, word + strlen("f0x"));
    } else {
        g_string_append_printf(result, "0x%016" G_GINT64_MODIFIER "X", literal_value(word, *type));
    }
    return FALSE;
}

static char *respell_literals(const char *text) {
    g_autoptr(GRegex) words = g_regex_new(OUTSIDE_TEXT WORD_START
                                          "(?:(?:double|b?float|half|x86_fp80|(?:ppc_)?fp128)\\b|"
                                          "f0x[[:xdigit:]]+|[-+](?:inf\\b|[qs]?nan(?:\\(\\w+\\))?)|"
                                          "[-+]?0x[[:xdigit:]]+\\.[[:xdigit:]]*p[-+]?\\d+|"
                                          "[-+]?\\d+\\.\\d*(?:[eE][-+]?\\d+)?)(?![\\w.:])",
                                          G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    const FloatType *type = NULL;
    return g_regex_replace_eval(words, text, -1, 0, 0, respell_literal, (void *)&type, NULL);
}

char *respell_for_llvm_22(const char *text) {
    char *result = respell_literals(text);
    for (size_t i = 0; i < G_N_ELEMENTS(respellings); i++) {
        if (!strstr(result, respellings[i].sign))
            continue;
        g_autoptr(GRegex) pattern =
            g_regex_new(respellings[i].pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
        g_autofree char *before = result;
        result = g_regex_replace(pattern, before, -1, 0, respellings[i].replacement, 0, NULL);
    }
    return result;
}

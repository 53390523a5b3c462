#include "frontend/mangled_names.h"

#include "pack/kernel_name.h"
#include "support/demangle.h"
#include "support/words.h"

// The length of the <source-name> at `position`, or 0. Other numbers occur in a symbol too, but the
// text that follows them is not in `declaration`.
static size_t get_source_name_length(const char *position, const char *declaration) {
    char *identifier = nullptr;
    const size_t length = strtoul(position, &identifier, 10);
    if (length == 0 || strnlen(identifier, length) < length)
        return 0;
    const bool is_name = memmem(declaration, strlen(declaration), identifier, length) != nullptr;
    return is_name ? (size_t)(identifier - position) + length : 0;
}

// Compilers agree on a template parameter (XT0_E), its pack expansion (XspT_E), and the address of
// an entity (XadL_Z).
static bool starts_with_expression(const char *position) {
    static const char *const prefixes[] = {"DT", "Dt", "LDn", "sr", nullptr};
    if (starts_with(position, "XT") || starts_with(position, "XspT")) {
        const char *number = strchr(position, 'T') + 1;
        return !starts_with(number + strspn(number, G_CSET_DIGITS), "_E");
    }
    if (position[0] == 'X')
        return position[1] != '_' && !starts_with(position, "XadL_Z");
    return has_any_prefix(position, prefixes);
}

bool has_mangled_expression(const char *symbol) {
    if (!starts_with(symbol, "_Z") || !strchr(symbol, 'I'))
        return false;
    g_autofree char *declaration = nullptr;
    for (const char *position = symbol; *position;) {
        if (starts_with_expression(position))
            return true;
        const bool is_digit = g_ascii_isdigit(*position);
        declaration = declaration || !is_digit ? declaration : demangle(symbol);
        const size_t length = is_digit ? get_source_name_length(position, declaration) : 0;
        position += MAX(length, 1);
    }
    return false;
}

char *get_normalized_declaration(const char *symbol) {
    g_autofree char *declaration = demangle(symbol);
    g_autoptr(GRegex) ignored = g_regex_new(" requires .*|\\w+::|[ ()]", G_REGEX_RAW, 0, nullptr);
    return g_regex_replace_literal(ignored, declaration, -1, 0, "", 0, nullptr);
}

char *get_specialization_name(const char *symbol) {
    const KernelName names = kernel_name_of(symbol);
    g_free(names.signature);
    return names.name;
}

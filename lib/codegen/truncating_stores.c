#include "codegen/truncating_stores.h"

#include "support/file.h"
#include "support/words.h"

typedef struct {
    const char *ptx;
    GHashTable *float_registers; // built at the first truncating store
} StoreRewriter;

// Returns the names of all registers on lines with a floating-point type.
static GHashTable *find_float_registers(const char *ptx) {
    static const char *const types[] = {".f16", ".f32", ".f64", ".bf16", ".tf32", nullptr};
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    bool is_float_line = false;
    for (const char *cursor = ptx; (cursor = strpbrk(cursor, ".%\n")); cursor++) {
        if (*cursor == '\n')
            is_float_line = false;
        else if (*cursor == '.')
            is_float_line = is_float_line || has_any_prefix(cursor, types);
        else if (is_float_line)
            g_hash_table_add(names, g_strndup(cursor, 1 + identifier_length(cursor + 1)));
    }
    return names;
}

// Returns 0 for an operand that is not one of LLVM's registers.
static unsigned get_register_width(const char *operand) {
    if (starts_with(operand, "%rd"))
        return 64;
    if (starts_with(operand, "%rs"))
        return 16;
    return starts_with(operand, "%r") ? 32 : 0;
}

static bool is_truncated_float(StoreRewriter *rewriter, const char *operand, long store_width) {
    if (get_register_width(operand) <= store_width)
        return false;
    if (!rewriter->float_registers)
        rewriter->float_registers = find_float_registers(rewriter->ptx);
    return g_hash_table_contains(rewriter->float_registers, operand);
}

static gboolean rewrite_store(const GMatchInfo *match, GString *output, void *rewriter) {
    g_autofree char *head = g_match_info_fetch_named(match, "head");
    g_autofree char *width_text = g_match_info_fetch_named(match, "width");
    g_autofree char *values = g_match_info_fetch_named(match, "values");
    g_autofree char *tail = g_match_info_fetch_named(match, "tail");
    g_auto(GStrv) operands = g_strsplit(values, ", ", -1);
    g_autoptr(GString) copies = g_string_new(nullptr);
    for (unsigned i = 0; operands[i]; i++) {
        if (!is_truncated_float(rewriter, operands[i], whole_number(width_text)))
            continue;
        const unsigned width = get_register_width(operands[i]);
        g_string_append_printf(copies, ".reg .b%u bits%u; mov.b%u bits%u, %s; ", width, i, width, i,
                               operands[i]);
        g_free(operands[i]);
        operands[i] = g_strdup_printf("bits%u", i);
    }
    g_autofree char *joined = g_strjoinv(", ", operands);
    g_string_append_printf(output, "\t%s%s%s%s%s%s", copies->len ? "{ " : "", copies->str, head,
                           joined, tail, copies->len ? " }" : "");
    return false;
}

GBytes *copy_truncated_floats(GBytes *ptx) {
    static const char store[] =
        "^\t(?<head>st\\.[\\w.:]*(?<=\\.)[bus](?<width>8|16|32)\\s+\\[[^]\n]*\\], \\{?)"
        "(?<values>[^;{}\n]*)(?<tail>\\}?;)";
    g_autoptr(GBytes) original = ptx;
    g_autoptr(GRegex) regex = g_regex_new(store, G_REGEX_RAW | G_REGEX_MULTILINE, 0, nullptr);
    StoreRewriter rewriter = {bytes_text(original)};
    char *text =
        g_regex_replace_eval(regex, rewriter.ptx, -1, 0, 0, rewrite_store, &rewriter, nullptr);
    g_clear_pointer(&rewriter.float_registers, g_hash_table_unref);
    return g_bytes_new_take(text, strlen(text));
}

// Each instruction is one of three kinds. Arithmetic makes its result from its other operands. A
// read uses its addresses harmlessly. Anything else may write through its operands, or pass them on
// to code that does. A parameter may be written through if one of those operands is made from it.
#include "pack/ptx_writes.h"

#include "pack/image.h"
#include "pack/ptx_tokens.h"
#include "support/words.h"

// A register or a parameter. Those of one name in different scopes count as one.
typedef struct {
    GPtrArray *sources; // of Value: what it is made from; or NULL
    bool is_parameter;
    bool is_exposed; // it may be written through
} Value;

typedef struct {
    PtxTokens tokens;
    GHashTable *values; // name to Value
    GPtrArray *exposed; // of Value
    int depth;          // of braces
} Flow;

typedef enum { ARITHMETIC, PARAMETER_LOAD, READ, UNKNOWN } Effect;

static bool is_one_of(const char *opcode, const char *const *names) {
    const size_t length = strcspn(opcode, ".");
    for (; *names; names++)
        if (*opcode == **names && strncmp(opcode, *names, length) == 0 && !(*names)[length])
            return true;
    return false;
}

static Effect effect_of(const char *opcode) {
    static const char *const arithmetic[] = {
        "add", "addc", "sub",  "subc", "mul", "mad",  "madc", "fma",  "div",  "rem", "min",
        "max", "neg",  "abs",  "and",  "or",  "xor",  "not",  "shl",  "shr",  "shf", "bfe",
        "bfi", "prmt", "lop3", "mov",  "cvt", "cvta", "selp", "shfl", "slct", NULL};
    static const char *const reads[] = {"ld",  "ldu",  "prefetch", "setp", "isspacep",
                                        "tex", "tld4", "txq",      "bra",  NULL};
    static const char *const longer_reads[] = {"wmma.load.", "cp.async.ca.", "cp.async.cg.", NULL};
    if (starts_with(opcode, "ld.param"))
        return PARAMETER_LOAD;
    if (is_one_of(opcode, arithmetic))
        return ARITHMETIC;
    return is_one_of(opcode, reads) || has_any_prefix(opcode, longer_reads) ? READ : UNKNOWN;
}

static void free_value(gpointer data) {
    Value *value = data;
    if (value->sources)
        g_ptr_array_unref(value->sources);
    g_free(value);
}

// The components of a vector, such as v.x, count as the vector.
static Value *value_named(Flow *flow, const char *token) {
    g_autofree char *name = g_strndup(token, strcspn(token, "."));
    Value *value = g_hash_table_lookup(flow->values, name);
    if (!value)
        g_hash_table_insert(flow->values, g_steal_pointer(&name), value = g_new0(Value, 1));
    return value;
}

static void expose(gpointer item, gpointer data) {
    Value *value = item;
    if (!value->is_exposed)
        g_ptr_array_add(((Flow *)data)->exposed, value);
    value->is_exposed = true;
}

static void add_source(gpointer item, gpointer source) {
    Value *result = item;
    result->sources = result->sources ? result->sources : g_ptr_array_new();
    g_ptr_array_add(result->sources, source);
}

static bool is_name(const char *token) {
    return g_ascii_isalpha(*token) || (*token && strchr("%_$", *token));
}

static void read_operands(Flow *flow, Effect effect) {
    PtxTokens *tokens = &flow->tokens;
    g_autoptr(GPtrArray) results = g_ptr_array_new();
    bool is_first = true;
    for (int braces = 0; tokens->token->len > 0 && !tokens_accept(tokens, ";");
         tokens_advance(tokens)) {
        braces += token_is(tokens, "{") - token_is(tokens, "}");
        is_first &= braces > 0 || !token_is(tokens, ",");
        if (effect == READ || !is_name(tokens->token->str))
            continue;
        Value *value = value_named(flow, tokens->token->str);
        // Through a parameter's address, any load could fetch the pointer itself.
        if (effect == UNKNOWN || (effect == ARITHMETIC && value->is_parameter))
            expose(value, flow);
        else if (is_first)
            g_ptr_array_add(results, value);
        else
            g_ptr_array_foreach(results, add_source, value);
    }
}

static void skip_line(PtxTokens *tokens) {
    tokens->rest += strcspn(tokens->rest, "\n");
    tokens_advance(tokens);
}

// Two colons belong to an opcode, as in ld.shared::cta.
static bool is_label(const PtxTokens *tokens) {
    const char *next = tokens->rest + strspn(tokens->rest, " \t\n");
    return next[0] == ':' && next[1] != ':';
}

static void read_instruction(Flow *flow) {
    const Effect effect = effect_of(flow->tokens.token->str);
    tokens_advance(&flow->tokens);
    read_operands(flow, effect);
}

static void read_statement(Flow *flow) {
    PtxTokens *tokens = &flow->tokens;
    const char *word = tokens->token->str;
    if (token_is(tokens, ".loc")) { // the one statement without a semicolon
        skip_line(tokens);
    } else if (tokens_accept(tokens, "@")) {
        tokens_accept(tokens, "!");
        tokens_advance(tokens);
    } else if (*word == '.') {
        read_operands(flow, READ);
    } else if (!is_name(word) || is_label(tokens)) {
        flow->depth += token_is(tokens, "{") - token_is(tokens, "}");
        tokens_advance(tokens);
    } else {
        read_instruction(flow);
    }
}

void mark_written_parameters(const char *definition, const GPtrArray *names, GArray *parameters) {
    g_autoptr(GHashTable) values =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
    g_autoptr(GPtrArray) exposed = g_ptr_array_new();
    Flow flow = {tokens_start("", definition), values, exposed, 1};
    for (guint i = 0; i < names->len; i++)
        value_named(&flow, names->pdata[i])->is_parameter = true;
    tokens_skip_past(&flow.tokens, "{");
    while (flow.depth > 0 && flow.tokens.token->len > 0)
        read_statement(&flow);
    for (guint i = 0; i < exposed->len; i++) {
        const Value *value = exposed->pdata[i];
        if (value->sources)
            g_ptr_array_foreach(value->sources, expose, &flow);
    }
    for (guint i = 0; i < names->len; i++) {
        PackParameter *parameter = &g_array_index(parameters, PackParameter, i);
        if (parameter->kind != PACK_FLOAT && value_named(&flow, names->pdata[i])->is_exposed)
            parameter->flags = unproven_flags(parameter->size);
    }
    g_string_free(flow.tokens.token, TRUE);
}

// Reads the declarations of a PTX module, as the PTX ISA gives them. Of a function's body it notes
// only the first .loc, the shared variables, and which of the module's names it mentions.
#include "pack/image.h"
#include "pack/ptx_tokens.h"
#include "pack/ptx_writes.h"
#include "support/fail.h"
#include "toolchain/toolchain.h"

typedef struct {
    uint32_t size;
    uint32_t alignment;
    PackParameterKind kind;
} Layout;

// A function or a shared variable.
typedef struct {
    Layout shared;
    GPtrArray *uses; // of Symbol
    uint32_t file;   // of its first .loc
    uint32_t line;
} Symbol;

typedef struct {
    PtxTokens tokens;
    Image image;
    GHashTable *symbols; // name to Symbol
    GHashTable *files;   // number to name
} Parser;

static uint32_t align_up(uint32_t offset, uint32_t alignment) {
    return alignment ? (offset + alignment - 1) / alignment * alignment : offset;
}

// The bytes in a type such as .u32, .f16x2 or .bf16; 0 for another directive.
static uint32_t type_size(const char *directive) {
    const size_t letters = strspn(directive + 1, "bfsu");
    char *rest = NULL;
    const guint64 bits = letters ? g_ascii_strtoull(directive + 1 + letters, &rest, 10) : 0;
    return (uint32_t)(bits && *rest == 'x' ? bits / 4 : bits / 8);
}

static PackParameterKind type_kind(const char *directive) {
    if (directive[1] == 'u' || directive[1] == 's')
        return PACK_INTEGER;
    return g_str_equal(directive, ".f32") || g_str_equal(directive, ".f64") ? PACK_FLOAT
                                                                            : PACK_UNKNOWN;
}

// Reads such as `.align 8 .v2 .b32`. An .align after .ptr is that of what is pointed to.
static Layout read_type(PtxTokens *tokens) {
    Layout layout = {0};
    uint32_t lanes = 1;
    bool is_pointer = false;
    while (tokens->token->str[0] == '.') {
        const char *word = tokens->token->str;
        if (tokens_accept(tokens, ".align")) {
            const uint32_t alignment = tokens_number(tokens);
            layout.alignment = is_pointer ? layout.alignment : alignment;
            continue;
        }
        is_pointer |= token_is(tokens, ".ptr");
        lanes = word[1] == 'v' && g_ascii_isdigit(word[2]) ? (uint32_t)(word[2] - '0') : lanes;
        layout.kind = type_size(word) ? type_kind(word) : layout.kind;
        layout.size = MAX(layout.size, type_size(word));
        tokens_advance(tokens);
    }
    layout.kind = is_pointer ? PACK_POINTER : layout.kind;
    layout.size *= lanes;
    layout.alignment = MAX(layout.alignment, layout.size);
    return layout;
}

// Reads such as `tile[32][33]`, and multiplies the size. An array without a size has none.
static char *read_declarator(PtxTokens *tokens, Layout *layout) {
    char *name = g_strdup(tokens->token->str);
    tokens_advance(tokens);
    while (tokens_accept(tokens, "[")) {
        layout->kind = PACK_UNKNOWN;
        layout->size *= token_is(tokens, "]") ? 0 : tokens_number(tokens);
        if (!tokens_accept(tokens, "]"))
            tokens_fail(tokens, "']'");
    }
    return name;
}

static Symbol *declare(Parser *parser, const char *name) {
    Symbol *symbol = g_new0(Symbol, 1);
    symbol->uses = g_ptr_array_new();
    g_hash_table_insert(parser->symbols, g_strdup(name), symbol);
    return symbol;
}

static void read_shared_variables(Parser *parser) {
    const Layout type = read_type(&parser->tokens);
    do {
        Layout layout = type;
        g_autofree char *name = read_declarator(&parser->tokens, &layout);
        declare(parser, name)->shared = layout;
    } while (tokens_accept(&parser->tokens, ","));
}

// Reads what follows .global or .const. Only the first of several names is noted.
static void read_variable(Parser *parser) {
    PtxTokens *tokens = &parser->tokens;
    Layout layout = read_type(tokens);
    if (tokens_accept(tokens, "(")) { // of .attribute(.managed)
        tokens_skip_past(tokens, ")");
        layout = read_type(tokens);
    }
    if (layout.size > 0) // a .texref has none
        image_add_variable(&parser->image, tokens->token->str);
}

static void read_location(PtxTokens *tokens, Symbol *function) {
    function->file = tokens_number(tokens);
    function->line = tokens_number(tokens);
}

static void read_body(Parser *parser, Symbol *function) {
    PtxTokens *tokens = &parser->tokens;
    for (int depth = 1; depth > 0;) {
        if (tokens->token->len == 0)
            tokens_fail(tokens, "'}'");
        if (tokens_accept(tokens, ".shared")) {
            read_shared_variables(parser);
        } else if (!function->line && tokens_accept(tokens, ".loc")) {
            read_location(tokens, function);
        } else {
            Symbol *used = g_hash_table_lookup(parser->symbols, tokens->token->str);
            if (used)
                g_ptr_array_add(function->uses, used);
            depth += token_is(tokens, "{") - token_is(tokens, "}");
            tokens_advance(tokens);
        }
    }
}

static void read_parameters(PtxTokens *tokens, GArray *parameters, GPtrArray *names) {
    for (uint32_t end = 0; !tokens_accept(tokens, ")"); tokens_accept(tokens, ",")) {
        if (!tokens_accept(tokens, ".param"))
            tokens_fail(tokens, "a .param");
        Layout layout = read_type(tokens);
        g_ptr_array_add(names, read_declarator(tokens, &layout));
        const PackParameter parameter = {align_up(end, layout.alignment), layout.size,
                                         (uint16_t)layout.kind};
        g_array_append_val(parameters, parameter);
        end = parameter.offset + parameter.size;
    }
}

static void read_sides(PtxTokens *tokens, uint32_t sides[3]) {
    for (int i = 0; i < 3; i++)
        sides[i] = i == 0 || tokens_accept(tokens, ",") ? tokens_number(tokens) : 1;
}

static void read_directive(PtxTokens *tokens, PackEntry *entry) {
    uint32_t most[3];
    if (tokens_accept(tokens, ".maxntid")) {
        read_sides(tokens, most);
        entry->max_threads = most[0] * most[1] * most[2];
    } else if (tokens_accept(tokens, ".reqntid")) {
        read_sides(tokens, entry->block);
    } else if (tokens_accept(tokens, ".reqnctapercluster")) {
        read_sides(tokens, entry->cluster);
    } else if (tokens_accept(tokens, ".pragma")) {
        tokens_skip_past(tokens, ";");
    } else {
        entry->flags |= token_is(tokens, ".blocksareclusters") ? PACK_BLOCKS_ARE_CLUSTERS : 0;
        tokens_advance(tokens);
    }
}

// Reads on to the end of a function. False if it was only declared.
static bool read_definition(Parser *parser, const char *name, PackEntry *entry) {
    PtxTokens *tokens = &parser->tokens;
    Symbol *function = g_hash_table_lookup(parser->symbols, name);
    function = function ? function : declare(parser, name);
    while (!tokens_accept(tokens, "{")) {
        if (tokens->token->len == 0)
            tokens_fail(tokens, "a function's body");
        if (tokens_accept(tokens, ";"))
            return false;
        read_directive(tokens, entry);
    }
    read_body(parser, function);
    return true;
}

static void read_entry(Parser *parser) {
    PtxTokens *tokens = &parser->tokens;
    ImageKernel *kernel = image_add_kernel(&parser->image, tokens->token->str);
    tokens_advance(tokens);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (tokens_accept(tokens, "("))
        read_parameters(tokens, kernel->parameters, names);
    const char *definition = token_start(tokens);
    if (read_definition(parser, kernel->symbol, &kernel->entry))
        mark_written_parameters(definition, names, kernel->parameters);
    else
        g_ptr_array_remove_index(parser->image.kernels, parser->image.kernels->len - 1);
}

// Its name follows any attributes and its results, which are in brackets.
static void read_function(Parser *parser) {
    PtxTokens *tokens = &parser->tokens;
    int depth = 0;
    for (; tokens->token->len > 0; tokens_advance(tokens)) {
        if (depth == 0 && !token_is(tokens, "(") && tokens->token->str[0] != '.')
            break;
        depth += token_is(tokens, "(") - token_is(tokens, ")");
    }
    g_autofree char *name = g_strdup(tokens->token->str);
    read_definition(parser, name, &(PackEntry){0});
}

// The last string is the name; a folder may come before it.
static void read_file_name(Parser *parser) {
    PtxTokens *tokens = &parser->tokens;
    const uint32_t number = tokens_number(tokens);
    for (; tokens->token->str[0] == '"' && tokens->token->len > 1; tokens_advance(tokens)) {
        g_autofree char *escaped = g_strndup(tokens->token->str + 1, tokens->token->len - 2);
        g_autofree char *path = g_strcompress(escaped);
        g_hash_table_insert(parser->files, GUINT_TO_POINTER(number), g_path_get_basename(path));
    }
}

static void read_version_and_target(PtxTokens *tokens, Image *image) {
    if (!tokens_accept(tokens, ".version"))
        fail("%s is not PTX, which starts with .version; compute_NN= takes PTX, and sm_NN= takes "
             "a cubin",
             tokens->path);
    image->ptx_version = ptx_version_number(tokens->token->str);
    if (!image->ptx_version)
        tokens_fail(tokens, "a version");
    tokens_advance(tokens);
    Arch arch;
    if (!tokens_accept(tokens, ".target") || !g_str_has_prefix(tokens->token->str, "sm_"))
        tokens_fail(tokens, "a .target");
    if (arch_lookup(tokens->token->str, &arch)) // else it is older than any that can be built for
        image->target = (PackTarget){(uint16_t)arch.number, (uint8_t)arch.suffix, PACK_PTX};
}

// An estimate: ptxas may order the variables otherwise, or find that some are not needed.
static uint32_t shared_bytes_reached(Symbol *kernel) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_ptr_array_add(pending, kernel);
    uint32_t total = 0;
    for (guint i = 0; i < pending->len; i++) {
        Symbol *symbol = pending->pdata[i];
        if (!g_hash_table_add(seen, symbol))
            continue;
        total = align_up(total, symbol->shared.alignment) + symbol->shared.size;
        g_ptr_array_extend(pending, symbol->uses, NULL, NULL);
    }
    return total;
}

static void finish_kernel(gpointer item, gpointer data) {
    ImageKernel *kernel = item;
    const Parser *parser = data;
    Symbol *symbol = g_hash_table_lookup(parser->symbols, kernel->symbol);
    kernel->entry.shared_bytes = shared_bytes_reached(symbol);
    kernel->line = symbol->line;
    kernel->file = g_hash_table_lookup(parser->files, GUINT_TO_POINTER(symbol->file));
}

Image read_ptx(const char *path, const char *text) {
    Parser parser = {
        .tokens = tokens_start(path, text),
        .image = {.target.kind = PACK_PTX,
                  .kernels = g_ptr_array_new(),
                  .variables = g_ptr_array_new()},
        .symbols = g_hash_table_new(g_str_hash, g_str_equal),
        .files = g_hash_table_new(NULL, NULL),
    };
    read_version_and_target(&parser.tokens, &parser.image);
    while (parser.tokens.token->len > 0) {
        if (tokens_accept(&parser.tokens, ".entry"))
            read_entry(&parser);
        else if (tokens_accept(&parser.tokens, ".func"))
            read_function(&parser);
        else if (tokens_accept(&parser.tokens, ".shared"))
            read_shared_variables(&parser);
        else if (tokens_accept(&parser.tokens, ".global") ||
                 tokens_accept(&parser.tokens, ".const"))
            read_variable(&parser);
        else if (tokens_accept(&parser.tokens, ".file"))
            read_file_name(&parser);
        else
            tokens_advance(&parser.tokens);
    }
    g_ptr_array_foreach(parser.image.kernels, finish_kernel, &parser);
    return parser.image;
}

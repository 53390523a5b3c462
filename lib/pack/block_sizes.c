#include "pack/block_sizes.h"

#include "pack/image_file.h"
#include "pack/kernel_name.h"
#include "pack/ptx_tokens.h"
#include "support/fail.h"
#include "support/near_name.h"
#include "support/ptx_name.h"

#define NO_SUCH_KERNEL "a block size is given for %s, but there is no such kernel. "

enum { MOST_THREADS = 1024, DEEPEST_BLOCK = 64 };

static guint64 thread_count(const uint32_t sides[3]) {
    return (guint64)sides[0] * sides[1] * sides[2];
}

static char *spelt(const uint32_t sides[3]) {
    return g_strdup_printf("%ux%ux%u", sides[0], sides[1], sides[2]);
}

static BlockSize parse_entry(const char *word) {
    const char *equals = strrchr(word, '=');
    BlockSize size = {equals ? g_strstrip(g_strndup(word, (gsize)(equals - word))) : NULL,
                      {1, 1, 1}};
    g_auto(GStrv) sides = g_strsplit_set(equals ? equals + 1 : word, "x,", 3);
    for (int i = 0; sides[i]; i++)
        size.sides[i] = (uint32_t)CLAMP(whole_number(g_strstrip(sides[i])), 0, MOST_THREADS + 1);
    if (!*sides || thread_count(size.sides) == 0)
        misuse("'%s' is no block size; write 256, or KERNEL=32x8 for one kernel", word);
    if (thread_count(size.sides) > MOST_THREADS || size.sides[2] > DEEPEST_BLOCK)
        misuse("the block size '%s' is too large; a block has at most %d threads, and %d along z",
               word, MOST_THREADS, DEEPEST_BLOCK);
    return size;
}

GArray *block_sizes_parse(const Words *words) {
    GArray *sizes = g_array_new(FALSE, FALSE, sizeof(BlockSize));
    for (guint i = 0; i < words->len; i++) {
        const BlockSize size = parse_entry(word_at(words, i));
        g_array_append_val(sizes, size);
    }
    return sizes;
}

static bool is_named(const char *symbol, const KernelName *names, const char *wanted) {
    g_autofree char *original = original_name(symbol);
    return g_str_equal(original, wanted) || kernel_answers_to(names, wanted);
}

const BlockSize *block_size_of(const GArray *sizes, const char *symbol) {
    const KernelName names = sizes->len ? kernel_name_of(symbol) : (KernelName){0};
    const BlockSize *found = NULL;
    for (guint i = 0; i < sizes->len; i++) {
        const BlockSize *size = &g_array_index(sizes, BlockSize, i);
        if (size->kernel ? is_named(symbol, &names, size->kernel) : !found || !found->kernel)
            found = size;
    }
    return found;
}

void require_block_fits(const BlockSize *size, const uint32_t sides[3], uint32_t most,
                        const char *path, const char *symbol) {
    if (sides[0] && memcmp(sides, size->sides, sizeof size->sides) != 0)
        fail("%s: %s is written for blocks of %s, but is given the block size %s. Remove that, or "
             "make the two agree.",
             path, kernel_name_of(symbol).name, spelt(sides), spelt(size->sides));
    if (most && most < thread_count(size->sides))
        fail("%s: %s allows %u threads in a block, but is given the block size %s. Lower that, or "
             "raise its launch bound.",
             path, kernel_name_of(symbol).name, most, spelt(size->sides));
}

static bool has_kernel(const Words *symbols, const char *wanted) {
    for (guint i = 0; i < symbols->len; i++) {
        const KernelName names = kernel_name_of(word_at(symbols, i));
        if (is_named(word_at(symbols, i), &names, wanted))
            return true;
    }
    return false;
}

// Among the kernels that no entry names. NULL if none is near.
static const char *meant_kernel(const GArray *sizes, const Words *symbols, const char *wanted) {
    Words *unnamed = words_new();
    for (guint i = 0; i < symbols->len; i++) {
        const BlockSize *size = block_size_of(sizes, word_at(symbols, i));
        const char *name = kernel_name_of(word_at(symbols, i)).name;
        if (!size || !size->kernel)
            words_add(unnamed, name, g_strndup(name, strcspn(name, "<")));
    }
    return near_name(wanted, unnamed);
}

void check_names_in_source(const GArray *sizes, const Words *symbols, const char *path) {
    static const char cure[] = "If another source has it, add --shared-block-sizes.";
    for (guint i = 0; i < sizes->len; i++) {
        const char *wanted = g_array_index(sizes, BlockSize, i).kernel;
        if (!wanted || has_kernel(symbols, wanted))
            continue;
        const char *meant = meant_kernel(sizes, symbols, wanted);
        if (meant)
            fail("%s: " NO_SUCH_KERNEL "Did you mean %s? %s", path, wanted, meant, cure);
        warn("%s: " NO_SUCH_KERNEL "%s", path, wanted, cure);
    }
}

static void skip_directive(PtxTokens *tokens) {
    do
        tokens_advance(tokens);
    while (g_ascii_isdigit(*tokens->token->str) || token_is(tokens, ","));
}

// Copies an entry up to its body, without its bounds. Returns where the copy ends.
static const char *copy_heading(GString *out, const char *from, PtxTokens *tokens) {
    while (tokens->token->len && !token_is(tokens, "{") && !token_is(tokens, ";")) {
        if (token_is(tokens, ".maxntid") || token_is(tokens, ".reqntid")) {
            g_string_append_len(out, from, token_start(tokens) - from);
            skip_directive(tokens);
            from = token_start(tokens);
        } else if (tokens_accept(tokens, ".pragma")) {
            tokens_skip_past(tokens, ";");
        } else {
            tokens_advance(tokens);
        }
    }
    g_string_append_len(out, from, token_start(tokens) - from);
    return token_start(tokens);
}

static void require_all_fit(const Image *image, const char *path, const GArray *sizes) {
    for (guint i = 0; i < image->kernels->len; i++) {
        const ImageKernel *kernel = image->kernels->pdata[i];
        const BlockSize *size = block_size_of(sizes, kernel->symbol);
        if (size)
            require_block_fits(size, kernel->entry.block, kernel->entry.max_threads, path,
                               kernel->symbol);
    }
}

static Words *add_symbols(Words *symbols, const Image *image) {
    for (guint i = 0; i < image->kernels->len; i++)
        words_add(symbols, ((const ImageKernel *)image->kernels->pdata[i])->symbol);
    return symbols;
}

char *ptx_with_block_sizes(const char *text, const char *path, const Options *options) {
    g_autoptr(GArray) sizes = block_sizes_parse(options->block_sizes);
    if (sizes->len == 0)
        return g_strdup(text);
    const Image image = read_ptx(path, text);
    require_all_fit(&image, path, sizes);
    if (!options->shares_block_sizes)
        check_names_in_source(sizes, add_symbols(words_new(), &image), path);
    GString *out = g_string_new(NULL);
    for (PtxTokens tokens = tokens_start(path, text); tokens.token->len; tokens_advance(&tokens)) {
        const BlockSize *size =
            tokens_accept(&tokens, ".entry") ? block_size_of(sizes, tokens.token->str) : NULL;
        text = size ? copy_heading(out, text, &tokens) : text;
        if (size && token_is(&tokens, "{"))
            g_string_append_printf(out, ".reqntid %u, %u, %u\n", size->sides[0], size->sides[1],
                                   size->sides[2]);
    }
    return g_string_free(g_string_append(out, text), FALSE);
}

// Adds the kernels' symbols to `symbols`.
static void check_image(const GArray *sizes, const ImageFile *file, Words *symbols) {
    g_autoptr(GBytes) bytes = NULL;
    const Image image = image_file_read(file, &bytes);
    require_all_fit(&image, file->path, sizes);
    for (guint i = 0; i < image.kernels->len; i++) {
        const ImageKernel *kernel = image.kernels->pdata[i];
        if (block_size_of(sizes, kernel->symbol) && !kernel->entry.block[0])
            fail("%s: %s was compiled elsewhere, too early to take a block size. Build it from "
                 "PTX or an earlier stage, or give the size at its launch.",
                 file->path, kernel_name_of(kernel->symbol).name);
    }
    add_symbols(symbols, &image);
}

void check_block_sizes(const GArray *sizes, const Words *image_files) {
    g_autoptr(GPtrArray) symbols = words_new();
    for (guint i = 0; i < image_files->len; i++) {
        const ImageFile file = image_file_parse(word_at(image_files, i));
        check_image(sizes, &file, symbols);
    }
    for (guint i = 0; i < sizes->len; i++) {
        const char *wanted = g_array_index(sizes, BlockSize, i).kernel;
        if (!wanted || has_kernel(symbols, wanted))
            continue;
        const char *meant = meant_kernel(sizes, symbols, wanted);
        fail(NO_SUCH_KERNEL "%s", wanted,
             meant ? g_strdup_printf("Did you mean %s?", meant)
                   : "Correct the name, or remove it.");
    }
}

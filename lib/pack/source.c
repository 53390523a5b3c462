#include "pack/source.h"

#include "pack/kernel_name.h"
#include "support/fail.h"
#include "support/file.h"

#include <zstd.h>

static PackedSource source_new(const char *path) {
    return (PackedSource){path, g_array_new(FALSE, FALSE, sizeof(SourceImage)),
                          g_array_new(FALSE, FALSE, sizeof(SourceKernel)), words_new()};
}

int zstd_level_of(const Words *fatbin_flags) {
    static const struct {
        const char *flag;
        int level;
    } levels[] = {
        {"compress=false", 0},        {"compress-mode=none", 0},    {"compress-mode=speed", 1},
        {"compress-mode=default", 3}, {"compress-mode=balance", 9}, {"compress-mode=size", 19},
        {"compress-all", 3},
    };
    int level = 0;
    for (guint i = 0; i < fatbin_flags->len; i++) {
        const char *flag = word_at(fatbin_flags, i) + strspn(word_at(fatbin_flags, i), "-");
        size_t row = 0;
        while (row < G_N_ELEMENTS(levels) && !g_str_equal(flag, levels[row].flag))
            row++;
        if (row < G_N_ELEMENTS(levels))
            level = levels[row].level;
        else if (starts_with(flag, "compress-mode"))
            misuse("--%s is unknown; say none, speed, default, balance or size", flag);
    }
    return level;
}

static GBytes *compress(GBytes *bytes, int level) {
    const size_t room = ZSTD_compressBound(g_bytes_get_size(bytes));
    void *frame = g_malloc(room);
    const size_t size =
        ZSTD_compress(frame, room, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), level);
    if (ZSTD_isError(size))
        fail("cannot compress an image: %s", ZSTD_getErrorName(size));
    return g_bytes_new_take(frame, size);
}

static void add_image(PackedSource *source, PackImage record, GBytes *bytes, int zstd_level) {
    GBytes *stored = zstd_level ? compress(bytes, zstd_level) : bytes;
    record.stored_size = g_bytes_get_size(stored);
    record.size = g_bytes_get_size(bytes);
    record.compression = zstd_level ? PACK_ZSTD : PACK_UNCOMPRESSED;
    g_array_append_vals(source->images, &(SourceImage){record, bytes_text(stored)}, 1);
}

static void copy_parameter_facts(GArray *parameters, const GArray *of_ptx) {
    for (guint i = 0; i < parameters->len && parameters->len == of_ptx->len; i++) {
        PackParameter *parameter = &g_array_index(parameters, PackParameter, i);
        parameter->kind = g_array_index(of_ptx, PackParameter, i).kind;
        parameter->flags = g_array_index(of_ptx, PackParameter, i).flags;
    }
}

static void learn_from_assembly(const Image *cubin, const ImageFile *assembly) {
    g_autoptr(GBytes) text = NULL;
    ImageFile file = *assembly;
    file.target.kind = PACK_PTX;
    const Image ptx = image_file_read(&file, &text);
    g_autoptr(GHashTable) by_symbol = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < ptx.kernels->len; i++) {
        const ImageKernel *kernel = ptx.kernels->pdata[i];
        g_hash_table_insert(by_symbol, kernel->symbol, kernel->parameters);
    }
    for (guint i = 0; i < cubin->kernels->len; i++) {
        const ImageKernel *kernel = cubin->kernels->pdata[i];
        const GArray *of_ptx = g_hash_table_lookup(by_symbol, kernel->symbol);
        if (!of_ptx)
            fail("%s lacks the kernel %s, so the cubin was not assembled from it", assembly->path,
                 kernel->symbol);
        copy_parameter_facts(kernel->parameters, of_ptx);
    }
}

// What the images of one source hold, by symbol.
typedef struct {
    GTree *kernels;   // to a GPtrArray of ImageKernel
    GTree *variables; // a set
} Symbols;

static void note_symbols(Symbols *symbols, const Image *image, uint32_t number) {
    for (guint i = 0; i < image->kernels->len; i++) {
        ImageKernel *kernel = image->kernels->pdata[i];
        kernel->entry.image = number;
        GPtrArray *forms = g_tree_lookup(symbols->kernels, kernel->symbol);
        if (!forms)
            g_tree_insert(symbols->kernels, kernel->symbol, forms = g_ptr_array_new());
        g_ptr_array_add(forms, kernel);
    }
    for (guint i = 0; i < image->variables->len; i++)
        g_tree_insert(symbols->variables, image->variables->pdata[i], NULL);
}

static void add_image_file(PackedSource *source, const SourceFiles *files, const ImageFile *file,
                           Symbols *symbols) {
    GBytes *bytes = NULL;
    const Image image = image_file_read(file, &bytes);
    if (g_bytes_get_size(bytes) > PACK_LARGEST_IMAGE)
        fail("%s is over the 2 GB that an image may have; split its source", file->path);
    const ImageFile *assembly = image_file_find(files->assembly, file->target);
    if (assembly)
        learn_from_assembly(&image, assembly);
    note_symbols(symbols, &image, source->images->len);
    add_image(source,
              (PackImage){.target = file->target, .ptx_version = (uint16_t)image.ptx_version},
              bytes, files->zstd_level);
}

static const char *defining_file(const ImageKernel *kernel, const char *source) {
    g_autofree char *source_name = g_path_get_basename(source);
    return kernel->file && !g_str_equal(kernel->file, source_name) ? kernel->file : source;
}

static void add_kernel(PackedSource *source, GPtrArray *forms) {
    const ImageKernel *first = forms->pdata[0];
    const KernelName names = kernel_name_of(first->symbol);
    const SourceKernel kernel = {first->symbol,   names.name,
                                 names.signature, defining_file(first, source->path),
                                 first->line,     forms};
    g_array_append_val(source->kernels, kernel);
}

static gint compare_symbols(gconstpointer left, gconstpointer right) {
    return strcmp(left, right);
}

PackedSource source_from_files(const SourceFiles *files) {
    PackedSource source = source_new(files->path);
    g_autoptr(GTree) kernels = g_tree_new(compare_symbols);
    g_autoptr(GTree) variables = g_tree_new(compare_symbols);
    for (guint i = 0; i < files->images->len; i++)
        add_image_file(&source, files, &g_array_index(files->images, ImageFile, i),
                       &(Symbols){kernels, variables});
    for (GTreeNode *node = g_tree_node_first(kernels); node; node = g_tree_node_next(node))
        add_kernel(&source, g_tree_node_value(node));
    for (GTreeNode *node = g_tree_node_first(variables); node; node = g_tree_node_next(node))
        words_add(source.variables, g_tree_node_key(node));
    return source;
}

static PackedSource without_kernels(const PackIndex *index, const PackSource *record) {
    PackedSource source = source_new(pack_string(index, record->path));
    for (uint32_t i = 0; i < record->images.count; i++) {
        const PackImage *image = pack_record(index, PACK_IMAGES, record->images.first + i);
        g_array_append_vals(source.images, &(SourceImage){*image, index->bytes + image->offset}, 1);
    }
    for (uint32_t i = 0; i < record->variables.count; i++) {
        const PackVariable *variable =
            pack_record(index, PACK_VARIABLES, record->variables.first + i);
        words_add(source.variables, pack_string(index, variable->symbol));
    }
    return source;
}

static ImageKernel *form_of(const PackIndex *index, const PackEntry *entry, PackRange images,
                            const char *path) {
    ImageKernel form = {.parameters = g_array_new(FALSE, FALSE, sizeof(PackParameter)),
                        .entry = *entry};
    form.entry.image -= images.first;
    if (form.entry.image >= images.count)
        fail("%s: a kernel lies in another source's image; copy or build the pack again", path);
    for (uint32_t i = 0; i < entry->parameters.count; i++)
        g_array_append_vals(form.parameters,
                            pack_record(index, PACK_PARAMETERS, entry->parameters.first + i), 1);
    return g_memdup2(&form, sizeof form);
}

static SourceKernel kernel_of(const PackIndex *index, const PackKernel *record, const char *path) {
    const PackSource *source = pack_record(index, PACK_SOURCES, record->source);
    const SourceKernel kernel = {pack_string(index, record->symbol),
                                 pack_string(index, record->name),
                                 pack_string(index, record->signature),
                                 pack_string(index, record->file),
                                 record->line,
                                 g_ptr_array_new()};
    for (uint32_t i = 0; i < record->entries.count; i++) {
        const PackEntry *entry = pack_record(index, PACK_ENTRIES, record->entries.first + i);
        g_ptr_array_add(kernel.forms, form_of(index, entry, source->images, path));
    }
    return kernel;
}

GArray *sources_of_pack(const PackIndex *index, const char *path) {
    GArray *sources = g_array_new(FALSE, FALSE, sizeof(PackedSource));
    for (uint32_t i = 0; i < pack_count(index, PACK_SOURCES); i++) {
        const PackedSource source = without_kernels(index, pack_record(index, PACK_SOURCES, i));
        g_array_append_val(sources, source);
    }
    for (uint32_t i = 0; i < pack_count(index, PACK_KERNELS); i++) {
        const PackKernel *record = pack_record(index, PACK_KERNELS, i);
        const SourceKernel kernel = kernel_of(index, record, path);
        g_array_append_val(g_array_index(sources, PackedSource, record->source).kernels, kernel);
    }
    return sources;
}

#include "pack/writer.h"

#include "pack/kernel_name.h"
#include "support/ptx_name.h"

typedef struct {
    GArray *tables[PACK_TABLE_COUNT];
    GHashTable *strings;    // text to its offset
    GHashTable *parameters; // the bytes of a list to its first record
    GPtrArray *stored;      // each image's bytes
    uint64_t image_bytes;   // of them all, with their zeros
} Writer;

static uint32_t count_of(const Writer *writer, PackTableId id) {
    return writer->tables[id]->len;
}

static void append(Writer *writer, PackTableId id, const void *record) {
    g_array_append_vals(writer->tables[id], record, 1);
}

// Appends records unless `known` has the same ones. Returns the first one's number.
static uint32_t intern(GArray *table, GHashTable *known, const void *records, guint count) {
    g_autoptr(GBytes) key = g_bytes_new(records, (gsize)count * g_array_get_element_size(table));
    gpointer first = NULL;
    if (!g_hash_table_lookup_extended(known, key, NULL, &first)) {
        first = GUINT_TO_POINTER(table->len);
        g_hash_table_insert(known, g_steal_pointer(&key), first);
        g_array_append_vals(table, records, count);
    }
    return GPOINTER_TO_UINT(first);
}

static PackString add_string(Writer *writer, const char *text) {
    return intern(writer->tables[PACK_STRINGS], writer->strings, text, (guint)strlen(text) + 1);
}

// Until the index is complete, an image's offset counts from the first image.
static void add_image(Writer *writer, const SourceImage *image) {
    PackImage record = image->record;
    record.offset = writer->image_bytes;
    writer->image_bytes += pack_padded_size(record.stored_size);
    g_ptr_array_add(writer->stored, (void *)image->stored);
    append(writer, PACK_IMAGES, &record);
}

static void add_entry(Writer *writer, const ImageKernel *form, uint32_t first_image) {
    const GArray *list = form->parameters;
    PackEntry entry = form->entry;
    entry.image += first_image;
    entry.parameters = (PackRange){
        intern(writer->tables[PACK_PARAMETERS], writer->parameters, list->data, list->len),
        list->len};
    append(writer, PACK_ENTRIES, &entry);
}

static void add_names(Writer *writer, const PackKernel *kernel, const char *symbol) {
    const uint32_t number = count_of(writer, PACK_KERNELS);
    append(writer, PACK_NAMES, &(PackName){kernel->symbol, number});
    g_autofree char *original = original_name(symbol);
    const PackString in_ir = add_string(writer, original);
    if (in_ir != kernel->symbol)
        append(writer, PACK_NAMES, &(PackName){in_ir, number});
    if (kernel->name != in_ir)
        append(writer, PACK_NAMES, &(PackName){kernel->name, number});
    if (kernel->signature != kernel->name)
        append(writer, PACK_NAMES, &(PackName){kernel->signature, number});
}

static void add_kernel(Writer *writer, const SourceKernel *kernel, uint32_t first_image) {
    PackKernel record = {.line = kernel->line, .source = count_of(writer, PACK_SOURCES)};
    record.symbol = add_string(writer, kernel->symbol);
    record.name = add_string(writer, kernel->name);
    record.signature = add_string(writer, kernel->signature);
    record.file = add_string(writer, kernel->file);
    record.entries = (PackRange){count_of(writer, PACK_ENTRIES), kernel->forms->len};
    for (guint i = 0; i < kernel->forms->len; i++)
        add_entry(writer, kernel->forms->pdata[i], first_image);
    add_names(writer, &record, kernel->symbol);
    append(writer, PACK_KERNELS, &record);
}

static void add_variable(Writer *writer, const char *symbol) {
    PackVariable variable = {add_string(writer, symbol)};
    variable.name = add_string(writer, plain_name_of(symbol));
    append(writer, PACK_VARIABLES, &variable);
}

static void add_source(Writer *writer, const PackedSource *source) {
    const PackSource record = {add_string(writer, source->path),
                               {count_of(writer, PACK_IMAGES), source->images->len},
                               {count_of(writer, PACK_VARIABLES), source->variables->len}};
    for (guint i = 0; i < source->images->len; i++)
        add_image(writer, &g_array_index(source->images, SourceImage, i));
    for (guint i = 0; i < source->kernels->len; i++)
        add_kernel(writer, &g_array_index(source->kernels, SourceKernel, i), record.images.first);
    for (guint i = 0; i < source->variables->len; i++)
        add_variable(writer, word_at(source->variables, i));
    append(writer, PACK_SOURCES, &record);
}

static gint compare_names(gconstpointer left, gconstpointer right, gpointer strings) {
    return gpupack_compare_names((const char *)strings + ((const PackName *)left)->name,
                                 (const char *)strings + ((const PackName *)right)->name);
}

static uint64_t round_up(uint64_t size, uint64_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

// Returns where the images start.
static uint64_t place_tables(const Writer *writer, PackTable *places) {
    uint64_t end = sizeof(PackHeader) + PACK_TABLE_COUNT * sizeof *places;
    for (int id = 0; id < PACK_TABLE_COUNT; id++) {
        GArray *table = writer->tables[id];
        places[id] = (PackTable){end, g_array_get_element_size(table), table->len};
        end = round_up(end + (uint64_t)places[id].record_size * table->len, PACK_TABLE_ALIGNMENT);
    }
    return round_up(end + sizeof(uint64_t), PACK_IMAGE_ALIGNMENT);
}

static void copy_images(const Writer *writer, char *bytes, uint64_t start) {
    for (guint i = 0; i < count_of(writer, PACK_IMAGES); i++) {
        PackImage *image = &g_array_index(writer->tables[PACK_IMAGES], PackImage, i);
        image->offset += start;
        memcpy(bytes + image->offset, writer->stored->pdata[i], image->stored_size);
        image->checksum =
            gpupack_checksum(bytes + image->offset, pack_padded_size(image->stored_size));
    }
}

static GBytes *finish(Writer *writer) {
    PackTable places[PACK_TABLE_COUNT];
    const uint64_t images_start = place_tables(writer, places);
    const PackHeader header = {PACK_MAGIC, PACK_VERSION, PACK_TABLE_COUNT,
                               images_start + writer->image_bytes, images_start - sizeof(uint64_t)};
    char *bytes = g_malloc0(header.size);
    copy_images(writer, bytes, images_start);
    memcpy(bytes, &header, sizeof header);
    memcpy(bytes + sizeof header, places, sizeof places);
    for (int id = 0; id < PACK_TABLE_COUNT; id++)
        if (places[id].count > 0)
            memcpy(bytes + places[id].offset, writer->tables[id]->data,
                   (size_t)places[id].count * places[id].record_size);
    const uint64_t checksum = gpupack_checksum(bytes, header.index_size);
    memcpy(bytes + header.index_size, &checksum, sizeof checksum);
    return g_bytes_new_take(bytes, header.size);
}

GBytes *write_pack(const GArray *sources) {
    Writer writer = {
        .strings = g_hash_table_new(g_bytes_hash, g_bytes_equal),
        .parameters = g_hash_table_new(g_bytes_hash, g_bytes_equal),
        .stored = g_ptr_array_new(),
    };
    for (PackTableId id = 0; id < PACK_TABLE_COUNT; id++)
        writer.tables[id] = g_array_new(FALSE, FALSE, (guint)gpupack_record_size(id));
    for (guint i = 0; i < sources->len; i++)
        add_source(&writer, &g_array_index(sources, PackedSource, i));
    g_array_sort_with_data(writer.tables[PACK_NAMES], compare_names,
                           writer.tables[PACK_STRINGS]->data);
    return finish(&writer);
}

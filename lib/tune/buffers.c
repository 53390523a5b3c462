#include "tune/buffers.h"

#include "support/file.h"
#include "tune/gpu.h"

#include <math.h>

enum { REDZONE_BYTES = 2 << 20, SAME_BITS = -1 };

static unsigned char *allocate(size_t bytes) {
    void *memory = NULL;
    GPU_CALL(cuMemAlloc_v2, &memory, bytes);
    return memory;
}

// The pattern is a signalling NaN in every format, so that a stray read spoils the result and
// arithmetic changes it. It differs between arrays, so that copying one's into another's shows.
static unsigned char *allocate_with_redzones(size_t bytes, guint64 seed) {
    const size_t total = bytes + (2UL * REDZONE_BYTES) + 1;
    unsigned char *start = allocate(total);
    gpu_fill((DeviceArray){start, total / 2, {2}},
             (Fill){FILL_ALL, .whole = 0xFFF1 + (int64_t)(seed % 7)});
    return start + REDZONE_BYTES;
}

static void fill(const Buffer *buffer, const char *bundle, guint64 seed) {
    const Field *field = buffer->field;
    Fill seeded = field->fill;
    seeded.seed = seed;
    if (seeded.kind != FILL_FILE) {
        gpu_fill(buffer->array, seeded);
        return;
    }
    g_autoptr(GBytes) contents = read_bundled_file(bundle, field->file);
    GPU_CALL(cuMemcpy, buffer->array.data, bytes_text(contents),
             MIN(field_bytes(field), g_bytes_get_size(contents)));
}

Buffer buffer_new(const Field *field, const char *bundle, guint64 seed) {
    const size_t bytes = field_bytes(field);
    const Buffer buffer = {field,
                           {allocate_with_redzones(bytes, seed), field->count, field->type->format},
                           allocate(bytes),
                           allocate_with_redzones(bytes, seed)};
    fill(&buffer, bundle, seed);
    GPU_CALL(cuMemcpyAsync, buffer.initial, buffer.array.data, bytes, NULL);
    GPU_CALL(cuMemcpyAsync, buffer.expected, buffer.array.data, bytes, NULL);
    return buffer;
}

void buffer_free(const Buffer *buffer) {
    GPU_CALL(cuMemFree_v2, buffer->array.data - REDZONE_BYTES);
    GPU_CALL(cuMemFree_v2, buffer->initial);
    GPU_CALL(cuMemFree_v2, buffer->expected - REDZONE_BYTES);
}

void buffer_restore(const Buffer *buffer) {
    if (buffer->is_written)
        GPU_CALL(cuMemcpyAsync, buffer->array.data, buffer->initial, field_bytes(buffer->field),
                 NULL);
}

bool buffer_expect(Buffer *buffer) {
    buffer->is_written = gpu_compare(buffer->array, buffer->initial, SAME_BITS, 0).differences;
    if (!buffer->is_written)
        return false;
    GPU_CALL(cuMemcpyAsync, buffer->expected, buffer->array.data, field_bytes(buffer->field), NULL);
    const Tally tally = buffer->array.format.fraction_bits ? gpu_survey(buffer->array) : (Tally){0};
    if (tally.normals)
        buffer->typical =
            exp2(((double)tally.exponents / (double)tally.normals) - (double)DOUBLE_BIAS);
    return tally.nans < buffer->array.count;
}

static char *redzone_fault(const Buffer *buffer, ptrdiff_t offset, const char *where) {
    const DeviceArray zone = {buffer->array.data + offset, REDZONE_BYTES, {1}};
    const Tally tally = gpu_compare(zone, buffer->expected + offset, SAME_BITS, 0);
    return tally.differences ? g_strdup_printf("wrote %s %s", where, buffer->field->name) : NULL;
}

static char *element_text(const Buffer *buffer, const unsigned char *data, guint64 index) {
    const ElementFormat format = buffer->array.format;
    guint64 bits = 0;
    GPU_CALL(cuMemcpy, &bits, data + (index * format.bytes), format.bytes);
    return format.fraction_bits ? g_strdup_printf("%.*g", format.bytes == sizeof(double) ? 17 : 8,
                                                  decode_element(format, bits))
                                : g_strdup_printf("0x%lx", bits);
}

char *buffer_fault(const Buffer *buffer, double tolerance) {
    const Field *field = buffer->field;
    char *fault = redzone_fault(buffer, (ptrdiff_t)field_bytes(field), "past the end of");
    if (fault || (fault = redzone_fault(buffer, -REDZONE_BYTES, "before the start of")))
        return fault;
    if (tolerance < 0 || field->type->tolerance < 0)
        tolerance = field->type->tolerance;
    const Tally tally =
        gpu_compare(buffer->array, buffer->expected,
                    buffer->is_written ? tolerance : (double)SAME_BITS, buffer->typical);
    if (!tally.differences)
        return NULL;
    return g_strdup_printf("wrong answer in %lu of %lu elements of %s: [%lu] is %s, not %s",
                           tally.differences, field->count, field->name, tally.last_difference,
                           element_text(buffer, buffer->array.data, tally.last_difference),
                           element_text(buffer, buffer->expected, tally.last_difference));
}

// A fatbin is a FatbinHeader, then an ImageHeader and a payload for each image. NVIDIA does not
// document the format, so the tests compare with the files that went into fatbinary.
#include "pack/fatbin_reader.h"

#include "pack/cursor.h"
#include "support/fail.h"

#include <zstd.h>

static constexpr uint32_t FATBIN_MAGIC = 0xBA55ED50;
static constexpr uint64_t MAX_IMAGE_BYTES = UINT64_C(1) << 32;

typedef struct {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t images_size;
} FatbinHeader;

typedef struct {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t padded_size;
    uint32_t compressed_size, options_offset;
    uint16_t minor_version, major_version;
    uint32_t arch, name_offset, name_size;
    uint64_t flags, reserved, uncompressed_size;
} ImageHeader;

enum { FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000, FLAG_ARCH_A = 0x100000, FLAG_ARCH_F = 0x200000 };

static void require_intact(bool condition, const char *path) {
    if (!condition)
        fail("%s holds an empty, truncated or damaged fatbin; build it again", path);
}

bool has_fatbin_magic(GBytes *bytes) {
    Cursor input = {g_bytes_get_data(bytes, nullptr), g_bytes_get_size(bytes)};
    return cursor_number(&input, 4) == FATBIN_MAGIC;
}

static size_t read_lz4_length(Cursor *input, size_t nibble) {
    size_t length = nibble;
    for (uint32_t byte = nibble == 15 ? 255 : 0; byte == 255; length += byte)
        byte = cursor_number(input, 1);
    return length;
}

// LZ4's block format. Returns the number of bytes written, which is 0 for invalid input.
static size_t decompress_lz4(uint8_t *output, size_t capacity, Cursor input) {
    size_t size = 0;
    while (input.left > 0) {
        const uint32_t token = cursor_number(&input, 1);
        const Cursor literals = cursor_take(&input, read_lz4_length(&input, token >> 4));
        if (literals.left > capacity - size)
            return 0;
        memcpy(output + size, literals.next, literals.left);
        size += literals.left;
        if (input.left == 0)
            break;
        const size_t distance = cursor_number(&input, 2);
        size_t match_length = read_lz4_length(&input, token & 15) + 4;
        if (distance == 0 || distance > size || match_length > capacity - size)
            return 0;
        for (; match_length > 0; match_length--, size++)
            output[size] = output[size - distance];
    }
    return size;
}

static GBytes *unpack_payload(const ImageHeader *header, Cursor payload, const char *path) {
    const bool is_compressed = header->flags & (FLAG_LZ4 | FLAG_ZSTD);
    const size_t size = is_compressed ? header->uncompressed_size : payload.left;
    require_intact(size > 0 && size < MAX_IMAGE_BYTES, path);
    uint8_t *data = g_malloc0(size + 1);
    const Cursor input = is_compressed ? cursor_take(&payload, header->compressed_size) : payload;
    if (header->flags & FLAG_ZSTD)
        require_intact(ZSTD_decompress(data, size, input.next, input.left) == size, path);
    else if (header->flags & FLAG_LZ4)
        require_intact(decompress_lz4(data, size, input) == size, path);
    else
        memcpy(data, input.next, size);
    return g_bytes_new_take(data, size);
}

static Arch get_image_arch(const ImageHeader *header) {
    Arch arch = {(int)header->arch};
    if (header->flags & (FLAG_ARCH_A | FLAG_ARCH_F))
        arch.suffix = header->flags & FLAG_ARCH_A ? 'a' : 'f';
    g_snprintf(arch.name, sizeof arch.name, "sm_%d%c", arch.number, arch.suffix);
    return arch;
}

static Cursor take_exactly(Cursor *input, size_t size, const char *path) {
    require_intact(size <= input->left, path);
    return cursor_take(input, size);
}

// Appends to `images`, unless that is nullptr.
static void read_image(GArray *images, Cursor *input, const char *path) {
    ImageHeader header;
    memcpy(&header, take_exactly(input, sizeof header, path).next, sizeof header);
    take_exactly(input, header.header_size - sizeof header, path);
    const Cursor payload = take_exactly(input, header.padded_size, path);
    if (!images)
        return;
    const bool is_readable = header.kind == FATBIN_PTX || header.kind == FATBIN_CUBIN;
    const FatbinImage image = {header.kind, get_image_arch(&header),
                               is_readable ? unpack_payload(&header, payload, path) : nullptr};
    g_array_append_val(images, image);
}

static void clear_image(void *image) {
    g_clear_pointer(&((FatbinImage *)image)->contents, g_bytes_unref);
}

static void read_images(GArray *images, GBytes *bytes, const char *path) {
    Cursor input = {g_bytes_get_data(bytes, nullptr), g_bytes_get_size(bytes)};
    do {
        FatbinHeader header;
        memcpy(&header, take_exactly(&input, sizeof header, path).next, sizeof header);
        require_intact(header.magic == FATBIN_MAGIC, path);
        take_exactly(&input, header.header_size - sizeof header, path);
        for (Cursor rest = take_exactly(&input, header.images_size, path); rest.left > 0;)
            read_image(images, &rest, path);
        // `ld -r` concatenates fatbins, with zeros between them.
        while (input.left > 0 && *input.next == 0)
            cursor_take(&input, 1);
    } while (input.left > 0);
}

GArray *read_fatbin(GBytes *bytes, const char *path) {
    GArray *images = g_array_new(false, false, sizeof(FatbinImage));
    g_array_set_clear_func(images, clear_image);
    read_images(images, bytes, path);
    return images;
}

void require_intact_fatbin(GBytes *bytes, const char *path) {
    read_images(nullptr, bytes, path);
}

GBytes *find_embedded_fatbin(const ElfView *object) {
    size_t index = elf_view_find(object, ".nv_fatbin");
    index = index ? index : elf_view_find(object, "__nv_relfatbin");
    if (!index || object->sections[index].sh_type == SHT_NOBITS)
        return nullptr;
    return g_bytes_new_static(elf_view_contents(object, index), object->sections[index].sh_size);
}

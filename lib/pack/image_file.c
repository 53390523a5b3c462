#include "pack/image_file.h"

#include "pack/reader.h"
#include "support/fail.h"
#include "support/file.h"
#include "toolchain/arch.h"

ImageFile image_file_parse(const char *argument) {
    const char *equals = strchr(argument, '=');
    const bool is_ptx = g_str_has_prefix(argument, "compute_");
    if (!equals || !equals[1] || !(is_ptx || g_str_has_prefix(argument, "sm_")))
        misuse("'%s' names no image; write sm_90=FILE.cubin or compute_90=FILE.ptx", argument);
    g_autofree char *name = g_strndup(argument, (gsize)(equals - argument));
    const Arch arch = arch_parse(name);
    const PackTarget target = {(uint16_t)arch.number, (uint8_t)arch.suffix,
                               is_ptx ? PACK_PTX : PACK_CUBIN};
    return (ImageFile){target, equals + 1};
}

Image image_file_read(const ImageFile *file, GBytes **bytes) {
    Image image;
    if (file->target.kind == PACK_PTX) {
        char *text = read_text(file->path);
        *bytes = g_bytes_new_take(text, strlen(text));
        image = read_ptx(file->path, text);
    } else {
        *bytes = read_file(file->path);
        image = read_cubin(file->path, *bytes);
    }
    if (!gpupack_target_runs_on(image.target, file->target.number))
        fail("%s is built for %s, so it cannot stand for %s; give it its own architecture",
             file->path, gpupack_target_name(image.target).text,
             gpupack_target_name(file->target).text);
    return image;
}

static size_t count_bytes(const char *text, char byte) {
    size_t count = 0;
    for (; (text = strchr(text, byte)); text++)
        count++;
    return count;
}

// Parsing all PTX would slow every build, so only a file that looks incomplete is parsed.
static bool looks_complete(const char *ptx) {
    return strstr(ptx, ".target") && g_str_has_suffix(ptx, "\n") &&
           count_bytes(ptx, '{') == count_bytes(ptx, '}') &&
           count_bytes(ptx, '(') == count_bytes(ptx, ')');
}

void require_intact_image(const ImageFile *file) {
    g_autoptr(GBytes) bytes = read_file(file->path);
    if (file->target.kind == PACK_CUBIN)
        read_cubin(file->path, bytes);
    else if (!looks_complete(bytes_text(bytes)))
        read_ptx(file->path, without_byte_order_mark(bytes_text(bytes)));
}

const ImageFile *image_file_find(const GArray *files, PackTarget target) {
    for (guint i = 0; i < files->len; i++)
        if (memcmp(&g_array_index(files, ImageFile, i).target, &target, sizeof target) == 0)
            return &g_array_index(files, ImageFile, i);
    return NULL;
}

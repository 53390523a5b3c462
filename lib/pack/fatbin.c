#include "pack/fatbin.h"

#include "pack/image_file.h"
#include "pack/reader.h"
#include "support/fail.h"
#include "support/file.h"
#include "support/process.h"
#include "toolchain/toolchain.h"

#include <errno.h>
#include <fcntl.h>

static void add_image(Words *command, const char *image) {
    const ImageFile named = image_file_parse(image);
    require_intact_image(&named);
    // fatbinary splits at commas, so it gets a descriptor rather than the user's path.
    const int file = open(named.path, O_RDONLY);
    if (file < 0)
        fail("cannot open %s: %s", named.path, g_strerror(errno));
    words_addf(command, "--image3=kind=%s,sm=%s,file=/dev/fd/%d",
               named.target.kind == PACK_PTX ? "ptx" : "elf",
               strchr(gpupack_target_name(named.target).text, '_') + 1, file);
}

GBytes *fatbin_stage(const Words *images, const Options *options) {
    g_auto(Scratch) output = scratch_new(NULL);
    g_autoptr(GPtrArray) command = words_new();
    words_add(command, find_cuda_program(options, "fatbinary"), "-64", "--create", output.path);
    words_extend(command, options->fatbin_flags);
    for (guint i = 0; i < images->len; i++)
        add_image(command, word_at(images, i));
    run_or_fail(command, options->output);
    return read_file(output.path);
}

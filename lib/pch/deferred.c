#include "pch/deferred.h"

#include "support/bitstream.h"
#include "support/fail.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

// clang skips a record whose code it does not know.
void hide_deferred_checks(const char *path) {
    enum { AST_BLOCK = 8, DECLS_TO_CHECK_FOR_DEFERRED_DIAGS = 64, BIT_WORTH_128 = 8 };
    GError *error = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, &error);
    fail_on(error);
    const guint8 *data = (const guint8 *)g_mapped_file_get_contents(file);
    const size_t code = bitstream_find_record(data, g_mapped_file_get_length(file), AST_BLOCK,
                                              DECLS_TO_CHECK_FOR_DEFERRED_DIAGS);
    if (!code)
        return;
    const size_t bit = code + BIT_WORTH_128;
    const guint8 changed = (guint8)(data[bit / 8] | (1U << (bit % 8)));
    const int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (pwrite(descriptor, &changed, 1, (off_t)(bit / 8)) != 1 || close(descriptor) != 0)
        fail_transiently("cannot write %s: %s", path, g_strerror(errno));
}

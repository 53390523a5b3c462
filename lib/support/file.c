#include "support/file.h"

#include "support/fail.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

// Any device but /dev/null may never end.
static bool is_endless(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISCHR(facts.st_mode) && facts.st_rdev != makedev(1, 3);
}

static GBytes *read_or_report(const char *path, GError **error) {
    if (is_endless(path)) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s is a device; name a file", path);
        return NULL;
    }
    char *contents = NULL;
    gsize size = 0;
    return g_file_get_contents(path, &contents, &size, error) ? g_bytes_new_take(contents, size)
                                                              : NULL;
}

GBytes *try_read_file(const char *path) {
    return read_or_report(path, NULL);
}

GBytes *read_file(const char *path) {
    GError *error = NULL;
    GBytes *contents = read_or_report(path, &error);
    fail_on(error);
    return contents;
}

char *read_text(const char *path) {
    g_autoptr(GBytes) contents = read_file(path);
    char *text = g_strdup(bytes_text(contents));
    if (strlen(text) != g_bytes_get_size(contents))
        fail("%s holds a NUL byte, so it is not text; save it as UTF-8", path);
    char *to = text;
    for (const char *from = without_byte_order_mark(text); *from; from++)
        if (from[0] != '\r' || from[1] != '\n')
            *to++ = *from;
    *to = '\0';
    return text;
}

GBytes *text_bytes(const char *text) {
    return g_bytes_new_take(g_strdup(text), strlen(text));
}

void make_folder(const char *path) {
    if (!is_folder(path) && g_mkdir_with_parents(path, 0777) != 0)
        fail_transiently("cannot create the directory %s: %s", path, g_strerror(errno));
}

void make_ignored_directory(const char *path) {
    g_autofree char *ignore_file = g_build_filename(path, ".gitignore", nullptr);
    if (!is_file(ignore_file) && g_mkdir_with_parents(path, 0777) == 0)
        try_replace_file(ignore_file, &(struct iovec){(char *)"*\n", 2}, 1);
}

static bool holds_already(const char *path, GBytes *contents) {
    g_autoptr(GBytes) old = try_read_file(path);
    return old && g_bytes_equal(old, contents);
}

static bool write_parts(int file, const struct iovec *parts, size_t count) {
    for (const struct iovec *part = parts; part < parts + count; part++)
        for (size_t done = 0; done < part->iov_len;) {
            const ssize_t written =
                write(file, (char *)part->iov_base + done, part->iov_len - done);
            if (written <= 0)
                return false;
            done += (size_t)written;
        }
    return true;
}

static bool write_and_close(int file, const struct iovec *parts, size_t count) {
    const bool is_written = file >= 0 && write_parts(file, parts, count);
    return file >= 0 && close(file) == 0 && is_written;
}

// GLib's own would reserve the blocks first, which makes the file slow to remove.
bool try_replace_file(const char *path, const struct iovec *parts, size_t count) {
    g_autofree char *temporary = g_strconcat(path, ".XXXXXX", NULL);
    bool is_done =
        write_and_close(g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666), parts, count);
    // Renaming over a file makes ext4 wait for the disk.
    if (is_done)
        unlink(path);
    is_done = is_done && rename(temporary, path) == 0;
    const int error = errno;
    if (!is_done)
        unlink(temporary);
    errno = error;
    return is_done;
}

void write_output(const char *path, GBytes *contents) {
    const struct iovec whole = {(char *)bytes_text(contents), g_bytes_get_size(contents)};
    struct stat facts;
    const bool exists = stat(path, &facts) == 0;
    const bool regular = !exists || S_ISREG(facts.st_mode);
    if (exists && regular && (gsize)facts.st_size == whole.iov_len && holds_already(path, contents))
        return;
    g_autofree char *folder = g_path_get_dirname(path);
    make_folder(folder);
    if (regular ? !try_replace_file(path, &whole, 1)
                : !write_and_close(open(path, O_WRONLY | O_CLOEXEC), &whole, 1))
        fail_transiently("cannot write %s: %s", path, g_strerror(errno));
}

void write_text_output(const char *path, const char *text) {
    g_autoptr(GBytes) contents = g_bytes_new_static(text, strlen(text));
    write_output(path, contents);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *facts,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place) {
    return remove(path);
}

void remove_tree(const char *path) {
    enum { OPEN_FOLDER_LIMIT = 16 };
    if (nftw(path, remove_entry, OPEN_FOLDER_LIMIT, FTW_DEPTH | FTW_PHYS) != 0 && errno != ENOENT)
        fail_transiently("cannot remove %s: %s", path, g_strerror(errno));
}

Words *list_folder(const char *path) {
    Words *paths = words_new();
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));)
        g_ptr_array_add(paths, g_build_filename(path, name, NULL));
    words_sort(paths);
    return paths;
}

bool is_file(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

bool is_same_file(const char *path, const char *other) {
    struct stat a;
    struct stat b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool is_folder(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_DIR);
}

Stamp stamp_of(const char *path) {
    struct stat facts;
    if (stat(path, &facts) != 0 || S_ISDIR(facts.st_mode))
        return (Stamp){0};
    return (Stamp){facts.st_dev, facts.st_ino, facts.st_size, nanoseconds(facts.st_mtim),
                   nanoseconds(facts.st_ctim)};
}

char *file_stamp(const char *path) {
    const Stamp stamp = stamp_of(path);
    return stamp.inode ? g_strdup_printf("%lx-%lx-%lx", stamp.size, stamp.modified, stamp.changed)
                       : g_strdup("");
}

Scratch scratch_new(GBytes *contents) {
    Scratch scratch = {.descriptor = memfd_create("gpu-stages", 0)};
    gsize size = 0;
    const void *data = contents ? g_bytes_get_data(contents, &size) : NULL;
    if (scratch.descriptor < 0 || (size && write(scratch.descriptor, data, size) != (gssize)size))
        fail_transiently("cannot make a scratch file of %zu bytes in memory: %s", size,
                         g_strerror(errno));
    g_snprintf(scratch.path, sizeof scratch.path, "/dev/fd/%d", scratch.descriptor);
    return scratch;
}

void scratch_close(Scratch *scratch) {
    close(scratch->descriptor);
}

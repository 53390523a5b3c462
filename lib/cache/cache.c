#include "cache/cache.h"

#include "support/fail.h"
#include "support/file.h"
#include "support/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

// In the nearest folder above the output that CMake or Ninja builds in, else hidden beside it.
static char *root_near(const char *output) {
    g_autofree char *whole = g_canonicalize_filename(output, NULL);
    char *own = g_path_get_dirname(whole);
    for (char *folder = own; strlen(folder) > 1; folder = g_path_get_dirname(folder))
        if (is_file(g_build_filename(folder, "CMakeCache.txt", NULL)) ||
            is_file(g_build_filename(folder, "build.ninja", NULL)))
            return g_build_filename(folder, "gpu-stages-cache", NULL);
    return g_build_filename(starts_with(whole, "/dev/") ? "." : own, ".gpu-cache", NULL);
}

// A folder of our own, so that trimming can never reach a user's files.
static char *own_folder_in(const char *root) {
    g_autofree char *whole = g_canonicalize_filename(root, NULL);
    return g_build_filename(whole, "gpu-stages-1", NULL);
}

char *cache_private_folder(const Options *options) {
    return own_folder_in(options->cache_dir ? options->cache_dir : root_near(options->output));
}

char *cache_shared_folder(void) {
    const char *root = environment_value("GPU_STAGES_CACHE_DIR");
    return root ? own_folder_in(root) : NULL;
}

static bool can_write_to(const char *folder) {
    enum { ROOM_FOR_A_HEADER = 64 << 20 };
    struct statvfs disk;
    return (is_folder(folder) || g_mkdir_with_parents(folder, 0777) == 0) &&
           access(folder, W_OK) == 0 && statvfs(folder, &disk) == 0 &&
           disk.f_bavail * disk.f_frsize >= ROOM_FOR_A_HEADER;
}

// Chosen once, so that all of an entry's files lie together.
static void *choose_folder(void *options) {
    char *shared = cache_shared_folder();
    if (shared && can_write_to(shared))
        return shared;
    char *folder = cache_private_folder(options);
    make_ignored_directory(folder);
    return folder;
}

static const char *fixed_folder;

void cache_use_folder(const char *folder) {
    fixed_folder = folder;
}

const char *cache_folder(const Options *options) {
    static GOnce once = G_ONCE_INIT;
    return fixed_folder ? fixed_folder : g_once(&once, choose_folder, (void *)options);
}

char *cache_path(const Options *options, const Digest *key, const char *suffix) {
    return g_strdup_printf("%s/%s.%s", cache_folder(options), key->hex, suffix);
}

char *cache_record_path(const Options *options, const char *name) {
    return g_build_filename(cache_folder(options), name, NULL);
}

// Each key locks one byte of one file, so no lock files pile up.
int cache_lock(const Options *options, const Digest *key, bool may_wait) {
    g_autofree char *path = cache_record_path(options, "locks");
    g_autofree char *leading_digits = g_strndup(key->hex, 12);
    const struct flock range = {
        .l_type = F_WRLCK, .l_start = strtol(leading_digits, NULL, 16), .l_len = 1};
    const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file >= 0 && fcntl(file, may_wait ? F_OFD_SETLKW : F_OFD_SETLK, &range) == 0)
        return file;
    if (errno != EAGAIN)
        fail("cannot lock %s: %s. Name a writable folder in GPU_STAGES_CACHE_DIR.", path,
             g_strerror(errno));
    close(file);
    return -1;
}

void cache_mark_used(const char *path) {
    // Only a file's owner may set one time alone.
    const struct timespec times[] = {{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}};
    if (utimensat(AT_FDCWD, path, times, 0) != 0)
        utimensat(AT_FDCWD, path, NULL, 0);
}

int cache_hold(const char *path) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    flock(file, LOCK_SH);
    return file;
}

bool cache_discard(const char *path) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const bool removed = flock(file, LOCK_EX | LOCK_NB) == 0 && unlink(path) == 0;
    close(file);
    return removed;
}

int cache_open_record(const char *path, void *record, size_t size) {
    const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    fcntl(file, F_OFD_SETLKW, &(struct flock){.l_type = F_WRLCK});
    // A record that has grown since it was written keeps its leading fields.
    const ssize_t read_size = pread(file, record, size, 0);
    const size_t valid_size = read_size > 0 ? (size_t)read_size : 0;
    memset((char *)record + valid_size, 0, size - valid_size);
    return file;
}

bool cache_close_record(int file, const void *record, size_t size) {
    const bool is_written = pwrite(file, record, size, 0) == (ssize_t)size;
    close(file);
    return is_written;
}

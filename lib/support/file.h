// Whole files in and out. Each function fails the tool, naming the file, when it cannot do its job.
#pragma once

#include "support/words.h"

#include <sys/uio.h>

// The contents, followed by a NUL that the size does not count.
GBytes *read_file(const char *path);

// The same, but NULL for a file that cannot be read.
GBytes *try_read_file(const char *path);

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static inline const char *without_byte_order_mark(const char *text) {
    return starts_with(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text;
}

// Text as editors save it: without a byte-order mark, and with CRLF turned into LF.
char *read_text(const char *path);

// Makes `path` hold `contents`, by renaming, unless it does already. Creates its folder.
void write_output(const char *path, GBytes *contents);
void write_text_output(const char *path, const char *text);

// Puts the parts under `path`, by renaming. Returns false, with errno set, rather than fail.
bool try_replace_file(const char *path, const struct iovec *parts, size_t count);

// Creates a directory for generated files, with a .gitignore that keeps it out of `git status`.
// Errors are left to the first write into the directory.
void make_ignored_directory(const char *path);

void make_folder(const char *path);
void remove_tree(const char *path);

// The paths of what a folder holds, sorted. Empty if it cannot be read.
Words *list_folder(const char *path);

bool is_file(const char *path);
bool is_same_file(const char *path, const char *other);
bool is_folder(const char *path);

// Changes whenever the file does, without reading it. All zeros for a missing file or a folder.
typedef struct {
    guint64 device, inode;
    gint64 size;
    gint64 modified, changed; // in nanoseconds; no user can set the second
} Stamp;

Stamp stamp_of(const char *path);

static inline bool is_same_stamp(const Stamp *a, const Stamp *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

static inline bool has_stamp(const char *path, const Stamp *stamp) {
    const Stamp now = stamp_of(path);
    return is_same_stamp(&now, stamp);
}

static inline gint64 nanoseconds(struct timespec time) {
    return (time.tv_sec * G_GINT64_CONSTANT(1000000000)) + time.tv_nsec;
}

// A stamp as text. Empty for a missing file.
char *file_stamp(const char *path);

// A file in memory for a child process to read or write; even a killed tool leaves none behind.
typedef struct {
    int descriptor;
    char path[24];
} Scratch;

// `contents` may be NULL.
Scratch scratch_new(GBytes *contents);
void scratch_close(Scratch *scratch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scratch, scratch_close)

// The bytes of a GBytes that is known to end in a NUL, and the reverse.
static inline const char *bytes_text(GBytes *bytes) {
    const char *text = g_bytes_get_data(bytes, NULL);
    return text ? text : "";
}
GBytes *text_bytes(const char *text);

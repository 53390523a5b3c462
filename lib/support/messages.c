#include "support/messages.h"

#include "support/words.h"

#include <stdio.h>
#include <unistd.h>

static _Thread_local GString *holder;

// Runs under the stream's lock, so threads may share a holder.
static ssize_t hold_or_write(G_GNUC_UNUSED void *unused, const char *text, size_t size) {
    if (!holder)
        return write(STDERR_FILENO, text, size);
    g_string_append_len(holder, text, (gssize)size);
    return (ssize_t)size;
}

static void *replace_stderr(G_GNUC_UNUSED void *unused) {
    stderr = fopencookie(NULL, "w", (cookie_io_functions_t){.write = hold_or_write});
    setvbuf(stderr, NULL, _IONBF, 0);
    return NULL;
}

GString *hold_messages(GString *held) {
    static GOnce once = G_ONCE_INIT;
    if (held)
        g_once(&once, replace_stderr, NULL);
    GString *last = holder;
    holder = held;
    return last;
}

GString *held_messages(void) {
    return holder;
}

void print_once(const char *text) {
    static GMutex lock;
    static Words *printed;
    if (holder) {
        fputs(text, stderr);
        return;
    }
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    printed = printed ? printed : words_new();
    if (words_contain(printed, text))
        return;
    fputs(text, stderr);
    words_add(printed, text);
}

void print_unheld(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vdprintf(STDERR_FILENO, format, arguments);
    va_end(arguments);
}

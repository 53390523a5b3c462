#include "support/fail.h"

#include "support/messages.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static GSList *claimed_outputs;
static GSList *failure_hooks;
static GMutex hooks_lock;
static int transient_exit_status = 1;
static thread_local const FailureObserver *failure_observer;

void run_on_failure(void (*hook)(void)) {
    g_mutex_lock(&hooks_lock);
    failure_hooks = g_slist_prepend(failure_hooks, (void *)hook);
    g_mutex_unlock(&hooks_lock);
}

const FailureObserver *set_failure_observer(const FailureObserver *observer) {
    const FailureObserver *previous = failure_observer;
    failure_observer = observer;
    return previous;
}

const FailureObserver *get_failure_observer(void) {
    return failure_observer;
}

void set_transient_exit_status(int exit_status) {
    transient_exit_status = exit_status;
}

void claim_output(const char *path) {
    claimed_outputs = g_slist_prepend(claimed_outputs, g_strdup(path));
}

void fail_with_text(int exit_status, const char *text) {
    // Never unlocked: when several threads fail, only the first one prints.
    static GMutex exit_lock;
    g_mutex_lock(&exit_lock);
    for (const GSList *hook = failure_hooks; hook; hook = hook->next)
        ((void (*)(void))hook->data)();
    fflush(stdout);
    print_unheld("%s", text);
    for (const GSList *output = claimed_outputs; output; output = output->next) {
        struct stat facts;
        if (lstat(output->data, &facts) == 0 && S_ISREG(facts.st_mode))
            unlink(output->data);
    }
    // Other threads may be inside LLVM, whose destructors must not run under them.
    _exit(exit_status);
}

static char *format_failure(char *message) {
    const GString *held = held_messages();
    return g_strdup_printf("%s%s: error: %s\n", held ? held->str : "", g_get_prgname(),
                           g_strchomp(message));
}

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_failure(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    const FailureObserver *observer = set_failure_observer(nullptr);
    if (observer)
        observer->notify(text, observer->context);
    fail_with_text(1, text);
}

void fail_transiently(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_failure(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    fail_with_text(transient_exit_status, text);
}

void misuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fail_with_text(
        2, format_failure(g_strdup_printf("%s\nTry '%s --help'.", message, g_get_prgname())));
}

void warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s: warning: %s\n", g_get_prgname(), message);
}

void fail_on(const GError *error) {
    if (error)
        fail_transiently("%s", error->message);
}

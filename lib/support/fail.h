// How a tool ends when it cannot go on. Tools are short-lived, so they leave memory to the exit.
#pragma once

#include <glib.h>

// Prints "<tool>: error: <message>", removes the claimed outputs and exits 1.
_Noreturn void fail(const char *format, ...) G_GNUC_PRINTF(1, 2);

// The same for a wrong command line: points to --help and exits 2.
_Noreturn void misuse(const char *format, ...) G_GNUC_PRINTF(1, 2);

// Prints "<tool>: warning: <message>", and goes on.
void warn(const char *format, ...) G_GNUC_PRINTF(1, 2);

// Fails transiently with the error's message, if there is an error.
void fail_on(const GError *error);

// The same as fail() for a cause outside the tool's inputs, such as a full disk or a killed child
// process. Such a failure is never cached, and never leads to the fallback to nvcc.
[[noreturn, gnu::format(printf, 1, 2)]] void fail_transiently(const char *format, ...);

// Ends the tool as fail() does, but with `exit_status`. `text` is printed verbatim.
[[noreturn]] void fail_with_text(int exit_status, const char *text);

// Makes fail_transiently() exit with `exit_status`, so that a parent process can distinguish it.
void set_transient_exit_status(int exit_status);

// Has every failure call `hook` first.
void run_on_failure(void (*hook)(void));

// Receives everything that a fail() prints, before the tool exits.
typedef struct {
    void (*notify)(const char *text, const void *context);
    const void *context;
} FailureObserver;

// For this thread and the threads that it starts. Returns the previous observer. Either may be
// null.
const FailureObserver *set_failure_observer(const FailureObserver *observer);
const FailureObserver *get_failure_observer(void);

// Has a failure remove `path`, so that an earlier run's file cannot pass for this run's.
void claim_output(const char *path);

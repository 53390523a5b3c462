#include "support/process.h"

#include "support/fail.h"
#include "support/messages.h"

#include <errno.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// Several times what the heaviest real sources take to parse.
enum { MEMORY_CAP_GIB = 16 };

static bool commands_shown;

void show_commands(void) {
    commands_shown = true;
}

static void show(const Words *command) {
    if (commands_shown)
        print_unheld("+ %s\n", words_quote(command, " "));
}

void show_progress(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (commands_shown)
        print_unheld("# %s\n", g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static char *describe_failure(int status) {
    const int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (number)
        return g_strdup_printf(
            "was ended by a signal (%s%s)", g_strsignal(number),
            number == SIGKILL || number == SIGXCPU ? ", perhaps for want of memory or time" : "");
    return status ? g_strdup_printf("exited with status %d", WEXITSTATUS(status)) : NULL;
}

static bool was_killed(int status) {
    static const char signals[] = {SIGHUP, SIGINT, SIGKILL, SIGTERM, SIGXCPU, SIGXFSZ, 0};
    return WIFSIGNALED(status) && strchr(signals, WTERMSIG(status));
}

static Outcome run_after(GSpawnChildSetupFunc prepare, char **environment, const Words *command) {
    show(command);
    g_autofree char *out = NULL;
    g_autofree char *err = NULL;
    int status = 0;
    GError *error = NULL;
    // Open descriptors carry scratch files, and let GLib use posix_spawn rather than fork.
    g_spawn_sync(NULL, (char **)command->pdata, environment,
                 G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, prepare, NULL, &out, &err,
                 &status, &error);
    fail_on(error);
    return (Outcome){describe_failure(status), g_strconcat(out, err, NULL), was_killed(status),
                     WIFEXITED(status) ? WEXITSTATUS(status) : 1};
}

Outcome run_command(const Words *command) {
    return run_after(nullptr, nullptr, command);
}

Outcome run_command_in(char **environment, const Words *command) {
    return run_after(nullptr, environment, command);
}

// The child must not outlive a failure in another thread either.
static void cap_memory(G_GNUC_UNUSED void *unused) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    struct rlimit limit;
    if (getrlimit(RLIMIT_DATA, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY)
        setrlimit(RLIMIT_DATA, &(struct rlimit){(rlim_t)MEMORY_CAP_GIB << 30, limit.rlim_max});
}

Outcome run_capped_command(const Words *command) {
    Outcome outcome = run_after(cap_memory, nullptr, command);
    if (outcome.failure && strstr(outcome.messages, "LLVM ERROR: out of memory")) {
        outcome.failure = g_strdup_printf(
            "ran out of memory (the limit is %d GiB, unless `ulimit -d` gives another)",
            MEMORY_CAP_GIB);
        outcome.was_killed = true;
    }
    return outcome;
}

void report_outcome(const Outcome *outcome, const Words *command, const char *subject) {
    fputs(outcome->messages, stderr);
    if (outcome->failure)
        (outcome->was_killed ? fail_transiently : fail)("%s: %s %s", subject, word_at(command, 0),
                                                        outcome->failure);
}

void run_or_fail(const Words *command, const char *subject) {
    const Outcome outcome = run_command(command);
    report_outcome(&outcome, command, subject);
}

void become_command(const Words *command) {
    show(command);
    execvp(word_at(command, 0), (char **)command->pdata);
    fail("cannot run %s: %s", word_at(command, 0), g_strerror(errno));
}

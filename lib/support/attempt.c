#include "support/attempt.h"

#include "support/fail.h"
#include "support/file.h"
#include "support/messages.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

static int input_files_descriptor = -1;

bool is_in_attempt(void) {
    return input_files_descriptor >= 0;
}

int get_final_exit_status(int exit_status) {
    return is_in_attempt() && exit_status == 1 ? EX_IOERR : exit_status;
}

void report_failed_inputs(const Words *paths) {
    for (guint i = 0; is_in_attempt() && i < paths->len; i++)
        dprintf(input_files_descriptor, "%s%c", word_at(paths, i), '\0');
}

static Words *read_input_files(const char *path) {
    g_autoptr(GBytes) list = read_file(path);
    Words *files = words_new();
    const char *end = bytes_text(list) + g_bytes_get_size(list);
    for (const char *file = bytes_text(list); file < end; file += strlen(file) + 1)
        words_add(files, file);
    return files;
}

static bool is_crash(int wait_status) {
    static const char signals[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, 0};
    return WIFSIGNALED(wait_status) && strchr(signals, WTERMSIG(wait_status));
}

Attempt attempt_in_child(void (*work)(const void *context), const void *context) {
    g_auto(Scratch) log = scratch_new(nullptr);
    g_auto(Scratch) input_files = scratch_new(nullptr);
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(log.descriptor, STDERR_FILENO);
        input_files_descriptor = input_files.descriptor;
        set_transient_exit_status(EX_IOERR);
        work(context);
        _exit(0);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        fail_transiently("cannot run a child process: %s", g_strerror(errno));
    char *messages = (char *)bytes_text(read_file(log.path));
    if (is_crash(status) || (WIFEXITED(status) && WEXITSTATUS(status) == 1))
        return (Attempt){true, messages, read_input_files(input_files.path)};
    if (WIFEXITED(status) && status != 0)
        fail_with_text(WEXITSTATUS(status) == EX_IOERR ? 1 : WEXITSTATUS(status), messages);
    print_unheld("%s", messages);
    if (status != 0)
        fail_transiently("the compilation was ended by a signal (%s)",
                         g_strsignal(WTERMSIG(status)));
    return (Attempt){};
}

// Child processes.
#pragma once

#include "support/words.h"

typedef struct {
    char *failure;   // NULL on success, else such as "exited with status 1"
    char *messages;  // all that it printed, on either stream
    bool was_killed; // from outside or by a limit, so that the failure says nothing of the input
    int exit_status; // 1 if a signal ended it
} Outcome;

// Runs a command to its end. A program that cannot be started fails the tool.
Outcome run_command(const Words *command);

// The same with `environment`, a list of NAME=VALUE, in place of this process's.
Outcome run_command_in(char **environment, const Words *command);

// The same for a program that input can make grow without end. Its memory is limited,
// unless the user has done that.
Outcome run_capped_command(const Words *command);

// Passes on what a command printed. If it failed, so does the tool, naming `subject`.
void report_outcome(const Outcome *outcome, const Words *command, const char *subject);

// Both of the above.
void run_or_fail(const Words *command, const char *subject);

// Has each command printed before it runs.
void show_commands(void);

// Prints a line among those commands, if they are shown.
void show_progress(const char *format, ...) G_GNUC_PRINTF(1, 2);

// Replaces this process.
_Noreturn void become_command(const Words *command);

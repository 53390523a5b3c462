// Runs work in a child process, so that no failure, not even a crash in LLVM, ends the caller.
#pragma once

#include "support/words.h"

typedef struct {
    bool is_rejected;   // the work failed because of its inputs
    char *messages;     // what it printed, if it was rejected
    Words *input_files; // those that the rejection depends on, as far as the work reported them
} Attempt;

// Call it before any thread is started. After success it prints the work's messages. After a
// transient failure it prints them and exits with the work's status.
Attempt attempt_in_child(void (*work)(const void *context), const void *context);

// Whether this process is such a child.
bool is_in_attempt(void);

// The status with which the work exits to make the parent exit with `exit_status`, unrejected.
int get_final_exit_status(int exit_status);

// Tells the parent which files a failure depends on. Does nothing outside an attempt.
void report_failed_inputs(const Words *paths);

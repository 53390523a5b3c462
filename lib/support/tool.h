// What every tool does first.
#pragma once

#include "support/words.h"

// Returns the arguments after the program's name, with each @file replaced by its words.
// For --version or --help, prints the version or what `help` returns, and exits.
Words *tool_start(const char *name, char *(*help)(void), char **argv);

// Adds the words, which end in null, with each @file replaced by its own.
void add_expanded_arguments(Words *arguments, char *const *words);

// Adds the words of a response file, which may name others.
void add_response_file(Words *arguments, const char *path);

// The first @file of the command line, or null.
const char *get_first_response_file(void);

// NULL for a variable that is unset or empty.
const char *environment_value(const char *variable);

// A switch in the environment, which "0" turns off.
bool environment_says(const char *variable, bool by_default);

// The path of something installed with the tools, from the prefix down.
char *installed_path(const char *relative);

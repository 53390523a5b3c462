// The commands of gpu-inspect, and what its command line asks of them.
#pragma once

#include "support/words.h"

// Strings are NULL until they are given. The flags are gboolean for GLib's option parser.
typedef struct {
    Words *paths;
    char *kernel; // a pattern
    char *arch;
    char *stage;
    char *sort; // a figure
    char *baseline;
    char *object_list;
    char *build_type;
    char *junit;
    char *output;
    gboolean json, markdown, html, update, github;
    bool includes_functions; // the device functions of relocatable cubins, beside the kernels
    int block_size;          // threads; 0 to go by each kernel's launch bounds
    int dynamic_shared;      // bytes for each block
    int limit; // of kernels that get listings, or of files that are timed; -1 if not given
} Request;

// Each appends what it has to say, and returns false for a failed gate.
bool report_command(const Request *request, GString *out);
bool show_command(const Request *request, GString *out);
bool explain_command(const Request *request, GString *out);
bool diff_command(const Request *request, GString *out);
bool check_command(const Request *request, GString *out);
bool time_command(const Request *request, GString *out);

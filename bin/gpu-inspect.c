#include "inspect/dumps.h"
#include "inspect/occupancy.h"
#include "inspect/request.h"
#include "support/fail.h"
#include "support/file.h"
#include "support/goptions.h"
#include "support/tool.h"

#include <errno.h>
#include <stdio.h>

static Request request = {.limit = -1};

// GLib takes a file name as it is, where it would convert a string from the locale's encoding.
#define TEXT G_OPTION_ARG_FILENAME
#define FLAG G_OPTION_ARG_NONE
#define NUMBER G_OPTION_ARG_INT

static const GOptionEntry options[] = {
    {"kernel", 0, 0, TEXT, &request.kernel, "only these; * matches any text", "PATTERN"},
    {"arch", 0, 0, TEXT, &request.arch, "only this architecture", "ARCH"},
    {"stage", 0, 0, TEXT, &request.stage, "codegen, linked, optimized (or ir), ptx, sass", "STAGE"},
    {"json", 0, 0, FLAG, &request.json, "write JSON", ""},
    {"markdown", 0, 0, FLAG, &request.markdown, "write Markdown", ""},
    {"html", 0, 0, FLAG, &request.html, "write one self-contained web page", ""},
    {"sort", 0, 0, TEXT, &request.sort, "worst first by a figure, such as registers", "FIGURE"},
    {"block-size", 0, 0, NUMBER, &request.block_size, "for occupancy (launch bound, or 256)", "N"},
    {"dynamic-shared", 0, 0, NUMBER, &request.dynamic_shared, "for occupancy (0)", "BYTES"},
    {"listings", 0, 0, NUMBER, &request.limit, "kernels whose code is on the page (200)", "N"},
    {"files", 0, 0, NUMBER, &request.limit, "dumps whose kernels are timed (3)", "N"},
    {"baseline", 0, 0, TEXT, &request.baseline, "what to compare with", "FILE"},
    {"update", 0, 0, FLAG, &request.update, "accept the present figures", ""},
    {"objects", 0, 0, TEXT, &request.object_list, "lists the only objects that count", "FILE"},
    {"build-type", 0, 0, TEXT, &request.build_type, "such as Release (CMake's cache)", "NAME"},
    {"junit", 0, 0, TEXT, &request.junit, "also write JUnit XML", "FILE"},
    {"github", 0, 0, FLAG, &request.github, "add annotations (always, in GitHub Actions)", ""},
    {"output", 'o', 0, TEXT, &request.output, "write here instead; also -o", "FILE"},
};

typedef struct {
    const char *name;
    bool (*run)(const Request *request, GString *out);
    const char *operands;
    guint path_count; // 0 for one or more
    const char *options;
    const char *summary;
} Command;

static const Command commands[] = {
    {"report", report_command, "PATH...", 0,
     "json markdown html kernel arch sort block-size dynamic-shared listings output",
     "Each kernel's resources, occupancy and instruction mix."},
    {"show", show_command, "--kernel PATTERN PATH...", 0, "kernel arch stage output",
     "A kernel's code at one stage; PTX unless another is named."},
    {"explain", explain_command, "PATH...", 0, "kernel arch output",
     "The variables and lines behind local memory and double precision."},
    {"diff", diff_command, "OLD NEW", 2, "kernel arch stage output",
     "Which kernels changed, at which stage first, and how."},
    {"check", check_command, "--baseline FILE PATH...", 0,
     "baseline update objects build-type junit github",
     "Exits 1 if a kernel got worse, is missing or new, or breaks a rule."},
    {"time", time_command, "PATH...", 0, "kernel arch files markdown output",
     "Where build time went, by file, stage and kernel."},
};

static bool takes(const Command *command, const GOptionEntry *option) {
    g_auto(GStrv) names = g_strsplit(command->options, " ", -1);
    return g_strv_contains((const char *const *)names, option->long_name);
}

static char *help(void) {
    GString *text = g_string_new(
        "Usage: gpu-inspect COMMAND [OPTION...] PATH...\n"
        "Reports on, compares and gates the dumps of a build. It needs no GPU.\n"
        "A PATH is a build folder, a .gpu folder, or a .cubin, .ptx or <stage>.bc file.\n"
        "@FILE gives more arguments, quoted as in a shell. --help and --version do as they say.\n");
    for (const Command *command = commands; command < commands + G_N_ELEMENTS(commands);
         command++) {
        g_string_append_printf(text, "\n%s %s\n  %s\n", command->name, command->operands,
                               command->summary);
        for (const GOptionEntry *option = options; option < options + G_N_ELEMENTS(options);
             option++)
            if (takes(command, option))
                g_string_append_printf(text, "    --%s %-*s%s\n", option->long_name,
                                       21 - (int)strlen(option->long_name), option->arg_description,
                                       option->description);
    }
    return g_string_free(text, FALSE);
}

static void parse_arguments(const Command *command, const Words *arguments) {
    GOptionEntry taken[G_N_ELEMENTS(options) + 1] = {0};
    for (size_t i = 0, count = 0; i < G_N_ELEMENTS(options); i++)
        if (takes(command, &options[i]))
            taken[count++] = options[i];
    request.paths = parse_goptions(arguments, taken, command->name);
}

static void require_sound_request(const Command *command) {
    if (command->path_count ? request.paths->len != command->path_count : !request.paths->len)
        misuse("write: gpu-inspect %s %s", command->name, command->operands);
    if (request.block_size < 0 || request.block_size > MOST_THREADS)
        misuse("--block-size is 1 to %d, not %d", MOST_THREADS, request.block_size);
    if (request.dynamic_shared < 0 || request.limit < -1)
        misuse("a size or a count cannot be negative");
    const char *const outputs[] = {request.output, request.junit};
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++)
        if (outputs[i] && (stage_of_file(outputs[i]) != DUMP_STAGE_COUNT ||
                           (request.baseline && is_same_file(outputs[i], request.baseline))))
            misuse("%s would overwrite a dump or the baseline; name another file", outputs[i]);
}

static int run(const Command *command, const Words *arguments) {
    parse_arguments(command, arguments);
    require_sound_request(command);
    if (request.output)
        claim_output(request.output);
    GString *out = g_string_new(NULL);
    const bool passed = command->run(&request, out);
    if (request.output)
        write_text_output(request.output, out->str);
    else if (fputs(out->str, stdout) == EOF || fflush(stdout) == EOF)
        fail("cannot write the output: %s", g_strerror(errno));
    return !passed;
}

int main(G_GNUC_UNUSED int argc, char **argv) {
    Words *arguments = tool_start("gpu-inspect", help, argv);
    if (arguments->len == 0)
        misuse("no command is named");
    g_autofree char *name = g_ptr_array_steal_index(arguments, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(name, commands[i].name))
            return run(&commands[i], arguments);
    misuse("'%s' is no command", name);
}

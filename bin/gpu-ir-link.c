#include "driver/edge.h"
#include "driver/steps.h"
#include "nvcc/configuration.h"
#include "support/file.h"
#include "support/tool.h"

static char *help(void) {
    return g_strconcat(
        "Usage: gpu-ir-link --arch ARCH -o FILE.linked.bc FILE.codegen.bc [LIBRARY...]\n"
        "Links bitcode libraries in order, each overriding the definitions before it, then the\n"
        "needed parts of libdevice. A symbol that stays undefined is an error.\n",
        options_help(STAGE_LINK, "output arch"), NULL);
}

static GBytes *run_stage(const Options *options, Words *) {
    const Arch arch = arch_parse(options->arch);
    g_autoptr(GPtrArray) libraries = words_copy(options->inputs);
    const char *input = g_ptr_array_steal_index(libraries, 0);
    return run_step(&(Step){STEP_LINK, options, &arch, input, read_file(input), libraries});
}

int main(int, char **argv) {
    const Options *options =
        parse_and_configure(tool_start("gpu-ir-link", help, argv), 1, G_MAXUINT);
    run_edge(&(Edge){STEP_LINK, options, run_stage, .is_pinned = options->inputs->len > 1});
    return 0;
}

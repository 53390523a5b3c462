#include "codegen/ready_made.h"
#include "driver/edge.h"
#include "driver/steps.h"
#include "nvcc/configuration.h"
#include "support/fail.h"
#include "support/file.h"
#include "support/tool.h"

static char *help(void) {
    return g_strconcat(
        "Usage: gpu-ptx-gen --stage optimize --arch ARCH -o FILE.optimized.bc FILE.linked.bc\n"
        "       gpu-ptx-gen --stage ptx --arch ARCH -o FILE.ptx FILE.optimized.bc\n"
        "       gpu-ptx-gen --stage cubin --arch ARCH -o FILE.cubin FILE.ptx\n"
        "       gpu-ptx-gen --stage override --arch ARCH -o DUMP EDITED.{ll,bc,ptx,cubin}\n"
        "Optimises, writes PTX, or assembles it with ptxas. The last two also take a ready .ptx\n"
        "or .cubin, check that it fits the architecture and pass it on. An override does that\n"
        "for an edited dump of any stage, with a warning.\n",
        options_help(STAGE_OPTIMIZE | STAGE_PTX | STAGE_CUBIN,
                     "output stage arch depfile depfile-target show-commands"),
        NULL);
}

static bool is_override(const Options *options) {
    return g_strcmp0(options->stage, "override") == 0;
}

static StepKind get_step_kind(const Options *options) {
    for (StepKind kind = STEP_OPTIMIZE; kind <= STEP_CUBIN; kind++)
        if (is_override(options) || g_strcmp0(options->stage, step_name(kind)) == 0)
            return kind;
    misuse("name the stage: --stage optimize, ptx or cubin");
}

static GBytes *run_stage(const Options *options, Words *) {
    const Arch arch = arch_parse(options->arch);
    const char *input = word_at(options->inputs, 0);
    const StepKind kind = get_step_kind(options);
    if (is_override(options))
        return read_override(input, options, &arch);
    if (kind == STEP_PTX && g_str_has_suffix(input, ".ptx"))
        return ready_ptx(input, options, &arch);
    if (kind == STEP_CUBIN && g_str_has_suffix(input, ".cubin"))
        return ready_cubin(input, &arch);
    GBytes *contents = kind == STEP_CUBIN ? text_bytes(read_text(input)) : read_file(input);
    return run_step(&(Step){kind, options, &arch, input, contents});
}

int main(int, char **argv) {
    const Options *options = parse_and_configure(tool_start("gpu-ptx-gen", help, argv), 1, 1);
    run_edge(
        &(Edge){get_step_kind(options), options, run_stage, .is_pinned = is_override(options)});
    return 0;
}

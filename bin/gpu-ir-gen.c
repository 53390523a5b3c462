#include "driver/edge.h"
#include "driver/nvcc_pipeline.h"
#include "driver/steps.h"
#include "frontend/frontend.h"
#include "nvcc/configuration.h"
#include "support/fail.h"
#include "support/file.h"
#include "support/tool.h"

static char *help(void) {
    return g_strconcat(
        "Usage: gpu-ir-gen [--stage device] --arch ARCH -o FILE.codegen.bc SOURCE\n"
        "       gpu-ir-gen --stage interface --arch ARCH -o FILE.interface SOURCE\n"
        "       gpu-ir-gen --stage host --architectures LIST -o FILE.host.ir SOURCE.cu\n"
        "       gpu-ir-gen --stage host-object -o FILE.host.o FILE.host.ir\n"
        "Turns a .cu, .c, .ll, .bc or .mlir file into unoptimised device bitcode; with --frontend\n"
        "nvcc, into PTX. Also builds the host half of a .cu, for 'gpu-pack embed --host'.\n"
        "An interface gives the kernels' parameters to 'gpu-pack header'.\n",
        options_help(
            STAGE_DEVICE | STAGE_HOST,
            "output stage arch depfile depfile-target id other-half frontend show-commands"),
        NULL);
}

static StepKind get_step_kind(const Options *options) {
    static const StepKind kinds[] = {STEP_DEVICE, STEP_INTERFACE, STEP_HOST, STEP_HOST_OBJECT};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (!options->stage || g_str_equal(options->stage, step_name(kinds[i])))
            return kinds[i];
    misuse("'%s' is no stage; say device, interface, host or host-object", options->stage);
}

static GBytes *run_stage(const Options *options, Words *dependencies) {
    const StepKind kind = get_step_kind(options);
    const char *input = word_at(options->inputs, 0);
    if (kind == STEP_HOST)
        return run_parse_step(kind, input, options, nullptr, dependencies);
    if (kind == STEP_HOST_OBJECT)
        return run_step(&(Step){kind, options, nullptr, input, read_file(input)});
    const Arch arch = arch_parse(options->arch);
    if (kind == STEP_DEVICE && uses_nvcc_frontend(options) &&
        source_kind(input, options) == SOURCE_CUDA)
        return compile_dump_with_nvcc(input, options, g_strconcat(arch.name, "/ptx", nullptr),
                                      nullptr, dependencies);
    return run_parse_step(kind, input, options, &arch, dependencies);
}

static bool needs_configuration(const Options *options) {
    const SourceKind kind = source_kind(word_at(options->inputs, 0), options);
    return options->cuda_macros->len == 0 &&
           (get_step_kind(options) == STEP_HOST || kind == SOURCE_CUDA || kind == SOURCE_C);
}

int main(int, char **argv) {
    Options *options = options_parse(tool_start("gpu-ir-gen", help, argv));
    options_require_files(options, 1, 1);
    if (options->has_unapplied_flags || needs_configuration(options))
        configure_from_nvcc(options);
    run_edge(&(Edge){get_step_kind(options), options, run_stage});
    return 0;
}

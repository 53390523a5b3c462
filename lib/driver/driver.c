#include "driver/driver.h"

#include "driver/dumps.h"
#include "driver/fallback.h"
#include "driver/nvcc_command.h"
#include "driver/nvcc_pipeline.h"
#include "driver/pipeline.h"
#include "driver/source_errors.h"
#include "nvcc/configuration.h"
#include "support/fail.h"
#include "support/file.h"
#include "support/process.h"
#include "support/tool.h"
#include "toolchain/toolchain.h"

#include <stdio.h>

// Build systems run these beside each compilation, and they make no device code.
static bool compiles_nothing(const Options *command) {
    static const char *const flags[] = {"--preprocess",
                                        "--generate-dependencies",
                                        "--generate-nonsystem-dependencies",
                                        "--dryrun",
                                        "--help",
                                        "--version",
                                        nullptr};
    return count_cuda_sources(command) == 0 ||
           (command->driver_flag && g_strv_contains(flags, command->driver_flag));
}

// Returns why only nvcc's own driver can run the command, or null.
static const char *find_driver_obstacle(const Options *command) {
    const guint source_count = count_cuda_sources(command);
    if (command->driver_flag)
        return g_strdup_printf("only nvcc's driver supports %s", command->driver_flag);
    if (command->phase && source_count < command->inputs->len)
        return "the command compiles other files beside CUDA sources";
    if (command->phase && source_count > 1 && (command->output || command->depfile))
        return "the command names one output for several sources";
    if (!command->phase && command->wants_depfile)
        return "the command both links and has -MD";
    return command->depfile && !command->wants_depfile ? "the command has -MF without -MD"
                                                       : nullptr;
}

static void link_with_nvcc(const Words *nvcc_command, const Options *command, GHashTable *objects) {
    g_autoptr(GPtrArray) link = words_new();
    for (guint i = 0; i < nvcc_command->len; i++) {
        const char *object = g_hash_table_lookup(objects, word_at(nvcc_command, i));
        // nvcc rejects a standard that it does not know even when it only links.
        if (!starts_with(word_at(nvcc_command, i), "-std=") ||
            g_hash_table_size(objects) < command->inputs->len)
            words_add(link, object ? object : word_at(nvcc_command, i));
    }
    // It would have nvcc read the objects as sources.
    while (take_option(link, "-x") || take_option(link, "--x"))
        continue;
    // Other objects and libraries may hold relocatable device code.
    const bool is_whole_program = !command->relocatable && !command->unsupported &&
                                  !command->links_libraries &&
                                  g_hash_table_size(objects) == command->inputs->len;
    words_add(link, is_whole_program ? "--no-device-link" : nullptr);
    run_or_fail(link, "linking");
}

typedef struct {
    const char *source;
    Options options;
} SourceJob;

static void run_stages(const void *context) {
    const SourceJob *job = context;
    Options options = job->options;
    resolve_ptx_version(&options);
    build_source(job->source, &options);
}

static const Options *get_job_options(const void *job) {
    return &((const SourceJob *)job)->options;
}

static void compile_source(const SourceJob *job) {
    const Options *options = &job->options;
    make_ignored_directory(options->dump_dir);
    if (uses_nvcc_frontend(options)) {
        build_source_with_nvcc(job->source, options, nullptr);
        return;
    }
    if (!allows_fallback(options) && options->unsupported)
        fail("the stages do not support %s, and the fallback to nvcc is off. Remove the flag, or "
             "GPU_STAGES_STRICT, --frontend clang, --block-size, --overrides and --backend.",
             options->unsupported);
    if (!allows_fallback(options)) {
        run_stages(job);
        return;
    }
    enable_source_error_check(get_job_options, job);
    const Attempt attempt =
        options->unsupported ? reject_unsupported_flag(options) : attempt_in_child(run_stages, job);
    if (!attempt.is_rejected)
        return;
    build_source_with_nvcc(job->source, options, &attempt);
    print_fallback_line(job->source, describe_rejection(&attempt));
}

void pass_on_command(const Words *command, const char *reason) {
    if (environment_says("GPU_STAGES_STRICT", false))
        fail("GPU_STAGES_STRICT forbids leaving this command to %s: %s", word_at(command, 0),
             reason);
    g_autofree char *name = g_path_get_basename(word_at(command, 0));
    fprintf(stderr, "gpu-nvcc: using %s: %s\n", name, reason);
    become_command(command);
}

// Dumps from an earlier build would be taken for those of the code that nvcc is about to make.
[[noreturn]] static void pass_on_compilation(const Words *nvcc_command, const Options *command,
                                             const char *reason) {
    if (!allows_fallback(command) && !uses_nvcc_frontend(command))
        fail(
            "%s, and the fallback to nvcc is off. Change the command, or remove GPU_STAGES_STRICT, "
            "--frontend clang, --block-size, --overrides and --backend.",
            reason);
    for (guint i = 0; i < command->inputs->len; i++) {
        const Options options = get_options_for_source(command, i);
        remove_stale_dumps(&options, nullptr);
    }
    pass_on_command(nvcc_command, reason);
}

// Returns only if the tools can run the command.
static void configure_command(Options *command, const Words *nvcc_command) {
    if (compiles_nothing(command))
        become_command(nvcc_command);
    if (find_driver_obstacle(command))
        pass_on_compilation(nvcc_command, command, find_driver_obstacle(command));
    // The cache lies near the output.
    const char *named_output = command->output;
    const Options first = get_options_for_source(command, 0);
    command->output = command->phase ? first.output : first.dump_dir;
    const NvccPlan plan = try_configure_from_nvcc(command);
    command->output = named_output;
    if (plan.is_rejected)
        become_command(nvcc_command);
    if (plan.obstacle)
        pass_on_compilation(nvcc_command, command, plan.obstacle);
    fputs(plan.messages->str, stderr);
}

void run_nvcc_command(const char *nvcc, Options *command, const Words *arguments) {
    command->nvcc = nvcc ? nvcc : command->nvcc;
    command->frontend = command->frontend ? command->frontend : "auto";
    command->is_nvcc_command = true;
    g_autoptr(GPtrArray) nvcc_command = words_new();
    words_add(nvcc_command, find_nvcc(command));
    words_extend(nvcc_command, arguments);
    take_own_settings(nvcc_command);
    configure_command(command, nvcc_command);
    g_autoptr(GHashTable) objects = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < command->inputs->len; i++) {
        const SourceJob job = {word_at(command->inputs, i), get_options_for_source(command, i)};
        if (!is_cuda_source(command, job.source))
            continue;
        if (is_same_file(job.source, job.options.output))
            fail("%s is both an input and the output; name another output", job.source);
        compile_source(&job);
        g_hash_table_insert(objects, (char *)job.source, (char *)job.options.output);
    }
    if (!command->phase)
        link_with_nvcc(nvcc_command, command, objects);
}

#include "driver/nvcc_pipeline.h"

#include "cache/result.h"
#include "cache/source.h"
#include "clang/command.h"
#include "clang/depfile.h"
#include "driver/dumps.h"
#include "driver/fallback.h"
#include "driver/nvcc_subcommand.h"
#include "driver/steps.h"
#include "nvcc/host_compiler.h"
#include "support/fail.h"
#include "support/file.h"
#include "toolchain/toolchain.h"

#include <stdio.h>

typedef struct {
    NvccPlan plan;
    const char *goal;
    const char *source;
    const Options *options;
    const Attempt *rejection;
} NvccJob;

static GBytes *run_job(const void *context, Words *dependencies) {
    const NvccJob *job = context;
    const NvccRun run =
        run_nvcc_plan(&job->plan, job->goal, job->source, job->options, dependencies);
    if (job->rejection && is_host_compiler_rejected(&run))
        fail_compilation(job->options, job->source, 1, job->rejection->messages);
    if (!run.files)
        fail_compilation(job->options, job->source, run.exit_status, run.messages->str);
    fputs(run.messages->str, stderr);
    return serialize_archive(run.files);
}

// nvcc's symbols depend on the source's real path, so no two checkouts share a result.
static Key make_job_key(const NvccJob *job) {
    const Options *options = job->options;
    Key key = key_new(options, STEP_NVCC, nullptr, job->source);
    add_toolchain_to_key(&key, &job->plan);
    g_autoptr(GPtrArray) words = words_new();
    for (guint i = 0; i < job->plan.commands->len; i++)
        words_extend(words, get_command(&job->plan, i)->words);
    words_addf(key.ingredients, "nvcc's commands=%s", digest_of_words(words).hex);
    words_addf(key.ingredients, "the goal=%s", job->goal);
    words_addf(key.ingredients, "the object's id=%s", options->id ? options->id : "");
    words_addf(key.ingredients, "the source's path=%s %s", job->source,
               realpath(job->source, nullptr));
    words_addf(key.ingredients, "the current directory=%s", g_get_current_dir());
    add_processor_if_native(&key, words);
    key.is_sound &= !uses_auxiliary_files(find_command(&job->plan, NVCC_PREPROCESS_DEVICE)->words);
    return key;
}

static Archive *compile_with_nvcc(const char *source, const Options *options, const char *goal,
                                  const Attempt *rejection, Words *dependencies) {
    const NvccJob job = {read_nvcc_plan(options), goal, source, options, rejection};
    if (job.plan.is_rejected)
        fail_compilation(options, source, 1,
                         rejection ? rejection->messages : job.plan.messages->str);
    if (!is_file(source))
        fail("%s is missing, or is not a file", source);
    Key key = make_job_key(&job);
    return deserialize_archive(
        results_are_cached() && key.is_sound
            ? cached_parse(&key, user_include_flags(options), run_job, &job, dependencies)
            : uncached_parse(options, source, run_job, &job, dependencies));
}

GBytes *compile_dump_with_nvcc(const char *source, const Options *options, const char *goal,
                               const Attempt *rejection, Words *dependencies) {
    GBytes *dump =
        get_archived_file(compile_with_nvcc(source, options, goal, rejection, dependencies), goal);
    if (!dump)
        fail("%s: nvcc makes no %s with these flags; check the architectures", source, goal);
    return dump;
}

static void write_dumps(const Options *options, Archive *files) {
    g_autoptr(GVariant) entries = g_variant_dict_end(files);
    GVariantIter iterator;
    g_variant_iter_init(&iterator, entries);
    const char *name = nullptr;
    for (GVariant *file = nullptr; g_variant_iter_next(&iterator, "{&sv}", &name, &file);) {
        const char *suffix = strchr(name, '/');
        if (suffix)
            write_output(g_strdup_printf("%s/%.*s/%s.%s", options->dump_dir, (int)(suffix - name),
                                         name, options->dump_name, suffix + 1),
                         g_variant_get_data_as_bytes(file));
    }
}

void build_source_with_nvcc(const char *source, const Options *options, const Attempt *rejection) {
    remove_stale_dumps(options, nullptr);
    g_autoptr(GPtrArray) dependencies = words_new();
    Archive *files = compile_with_nvcc(source, options, GOAL_OUTPUT, rejection, dependencies);
    GBytes *output = get_archived_file(files, GOAL_OUTPUT);
    write_dumps(options, files);
    if (rejection)
        words_extend(dependencies, rejection->input_files);
    depfile_write(options, dependencies);
    write_compiler_output(options, output);
}

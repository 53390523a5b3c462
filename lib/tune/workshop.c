#include "tune/workshop.h"

#include "recipes/marks.h"
#include "support/digest.h"
#include "support/fail.h"
#include "support/file.h"
#include "support/process.h"
#include "support/tool.h"
#include "tune/progress.h"

#include <stdio.h>

struct Workshop {
    const Arch *arch;
    const Words *launcher;
    guint jobs;
    // A folder for each job. A tool knows its last results by its input's path, so within a folder
    // it redoes only the kernel that is being tuned.
    GAsyncQueue *benches;
    GHashTable *steps; // from a step's key to its Memo
    GMutex lock;
    struct {
        const char *activity;
        Job *work;
        guint done, total;
    } batch;
};

typedef struct {
    GMutex lock;
    Product product;
} Memo;

typedef struct {
    const char *tool;
    const char *name; // for --stage
    Stage stage;
    const char *input, *output; // file names; no input for a source
    bool is_heavy;
} Step;

static const Step parse = {"gpu-ir-gen", NULL, STAGE_DEVICE, NULL, "codegen.bc", true};
static const Step parse_with_nvcc = {"gpu-ir-gen", NULL, STAGE_NVCC, NULL, "nvcc.ptx", true};
static const Step linking = {"gpu-ir-link", NULL, STAGE_LINK, "codegen.bc", "linked.bc"};
static const Step back_end[] = {
    {"gpu-ptx-gen", "optimize", STAGE_OPTIMIZE, "linked.bc", "optimized.bc", true},
    {"gpu-ptx-gen", "ptx", STAGE_PTX, "optimized.bc", "ptx", true},
    {"gpu-ptx-gen", "cubin", STAGE_CUBIN, "ptx", "cubin", true},
};

// Failures that say only that a candidate asks too much, or that its source or its compiler rules
// it out.
static const char expected_failures[] =
    "(?:error|fatal)\\h*: (?<reason>static.assert.*|.*uses too much .*|"
    ".*libNVVM.*|.*(?:Register allocation failed|Insufficient registers|max regcount).*|"
    ".*(?=\\n.*\\|\\h*#\\h*error))|" UNUSABLE_RECIPE "(?<reason>.*)";

Workshop *workshop_new(const char *folder, const Arch *arch, const Words *launcher, guint jobs) {
    Workshop *workshop = g_new0(Workshop, 1);
    *workshop = (Workshop){arch, launcher, jobs, g_async_queue_new(),
                           g_hash_table_new(g_str_hash, g_str_equal)};
    for (guint i = 0; i < jobs; i++)
        g_async_queue_push(workshop->benches, g_strdup_printf("%s/%u", folder, i));
    return workshop;
}

static void work_and_count(void *item, void *shared) {
    Workshop *workshop = shared;
    workshop->batch.work(item);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&workshop->lock);
    progress_show(workshop->batch.activity, ++workshop->batch.done, workshop->batch.total);
}

void workshop_run_all(Workshop *workshop, const char *activity, GPtrArray *items, Job *work) {
    workshop->batch = (__typeof__(workshop->batch)){activity, work, 0, items->len};
    GThreadPool *pool =
        g_thread_pool_new(work_and_count, workshop, (int)workshop->jobs, FALSE, NULL);
    for (guint i = 0; i < items->len; i++)
        g_thread_pool_push(pool, items->pdata[i], NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
    progress_clear();
}

static char *expected_reason(const char *messages) {
    g_autoptr(GRegex) pattern =
        g_regex_new(expected_failures, G_REGEX_RAW | G_REGEX_DUPNAMES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(pattern, messages, 0, &match) ? g_match_info_fetch_named(match, "reason")
                                                       : NULL;
}

static Product judge(const Order *order, const Step *step, const Words *command,
                     const char *output) {
    const Outcome outcome = run_command(command);
    const char *reason = expected_reason(outcome.messages);
    if (outcome.failure && !reason && step == &parse_with_nvcc)
        reason = "nvcc refuses the source";
    if (outcome.failure && !reason) {
        progress_clear();
        report_outcome(&outcome, command, order->subject);
    }
    return (Product){reason ? NULL : read_file(output), reason};
}

// `operands` follow the input, or are the source.
static Product run_step(const Order *order, const Step *step, const Words *flags, GBytes *input,
                        const Words *operands) {
    Workshop *workshop = order->workshop;
    char *bench = g_async_queue_pop(workshop->benches);
    const char *stem = order->is_probe ? "probe" : "candidate";
    g_autofree char *output = g_strdup_printf("%s/%s.%s", bench, stem, step->output);
    g_autoptr(GPtrArray) command = words_new();
    if (step->is_heavy)
        words_extend(command, workshop->launcher);
    g_ptr_array_add(command, installed_path(g_strconcat("bin/", step->tool, NULL)));
    words_extend(command, flags);
    words_add(command, "--arch", workshop->arch->name, "-o", output, step->name ? "--stage" : NULL,
              step->name);
    if (input) {
        words_addf(command, "%s/%s.%s", bench, stem, step->input);
        write_output(word_at(command, command->len - 1), input);
    }
    if (operands)
        words_extend(command, operands);
    // A launcher that returns too early must not leave the last candidate's file to be taken.
    remove(output);
    const Product product = judge(order, step, command, output);
    g_async_queue_push_front(workshop->benches, bench);
    return product;
}

static Memo *memo_for(Workshop *workshop, const Words *inputs) {
    const Digest key = digest_of_words(inputs);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&workshop->lock);
    if (!g_hash_table_contains(workshop->steps, key.hex))
        g_hash_table_insert(workshop->steps, g_strdup(key.hex), g_new0(Memo, 1));
    return g_hash_table_lookup(workshop->steps, key.hex);
}

static Product run_once(const Order *order, const Step *step, GBytes *input,
                        const Words *operands) {
    g_autoptr(GPtrArray) flags = options_for_stage(order->options, step->stage);
    g_autoptr(GPtrArray) inputs = words_new();
    words_add(inputs, step->output, input ? digest_of_bytes(input).hex : "");
    words_extend(inputs, flags);
    if (operands)
        words_extend(inputs, operands);
    Memo *memo = memo_for(order->workshop, inputs);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&memo->lock);
    if (!memo->product.bytes && !memo->product.skipped)
        memo->product = run_step(order, step, flags, input, operands);
    return memo->product;
}

static Product run_on_source(const Order *order, const Step *step, const char *source) {
    g_autoptr(GPtrArray) operands = words_new();
    words_add(operands, source, step == &parse_with_nvcc ? "--frontend=nvcc" : NULL);
    return run_once(order, step, NULL, operands);
}

Product make_linked(const Order *order, const char *source, const Words *libraries) {
    const Product parsed = run_on_source(order, &parse, source);
    return parsed.bytes ? run_once(order, &linking, parsed.bytes, libraries) : parsed;
}

Product make_nvcc_ptx(const Order *order, const char *source) {
    if (!g_str_has_suffix(source, ".cu") || order->options->relocatable)
        return (Product){NULL, "only a .cu file without -rdc can take a kernel from nvcc"};
    return run_on_source(order, &parse_with_nvcc, source);
}

Product make_cubin(const Order *order, GBytes *linked) {
    Product product = {linked};
    for (size_t i = 0; i < G_N_ELEMENTS(back_end) && product.bytes; i++)
        product = run_once(order, &back_end[i], product.bytes, NULL);
    return product;
}

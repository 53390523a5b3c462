// nvcc runs its sub-commands one after another, since each needs a file from the last. Two of those
// dependencies are broken here:
//
//   - cicc reads the module id that cudafe++ writes. It derives its own instead, and is run again
//   in
//     the rare case that the two differ.
//   - The host compiler reads the fatbin. It gets an empty one, which is replaced in the object.
#include "driver/nvcc_runner.h"

#include "clang/depfile.h"
#include "driver/nvcc_subcommand.h"
#include "driver/steps.h"
#include "nvcc/host_compiler.h"
#include "pack/embed.h"
#include "support/file.h"
#include "support/messages.h"
#include "support/parallel.h"
#include "toolchain/toolchain.h"

constexpr int RANDOM_SEED_MIN_CUDA_VERSION = 13000;

typedef struct {
    const NvccCommand *command;
    GMutex lock; // held while it runs
    bool is_done;
    Outcome outcome;
    Words *dependencies; // of a preprocessor
} Task;

typedef struct {
    NvccWorkspace workspace;
    Task *tasks;             // one for each command of the plan
    GPtrArray *roots;        // the Tasks that start in parallel
    const char *random_seed; // null if the command has one, or the toolkit takes none
    bool has_stable_module_id;
    bool makes_object;
    bool defers_fatbin; // so the host compiler gets an empty one
    gint has_failed;
} Runner;

static bool complete_task(Runner *runner, const NvccCommand *command);

static Task *get_task(const Runner *runner, const NvccCommand *command) {
    return &runner->tasks[command - get_command(runner->workspace.plan, 0)];
}

static GBytes *read_work_file(const Runner *runner, const char *path) {
    g_autofree char *resolved = resolve_work_path(&runner->workspace, path);
    return read_file(resolved);
}

static Words *make_list(const char *first, const char *second) {
    Words *list = words_new();
    words_add(list, first);
    words_add(list, second);
    return list;
}

static Outcome run_preprocessor(Runner *runner, Task *task) {
    g_auto(Scratch) depfile = scratch_new(nullptr);
    g_autoptr(GPtrArray) words = words_copy(task->command->words);
    words_add(words, "-MD", "-MF", depfile.path, "-MT", "out");
    const Outcome outcome = run_subcommand(&runner->workspace, words);
    depfile_read(task->dependencies, depfile.path);
    return outcome;
}

// Without a seed, the module id of a source without external definitions holds the process id.
static Words *with_random_seed(const Runner *runner, const Words *words) {
    Words *seeded = words_copy(words);
    if (runner->random_seed) {
        g_ptr_array_insert(seeded, 1, g_strdup(runner->random_seed));
        g_ptr_array_insert(seeded, 1, g_strdup("--frandom-seed"));
    }
    return seeded;
}

static const char *get_module_id_path(const Words *words) {
    return find_option_value(words, "--module_id_file_name");
}

static Outcome run_cudafe(Runner *runner, const NvccCommand *command) {
    g_autoptr(GPtrArray) words = with_random_seed(runner, command->words);
    return run_cached_subcommand(
        &runner->workspace, words, make_list(command->input, nullptr),
        make_list(find_option_value(words, "--gen_c_file_name"), get_module_id_path(words)));
}

static Words *list_cicc_outputs(const NvccCommand *command) {
    Words *outputs =
        make_list(command->output, find_option_value(command->words, "--stub_file_name"));
    words_add(outputs, find_option_value(command->words, "-olto"));
    return outputs;
}

static Outcome run_cicc_with_own_id(Runner *runner, const NvccCommand *command,
                                    const char *id_path) {
    g_autoptr(GPtrArray) words = with_random_seed(runner, command->words);
    for (guint i = 0; i < words->len; i++)
        if (g_str_equal(word_at(words, i), "--module_id_file_name"))
            words->pdata[i + 1] = g_strdup(id_path);
    if (!words_contain(words, "--gen_module_id_file"))
        g_ptr_array_insert(words, 1, g_strdup("--gen_module_id_file"));
    g_autoptr(GPtrArray) outputs = list_cicc_outputs(command);
    words_add(outputs, id_path);
    return run_cached_subcommand(&runner->workspace, words, make_list(command->input, nullptr),
                                 outputs);
}

static Outcome run_cicc(Runner *runner, const NvccCommand *command) {
    const char *id_path = get_module_id_path(command->words);
    g_autofree char *own_id_path = g_strconcat(command->input, ".module_id", nullptr);
    const bool derives_id = runner->has_stable_module_id || !runner->makes_object;
    const Outcome outcome =
        derives_id ? run_cicc_with_own_id(runner, command, own_id_path) : (Outcome){};
    if (outcome.failure || !runner->makes_object ||
        !complete_task(runner, find_command(runner->workspace.plan, NVCC_CUDAFE)))
        return outcome;
    if (derives_id &&
        g_bytes_equal(read_work_file(runner, id_path), read_work_file(runner, own_id_path)))
        return outcome;
    return run_cached_subcommand(&runner->workspace, command->words,
                                 make_list(command->input, id_path), list_cicc_outputs(command));
}

// Without an output, nvcc only has the PTX checked.
static Outcome run_ptxas(Runner *runner, const NvccCommand *command) {
    Arch arch;
    if (!command->output || !arch_lookup(command->arch, &arch))
        return run_cached_subcommand(&runner->workspace, command->words,
                                     make_list(command->input, nullptr),
                                     make_list(command->output, nullptr));
    Options options = *runner->workspace.options;
    options.ptxas = options.ptxas ? options.ptxas : word_at(command->words, 0);
    options.ptxas_flags = get_ptxas_options(command);
    g_autofree char *ptx_name = g_strconcat(runner->workspace.source, ".ptx", nullptr);
    GString *messages = g_string_new(nullptr);
    GString *outer = hold_messages(messages);
    GBytes *cubin = run_step(
        &(Step){STEP_CUBIN, &options, &arch, ptx_name, read_work_file(runner, command->input)});
    hold_messages(outer);
    write_output(resolve_work_path(&runner->workspace, command->output), cubin);
    return (Outcome){.messages = g_string_free(messages, false)};
}

static Words *without_prefixes(const Words *words, const char *const *prefixes) {
    Words *kept = words_new();
    for (guint i = 0; i < words->len; i++)
        words_add(kept, has_any_prefix(word_at(words, i), prefixes) ? nullptr : word_at(words, i));
    return kept;
}

static const char *find_joined_value(const Words *words, const char *prefix) {
    for (guint i = 0; i < words->len; i++)
        if (starts_with(word_at(words, i), prefix))
            return word_at(words, i) + strlen(prefix);
    return nullptr;
}

static Outcome run_fatbinary(Runner *runner, const NvccCommand *command) {
    const char *const omitted[] = {runner->defers_fatbin ? "--embedded-fatbin=" : nullptr, nullptr};
    return run_subcommand(&runner->workspace, without_prefixes(command->words, omitted));
}

// The generated source includes the stubs that cicc writes for one of the architectures.
static const NvccCommand *find_stub_producer(const NvccPlan *plan) {
    const char *name =
        find_option_value(find_command(plan, NVCC_CUDAFE)->words, "--stub_file_name");
    g_autofree char *path = g_build_filename(WORK_PLACEHOLDER, name, nullptr);
    for (guint i = 0; i < plan->commands->len; i++)
        if (g_strcmp0(find_option_value(get_command(plan, i)->words, "--stub_file_name"), path) ==
            0)
            return get_command(plan, i);
    return find_command(plan, NVCC_CICC);
}

static Outcome run_host_compiler(Runner *runner, const NvccCommand *command) {
    const NvccPlan *plan = runner->workspace.plan;
    g_autoptr(GPtrArray) words = words_copy(command->words);
    words_add(words, "-fdebug-prefix-map=" WORK_PLACEHOLDER "=.");
    if (!runner->defers_fatbin) {
        // Auxiliary files are named after the object.
        words->pdata[command->words->len - 1] = g_strdup(runner->workspace.options->output);
        return run_subcommand(&runner->workspace, words);
    }
    const Words *fatbinary = find_command(plan, NVCC_FATBINARY)->words;
    const Outcome outcome = run_subcommand(
        &runner->workspace,
        without_prefixes(fatbinary, (const char *[]){"--image3=", "--create=", nullptr}));
    g_autoptr(GPtrArray) inputs = make_list(
        command->input, find_option_value(find_stub_producer(plan)->words, "--stub_file_name"));
    words_add(inputs, find_joined_value(fatbinary, "--embedded-fatbin="));
    return outcome.failure ? outcome
                           : run_cached_subcommand(&runner->workspace, words, inputs,
                                                   make_list(command->output, nullptr));
}

static bool complete_prerequisites(Runner *runner, const NvccCommand *command) {
    const NvccPlan *plan = runner->workspace.plan;
    if (command->kind == NVCC_COMPILE_HOST)
        return complete_task(runner, find_command(plan, NVCC_CUDAFE)) &&
               complete_task(runner, find_stub_producer(plan)) &&
               (runner->defers_fatbin || complete_task(runner, find_command(plan, NVCC_FATBINARY)));
    for (const NvccCommand *earlier = get_command(plan, 0);
         command->kind == NVCC_FATBINARY && earlier < command; earlier++)
        if (!complete_task(runner, earlier))
            return false;
    const NvccCommand *producer =
        command->kind == NVCC_FATBINARY ? nullptr : find_producer(plan, command->input);
    return !producer || complete_task(runner, producer);
}

static Outcome run_task(Runner *runner, Task *task) {
    switch (task->command->kind) {
    case NVCC_PREPROCESS_HOST:
    case NVCC_PREPROCESS_DEVICE:
        return run_preprocessor(runner, task);
    case NVCC_CUDAFE:
        return run_cudafe(runner, task->command);
    case NVCC_CICC:
        return run_cicc(runner, task->command);
    case NVCC_PTXAS:
        return run_ptxas(runner, task->command);
    case NVCC_FATBINARY:
        return run_fatbinary(runner, task->command);
    case NVCC_COMPILE_HOST:
        return run_host_compiler(runner, task->command);
    }
    unreachable();
}

// Runs the command after its prerequisites, or waits for the thread that does. Returns false once
// any command has failed.
static bool complete_task(Runner *runner, const NvccCommand *command) {
    Task *task = get_task(runner, command);
    g_mutex_lock(&task->lock);
    if (!task->is_done && complete_prerequisites(runner, command) &&
        !g_atomic_int_get(&runner->has_failed))
        task->outcome = run_task(runner, task);
    task->is_done = true;
    if (task->outcome.failure)
        g_atomic_int_set(&runner->has_failed, true);
    g_mutex_unlock(&task->lock);
    return !g_atomic_int_get(&runner->has_failed);
}

static void complete_root(guint index, void *shared) {
    Runner *runner = shared;
    complete_task(runner, runner->roots->pdata[index]);
}

// Null for a command whose output is no goal.
static char *get_goal_of_command(const NvccCommand *command) {
    switch (command->kind) {
    case NVCC_PREPROCESS_HOST:
        return g_strdup(HOST_SIDE PREPROCESSED_SUFFIX);
    case NVCC_PREPROCESS_DEVICE:
        return g_strconcat(command->arch, PREPROCESSED_SUFFIX, nullptr);
    case NVCC_CUDAFE:
        return g_strdup(HOST_SIDE);
    case NVCC_CICC:
        return words_contain(command->words, "--emit-optix-ir")
                   ? nullptr
                   : g_strconcat(command->arch, "/ptx", nullptr);
    case NVCC_PTXAS:
        return command->output ? g_strconcat(command->arch, "/cubin", nullptr) : nullptr;
    case NVCC_FATBINARY:
    case NVCC_COMPILE_HOST:
        return nullptr;
    }
    unreachable();
}

// The front ends come first, so that an error in the source is found early even on one core.
static void add_roots(Runner *runner, const char *goal) {
    static const NvccCommandKind order[] = {
        NVCC_CUDAFE,           NVCC_CICC,      NVCC_PTXAS,
        NVCC_COMPILE_HOST,     NVCC_FATBINARY, NVCC_PREPROCESS_HOST,
        NVCC_PREPROCESS_DEVICE};
    const NvccPlan *plan = runner->workspace.plan;
    for (size_t i = 0; i < G_N_ELEMENTS(order) * plan->commands->len; i++) {
        const NvccCommand *command = get_command(plan, (guint)(i % plan->commands->len));
        g_autofree char *own_goal = get_goal_of_command(command);
        if (command->kind == order[i / plan->commands->len] &&
            (g_str_equal(goal, GOAL_OUTPUT) || g_strcmp0(goal, own_goal) == 0))
            g_ptr_array_add(runner->roots, (void *)command);
    }
}

static GBytes *read_output(const Runner *runner) {
    if (runner->makes_object && !runner->defers_fatbin)
        return read_file(runner->workspace.options->output);
    GBytes *output = read_work_file(runner, OUTPUT_PLACEHOLDER);
    if (!runner->makes_object)
        return output;
    const Words *fatbinary = find_command(runner->workspace.plan, NVCC_FATBINARY)->words;
    return embed_fatbin(output, runner->workspace.source,
                        read_work_file(runner, find_joined_value(fatbinary, "--create=")));
}

static Archive *collect_files(const Runner *runner, const char *goal) {
    Archive *files = make_archive();
    for (guint i = 0; i < runner->roots->len; i++) {
        const NvccCommand *command = runner->roots->pdata[i];
        g_autofree char *own_goal = get_goal_of_command(command);
        if (own_goal && (strchr(own_goal, '/') || g_str_equal(goal, own_goal)))
            add_archived_file(files, own_goal,
                              command->output ? read_work_file(runner, command->output)
                                              : text_bytes(""));
    }
    if (g_str_equal(goal, GOAL_OUTPUT))
        add_archived_file(files, GOAL_OUTPUT, read_output(runner));
    return files;
}

// Both sides' front ends give most messages, and each is kept once. An error replaces all warnings.
static NvccRun collect_results(const Runner *runner, const char *goal, Words *dependencies) {
    GString *messages = g_string_new(nullptr);
    for (guint i = 0; i < runner->workspace.plan->commands->len; i++) {
        const Task *task = &runner->tasks[i];
        if (task->outcome.failure)
            return (NvccRun){nullptr, g_string_assign(messages, task->outcome.messages),
                             task->outcome.exit_status};
        if (task->outcome.messages && !strstr(messages->str, task->outcome.messages))
            g_string_append(messages, task->outcome.messages);
        words_extend(dependencies, task->dependencies);
    }
    return (NvccRun){collect_files(runner, goal), messages};
}

NvccRun run_nvcc_plan(const NvccPlan *plan, const char *goal, const char *source,
                      const Options *options, Words *dependencies) {
    const NvccCommand *host_compiler = find_command(plan, NVCC_COMPILE_HOST);
    Runner runner = {open_workspace(plan, options, source), g_new0(Task, plan->commands->len),
                     g_ptr_array_new()};
    runner.has_stable_module_id = find_cuda_version(options) >= RANDOM_SEED_MIN_CUDA_VERSION;
    if (runner.has_stable_module_id &&
        !words_contain(find_command(plan, NVCC_CICC)->words, "--frandom-seed"))
        runner.random_seed = g_strdup(digest_of_text(options->id ? options->id : source).hex);
    runner.makes_object = host_compiler && g_str_equal(goal, GOAL_OUTPUT);
    runner.defers_fatbin = runner.makes_object && !uses_auxiliary_files(host_compiler->words);
    for (guint i = 0; i < plan->commands->len; i++)
        runner.tasks[i] = (Task){get_command(plan, i), .dependencies = words_new()};
    add_roots(&runner, goal);
    parallel_for(runner.roots->len, complete_root, &runner);
    const NvccRun run = collect_results(&runner, goal, dependencies);
    close_workspace(&runner.workspace);
    return run;
}

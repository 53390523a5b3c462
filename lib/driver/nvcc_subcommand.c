#include "driver/nvcc_subcommand.h"

#include "cache/result.h"
#include "driver/archive.h"
#include "driver/steps.h"
#include "nvcc/probe.h"
#include "support/fail.h"
#include "support/file.h"
#include "support/tool.h"

#include <stdio.h>
#include <unistd.h>

// A process has one workspace at a time.
static const char *open_directory;

// It is flat. Errors are ignored, since this also runs while the tool fails.
static void remove_open_directory(void) {
    const char *directory = g_steal_pointer(&open_directory);
    g_autoptr(GPtrArray) files = directory ? list_folder(directory) : words_new();
    for (guint i = 0; i < files->len; i++)
        unlink(word_at(files, i));
    if (directory)
        rmdir(directory);
}

NvccWorkspace open_workspace(const NvccPlan *plan, const Options *options, const char *source) {
    GError *error = nullptr;
    open_directory = g_dir_make_tmp("gpu-stages-XXXXXX", &error);
    fail_on(error);
    run_on_failure(remove_open_directory);
    return (NvccWorkspace){plan, options, source, open_directory};
}

void close_workspace(const NvccWorkspace *) {
    remove_open_directory();
}

static char *replace_all(const char *text, const char *old, const char *replacement) {
    GString *result = g_string_new(text);
    g_string_replace(result, old, replacement, 0);
    return g_string_free(result, false);
}

char *resolve_work_path(const NvccWorkspace *workspace, const char *word) {
    return replace_all(word, WORK_PLACEHOLDER, workspace->directory);
}

static Words *resolve_words(const NvccWorkspace *workspace, const Words *words,
                            const char *directory) {
    Words *resolved = words_new();
    for (guint i = 0; i < words->len; i++) {
        const bool is_real_path =
            i > 0 && g_str_equal(word_at(words, i - 1), "--orig_src_path_name");
        g_autofree char *real_path = is_real_path ? realpath(workspace->source, nullptr) : nullptr;
        g_autofree char *word = replace_all(word_at(words, i), WORK_PLACEHOLDER, directory);
        g_ptr_array_add(resolved, replace_all(word, SOURCE_PLACEHOLDER,
                                              real_path ? real_path : workspace->source));
    }
    return resolved;
}

Outcome run_subcommand(const NvccWorkspace *workspace, const Words *words) {
    if (environment_says("GPU_STAGES_CACHED_ONLY", false))
        fail_with_text(EXIT_NOT_CACHED, "");
    g_autoptr(GPtrArray) command = resolve_words(workspace, words, workspace->directory);
    const Outcome outcome = run_command_in(workspace->plan->environment, command);
    if (outcome.was_killed)
        fail_transiently("%s: %s %s", workspace->source, word_at(command, 0), outcome.failure);
    return outcome;
}

void add_toolchain_to_key(Key *key, const NvccPlan *plan) {
    g_autoptr(GPtrArray) files = words_new();
    for (guint i = 0; i < plan->commands->len; i++)
        if (!words_contain(files, word_at(get_command(plan, i)->words, 0)))
            add_program_files(files, word_at(get_command(plan, i)->words, 0));
    words_addf(files, "%s/libdevice.10.bc",
               g_environ_getenv(plan->environment, "NVVMIR_LIBRARY_DIR"));
    words_addf(files, "%s/libgcc.a", key->options->gcc_dir);
    words_add(files, key->options->ptxas);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *name = g_path_get_basename(word_at(files, i));
        key_add_tool(key, name, word_at(files, i));
    }
}

static Key make_subcommand_key(const NvccWorkspace *workspace, const Words *words,
                               const Words *inputs) {
    Key key = key_new(workspace->options, STEP_NVCC_COMMAND, nullptr, workspace->source);
    add_toolchain_to_key(&key, workspace->plan);
    g_autoptr(GPtrArray) command = resolve_words(workspace, words, WORK_PLACEHOLDER);
    words_addf(key.ingredients, "the command=%s", digest_of_words(command).hex);
    words_addf(key.ingredients, "the current directory=%s", g_get_current_dir());
    add_processor_if_native(&key, words);
    for (guint i = 0; i < inputs->len; i++)
        key_add_input(&key, strrchr(word_at(inputs, i), '/') + 1,
                      resolve_work_path(workspace, word_at(inputs, i)));
    return key;
}

// Generated sources name each other in line markers, which would put the directory in the cache.
static GBytes *archive_outputs(const NvccWorkspace *workspace, const Words *outputs) {
    g_autoptr(GVariantDict) archive = make_archive();
    for (guint i = 0; i < outputs->len; i++) {
        g_autofree char *path = resolve_work_path(workspace, word_at(outputs, i));
        GBytes *contents = try_read_file(path);
        if (contents && has_suffix_among(path, (const char *[]){"c", "cpp", nullptr}))
            contents = text_bytes(replace_all(bytes_text(contents), workspace->directory, "."));
        if (contents)
            add_archived_file(archive, word_at(outputs, i), contents);
    }
    return serialize_archive(archive);
}

static void extract_outputs(const NvccWorkspace *workspace, const Words *outputs, GBytes *bytes) {
    g_autoptr(GVariantDict) archive = deserialize_archive(bytes);
    for (guint i = 0; i < outputs->len; i++) {
        g_autoptr(GBytes) contents = get_archived_file(archive, word_at(outputs, i));
        if (contents)
            write_output(resolve_work_path(workspace, word_at(outputs, i)), contents);
    }
}

Outcome run_cached_subcommand(const NvccWorkspace *workspace, const Words *words,
                              const Words *inputs, const Words *outputs) {
    const Key key = make_subcommand_key(workspace, words, inputs);
    // With -show-src, cicc reads the source again to quote it.
    const bool is_cacheable =
        results_are_cached() && key.is_sound && !words_contain(words, "-show-src");
    const Digest digest = digest_of_words(key.ingredients);
    Verdict verdict = VERDICT_MISS;
    Entry result = is_cacheable ? find_result(workspace->options, &digest, &verdict) : (Entry){};
    if (!result.body) {
        const Outcome outcome = run_subcommand(workspace, words);
        if (outcome.failure)
            return outcome;
        result = (Entry){archive_outputs(workspace, outputs), outcome.messages};
        if (is_cacheable && key_still_holds(&key))
            store_result(workspace->options, &digest, &result);
    }
    if (is_cacheable)
        ledger_record(&key, verdict, nullptr);
    extract_outputs(workspace, outputs, result.body);
    return (Outcome){.messages = (char *)result.notes};
}

// An entry is <key>.h, <key>.<generation>.pch and <key>.manifest. The manifest's body is a GVariant
// of the .pch's path, the warnings, a digest of the state of all, and the files that it read.
#include "pch/entry.h"

#include "cache/entry.h"
#include "cache/size.h"
#include "cache/survey.h"
#include "clang/command.h"
#include "options/host_flags.h"
#include "pch/deferred.h"
#include "support/fail.h"
#include "support/file.h"

#include <unistd.h>

#define MANIFEST_TYPE "(ayayayaay)"
#define MANIFEST_FORMAT "(^ay^ay^ay^aay)"

// Changes when the .pch or one of its files does, or when a directive would find a new file.
static Digest state_of(const Pch *pch, const Options *options, const Words *folders,
                       RaceCheck *check) {
    const Places places = places_of(options, NULL, folders);
    g_autoptr(GPtrArray) paths = words_new();
    words_add(paths, pch->header);
    words_extend(paths, pch->files);
    const Survey survey = survey_files(options, &places, paths, check);
    g_autoptr(GString) state = g_string_new(file_stamp(pch->path));
    for (guint i = 0; i < paths->len; i++) {
        const Surveyed *file = surveyed_at(&survey, i);
        const gint64 facts[] = {file->stamp.size, file->stamp.modified, file->stamp.changed};
        g_string_append_len(state, (const char *)facts, sizeof facts);
        // A link may come to lead to another file of the same size and dates.
        g_string_append(state, file->fingerprint ? file->fingerprint->digest.hex : "");
        g_string_append(state, file->finds ? file->finds->str : "");
    }
    return digest_of(state->str, state->len);
}

static bool load(Pch *pch, const Options *options, const Words *folders) {
    const Entry entry = entry_read(options, TIER_LOCAL, &pch->key, "manifest");
    if (!entry.body)
        return false;
    g_autoptr(GVariant) manifest =
        g_variant_new_from_bytes(G_VARIANT_TYPE(MANIFEST_TYPE), entry.body, TRUE);
    g_autofree char *state = NULL;
    g_auto(GStrv) files = NULL;
    g_variant_get(manifest, MANIFEST_FORMAT, &pch->path, &pch->warnings, &state, &files);
    words_add_list(pch->files, (const char *const *)files);
    pch->hold = cache_hold(pch->path);
    if (g_str_equal(state, state_of(pch, options, folders, NULL).hex))
        return true;
    close(pch->hold);
    pch->hold = -1;
    // A copied cache still names the original's files.
    if (starts_with(pch->path, cache_path(options, &pch->key, "")))
        cache_discard(pch->path);
    g_ptr_array_set_size(pch->files, 0);
    return false;
}

// clang also lists the files of the headers below, which have manifests of their own.
static void add_new_files(Pch *pch, const Words *read, const Words *known) {
    g_autoptr(GHashTable) old = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < known->len; i++)
        g_hash_table_add(old, known->pdata[i]);
    for (guint i = 0; i < read->len; i++)
        if (!g_hash_table_contains(old, word_at(read, i)))
            words_add(pch->files, word_at(read, i));
}

// A refusal is remembered too, unless clang was cut short or stopped at a missing file.
static bool will_happen_again(const Outcome *outcome, const Words *read) {
    return !outcome->failure || (strstr(outcome->messages, ": error:") && read->len > 0 &&
                                 !strstr(outcome->messages, "clang: error:"));
}

// Going on without the layer would give other bitcode than a build that had no such bad luck.
static void refuse_accident(const Outcome *outcome, const char *path) {
    static const char *const signs[] = {"unable to open output file", "IO failure on output",
                                        "No space left on device", "Disk quota exceeded"};
    bool is_accident = outcome->was_killed;
    for (size_t i = 0; outcome->failure && i < G_N_ELEMENTS(signs); i++)
        is_accident |= strstr(outcome->messages, signs[i]) != NULL;
    if (is_accident)
        fail_transiently("cannot precompile headers into %s: clang %s. Make room there, or name "
                         "another directory "
                         "in GPU_STAGES_CACHE_DIR.\n%s",
                         path, outcome->failure, outcome->messages);
}

static void save(const Pch *pch, const Options *options, const Words *folders, RaceCheck *check) {
    const Digest state = state_of(pch, options, folders, check);
    g_autoptr(GVariant) manifest = g_variant_ref_sink(
        g_variant_new(MANIFEST_FORMAT, pch->path, pch->warnings,
                      race_check_passed(check) ? state.hex : "", pch->files->pdata));
    entry_write(options, TIER_LOCAL, &pch->key, "manifest",
                &(Entry){g_variant_get_data_as_bytes(manifest), ""});
    fingerprints_save(options);
    cache_grew(options, stamp_of(pch->path).size);
}

static void make(Pch *pch, const Options *options, const PchRecipe *recipe) {
    // A new name each time: others may be reading the old file, or have built on it.
    g_autofree char *generation = g_strdup_printf("%lx.pch", g_get_real_time());
    pch->path = cache_path(options, &pch->key, generation);
    RaceCheck check = race_check_start(options, pch->header);
    g_autoptr(GPtrArray) read = words_new();
    const Outcome outcome = clang_run(recipe->command, pch->header, pch->path, read);
    add_new_files(pch, read, recipe->files_below);
    pch->is_new = true;
    pch->warnings = outcome.messages;
    if (outcome.failure)
        unlink(pch->path);
    else if (!recipe->is_trace)
        hide_deferred_checks(pch->path);
    refuse_accident(&outcome, pch->path);
    pch->hold = cache_hold(pch->path);
    if (recipe->is_trial || will_happen_again(&outcome, read))
        save(pch, options, recipe->folders, &check);
}

static Digest key_for(const PchRecipe *recipe) {
    g_autoptr(GPtrArray) inputs = words_copy(recipe->command);
    words_add(inputs, recipe->text, file_stamp(word_at(recipe->command, 0)));
    words_add(inputs, g_getenv("CCC_OVERRIDE_OPTIONS"));
    for (const char *const *variable = include_path_variables; *variable; variable++)
        words_add(inputs, *variable, g_getenv(*variable));
    for (guint i = 0; i < recipe->folders->len; i++)
        words_add(inputs,
                  g_canonicalize_filename(include_flag_folder(word_at(recipe->folders, i)), NULL));
    return digest_of_words(inputs);
}

Pch pch_obtain(const Options *options, const PchRecipe *recipe, bool may_wait) {
    Pch pch = {key_for(recipe), .files = words_new(), .hold = -1};
    pch.header = cache_path(options, &pch.key, "h");
    const int lock = cache_lock(options, &pch.key, may_wait);
    if (lock < 0)
        return (Pch){.hold = -1, .is_busy = true};
    write_text_output(pch.header, recipe->text);
    if (!load(&pch, options, recipe->folders))
        make(&pch, options, recipe);
    close(lock);
    if (pch.hold < 0)
        pch.path = NULL;
    return pch;
}

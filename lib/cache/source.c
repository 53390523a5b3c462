// The key finds a manifest, which lists the files that earlier parses read. The key and the state
// of such a list in this checkout find the result.
#include "cache/source.h"

#include "cache/manifest.h"
#include "cache/paths.h"
#include "cache/result.h"
#include "cache/scan.h"
#include "support/attempt.h"
#include "support/fail.h"

typedef struct {
    ParseFunction *parse;
    const void *context;
    const char *source;
    Words *files;    // that the last run read, the source first
    Words *reported; // as the running parse lists them, with repeats
} Parse;

typedef struct {
    const Key *key;
    Digest digest; // of the key
    Places places;
    GArray *readings;   // all that the manifests gave
    const char *reason; // for the miss, or NULL
    Survey survey;      // of the files that the result stands for
} Search;

static void collect_files(const Parse *parse) {
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    g_ptr_array_set_size(parse->files, 0);
    g_ptr_array_insert(parse->reported, 0, g_strdup(parse->source));
    for (guint i = 0; i < parse->reported->len; i++)
        if (g_hash_table_add(listed, parse->reported->pdata[i]))
            words_add(parse->files, word_at(parse->reported, i));
}

static GBytes *run_parse(const void *context) {
    const Parse *parse = context;
    g_ptr_array_set_size(parse->reported, 0);
    GBytes *result = parse->parse(parse->context, parse->reported);
    collect_files(parse);
    return result;
}

static void report_inputs_of_failure(const char *, const void *context) {
    const Parse *parse = context;
    report_failed_inputs(parse->reported);
}

GBytes *uncached_parse(const Options *options, const char *source, ParseFunction *parse,
                       const void *context, Words *dependencies) {
    const Parse job = {parse, context, source, words_new(), words_new()};
    g_autoptr(GPtrArray) no_anchors = words_new();
    RaceCheck check = race_check_start(options, source);
    const FailureObserver *outer =
        set_failure_observer(&(FailureObserver){report_inputs_of_failure, &job});
    Entry result;
    do {
        result = run_for_result(run_parse, &job, no_anchors);
        race_check_note_all(&check, job.files);
    } while (race_check_needs_another_round(&check, options));
    set_failure_observer(outer);
    words_extend(dependencies, job.files);
    return replay_result(&result, no_anchors);
}

// A file's state is three lines: its contents, its finds and what the result shows of its path.
static Words *states_of(const Key *key, const Survey *survey, const char *seen) {
    Words *states = words_new();
    for (guint i = 0; i < survey->files->len; i++) {
        const Surveyed *file = surveyed_at(survey, i);
        GString *state = g_string_new(file->fingerprint ? file->fingerprint->digest.hex : "");
        g_string_append(g_string_append_c(state, '\n'), file->finds ? file->finds->str : "");
        append_shown_path(g_string_append_c(state, '\n'), key, file->path, seen[i] == PATH_SEEN);
        g_ptr_array_add(states, g_string_free(state, FALSE));
    }
    return states;
}

static void add_circumstances(Words *parts, const Key *key, const Survey *survey) {
    words_add(parts, survey->traits & USES_ARCH_LIST ? key->options->arch_list : nullptr);
    if (describes_sources(key) && !g_path_is_absolute(key->path)) {
        GString *folder = g_string_new(NULL);
        append_shown_path(folder, key, g_get_current_dir(), true);
        g_ptr_array_add(parts, g_string_free(folder, FALSE));
    }
}

static Digest result_key(const Search *search, const Survey *survey, const Reading *reading) {
    g_autoptr(GPtrArray) parts = words_new();
    words_add(parts, search->digest.hex, reading->seen, digest_of_words(reading->paths).hex,
              digest_of_words(reading->states).hex);
    add_circumstances(parts, search->key, survey);
    return digest_of_words(parts);
}

static const char *describe_change(const char *path, const char *before, const char *now) {
    g_auto(GStrv) old = g_strsplit(before, "\n", 3);
    g_auto(GStrv) new = g_strsplit(now, "\n", 3);
    if (g_strv_length(old) < 3 || !g_str_equal(old[0], new[0]))
        return g_strdup_printf("%s %s", path, *new[0] ? "changed" : "is gone");
    if (!g_str_equal(old[1], new[1]))
        return g_strdup_printf("a header that %s is or asks for was created or removed", path);
    return g_strdup_printf(
        "the result holds the path of %s, through __FILE__ or debug information; "
        "-ffile-prefix-map lets checkouts share it",
        path);
}

static const char *explain(const Survey *survey, const Words *before, const Words *now) {
    for (guint i = 0; i < now->len; i++)
        if (!survey->is_whole ? !surveyed_at(survey, i)->fingerprint
                              : !g_str_equal(word_at(before, i), word_at(now, i)))
            return describe_change(surveyed_at(survey, i)->path, word_at(before, i),
                                   word_at(now, i));
    return survey->traits & USES_ARCH_LIST
               ? "its headers read the list of architectures, which may differ"
               : NULL;
}

static Words *paths_here(const Search *search, const Reading *reading) {
    Words *paths = words_new();
    words_add(paths, search->key->path);
    for (guint i = 1; i < reading->paths->len; i++)
        g_ptr_array_add(paths, restore_anchors(search->places.anchors, word_at(reading->paths, i)));
    return paths;
}

// Only clang's results can be searched for paths. Any other is taken to hold all of them.
static bool is_opaque(const Key *key, const Entry *result) {
    return key->kind == STEP_NVCC || is_failure_entry(result);
}

// On a hit, brings the reading up to date.
static Entry try_reading(Search *search, Reading *reading, Verdict *verdict) {
    const Options *options = search->key->options;
    const Words *paths = paths_here(search, reading);
    const Survey survey = survey_files(options, &search->places, paths, NULL);
    const Reading now = {reading->paths, reading->seen,
                         states_of(search->key, &survey, reading->seen)};
    const Digest key = result_key(search, &survey, &now);
    const Entry found = survey.is_whole ? find_result(options, &key, verdict) : (Entry){0};
    const Entry result = found.body && !is_opaque(search->key, &found)
                             ? with_paths_from_here(&found, &search->places)
                             : found;
    if (result.body) {
        search->survey = survey;
        *reading = now;
    } else if (!search->reason) {
        search->reason = found.body ? "its debug information holds another checkout's paths"
                                    : explain(&survey, reading->states, now.states);
    }
    return result;
}

static Entry try_tier(Search *search, Tier tier, Verdict *verdict) {
    const Options *options = search->key->options;
    guint next = search->readings->len;
    manifest_read(search->readings, options, tier, &search->digest);
    for (; next < search->readings->len; next++) {
        Reading *reading = &g_array_index(search->readings, Reading, next);
        const Entry result = try_reading(search, reading, verdict);
        if (result.body && tier == TIER_REMOTE)
            manifest_write(options, TIER_LOCAL, &search->digest, reading, search->readings);
        if (result.body)
            return result;
    }
    return (Entry){0};
}

static const char *why_not_kept(const Key *key, const Survey *survey) {
    if (survey->traits & USES_TIME)
        return "it is never kept, as it uses __DATE__, __TIME__ or __TIMESTAMP__";
    if (survey->traits & ASKS_BY_MACRO)
        return "it is never kept, as a macro gives __has_include its name";
    return survey->is_whole && key_still_holds(key) ? NULL : "a file changed during the step";
}

static void store(const Search *search, const Entry *result) {
    const Survey *survey = &search->survey;
    const Key *key = search->key;
    const PathUse use = is_opaque(key, result)
                            ? (PathUse){g_strnfill(survey->files->len, PATH_SEEN), ""}
                            : find_path_use(key, &search->places, survey, result->body);
    Reading reading = {words_new(), use.seen};
    reading.states = states_of(key, survey, reading.seen);
    for (guint i = 0; i < survey->files->len; i++)
        g_ptr_array_add(reading.paths,
                        hide_anchors(search->places.anchors, surveyed_at(survey, i)->path));
    const Digest digest = result_key(search, survey, &reading);
    store_result(key->options, &digest,
                 &(Entry){result->body, g_strconcat(use.note, result->notes, NULL)});
    manifest_write(key->options, TIER_LOCAL, &search->digest, &reading, search->readings);
    if (!is_failure_entry(result))
        manifest_write(key->options, TIER_REMOTE, &search->digest, &reading, search->readings);
}

typedef struct {
    Search *search;
    const Parse *job;
    RaceCheck *check;
} PendingParse;

// After a missing header clang lists no files, so nothing would invalidate that failure.
static void store_failure(const char *text, const void *context) {
    const PendingParse *pending = context;
    Search *search = pending->search;
    report_failed_inputs(pending->job->reported);
    if (!is_in_attempt() || pending->job->reported->len == 0)
        return;
    collect_files(pending->job);
    search->survey =
        survey_files(search->key->options, &search->places, pending->job->files, pending->check);
    const Entry failure = make_failure_entry(text, search->places.anchors);
    if (race_check_passed(pending->check) && !why_not_kept(search->key, &search->survey))
        store(search, &failure);
    fingerprints_save(search->key->options);
}

static Entry parse_and_store(Search *search, const Parse *job) {
    const Options *options = search->key->options;
    RaceCheck check = race_check_start(options, job->source);
    const PendingParse pending = {search, job, &check};
    const FailureObserver *outer =
        set_failure_observer(&(FailureObserver){store_failure, &pending});
    Entry result;
    do {
        result = run_for_result(run_parse, job, search->places.anchors);
        search->survey = survey_files(options, &search->places, job->files, &check);
    } while (race_check_needs_another_round(&check, options));
    set_failure_observer(outer);
    const char *obstacle = why_not_kept(search->key, &search->survey);
    if (obstacle)
        search->reason = obstacle;
    else
        store(search, &result);
    return result;
}

static void complete_key(Key *key, const Places *places) {
    const Options *options = key->options;
    words_addf(key->ingredients, "the source's name=%s", g_path_get_basename(key->path));
    key_add_input(key, "the source", key->path);
    words_extend(key->ingredients, places->flags);
    for (guint i = 0; i < options->pre_includes->len; i++)
        words_addf(key->ingredients, "-include %s",
                   g_path_get_basename(word_at(options->pre_includes, i)));
    if (options->tuning)
        words_addf(key->ingredients, "--tuning %s", g_path_get_basename(options->tuning));
}

GBytes *cached_parse(Key *key, const Words *include_flags, ParseFunction *parse,
                     const void *context, Words *dependencies) {
    Search search = {key, .places = places_of(key->options, key->path, include_flags),
                     g_array_new(FALSE, FALSE, sizeof(Reading))};
    complete_key(key, &search.places);
    search.digest = digest_of_words(key->ingredients);
    Verdict verdict = VERDICT_MISS;
    Entry result = try_tier(&search, TIER_LOCAL, &verdict);
    if (!result.body)
        result = try_tier(&search, TIER_REMOTE, &verdict);
    if (!result.body) {
        verdict = VERDICT_MISS;
        result =
            parse_and_store(&search, &(Parse){parse, context, key->path, words_new(), words_new()});
    }
    ledger_record(key, verdict, verdict == VERDICT_MISS ? search.reason : NULL);
    fingerprints_save(key->options);
    // The server may have taken seconds, and the output would be newer than an edit made meanwhile.
    if (!survey_still_holds(&search.survey))
        return uncached_parse(key->options, key->path, parse, context, dependencies);
    for (guint i = 0; i < search.survey.files->len; i++)
        words_add(dependencies, surveyed_at(&search.survey, i)->path);
    if (is_failure_entry(&result))
        report_failed_inputs(dependencies);
    return replay_result(&result, search.places.anchors);
}

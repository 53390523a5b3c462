#include "cache/result.h"

#include "cache/fingerprint.h"
#include "cache/places.h"
#include "support/attempt.h"
#include "support/fail.h"
#include "support/messages.h"
#include "support/tool.h"

#include <unistd.h>

bool results_are_cached(void) {
    return environment_says("GPU_STAGES_CACHE_RESULTS", true);
}

Entry run_for_result(StepFunction *run, const void *context, const Words *anchors) {
    if (environment_says("GPU_STAGES_CACHED_ONLY", false))
        _exit(EXIT_NOT_CACHED);
    g_autoptr(GString) messages = g_string_new(NULL);
    GString *outer = hold_messages(messages);
    GBytes *bytes = run(context);
    hold_messages(outer);
    return (Entry){bytes, hide_anchors(anchors, messages->str)};
}

static const char failure_body[] = "GPU Stages failure";

Entry make_failure_entry(const char *text, const Words *anchors) {
    return (Entry){text_bytes(failure_body), hide_anchors(anchors, text)};
}

bool is_failure_entry(const Entry *entry) {
    return entry->body && g_bytes_get_size(entry->body) == strlen(failure_body) &&
           g_str_equal(bytes_text(entry->body), failure_body);
}

Entry find_result(const Options *options, const Digest *key, Verdict *verdict) {
    Entry result = entry_read(options, TIER_LOCAL, key, "result");
    *verdict = VERDICT_LOCAL_HIT;
    if (result.body && (is_in_attempt() || !is_failure_entry(&result)))
        return result;
    result = entry_read(options, TIER_REMOTE, key, "result");
    *verdict = result.body ? VERDICT_REMOTE_HIT : VERDICT_MISS;
    if (result.body)
        entry_write(options, TIER_LOCAL, key, "result", &result);
    return result;
}

void store_result(const Options *options, const Digest *key, const Entry *result) {
    entry_write(options, TIER_LOCAL, key, "result", result);
    if (!is_failure_entry(result))
        entry_write(options, TIER_REMOTE, key, "result", result);
}

GBytes *replay_result(const Entry *result, const Words *anchors) {
    g_autofree char *messages = restore_anchors(anchors, result->notes);
    if (is_failure_entry(result))
        fail_with_text(1, messages);
    print_once(messages);
    return result->body;
}

GBytes *uncached_result(StepFunction *run, const void *context) {
    g_autoptr(GPtrArray) no_anchors = words_new();
    const Entry result = run_for_result(run, context, no_anchors);
    return replay_result(&result, no_anchors);
}

typedef struct {
    const Key *key;
    Digest digest;
    const Words *paths;
} PendingResult;

static void store_failure(const char *text, const void *context) {
    const PendingResult *pending = context;
    const Entry failure = make_failure_entry(text, pending->paths);
    if (is_in_attempt() && key_still_holds(pending->key))
        store_result(pending->key->options, &pending->digest, &failure);
}

static Entry run_pending_step(const PendingResult *pending, StepFunction *run,
                              const void *context) {
    const FailureObserver *outer = set_failure_observer(&(FailureObserver){store_failure, pending});
    const Entry result = run_for_result(run, context, pending->paths);
    set_failure_observer(outer);
    return result;
}

GBytes *cached_result(Key *key, StepFunction *run, const void *context) {
    if (!results_are_cached() || !key->is_sound)
        return uncached_result(run, context);
    g_autoptr(GPtrArray) paths = words_new();
    words_add(paths, key->path);
    words_extend(paths, key->files);
    const Digest digest = digest_of_words(key->ingredients);
    Verdict verdict = VERDICT_MISS;
    Entry result = find_result(key->options, &digest, &verdict);
    if (!result.body)
        result = run_pending_step(&(PendingResult){key, digest, paths}, run, context);
    if (verdict == VERDICT_MISS && key_still_holds(key))
        store_result(key->options, &digest, &result);
    ledger_record(key, verdict, NULL);
    fingerprints_save(key->options);
    return replay_result(&result, paths);
}

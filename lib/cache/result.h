// A step's result in the cache: its bytes, and what it printed.
#pragma once

#include "cache/entry.h"
#include "cache/ledger.h"

// The status of a tool that GPU_STAGES_CACHED_ONLY forbids to do any work.
enum { EXIT_NOT_CACHED = 75 };

typedef GBytes *StepFunction(const void *context);

// What `run` gives, from the cache if it is there. The key must say all that it depends on.
GBytes *cached_result(Key *key, StepFunction *run, const void *context);
GBytes *uncached_result(StepFunction *run, const void *context);

// The parts of those, for a step whose key is known only once it has run. Messages are kept with
// `anchors` hidden, as places.h has it.
bool results_are_cached(void);
Entry run_for_result(StepFunction *run, const void *context, const Words *anchors);
Entry find_result(const Options *options, const Digest *key, Verdict *verdict);
void store_result(const Options *options, const Digest *key, const Entry *result);

// Inside an attempt (support/attempt.h) a step's failure is cached too, in the local tier, so that
// a source that needs the fallback does not repeat it. Everywhere else such an entry is a miss.
Entry make_failure_entry(const char *text, const Words *anchors);
bool is_failure_entry(const Entry *entry);

// Prints the messages and returns the bytes, or repeats the failure.
GBytes *replay_result(const Entry *result, const Words *anchors);

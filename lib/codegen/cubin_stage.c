#include "codegen/stages.h"

#include "codegen/ptxas_errors.h"
#include "codegen/tuned_code.h"
#include "splice/assemble.h"
#include "splice/splice.h"
#include "support/file.h"
#include "toolchain/toolchain.h"
#include "units/store.h"

// The store holds the last PTX and its cubin, each under the digest of its name.
static GBytes *recall(Store *store, const char *name) {
    const Digest key = digest_of_text(name);
    return store_find(store, &key);
}

static void remember(Store *store, const char *name, GBytes *value) {
    const Digest key = digest_of_text(name);
    store_put(store, &key, value);
}

static GBytes *splice_from(Store *store, const Assembly *job, GBytes *ptx) {
    GBytes *old_ptx = recall(store, "ptx");
    const Previous previous = {old_ptx ? bytes_text(old_ptx) : NULL, recall(store, "cubin")};
    if (previous.cubin && g_bytes_get_size(previous.cubin) == 0)
        return NULL;
    return old_ptx && g_bytes_equal(old_ptx, ptx) ? previous.cubin
                                                  : splice_cubin(job, ptx, &previous);
}

GBytes *cubin_stage(GBytes *ptx, const char *path, const Options *options, const Arch *arch) {
    const Assembly job = {options, arch, find_ptxas(options), path};
    Store *store = store_open(options, STAGE_CUBIN, arch, path, job.ptxas);
    GBytes *cubin = splice_from(store, &job, ptx);
    const Outcome outcome = cubin ? (Outcome){NULL, g_strdup("")} : assemble(&job, ptx, &cubin);
    report_ptxas(&outcome, bytes_text(ptx), path, arch);
    remember(store, "ptx", ptx);
    // ptxas must get to repeat what it said, so an empty cubin has it take the next PTX whole.
    remember(store, "cubin", *outcome.messages ? text_bytes("") : cubin);
    GBytes *tuned = apply_ptxas_recipes(cubin, ptx, &job, store);
    store_save(store);
    return tuned;
}

#include "driver/pipeline.h"

#include "cache/race_check.h"
#include "clang/depfile.h"
#include "codegen/ready_made.h"
#include "driver/dumps.h"
#include "driver/fatbin_step.h"
#include "driver/steps.h"
#include "pack/embed.h"
#include "support/file.h"
#include "support/parallel.h"

// One half for one architecture, from the source to its last file.
typedef struct {
    const Options *options;
    const ArchTarget *target; // NULL for the host half
    Words *dependencies;
    char *path;       // of the latest file
    GBytes *contents; // of that file
} Chain;

typedef struct {
    const char *source;
    Chain *chains;
} Build;

static const Arch *arch_of(const Chain *chain) {
    return chain->target ? &chain->target->arch : NULL;
}

static void keep_dump(Chain *chain, const char *suffix, GBytes *contents) {
    chain->path = dump_path(chain->options, arch_of(chain), suffix);
    chain->contents = contents;
    write_output(chain->path, contents);
}

// NULL unless a file stands for that dump.
static GBytes *overriding(Chain *chain, const char *suffix) {
    const Options *options = chain->options;
    if (!options->overrides || !chain->target)
        return NULL;
    g_autofree char *dump =
        g_strdup_printf("%s/%s.%s", arch_of(chain)->name, options->dump_name, suffix);
    const char *path = find_override(options->overrides, dump, chain->dependencies);
    return path ? read_override(path, options, arch_of(chain)) : NULL;
}

static void parse(Chain *chain, const char *suffix, StepKind kind, const char *source) {
    GBytes *ready = overriding(chain, suffix);
    keep_dump(
        chain, suffix,
        ready ? ready
              : run_parse_step(kind, source, chain->options, arch_of(chain), chain->dependencies));
}

static void advance(Chain *chain, const char *suffix, StepKind kind) {
    g_autoptr(GPtrArray) no_libraries = words_new();
    g_autoptr(GBytes) input = chain->contents;
    const Step step = {kind, chain->options, arch_of(chain), chain->path, input, no_libraries};
    GBytes *ready = overriding(chain, suffix);
    keep_dump(chain, suffix, ready ? ready : run_step(&step));
}

static void run_chain(guint index, void *shared) {
    const Build *build = shared;
    Chain *chain = &build->chains[index];
    if (!chain->target) {
        parse(chain, "host.ir", STEP_HOST, build->source);
        advance(chain, "host.o", STEP_HOST_OBJECT);
        return;
    }
    parse(chain, "codegen.bc", STEP_DEVICE, build->source);
    advance(chain, "linked.bc", STEP_LINK);
    advance(chain, "optimized.bc", STEP_OPTIMIZE);
    advance(chain, "ptx", STEP_PTX);
    if (chain->target->real)
        advance(chain, "cubin", STEP_CUBIN);
}

static GBytes *make_fatbin(const Options *options, const GArray *targets) {
    g_autoptr(GPtrArray) images = words_new();
    for (guint i = 0; i < targets->len; i++) {
        const ArchTarget *target = &g_array_index(targets, ArchTarget, i);
        const Arch *arch = &target->arch;
        if (target->real)
            words_addf(images, "%s=%s", arch->name, dump_path(options, arch, "cubin"));
        if (target->virtual)
            words_addf(images, "compute_%s=%s", arch_short_name(arch),
                       dump_path(options, arch, "ptx"));
    }
    return run_fatbin_step(images, options);
}

static GBytes *run_chains(const char *source, const Options *options, const GArray *targets,
                          Words *dependencies) {
    const bool has_host = g_str_equal(options->phase, "o");
    const guint count = targets->len + has_host;
    Build build = {source, g_new0(Chain, count)};
    for (guint i = 0; i < count; i++)
        build.chains[i] = (Chain){
            options, i < targets->len ? &g_array_index(targets, ArchTarget, i) : NULL, words_new()};
    parallel_for(count, run_chain, &build);
    for (guint i = 0; i < count; i++)
        words_extend(dependencies, build.chains[i].dependencies);
    const Chain *last = &build.chains[count - 1];
    if (has_host)
        return embed_fatbin(last->contents, last->path, make_fatbin(options, targets));
    return g_str_equal(options->phase, "fatbin") ? make_fatbin(options, targets) : last->contents;
}

void build_source(const char *source, const Options *options) {
    g_autoptr(GArray) targets = arch_targets_parse(options->architectures);
    remove_stale_dumps(options, targets);
    // The halves must have read the same text, and the output be older than any later edit.
    RaceCheck check = race_check_start(options, source);
    Words *dependencies = NULL;
    GBytes *result = NULL;
    do {
        result = run_chains(source, options, targets, dependencies = words_new());
        race_check_note_all(&check, dependencies);
    } while (race_check_needs_another_round(&check, options));
    depfile_write(options, dependencies);
    write_compiler_output(options, result);
}

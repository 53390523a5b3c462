#include "cache/ledger.h"
#include "cache/remote.h"
#include "cache/size.h"
#include "cache/why.h"
#include "support/fail.h"
#include "support/file.h"
#include "support/tool.h"

#include <stdio.h>

static char *help(void) {
    return g_strdup(
        "Usage: gpu-cache COMMAND [--cache-dir DIR]\n"
        "Looks after the cache: the one in $GPU_STAGES_CACHE_DIR, else that of the build tree\n"
        "that holds the current folder, or of ./build.\n"
        "\nCommands:\n"
        "  stats        hits and misses for each step, and the size\n"
        "  why [TEXT]   why each step last missed; only for paths that hold TEXT\n"
        "  zero         set the counts of hits and misses to 0\n"
        "  trim         remove what was used longest ago, down to the limit\n"
        "  clear        remove every entry that is not in use\n"
        "  check        try the server in $GPU_STAGES_REMOTE_CACHE, and end any pause\n"
        "\nOptions:\n"
        "  --cache-dir DIR         the cache to look after\n"
        "  --help, --version\n"
        "  @FILE                   more arguments, quoted as in a shell\n");
}

static void print_row(const char *name, const guint64 counts[VERDICTS]) {
    printf("%-12s %10lu %11lu %10lu\n", name, counts[VERDICT_LOCAL_HIT], counts[VERDICT_REMOTE_HIT],
           counts[VERDICT_MISS]);
}

static void print_size(const Options *options, gint64 size) {
    printf("%s holds %.1f of %ld MiB\n", cache_folder(options), (double)size / (1 << 20),
           cache_limit() >> 20);
}

static void stats(const Options *options) {
    const Counts counts = ledger_counts(options);
    guint64 all[VERDICTS] = {0};
    printf("%-12s %10s %11s %10s\n", "step", "local hits", "remote hits", "misses");
    for (StepKind kind = 0; kind < STEP_KINDS; kind++) {
        print_row(step_name(kind), counts.of[kind]);
        for (Verdict verdict = 0; verdict < VERDICTS; verdict++)
            all[verdict] += counts.of[kind][verdict];
    }
    print_row("all", all);
    print_size(options, cache_shrink(options, G_MAXINT64, 0));
}

static void why(const Options *options) {
    const Words *lines = explain_misses(options, word_at(options->inputs, 1));
    puts(lines->len ? g_strjoinv("\n", (char **)lines->pdata)
                    : "no such step missed the last time");
}

static void trim(const Options *options) {
    print_size(options, cache_trim(options));
}

static void clear(const Options *options) {
    print_size(options, cache_shrink(options, 0, 0));
}

static void check(const Options *options) {
    fputs(remote_check(options), stdout);
}

static const struct {
    const char *name;
    void (*run)(const Options *);
    guint most_arguments;
} commands[] = {{"stats", stats}, {"why", why, 1},  {"zero", ledger_clear},
                {"trim", trim},   {"clear", clear}, {"check", check}};

// A build creates its cache; a mistyped folder must not get one.
static void find_cache(Options *options, bool is_needed) {
    if (options->cache_dir)
        g_unsetenv("GPU_STAGES_CACHE_DIR");
    options->output = is_file("build/CMakeCache.txt") ? "build/any" : "any";
    const char *shared = cache_shared_folder();
    const char *folder = shared ? shared : cache_private_folder(options);
    if (is_needed && !is_folder(folder))
        fail("there is no cache at %s; build first, or name one with --cache-dir", folder);
    cache_use_folder(folder);
}

int main(G_GNUC_UNUSED int argc, char **argv) {
    Options *options = options_parse(tool_start("gpu-cache", help, argv));
    if (options->driver_flag || options->nvcc_flags->len)
        misuse("%s is no option",
               options->driver_flag ? options->driver_flag : word_at(options->nvcc_flags, 0));
    if (options->inputs->len == 0)
        misuse("no command is given");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (!g_str_equal(commands[i].name, word_at(options->inputs, 0)))
            continue;
        if (options->inputs->len > 1 + commands[i].most_arguments)
            misuse("%s is one argument too many",
                   word_at(options->inputs, 1 + commands[i].most_arguments));
        find_cache(options, commands[i].run != check);
        commands[i].run(options);
        return 0;
    }
    misuse("'%s' is no command", word_at(options->inputs, 0));
}

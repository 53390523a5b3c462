#include "driver/dumps.h"

#include "support/fail.h"
#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

char *dump_path(const Options *options, const Arch *arch, const char *suffix) {
    return g_strdup_printf("%s/%s%s%s.%s", options->dump_dir, arch ? arch->name : "",
                           arch ? "/" : "", options->dump_name, suffix);
}

void write_compiler_output(const Options *options, GBytes *contents) {
    if (g_str_equal(options->output, "-")) {
        const size_t size = g_bytes_get_size(contents);
        if (fwrite(bytes_text(contents), 1, size, stdout) != size || fflush(stdout) != 0)
            fail_transiently("cannot write to standard output: %s", g_strerror(errno));
        return;
    }
    write_output(options->output, contents);
    // A compiler's edge has no restat: an output older than its source would be built for ever.
    utimensat(AT_FDCWD, options->output, nullptr, 0);
}

static const ArchTarget *find_target(const GArray *targets, const Arch *arch) {
    for (guint i = 0; targets && i < targets->len; i++)
        if (g_str_equal(g_array_index(targets, ArchTarget, i).arch.name, arch->name))
            return &g_array_index(targets, ArchTarget, i);
    return NULL;
}

void remove_stale_dumps(const Options *options, const GArray *targets) {
    static const char *const suffixes[] = {"cubin", "ptx", "optimized.bc", "linked.bc",
                                           "codegen.bc"};
    g_autoptr(GPtrArray) folders = list_folder(options->dump_dir);
    for (guint i = 0; i < folders->len; i++) {
        Arch arch;
        if (!arch_lookup(strrchr(word_at(folders, i), '/') + 1, &arch))
            continue;
        const ArchTarget *target = find_target(targets, &arch);
        const size_t stale_count = target ? !target->real : G_N_ELEMENTS(suffixes);
        for (size_t j = 0; j < stale_count; j++)
            unlink(dump_path(options, &arch, suffixes[j]));
    }
}

#include "driver/fallback_files.h"

#include "support/digest.h"
#include "support/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char placeholder_prefix[] = "GPU Stages fallback: ";
static const char *const dump_suffixes[] = {".codegen.bc", ".linked.bc", ".optimized.bc", ".ptx",
                                            ".cubin"};

void write_placeholder(const char *path, const char *cause) {
    write_text_output(path, g_strconcat(placeholder_prefix, cause, "\n", nullptr));
    utimensat(AT_FDCWD, path, nullptr, 0);
}

char *read_placeholder(const char *path) {
    char start[sizeof placeholder_prefix] = {};
    const int descriptor = is_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return nullptr;
    const bool is_placeholder =
        read(descriptor, start, sizeof start - 1) > 0 && g_str_equal(start, placeholder_prefix);
    close(descriptor);
    return is_placeholder ? g_strchomp(read_text(path) + strlen(placeholder_prefix)) : nullptr;
}

char *get_dump_stem(const char *dump) {
    for (size_t i = 0; i < G_N_ELEMENTS(dump_suffixes); i++)
        if (g_str_has_suffix(dump, dump_suffixes[i]))
            return g_strndup(dump, strlen(dump) - strlen(dump_suffixes[i]));
    return nullptr;
}

static char *get_origin_path(const Options *options, const char *dump) {
    g_autofree char *stem = options->flags_stem ? get_dump_stem(dump) : nullptr;
    g_autofree char *absolute_stem = stem ? g_canonicalize_filename(stem, nullptr) : nullptr;
    return stem ? g_strdup_printf("%s.%s.origin", options->flags_stem,
                                  digest_of_text(absolute_stem).hex)
                : nullptr;
}

void write_origin(const Options *options, const char *dump, const Words *arguments) {
    g_autofree char *path = get_origin_path(options, dump);
    if (path && arguments)
        write_text_output(path, words_quote(arguments, "\n"));
    else if (path)
        unlink(path);
}

char *find_origin(const Options *options, const char *dump) {
    g_autofree char *path = get_origin_path(options, dump);
    return path && is_file(path) ? g_steal_pointer(&path) : nullptr;
}

bool is_output_pinned(const char *output) {
    g_autofree char *path = g_strconcat(output, ".pinned", nullptr);
    return is_file(path);
}

bool is_source_pinned(const char *dump) {
    g_autofree char *stem = get_dump_stem(dump);
    for (size_t i = 0; stem && i < G_N_ELEMENTS(dump_suffixes); i++)
        if (is_output_pinned(g_strconcat(stem, dump_suffixes[i], nullptr)))
            return true;
    return false;
}

static void write_or_remove(const char *output, const char *suffix, const char *text) {
    g_autofree char *path = g_strconcat(output, suffix, nullptr);
    if (text)
        write_text_output(path, text);
    else
        unlink(path);
}

void record_output_status(const char *output, OutputStatus status, const char *cause) {
    write_or_remove(output, ".fallback", status == OUTPUT_FROM_NVCC ? cause : nullptr);
    write_or_remove(output, ".pinned", status == OUTPUT_PINNED ? "" : nullptr);
}

char *read_fallback_cause(const char *output) {
    g_autofree char *path = g_strconcat(output, ".fallback", nullptr);
    return is_file(path) ? read_text(path) : nullptr;
}

#include "pch/trunk.h"

#include "cache/entry.h"
#include "cache/scan.h"
#include "pch/trace.h"
#include "support/file.h"

// Every parse pays for the search, so it ends after this much of the nearest headers.
enum { SEARCH_BYTES = 512 * 1024 };

static const char *const trunk_headers[] = {"ATen/ATen.h",
                                            "torch/extension.h",
                                            "cub/cub.cuh",
                                            "thrust/device_vector.h",
                                            "thrust/execution_policy.h",
                                            NULL};

typedef struct {
    const Resolver *resolver;
    const char *shared;
    Words *headers; // the project's, nearest first
} Search;

static bool names_trunk(Search *search, const char *path, const char *text) {
    static const char *const libraries[] = {"cub/", "thrust/", NULL};
    g_autoptr(GString) names = g_string_new(NULL);
    scan_source(text, names);
    for (const char *line = names->str; *line; line = next_name(line)) {
        const Include include =
            resolve_name(search->resolver, path, name_in(line), *line == NAME_QUOTED);
        if (is_pytorch(include.name) && include.kind == HEADER_USER)
            return true;
        if (include.kind == HEADER_USER && !words_contain(search->headers, include.path))
            words_add(search->headers, include.path);
        if (include.kind == HEADER_TOOLKIT && has_any_prefix(include.name, libraries) &&
            !strstr(search->shared, include.line))
            return true;
    }
    return false;
}

bool may_reach_trunk(const Resolver *resolver, const char *source, const char *text,
                     const char *shared) {
    g_autoptr(GPtrArray) headers = words_new();
    Search search = {resolver, shared, headers};
    bool found = names_trunk(&search, source, text);
    for (size_t i = 0, bytes = 0; !found && i < headers->len && bytes < SEARCH_BYTES; i++) {
        g_autoptr(GBytes) header = read_file(headers->pdata[i]);
        bytes += g_bytes_get_size(header);
        found = names_trunk(&search, headers->pdata[i], bytes_text(header));
    }
    return found;
}

// A line for each header, and one for each macro that the project defines before the last of them.
static GBytes *summarise(const Pch *trace, const Resolver *resolver) {
    g_autoptr(GBytes) text = read_file(trace->path);
    const Findings findings = read_trace(bytes_text(text), resolver, trunk_headers);
    g_autoptr(GString) summary = g_string_new(NULL);
    for (const char *const *name = trunk_headers; *name; name++)
        if (words_contain(findings.movable, *name))
            g_string_append_printf(summary, "%s\n", *name);
    for (guint i = 0; i < findings.macros->len; i++)
        g_string_append_printf(summary, "-D%s\n", word_at(findings.macros, i));
    return text_bytes(summary->str);
}

GArray *trunk_layers(const Pch *trace, const Resolver *resolver, const Options *options) {
    const Digest key = digest_of_text(trace->path);
    g_autoptr(GBytes) summary = entry_read(options, TIER_LOCAL, &key, "trunk").body;
    if (!summary) {
        summary = summarise(trace, resolver);
        entry_write(options, TIER_LOCAL, &key, "trunk", &(Entry){summary, ""});
    }
    GArray *layers = g_array_new(false, false, sizeof(Layer));
    Words *macros = words_new();
    g_auto(GStrv) lines = g_strsplit(bytes_text(summary), "\n", -1);
    for (char **line = lines; *line && **line; line++)
        if (starts_with(*line, "-D"))
            words_add(macros, *line);
        else
            g_array_append_val(
                layers, ((Layer){g_strdup_printf("#include <%s>\n", *line), is_pytorch(*line),
                                 .skipped_macros = macros, .is_library = true}));
    return layers;
}

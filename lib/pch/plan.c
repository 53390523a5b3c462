#include "pch/plan.h"

#include "pch/hoist.h"
#include "pch/trunk.h"
#include "support/file.h"

// Whether it means the same in another file, at another line.
static bool can_move(const Directive *directive) {
    static const char *const conditions[] = {"if",   "ifdef", "ifndef", "elif",
                                             "else", "endif", NULL};
    static const char *const others[] = {"define", "undef", "error", NAMESPACE_LINE, NULL};
    static const char *const idle_pragmas[] = {"nv_", "diag_", "comment", NULL};
    if (g_strv_contains(conditions, directive->name))
        return !strchr(directive->argument, '"') && !strstr(directive->argument, "__LINE__") &&
               !strstr(directive->argument, "__INCLUDE_LEVEL__");
    if (g_str_equal(directive->name, "pragma"))
        return has_any_prefix(directive->argument, idle_pragmas);
    return g_strv_contains(others, directive->name);
}

// The directives as they stand, up to the last heavy include, or the #endif that closes it.
static Layer plan_preamble(const Resolver *resolver, const char *source, const GArray *directives) {
    Layer layer = {0};
    g_autoptr(GString) text = g_string_new(NULL);
    int depth = 0;
    bool has_heavy = false;
    for (guint i = 0; i < directives->len; i++) {
        const Directive *directive = &g_array_index(directives, Directive, i);
        Include include;
        if (resolve_include(resolver, source, directive, &include)) {
            g_string_append(text, include.kind == HEADER_IDLE ? "" : include.line);
            layer.has_user_headers |= include.kind == HEADER_USER;
            has_heavy |= is_heavy(resolver, &include, HEADER_STANDARD);
        } else if (can_move(directive)) {
            g_string_append(text, directive_text(directive));
            layer.has_user_headers |= g_str_equal(directive->name, NAMESPACE_LINE);
        } else {
            break;
        }
        depth += nesting_change(directive);
        if (depth == 0 && has_heavy) {
            layer.text = g_strdup(text->str);
            layer.skip = directive->end;
            has_heavy = false;
        }
    }
    return layer;
}

// The lines of the layers that come before any of the project's.
static char *shared_lines(const GArray *layers) {
    GString *lines = g_string_new(NULL);
    for (guint i = 0; i < layers->len && !g_array_index(layers, Layer, i).has_user_headers; i++)
        g_string_append(lines, g_array_index(layers, Layer, i).text);
    return g_string_free(lines, false);
}

Plan plan_layers(const Compile *compile, Resolver *resolver) {
    g_autoptr(GBytes) text = read_file(compile->source);
    g_autoptr(GArray) directives = read_directives(bytes_text(text));
    const bool has_trunk = resolver->precompiled->len > 0;
    const char *all = has_trunk ? NULL : plan_preamble(resolver, compile->source, directives).text;
    GArray *hoisted = hoist_layers(resolver, compile, directives);
    g_autofree char *shared = shared_lines(hoisted);
    return (Plan){hoisted, plan_preamble(resolver, compile->source, directives),
                  all && may_reach_trunk(resolver, compile->source, all, shared) ? all : NULL};
}

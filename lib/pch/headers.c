#include "pch/headers.h"

#include "cache/scan.h"
#include "clang/command.h"
#include "options/host_flags.h"
#include "pch/hazards.h"
#include "pch/includes.h"
#include "pch/mentions.h"
#include "pch/overlay.h"
#include "pch/plan.h"
#include "pch/trunk.h"
#include "support/file.h"
#include "support/tool.h"

#include <unistd.h>

// The layers made so far.
typedef struct {
    const Compile *compile;
    Headers *headers;
    const Words *common;  // clang's command without the user's macros and folders
    const Words *folders; // all of the user's
    Words *seen_flags;    // those macros and folders that the layers were made with
    Words *files;         // all that they read
    const char *top;      // the last one's path
    size_t skip;
    GHashTable *repairs;      // from a path to the text that stands in for it
    GHashTable *read_repairs; // those that the layers read
    bool may_wait;            // for a layer that another process is making
    bool is_blocked;          // by such a layer
    bool has_pre_includes;    // a layer has read them
} Stack;

// clang names the header in the cache where it would have named the source.
static void add_warnings(Headers *headers, const Pch *pch) {
    g_auto(GStrv) lines = g_strsplit(pch->warnings, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line && !strstr(*line, pch->header))
            g_string_append_printf(headers->warnings, "%s\n", *line);
}

// These are meant for the toolkit's headers. A reserved name may also be pasted together there,
// where no search would find it.
static bool is_surely_seen(const char *macro_flag) {
    static const char *const prefixes[] = {"_",    "NDEBUG",  "CUDA_API_",   "CCCL_",
                                           "CUB_", "THRUST_", "LIBCUDACXX_", NULL};
    return has_any_prefix(macro_flag + 2, prefixes);
}

// CMAKE_INCLUDE_CURRENT_DIR gives each target a build folder, which mostly has no header.
static bool is_bare_build_folder(const char *folder) {
    g_autofree char *sign = g_build_filename(folder, "cmake_install.cmake", NULL);
    g_autoptr(GDir) entries = is_file(sign) ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *entry = NULL; entries && (entry = g_dir_read_name(entries));)
        if (is_header(entry))
            return false;
    return entries != NULL;
}

// Leaving out what a layer is unlikely to see lets many targets share it.
static Words *likely_flags(const Stack *stack, const Layer *layer) {
    const Words *macros = stack->compile->options->macros;
    g_autofree char *own_folder = g_path_get_dirname(stack->compile->source);
    Words *flags = words_copy(stack->seen_flags);
    for (guint i = 0; i < macros->len; i++)
        if (layer->has_user_headers || is_surely_seen(word_at(macros, i)))
            words_add(flags, word_at(macros, i));
    for (guint i = 0; i < stack->folders->len && layer->has_user_headers; i++) {
        const char *folder = include_flag_folder(word_at(stack->folders, i));
        if (!g_str_equal(folder, own_folder) && !is_bare_build_folder(folder))
            words_add(flags, word_at(stack->folders, i));
    }
    return flags;
}

// Those of `all` that are, or are not, among `chosen`, in their own order. NULL chooses all.
static Words *pick(const Words *all, const Words *chosen, bool among) {
    Words *picked = words_new();
    for (guint i = 0; i < all->len; i++)
        if ((!chosen || words_contain(chosen, word_at(all, i))) == among)
            words_add(picked, word_at(all, i));
    return picked;
}

static void add_overlay(Words *command, const Compile *compile, GHashTable *repairs) {
    const char *overlay = overlay_for(compile->options, repairs, compile->source);
    if (overlay)
        words_add(command, "-ivfsoverlay", overlay);
}

// With those of the user's macros that are chosen, on top of the layers so far.
static Words *command_on_stack(const Stack *stack, const Words *chosen, const Words *folders) {
    Words *command = words_copy(stack->common);
    words_extend(command, pick(stack->compile->options->macros, chosen, true));
    words_extend(command, folders);
    if (stack->top)
        words_add_cc1(command, "-include-pch", stack->top);
    add_overlay(command, stack->compile, stack->read_repairs);
    words_add(command, "-fdebug-compilation-dir=.", "-x", "cuda");
    return command;
}

static Pch obtain(Stack *stack, const PchRecipe *recipe) {
    const Pch pch = pch_obtain(stack->compile->options, recipe, stack->may_wait);
    stack->is_blocked |= pch.is_busy;
    return pch;
}

static Pch precompile(Stack *stack, const Layer *layer, const Words *chosen, bool is_trial) {
    g_autoptr(GPtrArray) folders = pick(stack->folders, chosen, true);
    g_autoptr(GPtrArray) command = command_on_stack(stack, chosen, folders);
    words_add(command, layer->has_user_headers ? relative_prefix_map() : NULL);
    // Instantiating early is faster, but could pick another overload in a project's own headers.
    if (!layer->has_user_headers || layer->is_library)
        words_add(command, "-fpch-instantiate-templates");
    words_add_cc1(command, "-emit-pch", "-fno-pch-timestamp");
    const char *text = layer->has_user_headers ? refusing_hazards(layer->text) : layer->text;
    return obtain(stack, &(PchRecipe){command, text, folders, stack->files, is_trial});
}

// Either way the layer means the same; only how widely it is shared differs.
static Pch precompile_for_sharing(Stack *stack, const Layer *layer) {
    const Options *options = stack->compile->options;
    Words *likely = likely_flags(stack, layer);
    g_autoptr(GPtrArray) other_macros = pick(options->macros, likely, false);
    g_autoptr(GPtrArray) other_folders = pick(stack->folders, likely, false);
    const bool is_trial = other_macros->len + other_folders->len > 0;
    const Pch pch = precompile(stack, layer, likely, is_trial);
    stack->seen_flags = likely;
    if (!is_trial || pch.is_busy || (!pch.path && shows_hazard(pch.warnings)) ||
        (pch.path && !pch_mentions_macros(&pch, options, other_macros) &&
         !pch_looks_in_folders(&pch, options, other_folders)))
        return pch;
    close(pch.hold);
    words_extend(stack->seen_flags, options->macros);
    words_extend(stack->seen_flags, stack->folders);
    return precompile(stack, layer, NULL, false);
}

static bool reads(const Pch *pch, const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    for (guint i = 0; i < pch->files->len; i++)
        if (g_str_has_suffix(word_at(pch->files, i), name) &&
            is_same_file(word_at(pch->files, i), path))
            return true;
    return false;
}

static bool reads_any_of(const Pch *pch, const Words *paths) {
    for (guint i = 0; i < paths->len; i++)
        if (reads(pch, word_at(paths, i)))
            return true;
    return false;
}

static bool take_up_repairs(Stack *stack, const Pch *pch) {
    GHashTableIter repairs;
    g_hash_table_iter_init(&repairs, stack->repairs);
    bool has_new = false;
    for (gpointer path = NULL, text = NULL; g_hash_table_iter_next(&repairs, &path, &text);)
        if (reads(pch, path))
            has_new |= g_hash_table_insert(stack->read_repairs, path, text);
    return has_new;
}

// A layer gets only the repairs that it reads, so an edit to a repaired header spares those below.
static Pch precompile_with_repairs(Stack *stack, const Layer *layer) {
    Words *seen_flags = stack->seen_flags;
    Pch pch = precompile_for_sharing(stack, layer);
    while (!pch.is_busy && take_up_repairs(stack, &pch)) {
        close(pch.hold);
        stack->seen_flags = seen_flags;
        pch = precompile_for_sharing(stack, layer);
    }
    return pch;
}

static bool push_layer(Stack *stack, const Layer *layer) {
    const Pch pch = precompile_with_repairs(stack, layer);
    // The source's own macros may be all that a hoisted layer lacks.
    if (!pch.path && !(layer->skipped_macros && layer->skipped_macros->len)) {
        stack->headers->refusal = pch.warnings;
        stack->headers->is_refusal_new = pch.is_new;
    }
    if (!pch.path)
        return false;
    g_array_append_val(stack->headers->holds, pch.hold);
    if ((layer->skipped_macros &&
         pch_mentions_macros(&pch, stack->compile->options, layer->skipped_macros)) ||
        (layer->open_headers && reads_any_of(&pch, layer->open_headers)))
        return false;
    words_add(stack->headers->own_files, pch.header, pch.path);
    add_warnings(stack->headers, &pch);
    words_extend(stack->files, pch.files);
    stack->top = pch.path;
    stack->skip = layer->skip;
    return true;
}

static const char *after_pre_includes(const Stack *stack, const char *text) {
    const Words *pre_includes = stack->compile->options->pre_includes;
    for (guint i = pre_includes->len; i > 0; i--)
        text = g_strconcat(pre_include_line(word_at(pre_includes, i - 1)), text, NULL);
    return text;
}

// The first layer that holds takes over the files that are read before the source.
static bool push_source_layer(Stack *stack, Layer layer) {
    if (!stack->has_pre_includes && stack->compile->options->pre_includes->len) {
        layer.text = after_pre_includes(stack, layer.text);
        layer.has_user_headers = true;
    }
    const bool pushed = push_layer(stack, &layer);
    stack->has_pre_includes |= pushed;
    return pushed;
}

// Adds its lines to the resolver's. Only the preprocessor knows which directives take effect.
static void push_trunk(Stack *stack, Resolver *resolver, const char *directives) {
    g_autoptr(GPtrArray) command = command_on_stack(stack, NULL, stack->folders);
    words_add_cc1(command, "-E", "-dD", "-dI", "-fdirectives-only");
    const Pch trace = obtain(stack, &(PchRecipe){command, after_pre_includes(stack, directives),
                                                 stack->folders, stack->files, .is_trace = true});
    if (!trace.path)
        return;
    g_autoptr(GArray) layers = trunk_layers(&trace, resolver, stack->compile->options);
    close(trace.hold);
    for (guint i = 0; i < layers->len && push_layer(stack, &g_array_index(layers, Layer, i)); i++)
        words_add(resolver->precompiled, g_array_index(layers, Layer, i).text);
}

static Plan plan_above_trunk(Stack *stack) {
    Resolver resolver = resolver_new(stack->compile->options, stack->folders, stack->files);
    const Plan plan = plan_layers(stack->compile, &resolver);
    if (!plan.to_trace)
        return plan;
    resolver.precompiled = words_new();
    push_trunk(stack, &resolver, plan.to_trace);
    return resolver.precompiled->len ? plan_layers(stack->compile, &resolver) : plan;
}

static void push_source_layers(Stack *stack) {
    const char *prelude = stack->top;
    const Plan plan = plan_above_trunk(stack);
    for (guint i = 0; i < plan.hoisted->len && !stack->is_blocked && !stack->headers->refusal &&
                      push_source_layer(stack, g_array_index(plan.hoisted, Layer, i));)
        i++;
    if (plan.preamble.text && !stack->is_blocked && !stack->headers->refusal)
        push_source_layer(stack, plan.preamble);
    if (stack->top != prelude)
        stack->headers->depth = PRECOMPILE_ALL;
}

static void add_stack_flags(Words *command, const Stack *stack, const char *prelude) {
    const Options *options = stack->compile->options;
    words_extend(command, stack->common);
    words_extend(command, options->macros);
    words_extend(command, stack->folders);
    if (stack->top)
        words_add_cc1(command, "-include-pch", stack->top);
    else if (!stack->compile->is_c)
        words_add_cc1(command, "-include", prelude);
    for (guint i = 0; i < options->pre_includes->len && !stack->has_pre_includes; i++)
        words_add_cc1(command, "-include", word_at(options->pre_includes, i));
    if (stack->skip)
        words_add_cc1(command, g_strdup_printf("-preamble-bytes=%zu,1", stack->skip));
    words_add(command, relative_prefix_map());
    add_overlay(command, stack->compile, stack->repairs);
}

Headers headers_prepare(const Compile *compile, Precompile wanted, GHashTable *repairs,
                        bool may_wait) {
    Headers headers = {words_new(), PRECOMPILE_NOTHING, g_string_new(NULL), words_new(),
                       g_array_new(FALSE, FALSE, sizeof(int))};
    Stack stack = {compile,
                   &headers,
                   clang_command(compile),
                   user_include_flags(compile->options),
                   words_new(),
                   words_new(),
                   .repairs = repairs,
                   .read_repairs = g_hash_table_new(g_str_hash, g_str_equal),
                   .may_wait = may_wait};
    g_autofree char *prelude = installed_path("share/gpu-stages/include/prelude.h");
    if (!compile->is_c && wanted >= PRECOMPILE_PRELUDE &&
        push_layer(&stack, &(Layer){g_strdup_printf("#include \"%s\"\n", prelude)}))
        headers.depth = PRECOMPILE_PRELUDE;
    if (stack.top && wanted == PRECOMPILE_ALL)
        push_source_layers(&stack);
    add_stack_flags(headers.command, &stack, prelude);
    headers.is_blocked = stack.is_blocked;
    return headers;
}

void headers_release(Headers *headers) {
    for (guint i = 0; i < headers->holds->len; i++)
        close(g_array_index(headers->holds, int, i));
}

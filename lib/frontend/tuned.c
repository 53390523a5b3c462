#include "frontend/tuned.h"

#include "frontend/frontend.h"
#include "recipes/marks.h"
#include "recipes/tuning_file.h"
#include "support/demangle.h"
#include "support/fail.h"
#include "support/file.h"

static Words *built_architectures(const Options *options) {
    g_autoptr(GPtrArray) lists = words_copy(options->architectures);
    if (!lists->len)
        words_add(lists, options->arch);
    g_autoptr(GArray) targets = arch_targets_parse(lists);
    Words *names = words_new();
    for (guint i = 0; i < targets->len; i++)
        words_add(names, g_array_index(targets, ArchTarget, i).arch.name);
    return names;
}

Options *with_own_macros(const Options *options) {
    Options *copy = g_memdup2(options, sizeof *options);
    copy->macros = words_copy(options->macros);
    copy->nvcc_flags = words_copy(options->nvcc_flags);
    return copy;
}

void define_tuned_macro(Options *options, const char *macro) {
    g_autofree char *name = macro_name(macro);
    words_addf(options->macros, "-U%s", name);
    words_addf(options->macros, "-D%s", macro);
    words_addf(options->nvcc_flags, "--define-macro=%s", macro);
}

bool tuning_reaches(const Options *options, const char *source, const Arch *arch) {
    g_autoptr(GArray) entries = tuning_read_for(options->tuning, source);
    for (guint i = 0; i < entries->len; i++) {
        const TuningEntry *entry = &g_array_index(entries, TuningEntry, i);
        if (entry->macros->len || (arch && g_str_equal(entry->arch, arch->name)))
            return true;
    }
    return false;
}

typedef void MacroUse(const char *macro, const TuningEntry *entry, void *context);

// One host half serves all architectures, so they share their macros, and the latest comes last.
static void for_each_macro(const Options *options, const char *source, MacroUse *use,
                           void *context) {
    g_autoptr(GArray) entries = tuning_read_for(options->tuning, source);
    g_autoptr(GPtrArray) architectures = built_architectures(options);
    for (guint i = 0; i < architectures->len * entries->len; i++) {
        const TuningEntry *entry = &g_array_index(entries, TuningEntry, i % entries->len);
        if (g_str_equal(entry->arch, word_at(architectures, i / entries->len)))
            for (guint j = 0; j < entry->macros->len; j++)
                use(word_at(entry->macros, j), entry, context);
    }
}

static void add_to_options(const char *macro, G_GNUC_UNUSED const TuningEntry *entry,
                           void *options) {
    define_tuned_macro(options, macro);
}

const Options *with_tuned_macros(const Options *options, const char *source, Words *dependencies) {
    if (!options->tuning)
        return options;
    words_add(dependencies, options->tuning);
    Options *tuned = with_own_macros(options);
    for_each_macro(options, source, add_to_options, tuned);
    return tuned;
}

static void add_if_for_launch(const char *macro, const TuningEntry *entry, void *values) {
    g_autofree char *name = macro_name(macro);
    if (words_contain(entry->launch_macros, name) && macro[strlen(name)])
        json_object_set_new(values, name, json_integer(strtoll(macro + strlen(name) + 1, NULL, 0)));
}

void add_launch_macros(json_t *interface, const char *source, const Options *options) {
    if (!options->tuning)
        return;
    json_t *values = json_object();
    for_each_macro(options, source, add_if_for_launch, values);
    json_object_set_new(json_array_get(interface, 0), "macros", values);
}

typedef struct {
    const char *source;
    const Options *options;
    const Arch *arch;
    Words *dependencies;
    const char *nvcc_ptx; // once an entry has needed it
} Marker;

static char *entry_title(const Options *options, const TuningEntry *entry) {
    g_autofree char *file = g_path_get_basename(options->tuning);
    return g_strdup_printf("%s: [%s]", file, entry->label);
}

static LLVMValueRef tuned_kernel(LLVMModuleRef module, const TuningEntry *entry) {
    LLVMValueRef kernel = LLVMGetNamedFunction(module, entry->symbol);
    return kernel && !LLVMIsDeclaration(kernel) ? kernel : NULL;
}

static void mark_kernel(Marker *marker, LLVMModuleRef module, const TuningEntry *entry) {
    g_autofree char *name = entry_title(marker->options, entry);
    LLVMValueRef kernel = tuned_kernel(module, entry);
    if (!kernel) {
        warn("%s: %s no longer has the kernel %s; tune it again, or remove the entry", name,
             entry->source, demangle(entry->symbol));
        return;
    }
    if (entry->recipe.has[KNOB_FRONTEND] && !marker->nvcc_ptx && !marker->options->relocatable)
        marker->nvcc_ptx = bytes_text(
            nvcc_ptx_stage(marker->source, marker->options, marker->arch, marker->dependencies));
    give_recipe(kernel, &entry->recipe, marker->nvcc_ptx);
    set_mark(kernel, MARK_MEASURED, entry->fingerprint);
    set_mark(kernel, MARK_ENTRY, name);
}

GBytes *mark_tuned_kernels(GBytes *bitcode, const char *source, const Options *options,
                           const Arch *arch, Words *dependencies) {
    if (!options->tuning || options->device_debug)
        return bitcode;
    g_autoptr(GArray) entries = tuning_read_for(options->tuning, source);
    Marker marker = {source, options, arch, dependencies};
    LLVMModuleRef module = NULL;
    for (guint i = 0; i < entries->len; i++) {
        const TuningEntry *entry = &g_array_index(entries, TuningEntry, i);
        if (!g_str_equal(entry->arch, arch->name))
            continue;
        module = module ? module : module_parse(context_new(), bitcode, source);
        mark_kernel(&marker, module, entry);
    }
    return module ? module_bitcode(module) : bitcode;
}

// Gives those of the architecture's entries that are neither for `source` nor for any file that is
// there. `*is_first` tells whether the first of the others is for `source`.
static GArray *lost_entries(const char *path, const char *source, const Arch *arch,
                            bool *is_first) {
    GArray *entries = tuning_read(path);
    *is_first = false;
    for (guint i = entries->len; i-- > 0;) {
        const TuningEntry *entry = &g_array_index(entries, TuningEntry, i);
        const bool is_wanted = g_str_equal(entry->arch, arch->name);
        g_autofree char *found = is_wanted ? tuned_source_path(path, entry) : NULL;
        *is_first = found ? is_same_file(found, source) : *is_first;
        if (!is_wanted || found || is_entry_for(path, entry, source))
            g_array_remove_index(entries, i);
    }
    return entries;
}

// No step sees all sources. So a source speaks up for the kernels that it has, and one for the
// rest.
void report_lost_entries(GBytes *bitcode, const char *source, const Options *options,
                         const Arch *arch) {
    bool is_first = false;
    g_autoptr(GArray) lost = lost_entries(options->tuning, source, arch, &is_first);
    LLVMModuleRef module = lost->len ? module_parse(context_new(), bitcode, source) : NULL;
    for (guint i = 0; i < lost->len; i++) {
        const TuningEntry *entry = &g_array_index(lost, TuningEntry, i);
        if (tuned_kernel(module, entry))
            warn("%s: %s is gone, so %s is built untuned; if it moved to %s, correct `source`",
                 entry_title(options, entry), entry->source, demangle(entry->symbol), source);
        else if (is_first)
            warn("%s: %s is gone; correct `source`, or remove the entry",
                 entry_title(options, entry), entry->source);
    }
}

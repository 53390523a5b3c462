#include "inspect/kernels.h"

#include "inspect/dump_reader.h"
#include "inspect/origin.h"
#include "inspect/text.h"
#include "support/fail.h"

enum { USUAL_BLOCK_SIZE = 256 };

static void add_occupancy(Kernel *kernel, const Request *request) {
    gint64 *figures = kernel->figures;
    const gint64 bound = figures[MAX_THREADS];
    gint64 block_size = bound == UNKNOWN ? USUAL_BLOCK_SIZE : bound;
    if (request->block_size)
        block_size = bound == UNKNOWN ? request->block_size : MIN(bound, request->block_size);
    kernel->launch =
        (Launch){kernel->dump->arch.number, block_size, figures[REGISTERS],
                 figures[SHARED_BYTES] + request->dynamic_shared, figures[NAMED_BARRIERS]};
    Occupancy occupancy;
    if (figures[REGISTERS] == UNKNOWN || !occupancy_of(&kernel->launch, &occupancy))
        return;
    figures[BLOCK_SIZE] = block_size;
    figures[BLOCKS_PER_SM] = occupancy.blocks;
    figures[OCCUPANCY] = occupancy.percent;
    kernel->limit = occupancy.limit;
}

static int compare_signatures(const void *left, const void *right) {
    const Kernel *a = *(Kernel *const *)left;
    const Kernel *b = *(Kernel *const *)right;
    const int by_name = strcmp(a->name, b->name);
    const int order = by_name ? by_name : strcmp(a->signature, b->signature);
    return order ? order : strcmp(a->symbol, b->symbol);
}

// Even signatures repeat, as they leave out anonymous namespaces.
static void label_overloads(GPtrArray *kernels) {
    g_ptr_array_sort(kernels, compare_signatures);
    for (guint i = 1, repeat = 1; i < kernels->len; i++) {
        Kernel *earlier = kernels->pdata[i - 1];
        Kernel *kernel = kernels->pdata[i];
        repeat = g_str_equal(earlier->signature, kernel->signature) ? repeat + 1 : 1;
        if (!g_str_equal(earlier->name, kernel->name))
            continue;
        earlier->label = earlier->label == earlier->name ? earlier->signature : earlier->label;
        kernel->label =
            repeat > 1 ? g_strdup_printf("%s #%u", kernel->signature, repeat) : kernel->signature;
    }
}

static char *without_template_arguments(const Kernel *kernel) {
    return g_strndup(kernel->name, strcspn(kernel->name, "<"));
}

static void place_in_source(Kernel *kernel, SourceText *source) {
    // Line information may name the file without its folder.
    if (kernel->place.line && !strchr(kernel->place.file, '/') &&
        g_str_equal(strrchr(source->path, '/') + 1, kernel->place.file))
        kernel->place.file = source->path;
    if (kernel->place.line)
        return;
    g_autofree char *name = without_template_arguments(kernel);
    const char *colon = strrchr(name, ':');
    kernel->place = (Place){source->path, find_kernel_in_source(source, colon ? colon + 1 : name)};
}

bool kernel_matches(const Kernel *kernel, const char *pattern) {
    g_autofree char *plain = without_template_arguments(kernel);
    const char *const names[] = {kernel->label, plain, kernel->name, kernel->signature,
                                 kernel->symbol};
    g_autoptr(GPatternSpec) glob = g_pattern_spec_new(pattern);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_pattern_spec_match_string(glob, names[i]))
            return true;
    return false;
}

static void add_selected(GPtrArray *selected, Dump *dump, const Request *request) {
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    g_autoptr(GPtrArray) kernels =
        read_dump(dump, request->includes_functions ? functions : nullptr);
    if (request->arch && !g_str_equal(dump->arch.name, arch_parse(request->arch).name))
        return;
    label_overloads(kernels);
    label_overloads(functions);
    g_ptr_array_extend(kernels, functions, nullptr, nullptr);
    g_autofree char *path = find_source_of(dump);
    SourceText *source = source_text_of(dump, path);
    for (guint i = 0; i < kernels->len; i++) {
        Kernel *kernel = kernels->pdata[i];
        if (request->kernel && !kernel_matches(kernel, request->kernel))
            continue;
        if (source)
            place_in_source(kernel, source);
        if (!kernel->is_function)
            add_occupancy(kernel, request);
        g_ptr_array_add(selected, kernel);
    }
}

static int compare_arches(const Dump *a, const Dump *b) {
    return a->arch.number != b->arch.number ? a->arch.number - b->arch.number
                                            : a->arch.suffix - b->arch.suffix;
}

static int compare_kernels(const void *left, const void *right) {
    const Kernel *a = *(Kernel *const *)left;
    const Kernel *b = *(Kernel *const *)right;
    const int by_source = strcmp(a->dump->label, b->dump->label);
    const int order = by_source ? by_source : strcmp(a->label, b->label);
    return order ? order : compare_arches(a->dump, b->dump);
}

int compare_by_dump(const void *left, const void *right) {
    const Dump *a = (*(Kernel *const *)left)->dump;
    const Dump *b = (*(Kernel *const *)right)->dump;
    const int by_source = strcmp(a->label, b->label);
    return by_source ? by_source : compare_arches(a, b);
}

GPtrArray *read_kernels(const GPtrArray *dumps, const Request *request) {
    GPtrArray *kernels = g_ptr_array_new();
    for (guint i = 0; i < dumps->len; i++)
        add_selected(kernels, dumps->pdata[i], request);
    if (kernels->len == 0 && (request->kernel || request->arch))
        fail("no kernel matches '%s'%s%s; 'gpu-inspect report' lists them, and * matches any text",
             request->kernel ? request->kernel : "*", request->arch ? " for " : "",
             request->arch ? request->arch : "");
    g_ptr_array_sort(kernels, compare_kernels);
    return kernels;
}

char *kernel_key(const char *label, const char *source, const char *arch) {
    return g_strjoin("\n", label, source, arch, NULL);
}

char *key_of(const Kernel *kernel) {
    return kernel_key(kernel->label, kernel->dump->label, kernel->dump->arch.name);
}

char *kernel_location(const Kernel *kernel) {
    const Dump *dump = kernel->dump;
    if (!kernel->place.line)
        return g_strdup(dump->label);
    g_autofree char *file = g_path_get_basename(kernel->place.file);
    g_autofree char *name = printable(file);
    const bool is_own = g_str_has_suffix(dump->source, name);
    return is_own ? g_strdup_printf("%s:%u", dump->label, kernel->place.line)
                  : g_strdup_printf("%s:%u in %s", name, kernel->place.line, dump->label);
}

char *kernel_title(const Kernel *kernel) {
    g_autofree char *location = kernel_location(kernel);
    return g_strdup_printf("%s (%s, %s)", kernel->label, location, kernel->dump->arch.name);
}

Words *toolchain_of(const GPtrArray *kernels) {
    Words *tools = words_new();
    for (guint i = 0; i < kernels->len; i++) {
        const Dump *dump = ((const Kernel *)kernels->pdata[i])->dump;
        const char *const both[] = {dump->compiler, dump->assembler};
        for (size_t j = 0; j < G_N_ELEMENTS(both); j++)
            if (both[j] && !words_contain(tools, both[j]))
                words_add(tools, both[j]);
    }
    words_sort(tools);
    return tools;
}

char *toolchain_change(const Words *old, const Words *new) {
    if (old->len == 0 || new->len == 0)
        return NULL;
    g_autofree char *before = g_strjoinv(", ", (char **)old->pdata);
    g_autofree char *after = g_strjoinv(", ", (char **)new->pdata);
    return g_str_equal(before, after)
               ? NULL
               : g_strdup_printf("The toolchain changed from %s to %s.", printable(before), after);
}

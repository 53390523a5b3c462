#include "tune/variant_build.h"

#include "pack/kernel_name.h"
#include "recipes/fingerprint.h"
#include "recipes/marks.h"
#include "support/fail.h"
#include "units/units.h"

// Up to this many cost little, and staying makes the measured cubin the very one of a real build.
enum { FEW_KERNELS = 4 };

// A template's name alone serves too, since macros may set its arguments.
static bool is_named(const char *symbol, const char *wanted) {
    const KernelName names = kernel_name_of(symbol);
    return g_str_equal(symbol, wanted) || kernel_answers_to(&names, wanted);
}

static char *signatures_of(const Words *symbols) {
    g_autoptr(GPtrArray) signatures = words_new();
    for (guint i = 0; i < symbols->len; i++)
        words_add(signatures, kernel_name_of(word_at(symbols, i)).signature);
    return signatures->len ? g_strjoinv("; ", (char **)signatures->pdata) : g_strdup("none");
}

static char *find_kernel(const Words *symbols, const VariantBuild *build) {
    const Search *search = build->search;
    g_autoptr(GPtrArray) named = words_new();
    for (guint i = 0; i < symbols->len; i++)
        if (is_named(word_at(symbols, i), search->kernel))
            words_add(named, word_at(symbols, i));
    if (named->len != 1)
        fail("%s: %s has %s kernel %s; set `kernel` to one of these: %s", build->order.subject,
             search->source_path, named->len ? "more than one" : "no", search->kernel,
             signatures_of(named->len ? named : symbols));
    return g_strdup(word_at(named, 0));
}

// A lone kernel is not built as a unit, and so could come out otherwise.
static void add_idle_kernel(LLVMModuleRef module) {
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMValueRef kernel = LLVMAddFunction(
        module, "gpu_tune_idle", LLVMFunctionType(LLVMVoidTypeInContext(context), NULL, 0, false));
    LLVMSetFunctionCallConv(kernel, LLVMPTXKernelCallConv);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, kernel, ""));
    LLVMBuildRetVoid(builder);
    LLVMDisposeBuilder(builder);
}

// It is the same for all of a source's searches, and so is built once.
static GBytes *probe_for(LLVMModuleRef module, const char *first_kernel) {
    LLVMValueRef kernel = LLVMGetNamedFunction(module, first_kernel);
    const Recipe recipe = recipe_parse("ptxas-level=1", first_kernel);
    give_recipe(kernel, &recipe, NULL);
    GBytes *probe = module_bitcode(module);
    remove_marks(kernel);
    return probe;
}

// Where a module is built by units, a kernel's code owes nothing to the others.
static void set_kernel_apart(VariantBuild *build, LLVMModuleRef module) {
    g_autoptr(GPtrArray) kernels = divisible_kernels(module);
    if (!kernels || kernels->len <= FEW_KERNELS)
        return;
    build->probe = probe_for(module, word_at(kernels, 0));
    for (guint i = 0; i < kernels->len; i++)
        if (!g_str_equal(word_at(kernels, i), build->symbol))
            LLVMDeleteFunction(LLVMGetNamedFunction(module, word_at(kernels, i)));
    add_idle_kernel(module);
    module_run_passes(module, "globaldce", NULL);
    build->alone = module_bitcode(module);
}

static void survey_kernels(VariantBuild *build) {
    LLVMContextRef context = context_new();
    LLVMModuleRef module = module_parse(context, build->linked.bytes, build->search->source_path);
    const Fingerprinter fingerprinter = fingerprinter_new(module);
    g_autoptr(GPtrArray) symbols = words_new();
    FOR_EACH_FUNCTION(function, module)
        if (is_kernel(function) && !LLVMIsDeclaration(function))
            words_add(symbols, value_name(function));
    build->symbol = find_kernel(symbols, build);
    build->fingerprints = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < symbols->len; i++)
        if (build->variant->macros->len || g_str_equal(word_at(symbols, i), build->symbol))
            g_hash_table_insert(build->fingerprints, g_strdup(word_at(symbols, i)),
                                g_strdup(fingerprint_of(&fingerprinter, word_at(symbols, i)).hex));
    if (fingerprinter.parts)
        set_kernel_apart(build, module);
    LLVMContextDispose(context);
}

void build_variant(void *variant_build) {
    VariantBuild *build = variant_build;
    build->linked =
        make_linked(&build->order, build->search->source_path, build->search->libraries);
    if (build->linked.bytes)
        survey_kernels(build);
}

void require_others_unchanged(const VariantBuild *build, const VariantBuild *by_default) {
    GHashTableIter kernels;
    g_hash_table_iter_init(&kernels, by_default->fingerprints);
    for (void *symbol = NULL, *usual = NULL; g_hash_table_iter_next(&kernels, &symbol, &usual);)
        if (!g_str_equal(symbol, by_default->symbol) &&
            g_strcmp0(usual, g_hash_table_lookup(build->fingerprints, symbol)) != 0)
            fail("%s: the macros also change %s, which nothing would check; give that kernel "
                 "macros or a file of its own",
                 build->order.subject, kernel_name_of(symbol).signature);
}

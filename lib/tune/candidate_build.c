#include "tune/candidate_build.h"

#include "inspect/occupancy.h"
#include "pack/image.h"
#include "pack/kernel_name.h"
#include "recipes/marks.h"
#include "support/digest.h"
#include "support/fail.h"
#include "support/file.h"

CandidateBuild *candidate_build_new(const VariantBuild *variant, const char *recipe) {
    CandidateBuild *build = g_new0(CandidateBuild, 1);
    build->variant = variant;
    build->candidate = (Candidate){variant->variant->macros, recipe, variant->symbol,
                                   g_hash_table_lookup(variant->fingerprints, variant->symbol),
                                   .shape = variant->variant->shape};
    return build;
}

// The front end gives an ordinary build's kernel the same marks. Here one parse serves all recipes.
static GBytes *marked(const VariantBuild *variant, const Recipe *recipe, GBytes *nvcc_ptx) {
    LLVMContextRef context = context_new();
    LLVMModuleRef module = module_parse(
        context, variant->alone ? variant->alone : variant->linked.bytes, variant->order.subject);
    give_recipe(LLVMGetNamedFunction(module, variant->symbol), recipe,
                nvcc_ptx ? bytes_text(nvcc_ptx) : NULL);
    GBytes *bitcode = module_bitcode(module);
    LLVMContextDispose(context);
    return bitcode;
}

// Whether ptxas's options can reach one kernel depends on the rest of its file, not on the options.
static const char *obstacle_to_ptxas_options(const VariantBuild *variant, const Recipe *recipe) {
    g_autoptr(GPtrArray) flags = recipe_ptxas_flags(recipe);
    Order order = variant->order;
    order.is_probe = true;
    return variant->probe && flags->len ? make_cubin(&order, variant->probe).skipped : NULL;
}

void build_candidate(void *candidate_build) {
    CandidateBuild *build = candidate_build;
    const VariantBuild *variant = build->variant;
    const Search *search = variant->search;
    const Recipe recipe = recipe_parse(build->candidate.recipe, search->origin);
    Order order = variant->order;
    order.subject =
        g_strdup_printf("%s with %s", search->origin, candidate_label(&build->candidate));
    const Product by_nvcc =
        recipe.has[KNOB_FRONTEND] ? make_nvcc_ptx(&order, search->source_path) : (Product){0};
    build->cubin.skipped =
        by_nvcc.skipped ? by_nvcc.skipped : obstacle_to_ptxas_options(variant, &recipe);
    if (build->cubin.skipped)
        return;
    g_autoptr(GBytes) linked = marked(variant, &recipe, by_nvcc.bytes);
    build->cubin = make_cubin(&order, linked);
}

static const ImageKernel *kernel_in_cubin(const CandidateBuild *build) {
    const char *subject = build->variant->order.subject;
    const Image image = read_cubin(subject, build->cubin.bytes);
    for (guint i = 0; i < image.kernels->len; i++)
        if (g_str_equal(((ImageKernel *)image.kernels->pdata[i])->symbol, build->candidate.symbol))
            return image.kernels->pdata[i];
    fail("%s: its cubin lacks %s", subject, build->candidate.symbol);
}

static gint64 largest_block(const CandidateBuild *build, const Arch *arch) {
    const ImageKernel *kernel = kernel_in_cubin(build);
    const gint64 bound = thread_bound_of(kernel);
    Launch launch = {arch->number, bound ? bound : MOST_THREADS, kernel->machine.registers};
    for (Occupancy occupancy; occupancy_of(&launch, &occupancy) && !occupancy.blocks;)
        launch.block_size -= WARP_SIZE;
    return launch.block_size;
}

void keep_block_sizes(CandidateBuild *build, const CandidateBuild *plain, const Arch *arch) {
    if (build->cubin.skipped || plain->cubin.skipped)
        return;
    const gint64 own = largest_block(build, arch);
    const gint64 usual = largest_block(plain, arch);
    if (own < usual)
        build->cubin.skipped = g_strdup_printf(
            "its registers allow blocks of %ld threads, not %ld; __launch_bounds__ would permit it",
            own, usual);
}

static void require_fitting_arguments(const ImageKernel *kernel, const Search *search) {
    const GArray *sizes = search->argument_sizes;
    const char *signature = kernel_name_of(kernel->symbol).signature;
    if (kernel->parameters->len != sizes->len)
        fail("%s: %s takes %u arguments, but `arguments` has %u", search->origin, signature,
             kernel->parameters->len, sizes->len);
    for (guint i = 0; i < sizes->len; i++) {
        const guint taken = g_array_index(kernel->parameters, PackParameter, i).size;
        if (taken != g_array_index(sizes, guint, i))
            fail("%s: argument %u of %s has %u bytes, but `arguments` gives it %u", search->origin,
                 i + 1, signature, taken, g_array_index(sizes, guint, i));
    }
}

char *machine_code_key(const CandidateBuild *build) {
    const ImageKernel *kernel = kernel_in_cubin(build);
    require_fitting_arguments(kernel, build->variant->search);
    const MachineCode *machine = &kernel->machine;
    return g_strdup_printf("%s %s %u %u %u", digest_of(machine->code.next, machine->code.left).hex,
                           digest_of(&build->candidate.shape, sizeof(Shape)).hex,
                           machine->registers, machine->stack_bytes, kernel->entry.shared_bytes);
}

static const char *symbol_of_variable(const Image *image, const char *name, const Search *search) {
    for (guint i = 0; i < image->variables->len; i++)
        if (g_str_equal(plain_name_of(image->variables->pdata[i]), name))
            return image->variables->pdata[i];
    fail("%s: %s has no __device__ or __constant__ variable %s; remove its line", search->origin,
         search->source_path, name);
}

void resolve_variables(const CandidateBuild *by_default) {
    const Search *search = by_default->variant->search;
    const Image image = read_cubin(search->origin, by_default->cubin.bytes);
    for (guint i = 0; i < search->study.fields->len; i++) {
        Field *field = &g_array_index(search->study.fields, Field, i);
        if (field->variable)
            field->variable = symbol_of_variable(&image, field->name, search);
    }
}

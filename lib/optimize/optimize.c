#include "optimize/optimize.h"

#include "optimize/batch_loops.h"
#include "optimize/block_copies.h"
#include "optimize/crowded_loops.h"
#include "optimize/half_pairs.h"
#include "optimize/hidden_counters.h"
#include "optimize/inline_asm.h"
#include "optimize/local_alignment.h"
#include "optimize/loop_hints.h"
#include "optimize/matrix_spaces.h"
#include "optimize/parameters.h"
#include "optimize/partial_shuffles.h"
#include "optimize/partial_unrolling.h"
#include "optimize/pinned_sines.h"
#include "optimize/private_arrays.h"
#include "optimize/recipe_hints.h"
#include "optimize/register_limit.h"
#include "optimize/restrict_barriers.h"
#include "optimize/shared_offsets.h"
#include "optimize/signed_overflow.h"
#include "optimize/undefined_operands.h"
#include "optimize/volatile_locals.h"
#include "optimize/wide_accesses.h"
#include "recipes/marks.h"

enum { MAX_UNROLL_ROUNDS = 5 };

// clang-format off
#define COMBINE "instcombine<no-verify-fixpoint>"
#define TIDY "simplifycfg<switch-range-to-icmp>"

// Nearly every call is inlined, so helpers get only the cheap passes, and kernels the rest, once.
static const char inlining[] =
    "function(lower-expect,sroa,simplifycfg<bonus-inst-threshold=4>,early-cse),globalopt,"
    "cgscc(inline,function(sroa,early-cse,instsimplify,simplifycfg)),globaldce";

static const char interprocedural_passes[] =
    "ipsccp,cgscc(function-attrs,argpromotion),deadargelim,function(nvvm-intr-range)";

// Leaves loops in the form that loops.h needs, as the next two do.
static const char simplification[] =
    COMBINE ",memcpyopt,sroa,early-cse<memssa>,jump-threading,correlated-propagation,"
    TIDY "," COMBINE ",aggressive-instcombine,tailcallelim,reassociate,"
    "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,licm,"
    "simple-loop-unswitch<nontrivial>)," TIDY "," COMBINE ","
    "loop(indvars,loop-deletion,loop-unroll-full),sroa," COMBINE "," TIDY ",loop-simplify";

static const char unrolling[] =
    "loop(loop-unroll-full),sroa,early-cse," COMBINE "," TIDY ","
    "loop(loop-rotate,indvars,loop-deletion),sroa";

static const char memory_passes[] =
    "infer-address-spaces,mldst-motion,gvn,sccp,bdce," COMBINE ",jump-threading,"
    "correlated-propagation,adce,dse,sroa,loop-mssa(licm),"
    "simplifycfg<switch-range-to-icmp;hoist-common-insts;sink-common-insts>," COMBINE ","
    "loop(loop-rotate,loop-deletion)";

static const char finishing[] =
    "lower-constant-intrinsics,correlated-propagation," TIDY ",loop-unroll<O3>,sroa,"
    "early-cse<memssa>,infer-address-spaces,infer-alignment," COMBINE ",loop-mssa(licm),"
    "alignment-from-assumptions,instsimplify,div-rem-pairs,"
    "simplifycfg<switch-range-to-icmp;switch-to-lookup;no-keep-loops;speculate-unpredictables>";
// clang-format on

typedef void Step(LLVMValueRef function, LLVMTargetMachineRef machine);

// LLVM's passes leave an optnone function alone, so it is not in the form that ours need.
static void for_each_definition(LLVMModuleRef module, LLVMTargetMachineRef machine, Step *step) {
    FOR_EACH_FUNCTION(function, module)
        if (!LLVMIsDeclaration(function) && !has_attribute(function, FUNCTION_INDEX, "optnone"))
            step(function, machine);
}

static void prepare(LLVMValueRef function, G_GNUC_UNUSED LLVMTargetMachineRef machine) {
    hint_calls_and_registers(function);
    limit_unroll_counts(function);
    relax_inline_asm(function);
    pin_sines(function);
    wrap_hash_products(function);
    freeze_divisors(function);
    isolate_value_parameters(function);
}

static void match_nvcc_results(LLVMValueRef function, LLVMTargetMachineRef) {
    define_undefined_operands(function);
    wrap_non_index_arithmetic(function);
}

// Unrolling a loop can give the loops inside it constant limits, so that takes a few rounds.
static void keep_data_in_registers(LLVMValueRef function, LLVMTargetMachineRef machine) {
    copy_value_parameters(function);
    relax_argument_copies(function);
    const bool may_exceed_nvcc_registers = has_large_triangular_array(function);
    function_run_passes(function, simplification, machine);
    for (int round = 0; round < MAX_UNROLL_ROUNDS && request_private_array_unrolling(function);
         round++)
        function_run_passes(function, unrolling, machine);
    withdraw_private_array_unrolling(function);
    if (may_exceed_nvcc_registers)
        limit_registers_for_full_block(function);
    expand_block_copies(function);
}

static void finish(LLVMValueRef function, LLVMTargetMachineRef machine) {
    const Recipe recipe = recipe_of(function);
    infer_matrix_spaces(function, machine);
    function_run_passes(function, memory_passes, machine);
    hint_loops(function);
    limit_partial_unrolling(function);
    batch_loops(function, recipe.value[KNOB_BATCH]);
    function_run_passes(function, finishing, machine);
    keep_texture_loops_rolled(function);
    if (!recipe.has[KNOB_HOIST])
        relieve_crowded_loops(function, machine);
    if (!recipe.has[KNOB_VECTORIZE])
        widen_accesses(function);
    join_half_pairs(function);
    fold_shared_offsets(function);
    spread_local_volatility(function);
    if (!recipe.has[KNOB_HOIST])
        hide_strided_counters(function);
    preserve_partial_shuffles(function);
    align_local_arrays(function);
}

static void prepare_for_debugger(LLVMModuleRef module, LLVMTargetMachineRef machine) {
    FOR_EACH_FUNCTION(function, module) {
        if (LLVMIsDeclaration(function))
            continue;
        copy_value_parameters(function);
        align_local_arrays(function);
    }
    module_run_passes(module, "default<O0>", machine);
}

void optimize_module(LLVMModuleRef module, LLVMTargetMachineRef machine, const Options *options) {
    if (options->device_debug) {
        prepare_for_debugger(module, machine);
        return;
    }
    for_each_definition(module, machine, prepare);
    module_run_passes(module, inlining, machine);
    for_each_definition(module, machine, match_nvcc_results);
    module_run_passes(module, interprocedural_passes, machine);
    g_autoptr(GPtrArray) restrict_parameters = g_ptr_array_new();
    FOR_EACH_FUNCTION(function, module)
        expose_restrict_to_barriers(function, restrict_parameters);
    for_each_definition(module, machine, keep_data_in_registers);
    // Finds the restricted pointers that are only read, whose loads may use the read-only cache.
    module_run_passes(module, "cgscc(function-attrs)", machine);
    restore_one_way_restrict(restrict_parameters);
    for_each_definition(module, machine, finish);
    module_run_passes(module, "globalopt,globaldce,constmerge", machine);
}

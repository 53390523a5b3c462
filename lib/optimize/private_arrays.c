#include "optimize/private_arrays.h"

#include "ir/values.h"
#include "optimize/counter.h"
#include "optimize/loop_hints.h"

#define REQUEST_MARK "gpu_stages.private_array"

enum {
    MAX_ARRAY_BYTES = 1024,    // a thread has 255 registers
    MAX_UNROLLED_SIZE = 12000, // instructions, in the loops that one array needs
    MAX_ASKED_TRIPS = 256,
    // Of a loop that shifts its counter, or whose limits are an outer loop's counter.
    GUESSED_TRIPS = 4,
};

// What it takes to make all of one array's indices constant.
typedef struct {
    const GPtrArray *loops; // of the function
    GHashTable *seen;       // values that are done with or pending
    GPtrArray *pending;     // values that must become constant, and addresses in the array
    GHashTable *needed;     // loop -> its trips
} Plan;

static void require(Plan *plan, LLVMValueRef value) {
    if (LLVMIsAConstant(value) || !g_hash_table_add(plan->seen, value))
        return;
    g_ptr_array_add(plan->pending, value);
}

static void require_operands(Plan *plan, LLVMValueRef user, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        require(plan, LLVMGetOperand(user, i));
}

static unsigned estimate_trips(const Counter *counter) {
    if (LLVMGetInstructionOpcode(counter->next) != LLVMAdd || !is_constant_number(counter->start) ||
        !is_constant_number(counter->step) || !is_constant_number(counter->bound) ||
        LLVMIsNull(counter->step))
        return GUESSED_TRIPS;
    double distance = (double)LLVMConstIntGetSExtValue(counter->bound) -
                      (double)LLVMConstIntGetSExtValue(counter->start);
    double trips = ABS(distance / (double)LLVMConstIntGetSExtValue(counter->step));
    return (unsigned)MIN(trips, (double)MAX_UNROLLED_SIZE) + (counter->tested == counter->phi);
}

// Prefers a test against a constant, where the loop has several.
static bool find_best_counter(const Loop *loop, Counter *best) {
    bool found = false;
    for (guint i = 0; i < loop->blocks->len; i++) {
        Counter counter;
        if (find_counter(loop, loop->blocks->pdata[i], &counter) &&
            (!found || LLVMIsAConstant(counter.bound))) {
            *best = counter;
            found = true;
        }
    }
    return found;
}

static bool need_loop(Plan *plan, const Loop *loop) {
    Counter counter = {.stays = LLVMIntEQ};
    if (g_hash_table_contains(plan->needed, loop))
        return true;
    if (unrolling_is_dictated(loop_back_edge(loop)) || !find_best_counter(loop, &counter))
        return false;
    // A loop under `#pragma unroll` is the author's to pay for.
    const bool asked_for = has_loop_hint(loop_back_edge(loop), UNROLL_HINTS "enable");
    const unsigned trips = estimate_trips(&counter);
    g_hash_table_insert(plan->needed, (void *)loop,
                        GUINT_TO_POINTER(asked_for && trips <= MAX_ASKED_TRIPS ? 1 : trips));
    require(plan, counter.start);
    require(plan, counter.step);
    require(plan, counter.bound);
    return true;
}

// Other phis than a header's are taken on trust: their branch often depends on a counter.
static bool resolve_phi(Plan *plan, LLVMValueRef phi) {
    require_operands(plan, phi, LLVMCountIncoming(phi));
    for (guint i = 0; i < plan->loops->len; i++) {
        const Loop *loop = plan->loops->pdata[i];
        if (loop->header == LLVMGetInstructionParent(phi))
            return need_loop(plan, loop);
    }
    return true;
}

// False for a value that is known only at run time, whatever is unrolled.
static bool resolve(Plan *plan, LLVMValueRef value) {
    if (LLVMIsAPHINode(value))
        return resolve_phi(plan, value);
    if (LLVMIsAAllocaInst(value))
        return true;
    if (LLVMIsALoadInst(value)) {
        LLVMValueRef table = LLVMIsAGlobalVariable(base_pointer(LLVMGetOperand(value, 0)));
        if (table && !LLVMIsGlobalConstant(table))
            return false;
    } else if (!is_pure_arithmetic(value)) {
        return false;
    }
    require_operands(plan, value, (unsigned)LLVMGetNumOperands(value));
    return true;
}

static bool derives_address(LLVMValueRef user) {
    return LLVMIsAGetElementPtrInst(user) || LLVMIsAAddrSpaceCastInst(user) ||
           LLVMIsAPHINode(user) || LLVMIsASelectInst(user);
}

// False if the address escapes, so that the array must be in memory anyway.
static bool follow_address(Plan *plan, LLVMValueRef address) {
    FOR_EACH_USER(user, address) {
        if (derives_address(user))
            require(plan, user);
        else if (LLVMIsAMemIntrinsic(user))
            require(plan, LLVMGetOperand(user, COPY_LENGTH));
        else if (LLVMIsAStoreInst(user) ? LLVMGetOperand(user, 0) == address
                                        : LLVMIsACallInst(user) && !LLVMIsAIntrinsicInst(user))
            return false;
    }
    return true;
}

static bool make_plan(Plan *plan, LLVMValueRef array) {
    require(plan, array);
    while (plan->pending->len) {
        LLVMValueRef value = g_ptr_array_steal_index(plan->pending, plan->pending->len - 1);
        if (!resolve(plan, value) || (is_pointer(value) && !follow_address(plan, value)))
            return false;
    }
    return true;
}

static double copies_of(const Plan *plan, LLVMBasicBlockRef block) {
    double copies = 1;
    for (guint i = 0; i < plan->loops->len; i++)
        if (loop_has_block(plan->loops->pdata[i], block))
            copies *=
                MAX(GPOINTER_TO_UINT(g_hash_table_lookup(plan->needed, plan->loops->pdata[i])), 1);
    return copies;
}

static double added_size(const Plan *plan, LLVMValueRef function) {
    double size = 0;
    FOR_EACH_BLOCK(block, function)
        size += (copies_of(plan, block) - 1) * block_size(block);
    return size;
}

static void plan_for(LLVMValueRef array, const GPtrArray *loops, GHashTable *wanted) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
    Plan plan = {loops, seen, pending, needed};
    if (!make_plan(&plan, array) || !g_hash_table_size(needed) ||
        added_size(&plan, function_of(array)) > (double)MAX_UNROLLED_SIZE)
        return;
    for (guint i = 0; i < loops->len; i++)
        if (g_hash_table_contains(needed, loops->pdata[i]))
            g_hash_table_add(wanted, loops->pdata[i]);
}

bool request_private_array_unrolling(LLVMValueRef function) {
    g_autoptr(GPtrArray) loops = find_loops(function);
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    FOR_EACH_IN_BLOCK(array, LLVMGetEntryBasicBlock(function))
        if (LLVMIsAAllocaInst(array) &&
            type_bytes(module_of(array), LLVMGetAllocatedType(array)) <= MAX_ARRAY_BYTES)
            plan_for(array, loops, wanted);
    for (guint i = 0; i < loops->len; i++)
        if (g_hash_table_contains(wanted, loops->pdata[i]))
            set_loop_hints(loop_back_edge(loops->pdata[i]), UNROLL_HINTS "full", REQUEST_MARK,
                           NULL);
    return g_hash_table_size(wanted) > 0;
}

void withdraw_private_array_unrolling(LLVMValueRef function) {
    FOR_EACH_BLOCK(block, function)
        if (has_loop_hint(LLVMGetBasicBlockTerminator(block), REQUEST_MARK))
            set_loop_hints(LLVMGetBasicBlockTerminator(block), NULL);
}

#include "repair/nvptx_workarounds.h"

#include "ir/values.h"
#include "repair/helpers.h"

constexpr unsigned MAX_PERMUTE_DEPTH = 8;
constexpr unsigned MIN_COPY_LOOP_BYTES = 128; // MaxAggrCopySize of NVPTXLowerAggrCopies

// Builds a copy of an i32 or a generic pointer that no analysis sees through.
static LLVMValueRef build_opaque_copy(LLVMBuilderRef builder, LLVMValueRef value) {
    LLVMTypeRef value_type = LLVMTypeOf(value);
    LLVMTypeRef type = LLVMFunctionType(value_type, &value_type, 1, false);
    const char *text = is_pointer(value) ? "mov.b64 $0, $1;" : "mov.b32 $0, $1;";
    const char *constraints = is_pointer(value) ? "=l,l" : "=r,r";
    LLVMValueRef assembly =
        LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints), false, false,
                         LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(builder, type, assembly, &value, 1, "");
}

static bool is_logical_shift(LLVMValueRef value) {
    return has_opcode(value, LLVMShl) || has_opcode(value, LLVMLShr);
}

// The guard is dropped in favour of PTX's clamping, which reads only 32 bits of the count.
//   select (icmp ult i64 %n, 64), (shl %x, %n), 0  ->  select ..., (freeze (shl %x, %n)), 0
static void preserve_shift_guard(LLVMBuilderRef builder, LLVMValueRef select) {
    LLVMValueRef guard = LLVMIsAICmpInst(LLVMGetOperand(select, 0));
    if (!guard || get_integer_width(LLVMGetOperand(guard, 0)) <= 32)
        return;
    for (unsigned i = 1; i <= 2; i++) {
        if (!is_logical_shift(LLVMGetOperand(select, i)))
            continue;
        position_before(builder, select);
        LLVMSetOperand(select, i, LLVMBuildFreeze(builder, LLVMGetOperand(select, i), ""));
    }
}

// Its sign extension becomes a mul.wide.s by a negative constant.
//   shl nsw i32 %x, 31  ->  shl i32 %x, 31
static void wrap_sign_bit_shift(LLVMValueRef shift) {
    LLVMValueRef count = LLVMGetOperand(shift, 1);
    if (LLVMIsAConstant(count) && (!is_constant_number(count) ||
                                   LLVMConstIntGetZExtValue(count) + 1 == get_integer_width(shift)))
        LLVMSetNSW(shift, false);
}

// It becomes a comparison with zero, of the wrong polarity.
//   fptoui half %x to i1  ->  fcmp oge %x, 1.0
static void expand_conversion_to_bool(LLVMBuilderRef builder, LLVMValueRef cast) {
    if (LLVMGetIntTypeWidth(lane_type(LLVMTypeOf(cast))) != 1)
        return;
    position_before(builder, cast);
    LLVMValueRef value = LLVMGetOperand(cast, 0);
    const bool is_signed = LLVMIsAFPToSIInst(cast);
    LLVMValueRef limit = LLVMConstReal(LLVMTypeOf(value), is_signed ? -1 : 1);
    replace_instruction(
        cast, LLVMBuildFCmp(builder, is_signed ? LLVMRealOLE : LLVMRealOGE, value, limit, ""));
}

// Before sm_90 it goes through a float, and rounds twice. Rounding to odd first is exact.
//   sitofp i32 %x to bfloat  ->  fptrunc (ll2f.rz(%x) | is_inexact) to bfloat
static void round_integer_once(LLVMBuilderRef builder, LLVMValueRef cast) {
    LLVMValueRef value = LLVMGetOperand(cast, 0);
    const unsigned width = get_integer_width(value);
    if (LLVMGetTypeKind(LLVMTypeOf(cast)) != LLVMBFloatTypeKind || width <= 24 || width > 64)
        return;
    LLVMContextRef context = LLVMGetValueContext(cast);
    LLVMTypeRef word_type = LLVMInt32TypeInContext(context);
    const bool is_signed = LLVMIsASIToFPInst(cast);
    position_before(builder, cast);
    value = LLVMBuildIntCast2(builder, value, LLVMInt64TypeInContext(context), is_signed, "");
    LLVMValueRef truncated =
        call_intrinsic(builder, is_signed ? "llvm.nvvm.ll2f.rz" : "llvm.nvvm.ull2f.rz", value);
    LLVMValueRef restored =
        call_intrinsic(builder, is_signed ? "llvm.nvvm.f2ll.rz" : "llvm.nvvm.f2ull.rz", truncated);
    LLVMValueRef is_inexact = LLVMBuildICmp(builder, LLVMIntNE, restored, value, "");
    LLVMValueRef bits = LLVMBuildOr(builder, LLVMBuildBitCast(builder, truncated, word_type, ""),
                                    LLVMBuildZExt(builder, is_inexact, word_type, ""), "");
    LLVMValueRef odd = LLVMBuildBitCast(builder, bits, LLVMTypeOf(truncated), "");
    replace_instruction(cast, LLVMBuildFPTrunc(builder, odd, LLVMTypeOf(cast), ""));
}

static void build_copy(LLVMBuilderRef builder, LLVMValueRef access, LLVMValueRef temporary) {
    LLVMValueRef size = LLVMConstInt(LLVMInt64TypeInContext(LLVMGetValueContext(access)),
                                     accessed_bytes(access), false);
    LLVMValueRef address = accessed_address(access);
    const unsigned alignment = LLVMGetAlignment(access);
    const unsigned temporary_alignment = LLVMGetAlignment(temporary);
    position_before(builder, access);
    LLVMValueRef copy =
        LLVMIsALoadInst(access)
            ? LLVMBuildMemCpy(builder, temporary, temporary_alignment, address, alignment, size)
            : LLVMBuildMemCpy(builder, address, alignment, temporary, temporary_alignment, size);
    LLVMTypeRef flag_type = LLVMTypeOf(LLVMGetOperand(copy, COPY_IS_VOLATILE));
    LLVMSetOperand(copy, COPY_IS_VOLATILE, LLVMConstInt(flag_type, !!LLVMGetVolatile(access), 0));
}

// It becomes a forward loop at the store, whatever overlaps or is written in between.
//   store (load [64 x i32], %from), %to  ->  memcpy(%temporary, %from) ; memcpy(%to, %temporary)
static void buffer_aggregate_copy(LLVMBuilderRef builder, LLVMValueRef store) {
    LLVMValueRef load = LLVMIsALoadInst(LLVMGetOperand(store, 0));
    if (!load || LLVMGetNextUse(LLVMGetFirstUse(load)) ||
        accessed_bytes(load) < MIN_COPY_LOOP_BYTES)
        return;
    LLVMValueRef temporary = build_entry_alloca(function_of(store), LLVMTypeOf(load));
    build_copy(builder, load, temporary);
    build_copy(builder, store, temporary);
    LLVMInstructionEraseFromParent(store);
    LLVMInstructionEraseFromParent(load);
}

static void rewrite_instruction(LLVMBuilderRef builder, LLVMValueRef instruction) {
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMSelect:
        preserve_shift_guard(builder, instruction);
        break;
    case LLVMShl:
        wrap_sign_bit_shift(instruction);
        break;
    case LLVMFPToSI:
    case LLVMFPToUI:
        expand_conversion_to_bool(builder, instruction);
        break;
    case LLVMSIToFP:
    case LLVMUIToFP:
        round_integer_once(builder, instruction);
        break;
    case LLVMStore:
        buffer_aggregate_copy(builder, instruction);
        break;
    default:
        break;
    }
}

static bool becomes_permute(LLVMValueRef value) {
    if (LLVMIsAShuffleVectorInst(value))
        return LLVMTypeOf(value) ==
               LLVMVectorType(LLVMInt8TypeInContext(LLVMGetValueContext(value)), 4);
    return calls_function_with_prefix(value, "llvm.nvvm.prmt");
}

static void make_opaque(LLVMBuilderRef builder, LLVMValueRef value) {
    LLVMTypeRef word_type = LLVMInt32TypeInContext(LLVMGetValueContext(value));
    position_before(builder, value);
    LLVMValueRef clone = LLVMInstructionClone(value);
    LLVMInsertIntoBuilder(builder, clone);
    LLVMValueRef word = build_opaque_copy(builder, LLVMBuildBitCast(builder, clone, word_type, ""));
    replace_instruction(value, LLVMBuildBitCast(builder, word, LLVMTypeOf(value), ""));
}

// The known-bits analysis of prmt has no depth limit, and visits both operands.
//   prmt(prmt(...), ...)  ->  asm "mov.b32"(prmt(prmt(...), ...)), at every eighth level
static void limit_permute_depth(LLVMBuilderRef builder, LLVMBasicBlockRef block) {
    g_autoptr(GHashTable) depths = nullptr;
    FOR_EACH_IN_BLOCK(instruction, block) {
        const bool is_permute = becomes_permute(instruction);
        if (!depths && !is_permute)
            continue;
        depths = depths ? depths : g_hash_table_new(nullptr, nullptr);
        unsigned depth = 0;
        for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
            LLVMValueRef operand = LLVMGetOperand(instruction, (unsigned)i);
            depth = MAX(depth, GPOINTER_TO_UINT(g_hash_table_lookup(depths, operand)));
        }
        depth += is_permute;
        if (depth >= MAX_PERMUTE_DEPTH)
            make_opaque(builder, instruction);
        else if (depth)
            g_hash_table_insert(depths, instruction, GUINT_TO_POINTER(depth));
    }
}

// Adds the uses of `pointer` and of the pointers that derive from it to `uses`, in a fixed order.
static void collect_pointer_uses(LLVMValueRef pointer, GPtrArray *uses, GHashTable *visited) {
    FOR_EACH_USE(use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        g_ptr_array_add(uses, use);
        if ((LLVMIsAGetElementPtrInst(user) || LLVMIsAAddrSpaceCastInst(user) ||
             LLVMIsAPHINode(user) || LLVMIsASelectInst(user)) &&
            g_hash_table_add(visited, user))
            collect_pointer_uses(user, uses, visited);
    }
}

// NVPTXLowerArgs takes a byval parameter with such a user for one that is only loaded, and writes
// invalid IR or a store to parameter space. It handles a pointer that escapes.
//   icmp eq ptr %parameter, %other  ->  icmp eq ptr (asm "mov.b64"(%parameter)), %other
static void escape_byval_use(LLVMBuilderRef builder, LLVMUseRef use) {
    LLVMValueRef user = LLVMGetUser(use);
    const bool is_unsupported =
        LLVMIsAStoreInst(user) || LLVMIsAICmpInst(user) || LLVMIsAFreezeInst(user) ||
        LLVMIsAAtomicRMWInst(user) || LLVMIsAAtomicCmpXchgInst(user) ||
        (LLVMIsAMemIntrinsic(user) && use == LLVMGetOperandUse(user, COPY_TARGET));
    for (unsigned i = 0; is_unsupported && i < (unsigned)LLVMGetNumOperands(user); i++) {
        if (use != LLVMGetOperandUse(user, i))
            continue;
        position_before(builder, user);
        LLVMSetOperand(user, i, build_opaque_copy(builder, LLVMGetUsedValue(use)));
    }
}

// NVPTXTagInvariantLoads sends even volatile and atomic loads through the read-only cache.
//   ptr noalias readonly %flag  ->  ptr readonly %flag
static void preserve_ordered_load(LLVMValueRef kernel, unsigned index, LLVMValueRef user) {
    if (LLVMIsALoadInst(user) && !is_plain_access(user))
        LLVMRemoveEnumAttributeAtIndex(kernel, index + 1, attribute_kind("noalias"));
}

static void rewrite_kernel_parameter(LLVMBuilderRef builder, LLVMValueRef kernel, unsigned index) {
    const bool is_byval = has_attribute(kernel, index + 1, "byval");
    if (!is_byval && !has_attribute(kernel, index + 1, "noalias"))
        return;
    g_autoptr(GHashTable) visited = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GPtrArray) uses = g_ptr_array_new();
    collect_pointer_uses(LLVMGetParam(kernel, index), uses, visited);
    for (guint i = 0; i < uses->len; i++)
        if (is_byval)
            escape_byval_use(builder, uses->pdata[i]);
        else
            preserve_ordered_load(kernel, index, LLVMGetUser(uses->pdata[i]));
}

void apply_nvptx_workarounds(LLVMModuleRef module) {
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    FOR_EACH_FUNCTION(function, module) {
        if (LLVMIsDeclaration(function))
            continue;
        FOR_EACH_INSTRUCTION(instruction, function)
            rewrite_instruction(builder, instruction);
        FOR_EACH_BLOCK(block, function)
            limit_permute_depth(builder, block);
        for (unsigned i = 0; is_kernel(function) && i < LLVMCountParams(function); i++)
            rewrite_kernel_parameter(builder, function, i);
    }
    LLVMDisposeBuilder(builder);
}

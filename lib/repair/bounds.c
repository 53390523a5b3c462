#include "repair/bounds.h"

#include "ir/values.h"
#include "support/demangle.h"
#include "support/fail.h"

static const char required[] = "nvvm.reqntid";
static const char allowed[] = "nvvm.maxntid";

// Leaves `sides` as they are if the kernel lacks the attribute.
static void read_sides(LLVMValueRef kernel, const char *attribute, uint32_t sides[3],
                       const char *path) {
    g_autofree char *text = string_attribute(kernel, attribute);
    if (!text)
        return;
    g_auto(GStrv) numbers = g_strsplit(text, ",", 3);
    for (guint i = 0; i < 3; i++) {
        const long side = i < g_strv_length(numbers) ? whole_number(g_strstrip(numbers[i])) : 1;
        if (side < 1 || side > G_MAXUINT16)
            fail("%s: the kernel %s has \"%s\"=\"%s\". Give one to three sides of a block, such as "
                 "\"32,8\".",
                 path, demangle(value_name(kernel)), attribute, text);
        sides[i] = (uint32_t)side;
    }
    // LLVM derives the range of threadIdx from the low 32 bits of the product.
    if ((uint64_t)sides[0] * sides[1] * sides[2] > G_MAXUINT32)
        fail("%s: the kernel %s has \"%s\"=\"%s\": a block has at most 1024 threads", path,
             demangle(value_name(kernel)), attribute, text);
}

// Assumptions at the start also reach the reads in functions that are inlined later.
static void assume_register(LLVMValueRef kernel, const char *name, char axis,
                            LLVMIntPredicate relation, uint32_t side) {
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetValueContext(kernel));
    LLVMValueRef start = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(kernel));
    while (LLVMIsAAllocaInst(start))
        start = LLVMGetNextInstruction(start);
    LLVMPositionBuilderBefore(builder, start);
    g_autofree char *reader = g_strdup_printf("llvm.nvvm.read.ptx.sreg.%s.%c", name, axis);
    LLVMValueRef value = call_intrinsic(builder, reader, NULL);
    LLVMValueRef limit = LLVMConstInt(LLVMTypeOf(value), side, false);
    call_intrinsic(builder, "llvm.assume", LLVMBuildICmp(builder, relation, value, limit, ""));
    LLVMDisposeBuilder(builder);
}

static void require_size(LLVMValueRef kernel, const uint32_t sides[3]) {
    g_autofree char *text = g_strdup_printf("%u,%u,%u", sides[0], sides[1], sides[2]);
    LLVMAddTargetDependentFunctionAttr(kernel, required, text);
    for (int i = 0; i < 3; i++) {
        assume_register(kernel, "ntid", "xyz"[i], LLVMIntEQ, sides[i]);
        assume_register(kernel, "tid", "xyz"[i], LLVMIntULT, sides[i]);
    }
}

void settle_bounds(LLVMValueRef kernel, const BlockSize *size, const char *path) {
    BlockSize own = {0};
    uint32_t most[3] = {0};
    read_sides(kernel, required, own.sides, path);
    read_sides(kernel, allowed, most, path);
    if (!size && !own.sides[0])
        return;
    require_block_fits(size ? size : &own, own.sides, most[0] * most[1] * most[2], path,
                       value_name(kernel));
    // ptxas refuses the two together.
    LLVMRemoveStringAttributeAtIndex(kernel, FUNCTION_INDEX, allowed, sizeof allowed - 1);
    if (size)
        require_size(kernel, size->sides);
}

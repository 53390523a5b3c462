// Gives nvcc's result to operations that C++ leaves undefined and LLVM exploits.
//
//   before                              after
//   shl i32 %x, %n                      select (icmp ult %n, 32), (shl %x, %n), 0
//   ashr i32 %x, %n                     ashr %x, umin(%n, 31)
//   trunc (load i8, !range) to i1       icmp ne (load i8), 0
//   getelementptr nuw %p, i64 %size     getelementptr %p, i64 %size
//   llvm.ctlz(%x, true)                 llvm.ctlz(%x, false)
//   store %x, ptr null                  store volatile %x, ptr null
//   ptr dereferenceable(4) %reference   ptr %reference
#include "dialect/passes.h"
#include "ir/values.h"
#include "support/demangle.h"
#include "support/fail.h"

// PTX reads the low 32 bits of a shift count, and clamps them to the width.
static void clamp_shift(LLVMBuilderRef builder, LLVMValueRef shift) {
    const unsigned width = get_integer_width(shift);
    LLVMValueRef count = LLVMGetOperand(shift, 1);
    if ((width != 32 && width != 64) ||
        (is_constant_number(count) && LLVMConstIntGetZExtValue(count) < width))
        return;
    LLVMTypeRef type = LLVMTypeOf(shift);
    LLVMTypeRef count_type = LLVMInt32TypeInContext(LLVMGetTypeContext(type));
    position_before(builder, shift);
    count = LLVMBuildTrunc(builder, count, count_type, "");
    LLVMValueRef in_range =
        LLVMBuildICmp(builder, LLVMIntULT, count, LLVMConstInt(count_type, width, false), "");
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(shift);
    if (opcode == LLVMAShr)
        count = LLVMBuildSelect(builder, in_range, count,
                                LLVMConstInt(count_type, width - 1, false), "");
    LLVMValueRef result = LLVMBuildBinOp(builder, opcode, LLVMGetOperand(shift, 0),
                                         LLVMBuildZExt(builder, count, type, ""), "");
    if (opcode != LLVMAShr)
        result = LLVMBuildSelect(builder, in_range, result, LLVMConstNull(type), "");
    replace_instruction(shift, result);
}

// cudaMemset with 0xff is a usual way to set an array of bool.
static void test_whole_bool(LLVMBuilderRef builder, LLVMValueRef truncation) {
    LLVMValueRef load = LLVMIsALoadInst(LLVMGetOperand(truncation, 0));
    if (!load || get_integer_width(load) != 8 || get_integer_width(truncation) != 1)
        return;
    remove_metadata(load, "range");
    remove_metadata(load, "noundef");
    position_before(builder, truncation);
    replace_instruction(truncation, LLVMBuildIsNotNull(builder, load, ""));
}

// An index of type size_t may be a negative offset that has wrapped.
static void allow_negative_index(LLVMValueRef address) {
    LLVMValueRef index = LLVMGetOperand(address, (unsigned)LLVMGetNumOperands(address) - 1);
    const bool is_nonnegative = is_constant_number(index) ? LLVMConstIntGetSExtValue(index) >= 0
                                                          : LLVMIsAZExtInst(index) != nullptr;
    if (!is_nonnegative)
        LLVMGEPSetNoWrapFlags(address,
                              LLVMGEPGetNoWrapFlags(address) & ~(LLVMGEPNoWrapFlags)LLVMGEPFlagNUW);
}

static void define_call(LLVMValueRef call, unsigned dereferenceable) {
    if (!LLVMIsAIntrinsicInst(call)) {
        for (unsigned index = 0; index <= LLVMGetNumArgOperands(call); index++)
            LLVMRemoveCallSiteEnumAttribute(call, index, dereferenceable);
    } else if (calls_function_with_prefix(call, "llvm.ctlz.") ||
               calls_function_with_prefix(call, "llvm.cttz.") ||
               calls_function_with_prefix(call, "llvm.abs.")) {
        LLVMSetOperand(call, 1, LLVMConstNull(LLVMTypeOf(LLVMGetOperand(call, 1))));
    }
}

// clang folds `1 << 32` to poison, and the operands from which nvcc computes 0 are lost.
static void reject_poison(LLVMValueRef instruction, const char *source) {
    if (LLVMIsAPHINode(instruction))
        return;
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, (unsigned)i);
        if (LLVMIsPoison(operand) && get_integer_width(operand))
            fail("%s: %s has a constant expression that is undefined, such as a shift by the "
                 "width of its type or a division by zero. Correct it, or build this file with "
                 "GPU_FRONTEND nvcc.",
                 source, demangle(value_name(function_of(instruction))));
    }
}

static void define_instruction(LLVMBuilderRef builder, LLVMValueRef instruction,
                               unsigned dereferenceable) {
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
        clamp_shift(builder, instruction);
        break;
    case LLVMTrunc:
        test_whole_bool(builder, instruction);
        break;
    case LLVMGetElementPtr:
        allow_negative_index(instruction);
        break;
    case LLVMCall:
        define_call(instruction, dereferenceable);
        break;
    case LLVMStore: // to a null pointer, it stops the kernel
        if (LLVMIsAConstantPointerNull(LLVMGetOperand(instruction, 1)))
            LLVMSetVolatile(instruction, true);
        break;
    default:
        break;
    }
}

void define_undefined_behavior(LLVMModuleRef module, const char *source) {
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    const unsigned dereferenceable = attribute_kind("dereferenceable");
    const unsigned null_is_valid = attribute_kind("null_pointer_is_valid");
    FOR_EACH_FUNCTION(function, module) {
        // clang has omitted `nonnull`. LLVM may still assume that no variable is at address 0.
        LLVMRemoveEnumAttributeAtIndex(function, FUNCTION_INDEX, null_is_valid);
        for (unsigned index = 0; index <= LLVMCountParams(function); index++)
            LLVMRemoveEnumAttributeAtIndex(function, index, dereferenceable);
        FOR_EACH_INSTRUCTION(instruction, function) {
            reject_poison(instruction, source);
            define_instruction(builder, instruction, dereferenceable);
        }
    }
    LLVMDisposeBuilder(builder);
}

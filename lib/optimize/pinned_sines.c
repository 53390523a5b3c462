#include "optimize/pinned_sines.h"

#include "ir/values.h"

enum { INACCESSIBLE_MEMORY = 3 << 2 }; // memory(inaccessiblemem: readwrite), as LLVM encodes it

static bool is_sine(LLVMValueRef function) {
    const char *name = value_name(function);
    return (g_str_equal(name, "__nv_sin") || g_str_equal(name, "__nv_cos")) &&
           LLVMGetTypeKind(LLVMGetReturnType(LLVMGlobalGetValueType(function))) ==
               LLVMDoubleTypeKind;
}

// Empty assembly stays where it is if it has a side effect, here on memory that no pointer reaches.
static void pin(LLVMBuilderRef builder, LLVMValueRef value) {
    LLVMContextRef context = LLVMGetValueContext(value);
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMValueRef assembly =
        LLVMGetInlineAsm(LLVMFunctionType(LLVMVoidTypeInContext(context), &type, 1, false), "", 0,
                         "d", 1, true, false, LLVMInlineAsmDialectATT, false);
    LLVMValueRef call =
        LLVMBuildCall2(builder, LLVMGetInlineAsmFunctionType(assembly), assembly, &value, 1, "");
    LLVMAddCallSiteAttribute(
        call, FUNCTION_INDEX,
        LLVMCreateEnumAttribute(context, attribute_kind("memory"), INACCESSIBLE_MEMORY));
    LLVMAddCallSiteAttribute(call, FUNCTION_INDEX,
                             LLVMCreateEnumAttribute(context, attribute_kind("willreturn"), 0));
}

void pin_sines(LLVMValueRef function) {
    if (!is_sine(function))
        return;
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetValueContext(function));
    FOR_EACH_INSTRUCTION(instruction, function) {
        if (LLVMIsAReturnInst(instruction)) {
            LLVMPositionBuilderBefore(builder, instruction);
            pin(builder, LLVMGetOperand(instruction, 0));
        }
    }
    LLVMDisposeBuilder(builder);
}

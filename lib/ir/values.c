#include "ir/values.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>

bool is_pointer(LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

unsigned address_space(LLVMValueRef pointer) {
    LLVMTypeRef type = LLVMTypeOf(pointer);
    return LLVMGetPointerAddressSpace(is_pointer(pointer) ? type : LLVMGetElementType(type));
}

bool is_shared_memory(LLVMValueRef pointer) {
    return address_space(pointer) == SPACE_SHARED;
}

bool is_constant_number(LLVMValueRef value) {
    return LLVMIsAConstantInt(value) && LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind &&
           LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64;
}

LLVMValueRef called_function(LLVMValueRef value) {
    return LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

bool calls_assembly_with(LLVMValueRef value, const char *text) {
    if (!LLVMIsACallInst(value) || !LLVMIsAInlineAsm(LLVMGetCalledValue(value)))
        return false;
    size_t length = 0;
    const char *assembly = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(value), &length);
    return length && g_strstr_len(assembly, (gssize)length, text);
}

static LLVMAttributeRef call_attribute(LLVMValueRef call, const char *name) {
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
    LLVMAttributeRef own = LLVMGetCallSiteEnumAttribute(call, FUNCTION_INDEX, attribute_kind(name));
    return own || !callee
               ? own
               : LLVMGetEnumAttributeAtIndex(callee, FUNCTION_INDEX, attribute_kind(name));
}

bool call_has_attribute(LLVMValueRef call, const char *name) {
    return call_attribute(call, name) != NULL;
}

bool call_touches_memory(LLVMValueRef call) {
    LLVMAttributeRef effects = call_attribute(call, "memory");
    return !effects || LLVMGetEnumAttributeValue(effects) != 0;
}

unsigned get_parameter_index(LLVMValueRef parameter) {
    unsigned index = 0;
    while (LLVMGetParam(LLVMGetParamParent(parameter), index) != parameter)
        index++;
    return index;
}

bool parameter_has_attribute(LLVMValueRef parameter, const char *name) {
    return has_attribute(LLVMGetParamParent(parameter), get_parameter_index(parameter) + 1, name);
}

// Intrinsics without arguments read the hardware's registers.
bool is_pure_arithmetic(LLVMValueRef value) {
    if (LLVMIsAIntrinsicInst(value))
        return LLVMGetNumArgOperands(value) > 0 && call_has_attribute(value, "speculatable") &&
               !call_touches_memory(value);
    return LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) || LLVMIsACmpInst(value) ||
           LLVMIsASelectInst(value) || LLVMIsAGetElementPtrInst(value) || LLVMIsAFreezeInst(value);
}

static bool moves_pointer(LLVMValueRef value) {
    if (!LLVMIsAInstruction(value) && !LLVMIsAConstantExpr(value))
        return false;
    LLVMOpcode opcode =
        LLVMIsAInstruction(value) ? LLVMGetInstructionOpcode(value) : LLVMGetConstOpcode(value);
    return opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast;
}

bool is_index_arithmetic(LLVMValueRef value) {
    switch (LLVMGetInstructionOpcode(value)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMShl:
    case LLVMOr:
    case LLVMSExt:
    case LLVMZExt:
    case LLVMGetElementPtr:
        return true;
    default:
        return false;
    }
}

LLVMValueRef base_pointer(LLVMValueRef pointer) {
    while (moves_pointer(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    return pointer;
}

LLVMValueRef accessed_address(LLVMValueRef instruction) {
    if (LLVMIsAStoreInst(instruction))
        return LLVMGetOperand(instruction, 1);
    return LLVMIsALoadInst(instruction) || LLVMIsAAtomicRMWInst(instruction)
               ? LLVMGetOperand(instruction, 0)
               : NULL;
}

LLVMTypeRef accessed_type(LLVMValueRef access) {
    return LLVMTypeOf(LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) : access);
}

unsigned accessed_bytes(LLVMValueRef access) {
    return (unsigned)LLVMStoreSizeOfType(LLVMGetModuleDataLayout(module_of(access)),
                                         accessed_type(access));
}

Space accessed_space(LLVMValueRef access) {
    return (Space)address_space(accessed_address(access));
}

bool is_plain_access(LLVMValueRef instruction) {
    return (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) &&
           !LLVMGetVolatile(instruction) &&
           LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic;
}

LLVMValueRef offset_pointer(LLVMBuilderRef builder, LLVMValueRef pointer, long long bytes) {
    LLVMContextRef context = LLVMGetValueContext(pointer);
    LLVMValueRef offset =
        LLVMConstInt(LLVMInt64TypeInContext(context), (unsigned long long)bytes, true);
    return LLVMBuildInBoundsGEP2(builder, LLVMInt8TypeInContext(context), pointer, &offset, 1, "");
}

static LLVMValueRef lane_number(LLVMValueRef vector, unsigned lane) {
    return LLVMConstInt(LLVMInt32TypeInContext(LLVMGetValueContext(vector)), lane, false);
}

LLVMValueRef build_vector(LLVMBuilderRef builder, const LLVMValueRef lanes[], unsigned count) {
    LLVMValueRef vector = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(*lanes), count));
    for (unsigned lane = 0; lane < count; lane++)
        vector =
            LLVMBuildInsertElement(builder, vector, lanes[lane], lane_number(vector, lane), "");
    return vector;
}

LLVMValueRef build_lane(LLVMBuilderRef builder, LLVMValueRef vector, unsigned lane) {
    return LLVMBuildExtractElement(builder, vector, lane_number(vector, lane), "");
}

LLVMValueRef call_intrinsic(LLVMBuilderRef builder, const char *name, LLVMValueRef argument) {
    LLVMModuleRef module =
        LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    LLVMValueRef intrinsic =
        LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(name, strlen(name)), NULL, 0);
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(intrinsic), intrinsic, &argument,
                          argument != NULL, "");
}

unsigned long long type_bytes(LLVMModuleRef module, LLVMTypeRef type) {
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(module), type);
}

LLVMTypeRef integer_of_same_size(LLVMModuleRef module, LLVMTypeRef type) {
    return LLVMIntTypeInContext(LLVMGetTypeContext(type), 8 * (unsigned)type_bytes(module, type));
}

unsigned argument_alignment(LLVMValueRef call, unsigned operand) {
    LLVMAttributeRef align =
        LLVMGetCallSiteEnumAttribute(call, operand + 1, attribute_kind("align"));
    return align ? (unsigned)MIN(LLVMGetEnumAttributeValue(align), WIDEST_ACCESS) : 1;
}

void move_to_start(LLVMBuilderRef builder, LLVMValueRef instruction, LLVMBasicBlockRef block) {
    LLVMValueRef first = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(first))
        first = LLVMGetNextInstruction(first);
    LLVMPositionBuilderBefore(builder, first);
    LLVMSetCurrentDebugLocation2(builder, NULL);
    LLVMInstructionRemoveFromParent(instruction);
    LLVMInsertIntoBuilder(builder, instruction);
}

void copy_global_metadata(LLVMValueRef to, LLVMValueRef from) {
    size_t count = 0;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(from, &count);
    for (unsigned i = 0; i < count; i++)
        LLVMGlobalAddMetadata(to, LLVMValueMetadataEntriesGetKind(entries, i),
                              LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
}

void replace_variable(LLVMValueRef variable, LLVMValueRef value, unsigned space) {
    LLVMModuleRef module = LLVMGetGlobalParent(variable);
    LLVMValueRef other = LLVMAddGlobalInAddressSpace(module, LLVMTypeOf(value), "", space);
    LLVMSetInitializer(other, value);
    LLVMSetLinkage(other, LLVMGetLinkage(variable));
    LLVMSetComdat(other, LLVMGetComdat(variable));
    LLVMSetGlobalConstant(other, LLVMIsGlobalConstant(variable));
    LLVMSetExternallyInitialized(other, LLVMIsExternallyInitialized(variable));
    LLVMSetAlignment(other,
                     LLVMPreferredAlignmentOfGlobal(LLVMGetModuleDataLayout(module), variable));
    copy_global_metadata(other, variable);
    g_autofree char *name = g_strdup(value_name(variable));
    LLVMReplaceAllUsesWith(variable, LLVMConstPointerCast(other, LLVMTypeOf(variable)));
    LLVMDeleteGlobal(variable);
    set_value_name(other, name);
}

LLVMValueRef build_entry_alloca(LLVMValueRef function, LLVMTypeRef type) {
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetValueContext(function));
    LLVMPositionBuilderBeforeInstrAndDbgRecords(
        builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
    LLVMSetCurrentDebugLocation2(builder, nullptr);
    LLVMValueRef alloca = LLVMBuildAlloca(builder, type, "");
    LLVMDisposeBuilder(builder);
    return alloca;
}

void position_before(LLVMBuilderRef builder, LLVMValueRef instruction) {
    LLVMPositionBuilderBefore(builder, instruction);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
}

void remove_metadata(LLVMValueRef instruction, const char *kind) {
    LLVMContextRef context = LLVMGetValueContext(instruction);
    LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(context, kind, (unsigned)strlen(kind)),
                    nullptr);
}

bool calls_function_with_prefix(LLVMValueRef value, const char *prefix) {
    LLVMValueRef callee = called_function(value);
    return callee && g_str_has_prefix(value_name(callee), prefix);
}

unsigned get_integer_width(LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0;
}

int find_step_index(LLVMValueRef phi) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef step = LLVMGetIncomingValue(phi, i);
        if ((has_opcode(step, LLVMAdd) || has_opcode(step, LLVMSub)) &&
            LLVMGetOperand(step, 0) == phi)
            return (int)i;
    }
    return -1;
}

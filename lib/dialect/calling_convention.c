// Corrects two errors in clang's calling convention for NVPTX.
//
// A class with a non-trivial copy constructor, move constructor or destructor is passed by address.
// clang copies its bytes, and omits `noalias` for exactly these classes
// (-fpass-by-value-is-noalias):
//   before: call void @f(ptr byval(%struct.Owner) %temporary)
//   after:  call void @f(ptr %temporary)
//
// A union has the LLVM type of one member, and LLVM does not transfer that member's padding:
//   before: define { { i8, i32 } } @f(ptr byval({ { i8, i32 } }) %u)
//   after:  define { { i8, [3 x i8], i32 } } @f(ptr byval({ { i8, [3 x i8], i32 } }) %u)
#include "dialect/passes.h"
#include "ir/signature.h"
#include "ir/values.h"

#include <llvm-c/Target.h>

typedef struct {
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    bool is_cxx;
    GHashTable *transfer_types[2]; // memoizes get_member_type; the index is `in_union`
} AbiLowering;

static LLVMTypeRef get_member_type(const AbiLowering *lowering, LLVMTypeRef type, bool in_union);

static void append_padding(GPtrArray *fields, LLVMContextRef context, unsigned long long bytes) {
    if (bytes)
        g_ptr_array_add(fields, LLVMArrayType2(LLVMInt8TypeInContext(context), bytes));
}

static LLVMTypeRef compute_struct_type(const AbiLowering *lowering, LLVMTypeRef type,
                                       bool in_union) {
    LLVMContextRef context = LLVMGetTypeContext(type);
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(lowering->module);
    const char *name = LLVMGetStructName(type);
    in_union |= name && g_str_has_prefix(name, "union.");
    const unsigned count = LLVMCountStructElementTypes(type);
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    bool changed = false;
    for (unsigned i = 0; i < count; i++) {
        LLVMTypeRef field = LLVMStructGetTypeAtIndex(type, i);
        LLVMTypeRef replacement = get_member_type(lowering, field, in_union);
        changed |= replacement != field;
        g_ptr_array_add(fields, replacement);
        const unsigned long long end =
            LLVMOffsetOfElement(layout, type, i) + type_bytes(lowering->module, field);
        const unsigned long long next = i + 1 < count ? LLVMOffsetOfElement(layout, type, i + 1)
                                                      : type_bytes(lowering->module, type);
        append_padding(fields, context, in_union ? next - end : 0);
    }
    return changed || fields->len > count
               ? LLVMStructTypeInContext(context, (LLVMTypeRef *)fields->pdata, fields->len,
                                         LLVMIsPackedStruct(type))
               : type;
}

static LLVMTypeRef compute_member_type(const AbiLowering *lowering, LLVMTypeRef type,
                                       bool in_union) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMStructTypeKind:
        return compute_struct_type(lowering, type, in_union);
    case LLVMArrayTypeKind:
        return LLVMArrayType2(get_member_type(lowering, LLVMGetElementType(type), in_union),
                              LLVMGetArrayLength2(type));
    case LLVMIntegerTypeKind: // such as the i24 of a bit-field
        return in_union ? integer_of_same_size(lowering->module, type) : type;
    case LLVMX86_FP80TypeKind: // NVPTX has no registers for long double
    case LLVMFP128TypeKind:
        return integer_of_same_size(lowering->module, type);
    default:
        return type;
    }
}

// Returns a type with the layout of `type`, in which no byte of a union is padding.
static LLVMTypeRef get_member_type(const AbiLowering *lowering, LLVMTypeRef type, bool in_union) {
    GHashTable *known = lowering->transfer_types[in_union];
    if (!g_hash_table_contains(known, type))
        g_hash_table_insert(known, type, compute_member_type(lowering, type, in_union));
    return g_hash_table_lookup(known, type);
}

static LLVMTypeRef get_transfer_type(const AbiLowering *lowering, LLVMTypeRef type) {
    const LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind
               ? get_member_type(lowering, type, false)
               : type;
}

// A function and a call have the same attributes, behind different functions of LLVM's.
typedef struct {
    typeof(LLVMGetEnumAttributeAtIndex) *get;
    typeof(LLVMRemoveEnumAttributeAtIndex) *remove;
    typeof(LLVMAddAttributeAtIndex) *add;
} AttributeAccessors;

static const AttributeAccessors function_accessors = {
    LLVMGetEnumAttributeAtIndex, LLVMRemoveEnumAttributeAtIndex, LLVMAddAttributeAtIndex};
static const AttributeAccessors call_accessors = {
    LLVMGetCallSiteEnumAttribute, LLVMRemoveCallSiteEnumAttribute, LLVMAddCallSiteAttribute};

// `owner` is a function or a call. A launch copies the bytes of a kernel's arguments.
static void lower_parameters(const AbiLowering *lowering, LLVMValueRef owner) {
    const bool is_call = LLVMIsACallInst(owner);
    const AttributeAccessors *attributes = is_call ? &call_accessors : &function_accessors;
    LLVMValueRef function = is_call ? called_function(owner) : owner;
    const bool may_pass_address = lowering->is_cxx && !(function && is_kernel(function));
    const unsigned count = is_call ? LLVMGetNumArgOperands(owner) : LLVMCountParams(owner);
    const unsigned byval = attribute_kind("byval");
    for (unsigned index = 1; index <= count; index++) {
        LLVMAttributeRef attribute = attributes->get(owner, index, byval);
        if (!attribute)
            continue;
        LLVMTypeRef type = LLVMGetTypeAttributeValue(attribute);
        const bool is_class = LLVMGetTypeKind(type) == LLVMStructTypeKind &&
                              !LLVMIsLiteralStruct(type); // unlike a pointer to member
        const bool is_trivial = attributes->get(owner, index, attribute_kind("noalias"));
        attributes->remove(owner, index, attribute_kind("noalias"));
        attributes->remove(owner, index, byval);
        if (is_trivial || !is_class || !may_pass_address)
            attributes->add(owner, index,
                            LLVMCreateTypeAttribute(LLVMGetValueContext(owner), byval,
                                                    get_transfer_type(lowering, type)));
    }
}

// Makes the users of `value` read its copy at `address`, and erases it.
static void reload_value(const AbiLowering *lowering, LLVMValueRef value, LLVMValueRef address) {
    LLVMBuilderRef builder = lowering->builder;
    LLVMTypeRef type = LLVMTypeOf(value);
    FOR_EACH_USER(user, value) {
        position_before(builder, user);
        if (LLVMIsAExtractValueInst(user) && LLVMGetNumIndices(user) == 1 &&
            LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            reload_value(lowering, user,
                         LLVMBuildStructGEP2(builder, type, address, *LLVMGetIndices(user), ""));
        } else if (LLVMIsAStoreInst(user)) {
            // The member of a union may be a struct whose own type does not say so.
            LLVMValueRef load =
                LLVMBuildLoad2(builder, get_member_type(lowering, type, true), address, "");
            LLVMSetAlignment(load, 1);
            LLVMSetOperand(user, 0, load);
        }
    }
    if (LLVMGetFirstUse(value)) {
        position_before(builder, value);
        LLVMValueRef load = LLVMBuildLoad2(builder, type, address, "");
        LLVMSetAlignment(load, 1);
        LLVMReplaceAllUsesWith(value, load);
    }
    LLVMInstructionEraseFromParent(value);
}

static void lower_call_result(const AbiLowering *lowering, LLVMValueRef call) {
    LLVMTypeRef type = get_transfer_type(lowering, LLVMTypeOf(call));
    if (type == LLVMTypeOf(call))
        return;
    LLVMValueRef temporary = build_entry_alloca(function_of(call), type);
    position_before(lowering->builder, call);
    LLVMBuildStore(lowering->builder, build_call_with_return_type(lowering->builder, call, type),
                   temporary);
    reload_value(lowering, call, temporary);
}

static void lower_return(const AbiLowering *lowering, LLVMValueRef ret, LLVMTypeRef type) {
    LLVMValueRef value = LLVMGetOperand(ret, 0);
    const bool is_load = LLVMIsALoadInst(value);
    LLVMValueRef address =
        is_load ? LLVMGetOperand(value, 0) : build_entry_alloca(function_of(ret), type);
    position_before(lowering->builder, is_load ? value : ret);
    if (!is_load)
        LLVMBuildStore(lowering->builder, value, address);
    LLVMValueRef load = LLVMBuildLoad2(lowering->builder, type, address, "");
    LLVMSetAlignment(load, LLVMGetAlignment(is_load ? value : address));
    LLVMSetOperand(ret, 0, load);
    if (is_load && !LLVMGetFirstUse(value))
        LLVMInstructionEraseFromParent(value);
}

static void lower_function_result(const AbiLowering *lowering, LLVMValueRef function) {
    LLVMTypeRef original = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    LLVMTypeRef type = get_transfer_type(lowering, original);
    if (type == original)
        return;
    LLVMValueRef replacement = replace_function_return_type(function, type);
    FOR_EACH_BLOCK(block, replacement)
        if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block)))
            lower_return(lowering, LLVMGetBasicBlockTerminator(block), type);
}

// The caller allocates a large result, and nvcc's callee may rely on the alignment of its C++ type,
// which the LLVM type does not show. That alignment divides the size.
static void align_external_result(LLVMValueRef function) {
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    if (!LLVMIsDeclaration(function) || LLVMGetIntrinsicID(function) ||
        LLVMGetTypeKind(type) != LLVMStructTypeKind)
        return;
    const unsigned long long size = type_bytes(LLVMGetGlobalParent(function), type);
    if (size > WIDEST_ACCESS)
        LLVMAddAttributeAtIndex(function, LLVMAttributeReturnIndex,
                                LLVMCreateEnumAttribute(LLVMGetValueContext(function),
                                                        attribute_kind("alignstack"),
                                                        MIN(size & -size, WIDEST_ACCESS)));
}

static void lower_calls(const AbiLowering *lowering, LLVMValueRef function) {
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    FOR_EACH_INSTRUCTION(instruction, function)
        if (LLVMIsACallInst(instruction) && !LLVMIsAIntrinsicInst(instruction))
            g_ptr_array_add(calls, instruction);
    for (guint i = 0; i < calls->len; i++) {
        lower_parameters(lowering, calls->pdata[i]);
        lower_call_result(lowering, calls->pdata[i]);
    }
}

void lower_calling_convention(LLVMModuleRef module, bool is_cxx) {
    g_autoptr(GHashTable) outside_unions = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GHashTable) inside_unions = g_hash_table_new(nullptr, nullptr);
    const AbiLowering lowering = {module,
                                  LLVMCreateBuilderInContext(LLVMGetModuleContext(module)),
                                  is_cxx,
                                  {outside_unions, inside_unions}};
    FOR_EACH_FUNCTION(function, module) {
        lower_parameters(&lowering, function);
        lower_calls(&lowering, function);
    }
    FOR_EACH_FUNCTION(function, module)
        lower_function_result(&lowering, function);
    FOR_EACH_FUNCTION(function, module)
        align_external_result(function);
    LLVMDisposeBuilder(lowering.builder);
}

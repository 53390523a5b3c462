#include "repair/initial_values.h"

#include "ir/values.h"
#include "support/words.h"

// The builder has no place: it only folds constants.
typedef struct {
    LLVMModuleRef module;
    LLVMBuilderRef builder;
} Folder;

static bool has_padding(LLVMModuleRef module, LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind &&
           LLVMGetIntTypeWidth(type) != 8 * type_bytes(module, type);
}

// NVPTX omits the fourth lane of a <3 x i32>, which shifts the fields after it.
static bool has_padding_lanes(LLVMModuleRef module, LLVMTypeRef vector) {
    return LLVMGetVectorSize(vector) * type_bytes(module, LLVMGetElementType(vector)) <
           type_bytes(module, vector);
}

static LLVMValueRef append_padding_lanes(LLVMModuleRef module, LLVMValueRef vector) {
    LLVMTypeRef type = LLVMTypeOf(vector), lane_type = LLVMGetElementType(type);
    g_autoptr(GPtrArray) lanes = g_ptr_array_new();
    while (lanes->len * type_bytes(module, lane_type) < type_bytes(module, type))
        g_ptr_array_add(lanes, lanes->len < LLVMGetVectorSize(type)
                                   ? LLVMGetAggregateElement(vector, lanes->len)
                                   : LLVMConstNull(lane_type));
    return LLVMConstVector((LLVMValueRef *)lanes->pdata, lanes->len);
}

static bool needs_respelling(LLVMModuleRef module, LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMArrayTypeKind:
        return needs_respelling(module, LLVMGetElementType(type));
    case LLVMVectorTypeKind:
        return has_padding(module, LLVMGetElementType(type)) || has_padding_lanes(module, type);
    case LLVMStructTypeKind:
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            if (needs_respelling(module, LLVMStructGetTypeAtIndex(type, i)))
                return true;
        return false;
    default:
        return has_padding(module, type) && LLVMGetIntTypeWidth(type) > 1;
    }
}

static LLVMValueRef packed_lanes(const Folder *folder, LLVMValueRef vector) {
    LLVMTypeRef type = LLVMTypeOf(vector);
    LLVMTypeRef whole = integer_of_same_size(folder->module, type);
    const unsigned long long width = LLVMGetIntTypeWidth(LLVMGetElementType(type));
    LLVMValueRef bits = LLVMConstNull(whole);
    for (unsigned i = 0; i < LLVMGetVectorSize(type); i++) {
        LLVMValueRef lane = LLVMGetAggregateElement(vector, i);
        if (!LLVMIsAConstantInt(lane))
            continue;
        lane = LLVMBuildZExt(folder->builder, lane, whole, "");
        lane = LLVMBuildShl(folder->builder, lane, LLVMConstInt(whole, i * width, false), "");
        bits = LLVMBuildOr(folder->builder, bits, lane, "");
    }
    return bits;
}

static LLVMValueRef respelt(const Folder *folder, LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    const LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (!needs_respelling(folder->module, type) || type_bytes(folder->module, type) == 0)
        return value;
    if (kind == LLVMVectorTypeKind)
        return has_padding(folder->module, LLVMGetElementType(type))
                   ? packed_lanes(folder, value)
                   : append_padding_lanes(folder->module, value);
    if (kind == LLVMIntegerTypeKind)
        return LLVMBuildZExt(folder->builder, value, integer_of_same_size(folder->module, type),
                             "");
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (LLVMValueRef part; (part = LLVMGetAggregateElement(value, parts->len));)
        g_ptr_array_add(parts, respelt(folder, part));
    LLVMValueRef *all = (LLVMValueRef *)parts->pdata;
    return kind == LLVMArrayTypeKind
               ? LLVMConstArray2(LLVMTypeOf(*all), all, parts->len)
               : LLVMConstStructInContext(LLVMGetTypeContext(type), all, parts->len,
                                          LLVMIsPackedStruct(type));
}

// NULL if the variable can stay as it is.
static LLVMValueRef better_value(const Folder *folder, LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    const LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMHalfTypeKind || kind == LLVMBFloatTypeKind)
        return LLVMConstBitCast(value, integer_of_same_size(folder->module, type));
    if (kind == LLVMIntegerTypeKind && LLVMIsUndef(value) && needs_respelling(folder->module, type))
        return LLVMGetUndef(integer_of_same_size(folder->module, type));
    if (kind != LLVMIntegerTypeKind && (LLVMIsUndef(value) || LLVMIsNull(value)))
        return NULL;
    return needs_respelling(folder->module, type) ? respelt(folder, value) : NULL;
}

void respell_initial_values(LLVMModuleRef module) {
    const Folder folder = {module, LLVMCreateBuilderInContext(LLVMGetModuleContext(module))};
    FOR_EACH_VARIABLE(variable, module) {
        LLVMValueRef value = LLVMGetInitializer(variable);
        LLVMValueRef better = value ? better_value(&folder, value) : NULL;
        if (better)
            replace_variable(variable, better, address_space(variable));
    }
    LLVMDisposeBuilder(folder.builder);
}

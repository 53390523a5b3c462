// clang puts every const variable in constant memory, and nvcc only the __constant__ ones. There
// are just 64 KB of it, and a warp reads it one address at a time, which is slow for a lookup
// table.
#include "dialect/passes.h"
#include "ir/values.h"

#include <llvm-c/DebugInfo.h>

// A variable's debug expression names its address space; without one, the back end supplies that.
static void forget_debug_space(LLVMValueRef variable) {
    LLVMModuleRef module = LLVMGetGlobalParent(variable);
    size_t count = 0;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(variable, &count);
    for (unsigned i = 0; i < count; i++) {
        LLVMMetadataRef node = LLVMValueMetadataEntriesGetMetadata(entries, i);
        if (LLVMGetMetadataKind(node) != LLVMDIGlobalVariableExpressionMetadataKind)
            continue;
        LLVMDIBuilderRef builder = LLVMCreateDIBuilder(module);
        LLVMReplaceMDNodeOperandWith(LLVMMetadataAsValue(LLVMGetModuleContext(module), node), 1,
                                     LLVMDIBuilderCreateExpression(builder, NULL, 0));
        LLVMDisposeDIBuilder(builder);
    }
    LLVMDisposeValueMetadataEntries(entries);
}

void move_tables_to_global_memory(LLVMModuleRef module, GHashTable *declared_constant) {
    FOR_EACH_VARIABLE(variable, module) {
        if (address_space(variable) != SPACE_CONSTANT || LLVMIsDeclaration(variable) ||
            g_hash_table_contains(declared_constant, variable))
            continue;
        forget_debug_space(variable);
        replace_variable(variable, LLVMGetInitializer(variable), SPACE_GLOBAL);
    }
}

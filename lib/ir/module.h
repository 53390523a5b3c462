// LLVM modules: starting LLVM, reading and writing them, and questions that every stage asks.
#pragma once

#include "ir/errors.h"

#include <glib.h>
#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

#define NVPTX_TRIPLE "nvptx64-nvidia-cuda"

// Each loop reads the next element first, so the body may delete the current one.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarators
#define FOR_EACH_IN(type, name, first, next)                                                       \
    for (type name = (first), name##_next = name ? next(name) : NULL; name;                        \
         name = name##_next, name##_next = name ? next(name) : NULL)
// NOLINTEND(bugprone-macro-parentheses)
#define FOR_EACH_FUNCTION(name, module)                                                            \
    FOR_EACH_IN(LLVMValueRef, name, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define FOR_EACH_VARIABLE(name, module)                                                            \
    FOR_EACH_IN(LLVMValueRef, name, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define FOR_EACH_BLOCK(name, function)                                                             \
    FOR_EACH_IN(LLVMBasicBlockRef, name, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock)
#define FOR_EACH_INSTRUCTION(name, function)                                                       \
    FOR_EACH_BLOCK(name##_block, function)                                                         \
    FOR_EACH_IN(LLVMValueRef, name, LLVMGetFirstInstruction(name##_block), LLVMGetNextInstruction)
#define FOR_EACH_USE(name, value)                                                                  \
    FOR_EACH_IN(LLVMUseRef, name, LLVMGetFirstUse(value), LLVMGetNextUse)

// For one thread at a time.
LLVMContextRef context_new(void);

// Bitcode or text; `path` is for errors.
LLVMModuleRef module_parse(LLVMContextRef context, GBytes *contents, const char *path);
GBytes *module_bitcode(LLVMModuleRef module);
void module_verify(LLVMModuleRef module, const char *path);

// Fails if `module` is invalid, naming its functions and `passes`, the code that last changed it.
void verify_pass_output(LLVMModuleRef module, const char *passes);

// Links `other` into `module`, and destroys it. LLVM's errors name `path` from then on.
void link_into(LLVMModuleRef module, LLVMModuleRef other, const char *path);

// Runs a pipeline as `opt -passes` spells it. `machine` may be NULL.
void module_run_passes(LLVMModuleRef module, const char *pipeline, LLVMTargetMachineRef machine);
void function_run_passes(LLVMValueRef function, const char *pipeline, LLVMTargetMachineRef machine);

// Takes over the buffer.
GBytes *buffer_bytes(LLVMMemoryBufferRef buffer);

const char *value_name(LLVMValueRef value);
void set_value_name(LLVMValueRef value, const char *name);
const char *module_source_name(LLVMModuleRef module);
bool is_kernel(LLVMValueRef function);
bool has_local_linkage(LLVMValueRef global);

// The first node of a list such as llvm.ident, printed. NULL if there is none.
char *first_metadata_text(LLVMModuleRef module, const char *list);

// The module's function of that name, which is declared with `type` if there is none.
LLVMValueRef declared_function(LLVMModuleRef module, const char *name, LLVMTypeRef type);

// The type of a parameter, counted from 0; for a byval pointer, what it points to.
LLVMTypeRef passed_type(LLVMValueRef function, unsigned place);

// Whether a parameter, counted from 0, is __grid_constant__.
bool is_grid_constant(LLVMValueRef function, unsigned place);
#define GRID_CONSTANT "nvvm.grid_constant"

// A copy of the value of a function's string attribute, or NULL.
char *string_attribute(LLVMValueRef function, const char *name);

#define FUNCTION_INDEX ((LLVMAttributeIndex)LLVMAttributeFunctionIndex)

static inline unsigned attribute_kind(const char *name) {
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

// `index` is FUNCTION_INDEX, or a parameter's place from 1.
static inline bool has_attribute(LLVMValueRef function, LLVMAttributeIndex index,
                                 const char *name) {
    return LLVMGetEnumAttributeAtIndex(function, index, attribute_kind(name));
}

// One without a value.
static inline void add_attribute(LLVMValueRef function, LLVMAttributeIndex index,
                                 const char *name) {
    LLVMAddAttributeAtIndex(
        function, index,
        LLVMCreateEnumAttribute(LLVMGetValueContext(function), attribute_kind(name), 0));
}

// Questions about values and instructions, and small pieces of IR that several passes build.
#pragma once

#include "ir/module.h"

#define FOR_EACH_IN_BLOCK(name, block)                                                             \
    FOR_EACH_IN(LLVMValueRef, name, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
#define FOR_EACH_PHI(name, block)                                                                  \
    FOR_EACH_IN(LLVMValueRef, name, LLVMIsAPHINode(LLVMGetFirstInstruction(block)), next_phi)
#define FOR_EACH_USER(name, value)                                                                 \
    FOR_EACH_USE(name##_use, value)                                                                \
        for (LLVMValueRef name = LLVMGetUser(name##_use); name; (name) = NULL)

static inline LLVMValueRef next_phi(LLVMValueRef phi) {
    return LLVMIsAPHINode(LLVMGetNextInstruction(phi));
}

static inline LLVMValueRef function_of(LLVMValueRef instruction) {
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

static inline LLVMModuleRef module_of(LLVMValueRef instruction) {
    return LLVMGetGlobalParent(function_of(instruction));
}

static inline bool has_opcode(LLVMValueRef value, LLVMOpcode opcode) {
    return LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == opcode;
}

static inline void add_incoming(LLVMValueRef phi, LLVMValueRef value, LLVMBasicBlockRef from) {
    LLVMAddIncoming(phi, &value, &from, 1);
}

static inline void replace_instruction(LLVMValueRef instruction, LLVMValueRef replacement) {
    LLVMReplaceAllUsesWith(instruction, replacement);
    LLVMInstructionEraseFromParent(instruction);
}

// Puts it after the block's phis. It keeps its location, which a builder would overwrite.
void move_to_start(LLVMBuilderRef builder, LLVMValueRef instruction, LLVMBasicBlockRef block);

// Gives a defined variable an initial value of any type, and an address space, by making a new one.
void replace_variable(LLVMValueRef variable, LLVMValueRef value, unsigned space);

void copy_global_metadata(LLVMValueRef to, LLVMValueRef from);
void remove_metadata(LLVMValueRef instruction, const char *kind);

// Builds an alloca at the start of `function`, where SROA can promote it.
LLVMValueRef build_entry_alloca(LLVMValueRef function, LLVMTypeRef type);

// Has `builder` insert before `instruction`, with its debug location.
void position_before(LLVMBuilderRef builder, LLVMValueRef instruction);

enum { WIDEST_ACCESS = 16 }; // bytes

// NVPTX's address spaces.
typedef enum {
    SPACE_GENERIC = 0,
    SPACE_GLOBAL = 1,
    SPACE_SHARED = 3,
    SPACE_CONSTANT = 4,
    SPACE_LOCAL = 5
} Space;

bool is_pointer(LLVMValueRef value);

// Of a pointer, or of a vector of them. It may be none of those above.
unsigned address_space(LLVMValueRef pointer);
bool is_shared_memory(LLVMValueRef pointer);

// Returns 0 unless `value` is a scalar integer.
unsigned get_integer_width(LLVMValueRef value);

// An integer constant of at most 64 bits.
bool is_constant_number(LLVMValueRef value);

// An instruction whose result follows from its operands, and that touches no memory. It may divide.
bool is_pure_arithmetic(LLVMValueRef value);

// A sum, a product, a widening or an offset.
bool is_index_arithmetic(LLVMValueRef value);

// Returns the index of the incoming value that adds to `phi` or subtracts from it, or -1.
int find_step_index(LLVMValueRef phi);

// The pointer without its offsets and casts.
LLVMValueRef base_pointer(LLVMValueRef pointer);

// The address that a load, a store or an atomic update uses; NULL for other instructions.
LLVMValueRef accessed_address(LLVMValueRef instruction);
LLVMTypeRef accessed_type(LLVMValueRef access);
unsigned accessed_bytes(LLVMValueRef access);
Space accessed_space(LLVMValueRef access);

// A load or a store that is neither volatile nor atomic.
bool is_plain_access(LLVMValueRef instruction);

// NULL for anything but a direct call.
LLVMValueRef called_function(LLVMValueRef value);

bool calls_function_with_prefix(LLVMValueRef value, const char *prefix);

// Whether the value is a call of inline assembly that contains the text.
bool calls_assembly_with(LLVMValueRef value, const char *text);

// Whether the call, or the function that it calls, has the attribute.
bool call_has_attribute(LLVMValueRef call, const char *name);
bool call_touches_memory(LLVMValueRef call);
unsigned get_parameter_index(LLVMValueRef parameter);
bool parameter_has_attribute(LLVMValueRef parameter, const char *name);

// Builds a pointer `bytes` further into the same object.
LLVMValueRef offset_pointer(LLVMBuilderRef builder, LLVMValueRef pointer, long long bytes);

LLVMValueRef build_vector(LLVMBuilderRef builder, const LLVMValueRef lanes[], unsigned count);
LLVMValueRef build_lane(LLVMBuilderRef builder, LLVMValueRef vector, unsigned lane);

// For one that is not overloaded. `argument` is NULL if it takes none.
LLVMValueRef call_intrinsic(LLVMBuilderRef builder, const char *name, LLVMValueRef argument);

// Both count the type's padding.
unsigned long long type_bytes(LLVMModuleRef module, LLVMTypeRef type);
LLVMTypeRef integer_of_same_size(LLVMModuleRef module, LLVMTypeRef type);

static inline unsigned long long registers_of(LLVMValueRef instruction) {
    return MAX(type_bytes(module_of(instruction), LLVMTypeOf(instruction)) / 4, 1);
}

// The operands of llvm.memcpy, llvm.memmove and llvm.memset.
enum { COPY_TARGET, COPY_SOURCE, COPY_LENGTH, COPY_IS_VOLATILE };

// What a call promises of a pointer argument's alignment, up to WIDEST_ACCESS.
unsigned argument_alignment(LLVMValueRef call, unsigned operand);

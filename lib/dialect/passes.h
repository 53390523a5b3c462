// The changes to clang's IR that give it nvcc's meaning, and what they share.
#pragma once

#include "clang/compile.h"
#include "ir/module.h"

// Device: reads threadIdx and its kin from the special registers.
void lower_builtin_variables(LLVMModuleRef module);

// Device: passes arguments and results as nvcc does. `is_cxx` is false for a kernel in plain C.
void lower_calling_convention(LLVMModuleRef module, bool is_cxx);

// Device: gives nvcc's result to operations that are undefined in clang's IR, or fails.
void define_undefined_behavior(LLVMModuleRef module, const char *source);

// Device: declares the side effects of inline assembly that is not volatile.
void add_inline_asm_effects(LLVMModuleRef module);

// Both sides: numbers the lambdas in kernel names without counting those that no kernel takes.
void renumber_kernel_lambdas(LLVMModuleRef module);

// Device: sends calls of mathematical functions and intrinsics to libdevice.
void call_libdevice(LLVMModuleRef module);

// Annotates a function that belongs to the other half, and that a repair has let this one name.
#define ABSENT_MARK "gpu_stages.absent"

// Turns annotate("nvvm.name", numbers...) into the function attribute of that name, and makes the
// functions with ABSENT_MARK absent. Maps each variable that is declared __constant__ to whether it
// is known to be const too.
GHashTable *lower_marks(LLVMModuleRef module);

// Device: leaves only those in constant memory.
void move_tables_to_global_memory(LLVMModuleRef module, GHashTable *declared_constant);

// Gives a function a body that traps, and keeps it within the module.
void make_absent(LLVMValueRef function);
void warn_of_absent_functions(LLVMModuleRef module, const char *source, const char *side);

// Device: keeps static variables where the host can read and write them.
void expose_static_variables(LLVMModuleRef module, const Compile *compile,
                             GHashTable *declared_constant);

// Host: fails if host code uses a const variable that expose_static_variables cannot keep.
void reject_dropped_const_variables(LLVMModuleRef module, const Compile *compile);

// Gives __managed__ variables their attribute on the device, and their indirection on the host.
void mark_managed_variables(LLVMModuleRef module);
void reach_managed_variables(LLVMModuleRef module, const char *source);

// Host: has each file launch its own instance of a kernel template, as nvcc 13 does.
void keep_template_stubs_local(LLVMModuleRef module);

// Host: gives each kernel's stub the kernel's own name, by which other compilers refer to it.
void name_stubs_as_kernels(LLVMModuleRef module);

// Host: registers the kernels before the file's own constructors can launch them.
void register_kernels_first(LLVMModuleRef module);

// Host: runs OpenMP directives on GCC's library, or fails.
void call_gnu_openmp(LLVMModuleRef module, const char *source);

// Builds the address that stands for a variable, where the builder is.
typedef LLVMValueRef (*BuildAddress)(LLVMBuilderRef builder, void *data);

// Has every instruction that refers to the variable compute its address instead.
void compute_address_at_uses(LLVMValueRef variable, BuildAddress build, void *data);

// The instructions that refer to a constant, directly or through constant expressions.
GPtrArray *instructions_using(LLVMValueRef constant);

// A variable whose initial value refers to the constant, or NULL. LLVM's own lists do not count.
LLVMValueRef variable_initialised_with(LLVMValueRef constant);

// Deletes a variable that only dead constants and the compiler's lists refer to.
static inline void delete_variable(LLVMValueRef variable) {
    LLVMReplaceAllUsesWith(variable, LLVMConstNull(LLVMTypeOf(variable)));
    LLVMDeleteGlobal(variable);
}

// Renames a declared function, or replaces it with the one that has the name already.
void merge_into_name(LLVMValueRef function, const char *name);

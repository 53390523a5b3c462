// Changes the return type of a function or of a call, which LLVM can do only by replacing it.
#pragma once

#include <llvm-c/Core.h>

// Replaces `function` with one that has the same name, attributes and body but returns
// `return_type`. The caller must update its `ret` instructions.
LLVMValueRef replace_function_return_type(LLVMValueRef function, LLVMTypeRef return_type);

// Builds a copy of `call` that returns `return_type`, and leaves `call` in its block.
LLVMValueRef build_call_with_return_type(LLVMBuilderRef builder, LLVMValueRef call,
                                         LLVMTypeRef return_type);

#include "repair/obstacles.h"

#include "ir/values.h"
#include "repair/helpers.h"
#include "repair/variable_obstacles.h"
#include "support/demangle.h"
#include "support/words.h"

// Beyond these, the back end takes minutes or breaks.
#define MOST_BITS 4096
#define MOST_LANES 4096

typedef const char *Test(LLVMValueRef instruction);

static bool is_long_float(LLVMTypeRef type) {
    const LLVMTypeKind kind = LLVMGetTypeKind(lane_type(type));
    return kind == LLVMFP128TypeKind || kind == LLVMX86_FP80TypeKind ||
           kind == LLVMPPC_FP128TypeKind;
}

static bool computes(LLVMValueRef instruction) {
    static const char *const on_bits[] = {"llvm.fabs.", "llvm.copysign.", "llvm.is.fpclass.", NULL};
    if (LLVMIsAIntrinsicInst(instruction))
        return !has_any_prefix(value_name(LLVMGetCalledValue(instruction)), on_bits);
    return LLVMIsABinaryOperator(instruction) || LLVMIsAFCmpInst(instruction) ||
           (LLVMIsACastInst(instruction) && !LLVMIsABitCastInst(instruction));
}

static const char *type_obstacle(LLVMValueRef instruction, LLVMTypeRef type) {
    const LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMScalableVectorTypeKind)
        return "uses a scalable vector, which a GPU lacks. Give it a fixed length.";
    if (kind == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) > MOST_BITS)
        return "uses an integer of over " G_STRINGIFY(MOST_BITS) " bits. Loop over its limbs.";
    if (kind == LLVMVectorTypeKind && LLVMGetVectorSize(type) > MOST_LANES)
        return "uses a vector of over " G_STRINGIFY(MOST_LANES) " lanes. Loop over its parts.";
    if (kind == LLVMTargetExtTypeKind || kind == LLVMX86_AMXTypeKind)
        return "uses a type of another target. Generate the IR for " NVPTX_TRIPLE ".";
    return is_long_float(type) && computes(instruction)
               ? "computes with a float of over 64 bits, which a GPU lacks. Use double."
               : NULL;
}

static bool belongs_to_other_target(const char *intrinsic) {
    static const char *const targets[] = {
        "aarch64.", "amdgcn.", "arm.",  "bpf.", "dx.", "hexagon.", "loongarch.", "mips.",  "ppc.",
        "r600.",    "riscv.",  "s390.", "spv.", "ve.", "wasm.",    "x86.",       "xcore.", NULL};
    return has_any_prefix(intrinsic + strlen("llvm."), targets);
}

static bool is_sub_byte_vector(LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value), lane = lane_type(type);
    return lane != type && LLVMGetTypeKind(lane) == LLVMIntegerTypeKind &&
           LLVMGetIntTypeWidth(lane) < 8;
}

// NVPTX declares the parameter by its bits, but accesses a byte for each lane.
static bool has_sub_byte_parameter(LLVMValueRef function) {
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (is_sub_byte_vector(LLVMGetParam(function, i)))
            return !LLVMGetIntrinsicID(function);
    return false;
}

static const char *call_obstacle(LLVMValueRef call) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (LLVMIsAGlobalIFunc(callee))
        return "calls an ifunc, which no loader resolves on a GPU. Call the function itself.";
    if (LLVMIsAIntrinsicInst(call) && belongs_to_other_target(value_name(callee)))
        return "calls an intrinsic of another target. Use llvm.nvvm's, or a generic one.";
    if (calls_function_with_prefix(call, "llvm.nvvm.atomic.max.gen.i.") ||
        calls_function_with_prefix(call, "llvm.nvvm.atomic.min.gen.i."))
        return "calls a scoped atomic intrinsic that always compares as signed, though clang also "
               "uses it for unsigned values. Use atomicrmw with a syncscope.";
    if (LLVMIsAFunction(callee) &&
        LLVMGlobalGetValueType(callee) != LLVMGetCalledFunctionType(call))
        return g_strdup_printf("calls %s as another type than its own, %s. Make the two agree.",
                               demangle(value_name(callee)),
                               LLVMPrintTypeToString(LLVMGlobalGetValueType(callee)));
    return NULL;
}

static const char *atomic_obstacle(LLVMValueRef access) {
    LLVMTypeRef type = LLVMIsAAtomicCmpXchgInst(access) ? LLVMTypeOf(LLVMGetOperand(access, 1))
                                                        : accessed_type(access);
    const unsigned long long bytes = type_bytes(module_of(access), type);
    if (bytes > WIDEST_ACCESS)
        return "has an atomic operation on over 128 bits, which a GPU lacks. Use a lock.";
    return LLVMGetAlignment(access) < bytes
               ? "has a misaligned atomic operation, which a GPU lacks. Align it to its size."
               : NULL;
}

static const char *cast_obstacle(LLVMValueRef cast) {
    enum { LAST_SPACE = 7, UNUSED_SPACE = 2, TENSOR_SPACE = 6, PARAMETER_SPACE = 101 };
    const unsigned space = MAX(address_space(cast), address_space(LLVMGetOperand(cast, 0)));
    return space == UNUSED_SPACE || space == TENSOR_SPACE ||
                   (space > LAST_SPACE && space != PARAMETER_SPACE)
               ? "casts with an address space that has no generic addresses. " SPACES_ADVICE
               : NULL;
}

static const char *opcode_obstacle(LLVMValueRef instruction) {
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMCall:
        return call_obstacle(instruction);
    case LLVMAddrSpaceCast:
        return cast_obstacle(instruction);
    case LLVMIndirectBr:
    case LLVMCallBr:
        return "jumps to a computed label, which NVPTX cannot do. Use a switch.";
    case LLVMVAArg: // NVPTX advances by two bytes
        return type_bytes(module_of(instruction), LLVMTypeOf(instruction)) == 1
                   ? "reads a variadic argument of one byte. Promote it to i32, as C does."
                   : NULL;
    case LLVMFence:
        return NULL;
    default:
        return LLVMIsAtomic(instruction) ? atomic_obstacle(instruction) : NULL;
    }
}

static const char *obstacle_in(LLVMValueRef instruction) {
    const char *found = type_obstacle(instruction, LLVMTypeOf(instruction));
    if (!found && LLVMGetNumOperands(instruction) > 0)
        found = type_obstacle(instruction, LLVMTypeOf(LLVMGetOperand(instruction, 0)));
    return found ? found : opcode_obstacle(instruction);
}

static bool casts_between_memories(LLVMValueRef cast) {
    const unsigned from = address_space(LLVMGetOperand(cast, 0));
    const unsigned to = address_space(cast);
    return from != SPACE_GENERIC && to != SPACE_GENERIC && MAX(from, to) <= SPACE_LOCAL;
}

static const char *undefined_behaviour_in(LLVMValueRef instruction) {
    if (LLVMIsAStoreInst(instruction) && accessed_space(instruction) == SPACE_CONSTANT)
        return "stores to constant memory, which only the host can write. Use address space 1.";
    if (LLVMIsAAddrSpaceCastInst(instruction) && casts_between_memories(instruction))
        return "casts a pointer from one memory to another. Keep it in its own address space, or "
               "make it generic.";
    return NULL;
}

static char *describe(LLVMValueRef function, LLVMValueRef instruction, const char *complaint) {
    unsigned length = 0;
    const char *file = LLVMGetDebugLocFilename(instruction, &length);
    const unsigned line = LLVMGetDebugLocLine(instruction);
    return g_strdup_printf("%s%s %s\n%.200s", demangle(value_name(function)),
                           line ? g_strdup_printf(" (%.*s:%u)", (int)length, file, line) : "",
                           complaint, LLVMPrintValueToString(instruction));
}

static char *find_instruction(LLVMModuleRef module, Test *test) {
    FOR_EACH_FUNCTION(function, module) {
        FOR_EACH_INSTRUCTION(instruction, function) {
            const char *complaint = test(instruction);
            if (complaint)
                return describe(function, instruction, complaint);
        }
    }
    return NULL;
}

char *find_obstacle(LLVMModuleRef module) {
    FOR_EACH_FUNCTION(function, module) {
        if (LLVMHasPrefixData(function) || LLVMHasPrologueData(function))
            return g_strdup_printf("%s has prefix or prologue data, which PTX lacks. Remove it.",
                                   demangle(value_name(function)));
        if (has_sub_byte_parameter(function))
            return g_strdup_printf("%s takes a vector with lanes of under 8 bits, which NVPTX "
                                   "passes wrongly. Bitcast it to an integer.",
                                   demangle(value_name(function)));
    }
    char *found = find_instruction(module, obstacle_in);
    return found ? found : find_variable_obstacle(module);
}

char *find_undefined_behaviour(LLVMModuleRef module) {
    return find_instruction(module, undefined_behaviour_in);
}

// To clang, an asm statement that is not volatile is a pure function of its operands, so LLVM
// merges and reorders such statements. nvcc keeps their order, and code relies on that for the
// carry flag, for clocks and for memory.
//
//   before: call i32 asm "addc.u32 $0, 0, 0;", "=r"() memory(none)
//   after:  call i32 asm sideeffect "addc.u32 $0, 0, 0;", "=r"() memory(inaccessiblemem: readwrite)
#include "dialect/passes.h"
#include "ir/values.h"

// Values of LLVM's `memory` attribute, which has a read and a write bit for each location kind.
enum : uint64_t {
    MEMORY_INACCESSIBLE = 0x0C,
    MEMORY_READ = 0x55,
    MEMORY_READ_WRITE = 0xFF,
};

typedef struct {
    const char *pattern;
    uint64_t memory;
} AsmEffect;

// The first match applies.
static const AsmEffect effects[] = {
    {"\\b(atom|red|st|sust|mbarrier)\\.", MEMORY_READ_WRITE},
    {"\\.cc\\b|\\b(addc|subc|madc)\\.|%(clock|globaltimer)|\\bactivemask\\.", MEMORY_INACCESSIBLE},
    {"\\b(ld(?![.\\w:]*\\.(nc|param|const)\\b)|ldmatrix|suld|wmma\\.load)\\.", MEMORY_READ},
};

static const AsmEffect *find_effect(LLVMValueRef assembly) {
    size_t length = 0;
    const char *text = LLVMGetInlineAsmAsmString(assembly, &length);
    g_autofree char *terminated = g_strndup(length ? text : "", length);
    for (size_t i = 0; i < G_N_ELEMENTS(effects); i++)
        if (g_regex_match_simple(effects[i].pattern, terminated, G_REGEX_RAW, 0))
            return &effects[i];
    return nullptr;
}

// NVPTX's alias analysis ignores the `memory` attribute without a clobber or side effects.
static LLVMValueRef get_impure_asm(LLVMValueRef assembly, bool only_reads) {
    size_t text_length = 0, length = 0;
    const char *text = LLVMGetInlineAsmAsmString(assembly, &text_length);
    const char *original = LLVMGetInlineAsmConstraintString(assembly, &length);
    g_autofree char *constraints =
        g_strdup_printf("%.*s%s", (int)length, original, only_reads ? ",~{memory}" : "");
    return LLVMGetInlineAsm(LLVMGetInlineAsmFunctionType(assembly), text, text_length, constraints,
                            strlen(constraints), !only_reads, false,
                            LLVMGetInlineAsmDialect(assembly), false);
}

// `known` memoizes find_effect.
static void add_effect(LLVMValueRef call, GHashTable *known) {
    LLVMValueRef assembly = LLVMIsAInlineAsm(LLVMGetCalledValue(call));
    if (!assembly || LLVMGetInlineAsmHasSideEffects(assembly))
        return;
    if (!g_hash_table_contains(known, assembly))
        g_hash_table_insert(known, assembly, (void *)find_effect(assembly));
    const AsmEffect *effect = g_hash_table_lookup(known, assembly);
    if (!effect)
        return;
    LLVMSetOperand(call, LLVMGetNumArgOperands(call),
                   get_impure_asm(assembly, effect->memory == MEMORY_READ));
    const unsigned kind = attribute_kind("memory");
    LLVMAttributeRef memory = LLVMGetCallSiteEnumAttribute(call, FUNCTION_INDEX, kind);
    if (!memory) // it has a "memory" clobber
        return;
    const uint64_t combined = LLVMGetEnumAttributeValue(memory) | effect->memory;
    LLVMAddCallSiteAttribute(call, FUNCTION_INDEX,
                             LLVMCreateEnumAttribute(LLVMGetValueContext(call), kind, combined));
}

void add_inline_asm_effects(LLVMModuleRef module) {
    g_autoptr(GHashTable) known = g_hash_table_new(nullptr, nullptr);
    FOR_EACH_FUNCTION(function, module)
        FOR_EACH_INSTRUCTION(instruction, function)
            if (LLVMIsACallInst(instruction))
                add_effect(instruction, known);
}

#include "dialect/library_failures.h"

#include "dialect/passes.h"
#include "ir/values.h"
#include "support/words.h"

static bool is_library_failure(LLVMValueRef function) {
    static const char *const prefixes[] = {"_ZSt", "_ZNSt", "_ZN9__gnu_cxx", nullptr};
    const char *name = value_name(function);
    return LLVMIsDeclaration(function) &&
           (has_any_prefix(name, prefixes) || g_str_equal(name, "abort")) &&
           LLVMGetEnumAttributeAtIndex(function, FUNCTION_INDEX, attribute_kind("noreturn"));
}

void trap_library_failures(LLVMModuleRef module) {
    FOR_EACH_FUNCTION(function, module) {
        if (!is_library_failure(function))
            continue;
        make_absent(function);
        LLVMRemoveStringAttributeAtIndex(function, FUNCTION_INDEX, ABSENT_MARK,
                                         strlen(ABSENT_MARK));
    }
}

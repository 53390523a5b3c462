#include "dialect/extern_variables.h"

#include "dialect/project_files.h"
#include "ir/values.h"
#include "support/demangle.h"
#include "support/fail.h"
#include "support/file.h"
#include "support/words.h"

constexpr unsigned GLOBAL_ADDRESS_SPACE = 1;
constexpr unsigned CONSTANT_ADDRESS_SPACE = 4;

// A variable that is only declared const may be a host constant that lacks its definition.
static bool is_extern_device_variable(LLVMValueRef variable) {
    const unsigned address_space = LLVMGetPointerAddressSpace(LLVMTypeOf(variable));
    LLVMTypeRef type = LLVMGlobalGetValueType(variable);
    const bool is_unbounded =
        LLVMGetTypeKind(type) == LLVMArrayTypeKind && LLVMGetArrayLength2(type) == 0;
    return LLVMIsDeclaration(variable) && LLVMTypeIsSized(type) && !is_unbounded &&
           !starts_with(value_name(variable), "_ZT") &&
           (address_space == GLOBAL_ADDRESS_SPACE || address_space == CONSTANT_ADDRESS_SPACE);
}

void define_extern_device_variables(LLVMModuleRef module) {
    FOR_EACH_VARIABLE(variable, module) {
        if (!is_extern_device_variable(variable))
            continue;
        LLVMSetInitializer(variable, LLVMConstNull(LLVMGlobalGetValueType(variable)));
        LLVMSetExternallyInitialized(variable, true);
    }
}

// Returns the unqualified names of the undefined variables that are not the libraries', joined by
// |.
static GString *list_undefined_variables(LLVMModuleRef module) {
    static const char *const library_prefixes[] = {"_ZSt",  "_ZNSt",  "_ZT",    "_ZG",  "__",
                                                   "stdin", "stdout", "stderr", nullptr};
    GString *names = g_string_new(nullptr);
    FOR_EACH_VARIABLE(variable, module) {
        if (!LLVMIsDeclaration(variable) || has_any_prefix(value_name(variable), library_prefixes))
            continue;
        g_autofree char *qualified = demangle(value_name(variable));
        const char *name = strrchr(qualified, ':') ? strrchr(qualified, ':') + 1 : qualified;
        if (identifier_length(name) == strlen(name))
            g_string_append_printf(names, "%s%s", names->len ? "|" : "", name);
    }
    return names;
}

// The host's IR does not tell such a declaration from any other, so the text is searched.
void reject_host_use_of_extern_variables(LLVMModuleRef module, const Compile *compile,
                                         const Words *dependencies) {
    g_autoptr(GString) names = list_undefined_variables(module);
    if (names->len == 0 || compile->options->relocatable)
        return;
    g_autofree char *pattern = g_strdup_printf("(?:\\bextern\\b[^;{}()\\n]*__(?:device|constant)__|"
                                               "__(?:device|constant)__[^;{}()\\n]*\\bextern\\b)"
                                               "[^;{}()]*\\b(%s)\\s*[[,;]",
                                               names->str);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, nullptr);
    g_autoptr(GPtrArray) files = select_project_files(compile->options, dependencies);
    for (guint i = 0; regex && i < files->len; i++) {
        g_autoptr(GBytes) text = try_read_file(word_at(files, i));
        g_autoptr(GMatchInfo) match = nullptr;
        if (text && strstr(bytes_text(text), "extern") &&
            g_regex_match(regex, bytes_text(text), 0, &match))
            fail("%s: host code uses %s, which %s declares as an extern device variable and the "
                 "source does not "
                 "define. Define it here, or use separable compilation (-rdc=true).",
                 compile->source, g_match_info_fetch(match, 1), word_at(files, i));
    }
}

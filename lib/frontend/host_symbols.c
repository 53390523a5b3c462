#include "frontend/host_symbols.h"

#include "clang/host_abi.h"
#include "clang/warnings.h"
#include "dialect/host_passes.h"
#include "dialect/passes.h"
#include "dialect/project_files.h"
#include "frontend/mangled_names.h"
#include "frontend/nvcc_symbols.h"
#include "frontend/parse.h"
#include "support/demangle.h"
#include "support/fail.h"
#include "support/file.h"

#include <llvm-c/Comdat.h>

// Other objects can rely on these, but not on an implicit instantiation or an inline function.
static bool is_exported_definition(LLVMValueRef function) {
    const LLVMLinkage linkage = LLVMGetLinkage(function);
    return !LLVMIsDeclaration(function) &&
           (linkage == LLVMExternalLinkage || linkage == LLVMWeakODRLinkage);
}

static bool is_external_reference(LLVMValueRef global) {
    return LLVMGetFirstUse(global) &&
           (LLVMIsDeclaration(global) || LLVMGetLinkage(global) == LLVMAvailableExternallyLinkage);
}

// CUB and Thrust already have a copy of each static variable for each list of architectures.
static bool is_in_toolkit_namespace(const char *local_name) {
    static const char *const namespaces[] = {"3cub", "6thrust", "4cuda", nullptr};
    return has_any_prefix(local_name + strspn(local_name, "_ZGVNK"), namespaces);
}

// A program must have one copy of a function template's static variable. No other compiler's object
// can instantiate the template with a lambda's type ("Ul"), which nvcc replaces.
static bool is_shared_static_variable(LLVMValueRef variable) {
    const char *name = value_name(variable);
    return (starts_with(name, "_ZZ") || starts_with(name, "_ZGVZ")) &&
           !has_local_linkage(variable) && !LLVMIsGlobalConstant(variable) && !strstr(name, "Ul") &&
           !is_in_toolkit_namespace(name);
}

static bool has_auto_template_parameter(const Options *options, const Words *dependencies) {
    g_autoptr(GPtrArray) paths = select_project_files(options, dependencies);
    g_autoptr(GRegex) parameter =
        g_regex_new("template\\s*<[^;{}]*?(?<=[<,\\s(])auto\\b(?![^;{}<>,]*\\()",
                    G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, nullptr);
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GBytes) contents = try_read_file(word_at(paths, i));
        if (contents && g_regex_match(parameter, bytes_text(contents), 0, nullptr))
            return true;
    }
    return false;
}

static LLVMModuleRef parse_with_latest_mangling(LLVMContextRef context, const Compile *compile) {
    Options options = *compile->options;
    g_autoptr(GPtrArray) flags = options.host_flags = words_copy(options.host_flags);
    words_add(flags, "-w", "-fclang-abi-compat=latest");
    options.other_half = nullptr;
    Compile latest = *compile;
    latest.options = &options;
    g_autoptr(GPtrArray) dependencies = words_new();
    g_autoptr(GBytes) bitcode = parse_source(&latest, dependencies);
    LLVMModuleRef module = module_parse(context, bitcode, compile->source);
    name_stubs_as_kernels(module);
    return module;
}

static GPtrArray *list_exported_specializations(LLVMModuleRef module) {
    GPtrArray *functions = g_ptr_array_new();
    FOR_EACH_FUNCTION(function, module) {
        if (!is_exported_definition(function))
            continue;
        g_autofree char *name = get_specialization_name(value_name(function));
        if (strchr(name, '>'))
            g_ptr_array_add(functions, function);
    }
    return functions;
}

// Adds the definitions whose symbol changes once constraints and `auto` are mangled, and appends
// all of clang's symbols in that mangling to `latest_symbols`. References need nothing, since GCC
// defines the old symbol too. A second parse is cheaper than nvcc.
static void add_constrained_definitions(GPtrArray *globals, GArray *latest_symbols,
                                        LLVMModuleRef module, const Compile *compile,
                                        const Words *dependencies) {
    constexpr int CONSTRAINTS_MANGLED_SINCE = 14;
    const Options *options = compile->options;
    if (get_gcc_major_version(options) < CONSTRAINTS_MANGLED_SINCE)
        return;
    g_autoptr(GPtrArray) functions = list_exported_specializations(module);
    if (functions->len == 0 ||
        !(uses_cpp20(options) || has_auto_template_parameter(options, dependencies)))
        return;
    LLVMModuleRef latest = parse_with_latest_mangling(LLVMGetModuleContext(module), compile);
    for (guint i = 0; i < functions->len; i++)
        if (!LLVMGetNamedFunction(latest, value_name(functions->pdata[i])) &&
            !g_ptr_array_find(globals, functions->pdata[i], nullptr))
            g_ptr_array_add(globals, functions->pdata[i]);
    FOR_EACH_FUNCTION(function, latest) {
        const ObjectSymbol symbol = {g_strdup(value_name(function)), latest_symbols->len + 1};
        g_array_append_val(latest_symbols, symbol);
    }
    LLVMDisposeModule(latest);
}

static GPtrArray *list_ambiguous_globals(LLVMModuleRef module) {
    GPtrArray *globals = g_ptr_array_new();
    FOR_EACH_FUNCTION(function, module) {
        if ((is_exported_definition(function) || is_external_reference(function)) &&
            has_mangled_expression(value_name(function)))
            g_ptr_array_add(globals, function);
    }
    FOR_EACH_VARIABLE(variable, module) {
        if (is_shared_static_variable(variable) && has_mangled_expression(value_name(variable)))
            g_ptr_array_add(globals, variable);
    }
    return globals;
}

static bool has_symbol(LLVMModuleRef module, const char *name) {
    return LLVMGetNamedFunction(module, name) || LLVMGetNamedGlobal(module, name) ||
           LLVMGetNamedGlobalAlias(module, name, strlen(name));
}

// C1 and C2 demangle alike, as do D0, D1 and D2. They are the first difference between two symbols.
static bool differ_in_structor_kind(const char *symbol, const char *other) {
    size_t index = 0;
    while (symbol[index] && symbol[index] == other[index])
        index++;
    return index > 0 && strchr("CD", symbol[index - 1]) && g_ascii_isdigit(symbol[index]) &&
           g_ascii_isdigit(other[index]);
}

typedef char *(*GetKey)(const char *symbol);

static char *copy_symbol(const char *symbol) {
    return g_strdup(symbol);
}

// The one entity among `symbols` that has the same key as `global`, or nullptr. A symbol that clang
// gave to another global is not a candidate, nor is one that differs before its template arguments.
static const ObjectSymbol *find_by_key(const GArray *symbols, LLVMValueRef global, GetKey get_key) {
    const char *name = value_name(global);
    g_autofree char *key = get_key(name);
    const ObjectSymbol *found = nullptr;
    for (guint i = 0; i < symbols->len; i++) {
        const ObjectSymbol *symbol = &g_array_index(symbols, ObjectSymbol, i);
        if (strncmp(symbol->name, name, strcspn(name, "I")) != 0 ||
            differ_in_structor_kind(name, symbol->name) ||
            (!g_str_equal(symbol->name, name) &&
             has_symbol(LLVMGetGlobalParent(global), symbol->name)))
            continue;
        g_autofree char *symbol_key = get_key(symbol->name);
        if (!g_str_equal(key, symbol_key))
            continue;
        if (found && !have_same_address(found, symbol))
            return nullptr;
        found = found ? found : symbol;
    }
    return found;
}

static const ObjectSymbol *find_counterpart(const GArray *symbols, LLVMValueRef global) {
    const ObjectSymbol *symbol = find_by_key(symbols, global, copy_symbol);
    if (!symbol && LLVMIsAFunction(global))
        symbol = find_by_key(symbols, global, get_specialization_name);
    return symbol ? symbol : find_by_key(symbols, global, get_normalized_declaration);
}

static void rename_global(LLVMValueRef global, const char *name) {
    set_value_name(global, name);
    if (LLVMGetComdat(global))
        LLVMSetComdat(global, LLVMGetOrInsertComdat(LLVMGetGlobalParent(global), name));
}

static void add_aliases(LLVMValueRef function, const ObjectSymbol *counterpart,
                        const GArray *symbols) {
    for (guint i = 0; i < symbols->len; i++) {
        const ObjectSymbol *symbol = &g_array_index(symbols, ObjectSymbol, i);
        if (have_same_address(symbol, counterpart) &&
            !has_symbol(LLVMGetGlobalParent(function), symbol->name))
            add_symbol_alias(function, symbol->name, LLVMGetLinkage(function));
    }
}

// Returns false if `global` has no counterpart among `symbols`.
static bool adopt_symbols(LLVMValueRef global, const GArray *symbols) {
    const ObjectSymbol *counterpart = find_counterpart(symbols, global);
    if (counterpart && LLVMIsAFunction(global) && is_exported_definition(global))
        add_aliases(global, counterpart, symbols);
    else if (counterpart)
        rename_global(global, counterpart->name);
    return counterpart != nullptr;
}

void match_host_symbols(LLVMModuleRef module, const Compile *compile, const Words *dependencies) {
    g_autoptr(GPtrArray) globals = list_ambiguous_globals(module);
    g_autoptr(GArray) latest_symbols = new_symbol_array();
    add_constrained_definitions(globals, latest_symbols, module, compile, dependencies);
    if (globals->len == 0)
        return;
    g_autoptr(GArray) symbols = read_nvcc_host_symbols(compile);
    // Without nvcc there is no fallback either, and clang's latest mangling is the closest.
    if (!symbols && get_nvcc_severity(compile->options, "") != SEVERITY_SUPPRESSED)
        warn("%s: nvcc rejects this source, so the symbol of '%s' may differ from the host "
             "compiler's",
             compile->source, demangle(value_name(globals->pdata[0])));
    for (guint i = 0; i < globals->len; i++)
        if (!adopt_symbols(globals->pdata[i], symbols ? symbols : latest_symbols) && symbols)
            fail("%s: the host compiler mangles '%s' differently from clang, and its symbol cannot "
                 "be identified. GPU_FRONTEND nvcc builds this file with nvcc.",
                 compile->source, demangle(value_name(globals->pdata[i])));
}

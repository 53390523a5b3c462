#include "inspect/explain.h"
#include "inspect/ir_place.h"
#include "inspect/text.h"
#include "pack/kernel_name.h"

#include <llvm-c/Target.h>

// What the uses of a stack variable show.
typedef struct {
    Place cause_place;
    const char *cause; // NULL until one is found
    bool is_written;
    bool is_library; // it is no variable of the user's
} Uses;

static void note_cause(Uses *uses, LLVMValueRef instruction, const char *cause) {
    const Place place = place_of_instruction(instruction);
    if (!uses->cause || (!uses->cause_place.line && place.line)) {
        uses->cause = cause;
        uses->cause_place = place;
    }
}

static bool has_variable_index(LLVMValueRef address) {
    for (int i = 1; i < LLVMGetNumOperands(address); i++)
        if (!LLVMIsConstant(LLVMGetOperand(address, (unsigned)i)))
            return true;
    return false;
}

static void note_call(Uses *uses, LLVMValueRef call) {
    const char *callee = value_name(LLVMGetCalledValue(call));
    uses->is_library |= g_str_equal(callee, "vprintf");
    if (g_str_equal(callee, "vprintf"))
        note_cause(uses, call, "holds the arguments of printf");
    else if (!starts_with(callee, "llvm."))
        note_cause(uses, call,
                   g_strconcat("has its address passed to ",
                               *callee ? kernel_name_of(callee).name : "other code", NULL));
}

static void follow_uses(Uses *uses, LLVMValueRef pointer) {
    FOR_EACH_USE(use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAGetElementPtrInst(user) && has_variable_index(user))
            note_cause(uses, user, "is indexed by a value known only at run time");
        else if (LLVMIsAPHINode(user) || LLVMIsASelectInst(user))
            note_cause(uses, user, "is reached through a pointer chosen at run time");
        else if (LLVMIsACallInst(user))
            note_call(uses, user);
        else if (LLVMIsAPtrToIntInst(user) ||
                 (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) == pointer))
            note_cause(uses, user, "has its address kept");
        else if ((LLVMIsALoadInst(user) || LLVMIsAStoreInst(user)) && LLVMGetVolatile(user))
            note_cause(uses, user, "is volatile");
        uses->is_written |= LLVMIsAStoreInst(user) != NULL;
        // Only a phi could close a cycle.
        if (LLVMIsAGetElementPtrInst(user) || LLVMIsAAddrSpaceCastInst(user))
            follow_uses(uses, user);
    }
}

static const char *text_from(const Kernel *kernel, Place place) {
    const char *line = source_line_at(kernel->dump, place);
    return line + MIN(strlen(line), place.column ? place.column - 1 : 0);
}

static bool mentions(const char *text, const char *name) {
    return has_match(g_strconcat("\\b", name, "\\b", NULL), text);
}

// Of `int a[2], b[4];`, the first name that `use` mentions, else the first.
static char *declared_name(const char *declaration, const char *use) {
    char *first = first_group("^(?:(?:\\w+\\([^)]*\\)|[\\w:]+(?:<[^;=]*>)?)[\\s*&]+)+"
                              "([A-Za-z_]\\w*)\\s*[[=;,{(]",
                              declaration);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(regex_for("(?:;.*|\\([^)]*\\)|\\{[^}]*\\}|<[^>]*>)(*SKIP)(*FAIL)|,[\\s*]*(\\w+)"),
                  declaration, 0, &match);
    for (; first && !mentions(use, first) && g_match_info_matches(match);
         g_match_info_next(match, NULL))
        if (mentions(use, g_match_info_fetch(match, 1)))
            return g_match_info_fetch(match, 1);
    return first;
}

// The variable that the text at `use` indexes or takes a member of, or nullptr.
static char *get_accessed_name(const Kernel *kernel, Place use) {
    return first_group("^[&*(]*([A-Za-z_]\\w*)\\s*[[.]", text_from(kernel, use));
}

// Device code has no lifetime markers to locate a declaration. It is the nearest earlier line that
// declares the accessed variable, or else an array or an address that the text at `use` names.
static Place find_declaration(const Kernel *kernel, Place use) {
    enum { MAX_SEARCH_LINE_COUNT = 200 };
    g_autofree char *accessed_name = get_accessed_name(kernel, use);
    const char *use_text = text_from(kernel, use);
    for (guint line = use.line; line > 0 && use.line - line < MAX_SEARCH_LINE_COUNT; line--) {
        const char *text = source_line_at(kernel->dump, (Place){use.file, line});
        const size_t indent = strspn(text, " \t");
        g_autofree char *name =
            declared_name(text + indent, accessed_name ? accessed_name : use_text);
        if (!name || starts_with(text + indent, "return "))
            continue;
        g_autofree char *address = g_strconcat("&\\s*", name, "\\b", nullptr);
        g_autofree char *array = g_strconcat("\\b", name, "\\s*\\[", nullptr);
        if (accessed_name ? g_str_equal(name, accessed_name)
                          : has_match(address, use_text) ||
                                (mentions(use_text, name) && has_match(array, text)))
            return (Place){use.file, line, (guint)indent + 1};
    }
    return (Place){};
}

// Line information has no names, so they come from the source's text.
static char *variable_name(const Kernel *kernel, const Uses *uses) {
    char *accessed_name = get_accessed_name(kernel, uses->cause_place);
    return accessed_name
               ? accessed_name
               : declared_name(text_from(kernel, find_declaration(kernel, uses->cause_place)),
                               text_from(kernel, uses->cause_place));
}

typedef struct {
    GString *out;
    const Kernel *kernel;
    LLVMTargetDataRef layout;
    guint count;
    bool lacks_lines;
} Survey;

static void describe_variable(Survey *survey, const Uses *uses, LLVMTypeRef type,
                              const char *kind) {
    if (++survey->count > MOST_FINDINGS)
        return;
    const Place place = uses->cause_place;
    const Place declared = find_declaration(survey->kernel, place);
    g_autofree char *name = uses->is_library ? NULL : variable_name(survey->kernel, uses);
    const char *subject = g_strdup_printf("%s (%llu bytes)", name ? name : kind,
                                          LLVMABISizeOfType(survey->layout, type));
    const char *remark =
        g_strconcat(subject, " ", uses->cause ? uses->cause : "stays in memory", NULL);
    if (name && declared.line && declared.line != place.line)
        append_finding(survey->out, survey->kernel, declared,
                       g_strconcat(name, " is declared", NULL));
    if (place.line)
        append_finding(survey->out, survey->kernel, place, remark);
    else
        g_string_append_printf(survey->out, "    %s\n", printable(remark));
    survey->lacks_lines |= !place.line && uses->cause && !uses->is_library;
}

// A parameter stays in constant memory unless it is written to or its address is needed. A
// __grid_constant__ one always does.
static void survey_parameters(Survey *survey, LLVMValueRef function) {
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        LLVMAttributeRef by_value =
            LLVMGetEnumAttributeAtIndex(function, i + 1, attribute_kind("byval"));
        Uses uses = {0};
        if (by_value && !is_grid_constant(function, i))
            follow_uses(&uses, LLVMGetParam(function, i));
        if (uses.is_written || (uses.cause && !starts_with(uses.cause, "is indexed")))
            describe_variable(survey, &uses, LLVMGetTypeAttributeValue(by_value),
                              g_strdup_printf("a copy of parameter %u", i + 1));
    }
}

// libdevice reduces the large arguments of sin, cos and tan in an array of one of two types.
static bool is_for_trigonometry(LLVMValueRef variable, LLVMValueRef function) {
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    LLVMContextRef context = LLVMGetTypeContext(type);
    const char *table = NULL;
    if (type == LLVMArrayType2(LLVMInt32TypeInContext(context), 7))
        table = "__cudart_i2opi_f";
    else if (type == LLVMArrayType2(LLVMInt64TypeInContext(context), 5))
        table = "__cudart_i2opi_d";
    FOR_EACH_VARIABLE(global, LLVMGetGlobalParent(function))
        if (table && starts_with(value_name(global), table))
            return true;
    return false;
}

static void survey_variable(Survey *survey, LLVMValueRef variable, LLVMValueRef function) {
    Uses uses = {0};
    follow_uses(&uses, variable);
    if (is_for_trigonometry(variable, function) && !variable_name(survey->kernel, &uses)) {
        uses.cause = "serves sin, cos or tan, and is touched only for very large arguments";
        uses.is_library = true;
    }
    describe_variable(survey, &uses, LLVMGetAllocatedType(variable), "a variable");
}

static void survey_function(Survey *survey, LLVMValueRef function, GPtrArray *pending) {
    survey_parameters(survey, function);
    FOR_EACH_INSTRUCTION(instruction, function) {
        if (LLVMIsACallInst(instruction) && LLVMIsAFunction(LLVMGetCalledValue(instruction)))
            g_ptr_array_add(pending, LLVMGetCalledValue(instruction));
        if (LLVMIsAAllocaInst(instruction))
            survey_variable(survey, instruction, function);
    }
}

static void survey_module(Survey *survey, LLVMModuleRef module) {
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    survey->layout = LLVMGetModuleDataLayout(module);
    g_ptr_array_add(pending, LLVMGetNamedFunction(module, survey->kernel->symbol));
    for (guint i = 0; i < pending->len; i++)
        if (pending->pdata[i] && g_hash_table_add(seen, pending->pdata[i]))
            survey_function(survey, pending->pdata[i], pending);
}

// What nvcc built has no IR, but its PTX shows where local memory is touched.
static void survey_ptx(Survey *survey, Lister *lister) {
    g_autoptr(GPtrArray) listing = list_kernel(lister, survey->kernel, PTX);
    g_autoptr(GPtrArray) lines = lines_matching(listing, "\\b(ld|st)\\.[\\w.]*local");
    for (; survey->count < MIN(lines->len, MOST_FINDINGS); survey->count++)
        append_finding(survey->out, survey->kernel, line_at(lines, survey->count)->place,
                       "reads or writes local memory");
    survey->lacks_lines = lines->len == 0 && survey->kernel->figures[SPILL_BYTES] == 0;
}

static void append_spills(GString *out, const gint64 figures[FIGURE_COUNT]) {
    g_string_append_printf(out,
                           "    %s bytes are spilled and %s reloaded, as its values do not fit "
                           "in %s registers",
                           figure_text(figures[SPILL_BYTES]),
                           figure_text(figures[SPILL_LOAD_BYTES]), figure_text(figures[REGISTERS]));
    g_string_append(out, figures[REGISTERS] < MOST_REGISTERS - 1
                             ? "; see its launch bounds, __maxnreg__ and -maxrregcount\n"
                             : "; keep fewer alive at once\n");
}

void explain_local_memory(GString *out, const Kernel *kernel, LLVMModuleRef module,
                          Lister *lister) {
    g_autoptr(GString) findings = g_string_new(NULL);
    Survey survey = {findings, kernel};
    if (module)
        survey_module(&survey, module);
    else
        survey_ptx(&survey, lister);
    if (survey.count > MOST_FINDINGS)
        g_string_append_printf(findings, "    and %u more variables\n",
                               survey.count - MOST_FINDINGS);
    if (survey.lacks_lines)
        append_suspects(
            findings, kernel,
            "__shared__.*(*SKIP)(*FAIL)|\\b(?!return|else)\\w+>?\\s+(\\w+)\\s*\\[[^]]+\\]",
            "perhaps it is {}");
    if (kernel->figures[SPILL_BYTES] > 0)
        append_spills(findings, kernel->figures);
    if (kernel->figures[STACK_BYTES] != UNKNOWN)
        g_string_append_printf(out, "  local memory: %s bytes of stack\n%s",
                               figure_text(kernel->figures[STACK_BYTES]),
                               findings->len ? findings->str : "    ptxas needs it for calls\n");
    else if (findings->len)
        g_string_append_printf(out, "  local memory\n%s", findings->str);
}

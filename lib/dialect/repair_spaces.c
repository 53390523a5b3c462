// Repairs for execution spaces. To clang, __host__, __device__ and __global__ are part of a
// function's identity and are checked in both halves. To nvcc they add up over a function's
// declarations, and each half checks only the code that it emits.
#include "dialect/passes.h"
#include "dialect/repair.h"

#define KERNEL "__attribute__((global)) "
#define DEVICE "__attribute__((device)) "
#define BOTH "__attribute__((host, device)) "
#define ABSENT "__attribute__((host, device, annotate(\"" ABSENT_MARK "\"))) "

static const char *start_of_qualifiers(Place name) {
    return match_before(name, "(\\b\\w+\\s*" ANGLES "?\\s*::\\s*)*\\z");
}

// The place is that of a function's name, or of a lambda's opening bracket.
static void add_space(Place place, const char *space) {
    g_auto(GStrv) captures = match_at(place.at, "\\[[^\\]]*\\]");
    Place target =
        place_at(place, captures ? place.at + strlen(captures[0]) : start_of_qualifiers(place));
    g_autofree char *added = g_regex_escape_string(space, -1);
    g_autofree char *just_added = g_strconcat(added, "\\z", NULL);
    if (!g_str_has_prefix(target.at, space) && !match_before(target, just_added))
        edit_at(target, 0, "%s", space);
}

static void join_redeclarations(const Fault *fault) {
    const Diagnostic *previous =
        find_note(fault, "^(previous declaration|member declaration near)");
    if (!previous)
        return;
    const char *space = says(fault->error, "__global__") ? KERNEL : BOTH;
    add_space(fault->error->place, space);
    add_space(previous->place, space);
}

static bool is_declared_with(Place name, const char *pattern) {
    g_autofree char *in_declaration = g_strconcat(pattern, "[^;{}]*\\z", NULL);
    return match_before(name, in_declaration) != NULL;
}

// A macro that stands for the space is taken to mean both sides, unless its name says otherwise.
static const char *declared_space(Place name) {
    if (is_declared_with(name, "(?i)(global|kernel)\\w*"))
        return KERNEL;
    bool device_only = is_declared_with(name, "(?i)device") && !is_declared_with(name, "(?i)host");
    return device_only ? DEVICE : BOTH;
}

// An explicit instantiation or specialisation need not repeat its template's space.
static void take_space_of_template(const Fault *fault) {
    const Diagnostic *template = find_note(fault, "target attributes do not match");
    if (template)
        add_space(fault->error->place, declared_space(template->place));
}

// nvcc minds no space in an unevaluated operand, nor on a defaulted or constexpr function.
static bool ignores_spaces(const Fault *fault, const Diagnostic *callee) {
    g_auto(GStrv) defaulted = match_at(callee->place.at, "[^;{}]*=\\s*default");
    return defaulted || is_declared_with(callee->place, "(?i)constexpr") ||
           match_before(fault->error->place,
                        "\\b(decltype|sizeof|noexcept)\\s*\\(([^;{}()]|\\(|" PARENTHESES ")*\\z");
}

// Nor does it check a caller in the half that leaves it out, as when a header gives its functions
// __device__ only under __CUDA_ARCH__.
static bool is_allowed(const Fault *fault, const Diagnostic *call, const Diagnostic *callee) {
    if (says(callee, "implicit"))
        return false;
    if (says(call, "to __device__ function .*(from|in) __host__ function"))
        return fault->in_device_half || ignores_spaces(fault, callee);
    if (says(call, "to __host__ function .*(from|in) __(device|global)__ function"))
        return !fault->in_device_half || ignores_spaces(fault, callee);
    return false;
}

static void allow_calls(const Fault *fault) {
    for (guint i = 0; i < fault->note_count; i++) {
        const Diagnostic *note = &fault->notes[i];
        if (is_allowed(fault, says(note, "declared here$") ? fault->error : note, note))
            add_space(note->place, BOTH);
    }
}

// clang does not say where a function of the C library is declared, so the call itself traps.
static void trap_library_call(Place place) {
    const char *global = match_before(place, "(?<![\\w>])::\\z");
    Place start = place_at(place, global ? global : start_of_qualifiers(place));
    g_auto(GStrv) name = match_at(start.at, "[\\w:]+(?=\\s*\\()");
    if (name)
        edit_at(start, strlen(name[0]), "(__builtin_trap(), (decltype(&%s))0)", name[0]);
}

// nvcc lets a __host__ __device__ function call one of the other side, as long as the call is never
// reached. A name that comes from a macro is left alone, since the edit would reach others too.
static void mark_callee_absent(const Fault *fault) {
    const Diagnostic *callee = find_note(fault, "declared here$");
    if (!callee && fault->in_device_half)
        trap_library_call(fault->error->place);
    else if (callee && callee->place.at == callee->macro_use.at)
        add_space(callee->place, ignores_spaces(fault, callee) ? BOTH : ABSENT);
}

// Host code that cannot see the __device__ operator falls back on conversions, as with Eigen::half.
// The error does not name that operator, so all of the file's are shown.
static void show_device_operators(const Fault *fault) {
    Place place = fault->error->place;
    for (const char *at = place.file->text;
         fault->in_device_half && (at = strstr(at, "__device__")); at++) {
        g_auto(GStrv) specifiers = match_at(at, "[^;{}()#]*(?=\\boperator\\b)");
        if (!specifiers)
            continue;
        Place name = place_at(place, at + strlen(specifiers[0]));
        if (!is_declared_with(name, "__host__"))
            add_space(name, BOTH);
    }
}

// A guide makes no code, so its execution space does not matter.
static void share_deduction_guide(const Fault *fault) {
    edit_at(fault->error->place, 0, "__host__ __device__ ");
}

// clang takes a constexpr host function for device code too, and emits it for an explicit
// instantiation. nvcc rejects an exception only in a function that is declared for the device.
static void replace_throw_with_trap(const Fault *fault) {
    const Place place = fault->error->place;
    g_auto(GStrv) expression = match_at(place.at, "throw\\b(?:\"(?:[^\"\\\\]|\\\\.)*+\"|::|" ANGLES
                                                  "|\\{[^{};]*\\}|(\\((?:\"(?:[^\"\\\\]|\\\\.)*+\"|"
                                                  "[^()]|(?-1))*+\\))|[^;,:()\\\\])*+(?=[;,:)])");
    const Place use = fault->error->macro_use;
    if (!expression || guess_execution_space(get_position(use)) != SPACE_HOST_ONLY)
        return;
    edit_at(place, strlen("throw"), "__gpu_stages::__trap_instead_of_throw()");
    blank_at(place_at(place, place.at + strlen("throw")), strlen(expression[0]) - strlen("throw"));
}

// Leaves the block, without its handlers.
static void remove_try(const Fault *fault) {
    const Place place = fault->error->place;
    g_auto(GStrv) parts = match_at(
        place.at, "(try\\s*(\\{(?:[^{}#]++|(?2))*\\}))(?:\\s*catch\\s*\\([^()]*\\)\\s*(?2))+");
    if (!parts || guess_execution_space(get_position(fault->error->macro_use)) != SPACE_HOST_ONLY)
        return;
    blank_at(place, strlen("try"));
    blank_at(place_at(place, place.at + strlen(parts[1])), strlen(parts[0]) - strlen(parts[1]));
}

const Repair execution_space_repairs[] = {
    {"^cannot use 'try' in __host__ __device__", remove_try},
    {"^cannot use 'throw' in __host__ __device__", replace_throw_with_trap},
    {"function .* cannot overload|^out-of-line definition", join_redeclarations},
    {"^explicit instantiation of|^no function template matches", take_space_of_template},
    {"^no (matching|viable)|^invalid operands|^reference to __\\w+__ function", allow_calls},
    {"^reference to __\\w+__ function .* in __host__ __device__ function", mark_callee_absent},
    {"^use of overloaded operator .* is ambiguous", show_device_operators},
    {"deduction guides may only be annotated with", share_deduction_guide},
    {NULL, NULL},
};

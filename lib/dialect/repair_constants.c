// Repairs for what nvcc and clang count as constant.
#include "dialect/repair.h"

#define OBJECT "[A-Za-z_]\\w*(?:\\.\\w+|->\\w+|\\[\\w+\\])*"

// Turns `object.member` into `Type::member`, on the guess that the member is static.
static bool name_class_of_object(Place place) {
    g_auto(GStrv) access = match_at(place.at, "(" OBJECT ")(\\.|->)(?=[A-Za-z_])");
    if (access)
        edit_at(place, strlen(access[0]),
                " /*" GUESS_MARK "*/ ::std::decay<decltype(%s%s)>::type::",
                *access[2] == '.' ? "" : "*", access[1]);
    return access != NULL;
}

// A static member can be read through a reference whose value is unknown.
static void read_member_statically(const Fault *fault) {
    const Diagnostic *unknown =
        find_note(fault, "^(function parameter .* with unknown value|initializer of .* is (unknown|"
                         "not a constant)|use of 'this' pointer)");
    if (unknown)
        name_class_of_object(unknown->place);
}

// A const float is a constant too, which clang folds on request.
static void fold_array_bound(const Fault *fault) {
    Place place = fault->error->macro_use;
    g_auto(GStrv) bound = match_at(place.at, "\\[(?!__builtin_constant_p)([^\\[\\];\\n]*)\\]");
    g_auto(GStrv) before_object = match_at(place.at, "[^\\];\\n]*?\\b(?=[A-Za-z_]\\w*(\\.|->))");
    if (before_object && name_class_of_object(place_at(place, place.at + strlen(before_object[0]))))
        return;
    if (bound)
        edit_at(place, strlen(bound[0]),
                "[__builtin_constant_p(%s) ? (%s) : (%s) /*" GUESS_MARK "*/]", bound[1], bound[1],
                bound[1]);
}

// nvcc lets a template's function be constexpr although no call of it could be a constant.
static void drop_constexpr(const Fault *fault) {
    Place place = fault->error->macro_use;
    const char *keyword =
        match_before(place, "(?s).*\\K\\bconstexpr(?=\\s+\\w[^;{}]*\\)[^;{}]*\\{)");
    if (keyword)
        edit_at(place_at(place, keyword), strlen("constexpr"), "inline");
}

const Repair constant_repairs[] = {
    {"constant expression", read_member_statically},
    {"^cannot use variable-length arrays", fold_array_bound},
    {"^variable of non-literal type .* in a constexpr function", drop_constexpr},
    {NULL, NULL},
};

// Repairs for declarations of variables.
#include "dialect/repair.h"

// The groups of the patterns below.
enum { WHOLE, NAME, EQUALS, VALUES };

// Turns `T name[2];` into `T <before>slot<after>[2]; constexpr auto &name = slot[0];`.
static void declare_as_element(Place place, char **declarator, const char *before,
                               const char *after) {
    g_autofree char *slot = g_strdup_printf("__shared_%td", place.at - place.file->text);
    edit_at(place, strlen(declarator[NAME]), "%s%s%s", before, slot, after);
    edit_at(place_at(place, place.at + strlen(declarator[WHOLE])), 0,
            " constexpr auto &%s = %s[0];", declarator[NAME], slot);
}

static char **match_declarator(Place place) {
    return match_at(place.at,
                    "(\\w+)(?:\\s*\\[[^\\]]*\\])*\\s*(?:(?:,|__attr|__align)[^;={}#]*)?;");
}

// nvcc does not run the constructor of a __shared__ variable, such as a cuda::barrier. clang leaves
// an array unconstructed on request, if `static` is spelt out.
static void skip_shared_constructor(const Fault *fault) {
    Place place = fault->error->place;
    g_auto(GStrv) declarator = match_declarator(place);
    bool has_static = match_before(place, "(,\\s*|\\bstatic\\b[^;{}]*)\\z") != NULL;
    if (declarator)
        declare_as_element(place, declarator, has_static ? "" : "static ",
                           " [[clang::loader_uninitialized]] [1]");
}

// Under nvcc, dynamic shared memory can have any type. clang wants an array without a bound.
static void unbound_dynamic_shared(const Fault *fault) {
    Place keyword = fault->error->macro_use;
    g_auto(GStrv) specifiers = match_at(keyword.at, "[^;\\[]*?(?=\\b\\w+\\s*[;\\[])");
    if (!specifiers)
        return;
    Place name = place_at(keyword, keyword.at + strlen(specifiers[WHOLE]));
    g_auto(GStrv) declarator = match_declarator(name);
    if (declarator)
        declare_as_element(name, declarator, "", "[]");
}

// Turns `T name[n] = {...};` into `T name[n]; fill(name, {...});`. The error is in the bound.
static void fill_variable_array(const Fault *fault) {
    Place place = fault->error->place;
    const char *start = match_before(place, "\\b\\w+\\s*\\[[^\\[\\]]*\\z");
    g_auto(GStrv) array = match_at(start, "(\\w+)\\s*\\[(?:[^\\[\\]]|\\[[^\\]]*\\])*\\]\\s*"
                                          "(?=(=?)(\\s*\\{[^;]*\\})\\s*;)");
    if (!array)
        return;
    const char *equals = start + strlen(array[WHOLE]), *values = equals + strlen(array[EQUALS]);
    edit_at(place_at(place, equals), strlen(array[EQUALS]),
            "; __gpu_stages::__fill(%s, sizeof %s, ", array[NAME], array[NAME]);
    edit_at(place_at(place, values + strlen(array[VALUES])), 0, ")");
}

// __device__ beside __shared__ adds nothing.
static void drop_device_of_shared(const Fault *fault) {
    Place keyword = fault->error->macro_use;
    g_auto(GStrv) device = match_at(keyword.at, "__device__");
    g_auto(GStrv) shared = match_at(keyword.at, "[^;]*\\b__shared__");
    if (device && shared)
        blank_at(keyword, strlen(device[WHOLE]));
}

// A jump may pass `T name; name = value;`. Other types than these could have a constructor.
static void assign_after_declaring(const Fault *fault) {
    static const char scalar[] = "[;{}:]\\s*(//.*\\s+)*((unsigned|signed|short|long|int|char|bool|"
                                 "float|double|size_t|u?int\\d+_t)\\b\\s*)+(\\*\\s*)*\\z";
    for (guint i = 0; i < fault->note_count; i++) {
        Place place = fault->notes[i].place;
        g_auto(GStrv) name = match_at(place.at, "\\w+(?=\\s*=(?:[^,;(){}]|" PARENTHESES ")*;)");
        if (name && match_before(place, scalar))
            edit_at(place, 0, "%s; ", name[WHOLE]);
    }
}

const Repair variable_repairs[] = {
    {"^initialization is not supported for __shared__", skip_shared_constructor},
    {"^__shared__ variable .* cannot be 'extern'", unbound_dynamic_shared},
    {"^variable-sized object may not be initialized", fill_variable_array},
    {"are not allowed on non-static local variables", drop_device_of_shared},
    {"^cannot jump from switch statement", assign_after_declaring},
    {NULL, NULL},
};

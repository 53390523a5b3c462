// Repairs for launches, expressions and declarations that nvcc is more lenient about.
#include "dialect/repair.h"

#define GAP "(?:\\s|\\\\\\r?\\n)*"

// The groups of the pattern of a launch.
enum { WHOLE, OPENING, CONFIGURATION, CLOSING };

// Moves the blanks between three chevrons behind them.
static void join_chevrons(Place place, const char *spelling) {
    const char chevrons[] = {*spelling, *spelling, *spelling, '\0'};
    if (g_str_equal(spelling, chevrons))
        return;
    g_autoptr(GString) blanks = g_string_new(spelling);
    g_string_replace(blanks, chevrons + 2, "", 0);
    edit_at(place, strlen(spelling), "%s%s", chevrons, blanks->str);
}

// Visual Studio formats a launch as `k << <1, 1 >> > ()`. The error is at a chevron.
static void close_up_launch(const Fault *fault) {
    Place place = fault->error->place;
    if (*place.at != '<' && *place.at != '>')
        return;
    const char *start = match_before(place_at(place, place.at + 1), "<<" GAP "<[^;]*\\z");
    g_auto(GStrv) launch = match_at(start, "(<<" GAP "<)([^;]*?)(>" GAP ">" GAP ">)" GAP "\\(");
    if (!launch)
        return;
    const char *closing = start + strlen(launch[OPENING]) + strlen(launch[CONFIGURATION]);
    join_chevrons(place_at(place, start), launch[OPENING]);
    join_chevrons(place_at(place, closing), launch[CLOSING]);
}

static void name_braced_size(const Fault *fault) {
    Place place = fault->error->place;
    if (*place.at == '{' && match_before(place, "<<<([^;]*,)?\\s*\\z"))
        edit_at(place, 0, "dim3");
}

// Goes through an integer as wide as the pointer, in each of the three forms of a cast.
static void cast_pointer_in_steps(const Fault *fault) {
    Place place = fault->error->place;
    g_auto(GStrv) plain = match_at(place.at, PARENTHESES);
    g_auto(GStrv) called =
        match_at(place.at, "(reinterpret_cast\\s*<([^<>]*)>|[\\w:]+)(?=\\s*\\()");
    if (plain)
        edit_at(place_at(place, place.at + strlen(plain[WHOLE])), 0, "(size_t)");
    else if (called)
        edit_at(place, strlen(called[WHOLE]), "(%s)(size_t)", called[2] ? called[2] : called[1]);
}

// Turns `pointer + n` into `pointer + in_bytes + n`.
static void count_in_bytes(const Fault *fault) {
    Place place = fault->error->place;
    g_auto(GStrv) sign = match_at(place.at, "[-+](?![-+=])");
    if (sign && !match_before(place, "__in_bytes\\(\\) \\z"))
        edit_at(place, 0, "+ __gpu_stages::__in_bytes() ");
}

// nvcc warns about a misplaced attribute, and these change no code.
static void drop_attribute(const Fault *fault) {
    Place place = fault->error->place;
    const char *inside = match_before(place, "\\[\\[\\s*\\z");
    Place start = place_at(place, inside ? inside : place.at);
    g_auto(GStrv) list =
        match_at(start.at, "\\[\\[\\s*(deprecated|nodiscard|maybe_unused).*?\\]\\]");
    if (list)
        blank_at(start, strlen(list[WHOLE]));
}

static void give_main_its_type(const Fault *fault) {
    g_auto(GStrv) name = match_at(fault->error->place.at, "main\\s*\\(");
    if (name)
        edit_at(fault->error->place, 0, "int ");
}

const Repair syntax_repairs[] = {
    {"^expected (expression|'>>>')", close_up_launch},
    {"^expected expression", name_braced_size},
    {"^cast from pointer to smaller type", cast_pointer_in_steps},
    {"^arithmetic on a pointer to void", count_in_bytes},
    {"attribute cannot be applied to types$|^an attribute list cannot appear", drop_attribute},
    {"^a type specifier is required", give_main_its_type},
    {NULL, NULL},
};

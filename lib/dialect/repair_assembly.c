// Repairs for asm statements.
#include "dialect/repair.h"

// nvcc passes on a % that names no operand, as in %laneid. clang reports a statement's first.
static void escape_percent_signs(const Fault *fault) {
    Place place = fault->error->place;
    const char *start = match_before(place, "\"[^\"\\n]*\\z");
    g_auto(GStrv) template =
        match_at(start, "(?:\"(?:[^\"\\\\]|\\\\.)*\"|//.*|/\\*[\\s\\S]*?\\*/|[^\":);])*");
    for (const char *at = start; template && at < start + strlen(template[0]); at++) {
        if (at[0] != '%')
            continue;
        if (at[1] == '%')
            at++;
        else if (g_ascii_isalpha(at[1]) || at[1] == '_')
            edit_at(place_at(place, at), 1, "%%%%");
    }
}

// nvcc needs no comma between two operands of an asm statement, and allows one after the last.
static void mend_operand_list(const Fault *fault) {
    Place place = fault->error->place;
    const char *comma = match_before(place, ",\\s*\\z");
    if (!match_before(place, "\"\\s*\\([^;]*\\)\\s*,?\\s*\\z"))
        return;
    if (*place.at == '"' && !comma)
        edit_at(place, 0, ",");
    else if (comma && strchr(":)", *place.at))
        edit_at(place_at(place, comma), 1, " ");
}

// nvcc lets an asm statement write to a const variable.
static void unlock_output(const Fault *fault) {
    Place place = fault->error->place;
    Place opening = place_at(place, match_before(place, "(?<=\")\\s*\\(\\s*\\z"));
    g_auto(GStrv) operand = match_at(opening.at, "\\s*" PARENTHESES);
    if (!operand)
        return;
    edit_at(opening, 0, "(__gpu_stages::__writable");
    edit_at(place_at(place, opening.at + strlen(operand[0])), 0, ")");
}

const Repair assembly_repairs[] = {
    {"^invalid % escape in inline assembly", escape_percent_signs},
    {"^expected ('\\)'|string literal)", mend_operand_list},
    {"^invalid lvalue in asm output", unlock_output},
    {NULL, NULL},
};

// Repairs for templates, of which nvcc checks little before they are instantiated.
#include "dialect/repair.h"

// Comments, literals and directives are there to hide what they hold.
static const char token_pattern[] =
    "//.*|/\\*[\\s\\S]*?\\*/|\"(?:[^\"\\\\\\n]|\\\\.)*+\"|'(?:[^'\\\\\\n]|\\\\.)'|"
    "#(?:.*\\\\\\r?\\n)*.*|\\btemplate\\b|[{};]";

typedef struct {
    const char *start, *end;
} Token;

static GArray *read_tokens(const char *text) {
    GArray *tokens = g_array_new(false, false, sizeof(Token));
    g_autoptr(GRegex) regex = g_regex_new(token_pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0, end = 0;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_match_info_fetch_pos(match, 0, &start, &end);
        g_array_append_val(tokens, ((Token){text + start, text + end}));
    }
    return tokens;
}

// The nearest unmatched brace from `first` towards `limit`, which is left out. NULL if none.
static const Token *unmatched_brace(const Token *first, const Token *limit) {
    const int step = limit < first ? -1 : 1;
    int depth = 0;
    for (const Token *token = first; token != limit; token += step) {
        depth += step * ((*token->start == '{') - (*token->start == '}'));
        if (depth < 0)
            return token;
    }
    return NULL;
}

static bool lies_in_template(const Token *brace, const Token *limit) {
    for (; brace; brace = unmatched_brace(brace - 1, limit))
        for (const Token *head = brace - 1; head != limit && !strchr("{};", *head->start); head--)
            if (*head->start == 't')
                return true;
    return false;
}

// The first token is a sentinel.
static GArray *read_tokens_after_sentinel(const char *text) {
    return g_array_prepend_val(read_tokens(text), ((Token){text, text}));
}

static const Token *find_next_token(const GArray *tokens, const char *at) {
    const Token *first = (const Token *)tokens->data, *next = first + 1;
    while (next < first + tokens->len && next->start < at)
        next++;
    return next;
}

bool is_in_template_body(const char *text, const char *at) {
    g_autoptr(GArray) tokens = read_tokens_after_sentinel(text);
    const Token *first = (const Token *)tokens->data;
    return lies_in_template(unmatched_brace(find_next_token(tokens, at) - 1, first), first);
}

// Directives can reach beyond the block, so they stay.
static void blank_block(Place near, const Token *opening, const Token *closing) {
    const char *start = opening->end;
    for (const Token *token = opening; token <= closing; token++) {
        const bool is_directive = *token->start == '#';
        g_auto(GStrv) unroll = match_at(is_directive ? token->start : NULL, UNROLL_PRAGMA);
        if (token == closing || (is_directive && !unroll)) {
            blank_at(place_at(near, start), (size_t)(token->start - start));
            start = token->end;
        }
    }
}

// Libraries have errors in code that nobody uses. The block around one becomes an assertion that
// fails on instantiation.
static void forbid_instantiation(const Fault *fault) {
    Place place = fault->error->macro_use;
    if (find_note(fault, "^(in instantiation of|while substituting|called by)"))
        return;
    g_autoptr(GArray) tokens = read_tokens_after_sentinel(place.file->text);
    const Token *first = (const Token *)tokens->data, *end = first + tokens->len;
    const Token *next = find_next_token(tokens, place.at);
    const Token *opening = unmatched_brace(next - 1, first), *closing = unmatched_brace(next, end);
    if (!closing || !lies_in_template(opening, first))
        return;
    edit_at(place_at(place, opening->start), 1,
            "{ static_assert(false, \"" GUESS_MARK " at line %ld\");", get_position(place).line);
    blank_block(place, opening, closing);
}

// nvcc often sees for itself that a dependent name is a template or a type.
static void add_template_keyword(const Fault *fault) {
    Place place = fault->error->place;
    g_auto(GStrv) scope = match_at(
        place.at, "(\\w+\\s*" ANGLES "?\\s*(::|\\.|->)\\s*)*(?=\\w+\\s*(\\(\\)|\\[\\])?\\s*<)");
    Place name = place_at(place, scope ? place.at + strlen(scope[0]) : NULL);
    if (scope && match_before(name, "(::|\\.|->)\\s*\\z"))
        edit_at(name, 0, "template /*" GUESS_MARK "*/ ");
}

static void add_typename_keyword(const Fault *fault) {
    edit_at(fault->error->place, 0, "typename ");
}

static void qualify_with_this(const Fault *fault) {
    edit_at(fault->error->place, 0, "this->");
}

const Repair template_repairs[] = {
    {"^(use|missing) 'template' keyword|^reference to (overloaded|non-static member) function",
     add_template_keyword},
    {"^missing 'typename' prior to", add_typename_keyword},
    {"^explicit qualification required to use member", qualify_with_this},
    {"^(use of undeclared|no (member|type|template) named|unknown type name|no matching|"
     "too (few|many) arguments|cannot assign to|invalid operand number)",
     forbid_instantiation},
    {NULL, NULL},
};

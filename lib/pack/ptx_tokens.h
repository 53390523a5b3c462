// PTX as tokens: words such as `.entry`, `ld.shared.b32` and `%r1`; strings; and single marks.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *path;
    const char *rest;
    GString *token; // the current one; empty at the end
} PtxTokens;

PtxTokens tokens_start(const char *path, const char *text);
void tokens_advance(PtxTokens *tokens);

// Advances if the current token is `text`.
bool tokens_accept(PtxTokens *tokens, const char *text);

// Advances past the next `text`, or to the end.
void tokens_skip_past(PtxTokens *tokens, const char *text);

// Takes the current token, which must be an integer.
uint32_t tokens_number(PtxTokens *tokens);

// Fails, saying that the current token is not what was `wanted`.
_Noreturn void tokens_fail(const PtxTokens *tokens, const char *wanted);

static inline const char *token_start(const PtxTokens *tokens) {
    return tokens->rest - tokens->token->len;
}

// Most comparisons end at the first letter, which saves a call.
static inline bool token_is(const PtxTokens *tokens, const char *text) {
    return *tokens->token->str == *text && strcmp(tokens->token->str, text) == 0;
}

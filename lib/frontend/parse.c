#include "frontend/parse.h"

#include "clang/command.h"
#include "clang/warnings.h"
#include "dialect/class_layout.h"
#include "dialect/dialect.h"
#include "dialect/long_double.h"
#include "pch/headers.h"
#include "support/fail.h"
#include "support/file.h"
#include "support/tool.h"

#include <stdio.h>

static void add_source_flags(Words *command, const Compile *compile, const Scratch *placeholder) {
    // An absolute path needs no folder in debug information, and the build folder must stay out.
    if (g_path_is_absolute(compile->source))
        words_add(command, "-fdebug-compilation-dir=.");
    words_add(command, "-x", compile->is_c ? "c" : "cuda");
    if (compile->options->relocatable && !compile->is_c) {
        g_autofree char *cuid = g_strconcat("-cuid=", object_id(compile).hex, NULL);
        words_add_cc1(command, cuid);
    }
    if (compile->describes_types)
        words_add_cc1(command, "-debug-info-kind=standalone", "-dwarf-version=4");
    if (compile->half == HALF_HOST)
        words_add_cc1(command, "-fcuda-include-gpubinary", placeholder->path);
}

typedef struct {
    Compile *compile;
    Scratch output;
    Precompile depth;
    Repairs repairs;
    Words *dependencies; // of the last attempt
} ParseAttempt;

// Ninja tends to start all sources' host halves together, or all their device halves, and then one
// job makes the headers that the others need. Those others make the other half's meanwhile.
static Headers obtain_headers(const ParseAttempt *attempt) {
    const Compile *compile = attempt->compile;
    const Precompile depth = attempt->depth;
    const char *other_flags = compile->options->other_half;
    Headers headers = headers_prepare(compile, depth, attempt->repairs.texts, !other_flags);
    if (!headers.is_blocked)
        return headers;
    headers_release(&headers);
    g_autoptr(GPtrArray) arguments = words_new();
    add_response_file(arguments, other_flags);
    words_add(arguments, "-o", compile->options->output);
    const Options *options = options_parse(arguments);
    const Compile other = {options, compile->half == HALF_HOST ? HALF_DEVICE : HALF_HOST,
                           lowest_arch(options), compile->source};
    g_autoptr(GHashTable) no_repairs = g_hash_table_new(g_str_hash, g_str_equal);
    headers = headers_prepare(&other, depth, no_repairs, false);
    headers_release(&headers);
    return headers_prepare(compile, depth, attempt->repairs.texts, true);
}

static SourceErrorCheck *source_error_check;

void set_source_error_check(SourceErrorCheck *check) {
    source_error_check = check;
}

static bool repair(ParseAttempt *attempt, const char *errors) {
    if (!errors)
        return false;
    if (attempt->compile->half == HALF_DEVICE && !attempt->compile->has_narrow_long_double &&
        needs_narrow_long_double(errors)) {
        attempt->compile->has_narrow_long_double = true;
        return true;
    }
    const int rounds_before = attempt->repairs.rounds;
    const bool retries = dialect_repair(attempt->compile, errors, &attempt->repairs);
    const bool has_new_repair = retries && attempt->repairs.rounds > rounds_before;
    if (!has_new_repair && source_error_check)
        source_error_check(attempt->compile, restore_hidden_error(errors, &attempt->repairs));
    return retries;
}

// The cache remembers why a layer failed, so its repair costs no parse the next time.
static Headers obtain_repaired_headers(ParseAttempt *attempt) {
    Headers headers = obtain_headers(attempt);
    // A repair would precompile the headers again, only to hide a typo until its instantiation.
    if (headers.is_refusal_new && source_error_check &&
        g_regex_match_simple(": error: (use of undeclared|no member named|unknown type name)",
                             headers.refusal, G_REGEX_RAW, 0))
        source_error_check(attempt->compile, headers.refusal);
    while (repair(attempt, headers.refusal)) {
        headers_release(&headers);
        headers = obtain_headers(attempt);
    }
    return headers;
}

static Outcome try_to_parse(ParseAttempt *attempt) {
    const Compile *compile = attempt->compile;
    g_auto(Scratch) placeholder = scratch_new(text_bytes("fatbin"));
    g_auto(Headers) headers = obtain_repaired_headers(attempt);
    attempt->depth = headers.depth;
    add_source_flags(headers.command, compile, &placeholder);
    const char *repaired = g_hash_table_lookup(attempt->repairs.texts, compile->source);
    g_auto(Scratch) stand_in = scratch_new(repaired ? text_bytes(repaired) : NULL);
    if (repaired)
        words_add_cc1(headers.command, "-remap-file",
                      g_strconcat(compile->source, ";", stand_in.path, NULL));
    g_autoptr(GPtrArray) files = words_new();
    Outcome outcome = clang_run(headers.command, compile->source, attempt->output.path, files);
    outcome.messages = g_string_append(headers.warnings, outcome.messages)->str;
    attempt->dependencies = words_new();
    for (guint i = 0; i < files->len; i++)
        if (!words_contain(headers.own_files, word_at(files, i)))
            words_add(attempt->dependencies, word_at(files, i));
    return outcome;
}

// An error under precompiled layers may be their doing, and its notes would point into the cache.
static bool prepare_retry(ParseAttempt *attempt, const Outcome *outcome) {
    // Bad luck must not lead to other bitcode than the next build makes.
    if (outcome->was_killed)
        return false;
    if (repair(attempt, outcome->messages))
        return true;
    const bool is_plain_error = strstr(outcome->messages, "error:") &&
                                !strstr(outcome->messages, ".pch'") &&
                                !strstr(outcome->messages, "clang: error:");
    if (attempt->depth == PRECOMPILE_NOTHING ||
        (attempt->depth == PRECOMPILE_PRELUDE && is_plain_error))
        return false;
    attempt->depth--;
    return true;
}

GBytes *parse_source(const Compile *compile, Words *dependencies) {
    Compile adapted = *compile;
    ParseAttempt attempt = {&adapted, scratch_new(NULL), PRECOMPILE_ALL, repairs_new()};
    Outcome outcome = try_to_parse(&attempt);
    while (match_class_layouts(compile, attempt.dependencies, attempt.repairs.texts) ||
           (outcome.failure && prepare_retry(&attempt, &outcome)))
        outcome = try_to_parse(&attempt);
    // clang lists no files after a missing header.
    if (!outcome.failure || !strstr(outcome.messages, "file not found"))
        words_extend(dependencies, attempt.dependencies);
    if (outcome.failure) {
        fputs(outcome.messages, stderr);
        (outcome.was_killed ? fail_transiently
                            : fail)("%s: clang %s for %s", compile->source, outcome.failure,
                                    compile->half == HALF_HOST ? "the host" : compile->arch.name);
    }
    if (adapted.has_narrow_long_double)
        reject_stored_long_double(compile, attempt.dependencies);
    if (!compile->describes_types) // the device stage has the same ones
        report_warnings(compile, outcome.messages);
    g_auto(Scratch) output = attempt.output;
    return read_file(output.path);
}

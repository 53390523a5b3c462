#include "dialect/dialect.h"

#include "clang/warnings.h"
#include "dialect/device_lowering.h"
#include "dialect/extern_variables.h"
#include "dialect/host_lowering.h"
#include "dialect/library_failures.h"
#include "dialect/passes.h"
#include "dialect/repair.h"
#include "support/fail.h"
#include "support/messages.h"

#include <stdio.h>

enum { REPAIR_ROUND_LIMIT = 12 };

static void report_cross_space_calls(LLVMModuleRef module, const Compile *compile) {
    const Severity severity = get_nvcc_severity(
        compile->options, "20011,20013,20014,20015,h_hd_illegal_call,h_hd_illegal_call_generic");
    if (severity == SEVERITY_SUPPRESSED)
        return;
    g_autoptr(GString) warnings = g_string_new(nullptr);
    GString *outer = hold_messages(warnings);
    warn_of_absent_functions(module, compile->source,
                             compile->half == HALF_HOST ? "host" : "device");
    hold_messages(outer);
    fputs(warnings->str, stderr);
    if (severity == SEVERITY_ERROR && warnings->len)
        fail("%s: the flags make a call across execution spaces an error", compile->source);
}

void dialect_fix_module(LLVMModuleRef module, const Compile *compile) {
    if (compile->half == HALF_DEVICE) {
        lower_device_module(module, compile);
        trap_library_failures(module);
        if (!compile->is_c && !compile->options->relocatable)
            define_extern_device_variables(module);
    } else {
        lower_host_module(module, compile);
        reject_dropped_const_variables(module, compile);
    }
    report_cross_space_calls(module, compile);
}

Repairs repairs_new(void) {
    return (Repairs){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                     g_string_new(nullptr)};
}

bool dialect_repair(const Compile *compile, const char *diagnostics, Repairs *repairs) {
    if (compile->is_c)
        return false;
    g_string_append(repairs->history, diagnostics);
    if (repairs->rounds++ < REPAIR_ROUND_LIMIT &&
        repair_sources(diagnostics, compile->half == HALF_DEVICE, !repairs->guessed_wrongly,
                       repairs->texts))
        return true;
    if (repairs->guessed_wrongly || !strstr(diagnostics, GUESS_MARK))
        return false;
    // Starting again without guesses brings back the error that one of them hid.
    g_hash_table_remove_all(repairs->texts);
    *repairs = (Repairs){repairs->texts, repairs->history, .guessed_wrongly = true};
    return true;
}

char *restore_hidden_error(const char *diagnostics, const Repairs *repairs) {
    static const char assertion[] =
        "^(\\S.*?):\\d+:\\d+: error: static assertion failed.*" GUESS_MARK
        " at line (\\d+)\\n(?: .*\\n)*((?:.*: note: .*\\n(?: .*\\n)*)*)";
    g_auto(GStrv) groups =
        g_regex_split_simple(assertion, diagnostics, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    if (g_strv_length(groups) < 4)
        return g_strdup(diagnostics);
    g_autofree char *path = g_regex_escape_string(groups[1], -1);
    g_autofree char *pattern =
        g_strdup_printf("^(%s:%s:\\d+: error: .*\\n(?: .*\\n)*)", path, groups[2]);
    g_auto(GStrv) earlier =
        g_regex_split_simple(pattern, repairs->history->str, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    return g_strv_length(earlier) < 2 ? g_strdup(diagnostics)
                                      : g_strconcat(earlier[1], groups[3], nullptr);
}

#include "driver/fallback.h"

#include "cache/cache.h"
#include "support/fail.h"
#include "support/messages.h"
#include "support/tool.h"

static gint64 process_start_time;

[[gnu::constructor]] static void record_start_time(void) {
    process_start_time = g_get_real_time();
}

bool allows_fallback(const Options *options) {
    return g_strcmp0(options->frontend, "auto") == 0 &&
           !environment_says("GPU_STAGES_STRICT", false) && options->block_sizes->len == 0 &&
           !options->overrides && !uses_nvvm_backend(options);
}

Attempt reject_unsupported_flag(const Options *options) {
    return (Attempt){true,
                     g_strdup_printf("%s: error: the stages do not support %s\n", g_get_prgname(),
                                     options->unsupported),
                     words_new()};
}

char *describe_rejection(const Attempt *rejection) {
    g_autofree char *own_prefix = g_strconcat(g_get_prgname(), ": error: ", nullptr);
    g_auto(GStrv) lines = g_strsplit(rejection->messages, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (starts_with(*line, own_prefix))
            return g_strjoin(" ", *line + strlen(own_prefix),
                             g_str_has_suffix(*line, ":") && line[1] ? g_strchug(line[1]) : nullptr,
                             nullptr);
        if (strstr(*line, "error:") || strstr(*line, "error   :") || strstr(*line, "fatal   :"))
            return g_strdup(*line);
    }
    return g_strdup("the stages crashed");
}

// Editors and CI systems take a line with "error:" for a failure.
void print_fallback_line(const char *source, const char *cause) {
    g_autoptr(GString) text = g_string_new(cause);
    g_string_replace(text, "fatal error: ", "", 1);
    g_string_replace(text, "error: ", "", 1);
    print_unheld("%s: using nvcc for %s: %s\n", g_get_prgname(), source, text->str);
}

// A build tool starts no step after one has failed, so only steps that overlap can repeat a report.
bool claim_report(const Options *options, const char *source) {
    if (!options->flags_stem)
        return true;
    g_autofree char *path =
        g_strdup_printf("%s.%s.reported", options->flags_stem, digest_of_text(source).hex);
    gint64 report_time = 0;
    const int record = cache_open_record(path, &report_time, sizeof report_time);
    const gint64 now = g_get_real_time();
    const bool is_first = report_time < process_start_time || report_time > now;
    cache_close_record(record, &now, sizeof now);
    return is_first;
}

void fail_compilation(const Options *options, const char *source, int exit_status,
                      const char *errors) {
    fail_with_text(get_final_exit_status(exit_status),
                   claim_report(options, source)
                       ? errors
                       : g_strdup_printf("%s: %s does not compile; another step shows why\n",
                                         g_get_prgname(), source));
}

#include "tune/journal.h"

#include "support/digest.h"
#include "support/fail.h"
#include "support/file.h"

#include <errno.h>
#include <stdio.h>

static void take_finding(Standing *standing, guint candidate, Finding finding) {
    standing->findings[candidate] = finding;
    standing->decision.is_made = false;
}

static void replay(Journal *journal, const Plan *plan, json_t *line) {
    const json_int_t study = json_integer_value(json_array_get(line, 0));
    const json_int_t candidate = json_integer_value(json_array_get(line, 1));
    if (study < 0 || study >= plan->studies->len || candidate < 0 ||
        candidate >= study_at(plan, (guint)study)->candidates->len)
        return;
    int unused = 0;
    Finding finding;
    Decision decision = {true};
    if (json_unpack(line, "[iiifs!]", &unused, &unused, &finding.verdict, &finding.ratio,
                    &finding.reason) == 0 &&
        finding.verdict <= VERDICT_REJECTED)
        take_finding(&journal->standings[study], (guint)candidate, finding);
    else if (json_unpack(line, "[iifff!]", &unused, &decision.winner, &decision.default_time,
                         &decision.winner_time, &decision.noise) == 0)
        journal->standings[study].decision = decision;
}

// A line starts with its newline, so one that was torn cannot spoil the next.
static void append(const Journal *journal, json_t *line) {
    g_autofree char *text = json_dumps(line, JSON_COMPACT);
    json_decref(line);
    FILE *file = fopen(journal->path, "a");
    const bool is_written = file && fprintf(file, "\n%s", text) >= 0;
    if (!file || fclose(file) != 0 || !is_written)
        fail("cannot write %s: %s", journal->path, g_strerror(errno));
}

static Digest identity_of(const char *bundle, const Plan *plan) {
    g_autoptr(GPtrArray) parts = words_new();
    words_add(parts, read_text(g_build_filename(bundle, PLAN_FILE, NULL)));
    for (guint i = 0; i < plan->studies->len; i++)
        words_add(parts, study_at(plan, i)->is_cold ? "cold" : "warm");
    return digest_of_words(parts);
}

Journal journal_open(const char *bundle, const Plan *plan, const char *gpu_name) {
    Journal journal = {g_build_filename(bundle, JOURNAL_FILE, NULL), gpu_name,
                       g_new0(Standing, plan->studies->len)};
    for (guint i = 0; i < plan->studies->len; i++)
        journal.standings[i].findings = g_new0(Finding, study_at(plan, i)->candidates->len);
    const Digest identity = identity_of(bundle, plan);
    g_autoptr(GBytes) old = try_read_file(journal.path);
    g_auto(GStrv) lines = g_strsplit_set(old ? bytes_text(old) : "", "\n", -1);
    const char *old_identity = NULL;
    const char *old_gpu = NULL;
    if (json_unpack(json_loads(*lines, 0, NULL), "[ss]", &old_identity, &old_gpu) ||
        !g_str_equal(old_identity, identity.hex) || (gpu_name && !g_str_equal(old_gpu, gpu_name))) {
        write_text_output(journal.path,
                          json_dumps(json_pack("[ss]", identity.hex, gpu_name ? gpu_name : ""), 0));
        return journal;
    }
    journal.gpu = old_gpu;
    for (char **line = lines + 1; *line; line++)
        replay(&journal, plan, json_loads(*line, 0, NULL));
    return journal;
}

void journal_find(Journal *journal, guint study, guint candidate, Finding finding) {
    finding.reason = g_utf8_make_valid(finding.reason ? finding.reason : "", -1);
    take_finding(&journal->standings[study], candidate, finding);
    append(journal,
           json_pack("[iiifs]", study, candidate, finding.verdict, finding.ratio, finding.reason));
}

void journal_decide(Journal *journal, guint study, Decision decision) {
    decision.is_made = true;
    journal->standings[study].decision = decision;
    append(journal, json_pack("[iifff]", study, decision.winner, decision.default_time,
                              decision.winner_time, decision.noise));
}

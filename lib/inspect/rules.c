#include "inspect/rules.h"

#include "inspect/text.h"

static gint64 tolerance_for(const Baseline *baseline, const Kernel *kernel, Figure figure,
                            gint64 old) {
    for (guint i = baseline->rules->len; i-- > 0;) {
        const Rule *rule = baseline->rules->pdata[i];
        if (rule->kind == TOLERANCE && rule->figure == figure && rule_covers(rule, kernel))
            return rule->is_percent ? (gint64)((guint64)old * (guint64)rule->amount / 100)
                                    : rule->amount;
    }
    return 0;
}

static gint64 worsening(Figure figure, gint64 from, gint64 to) {
    return figure_kinds[figure].more_is_better ? from - to : to - from;
}

char *compare_with_entry(Words *faults, const Baseline *baseline, const Entry *entry,
                         const Kernel *kernel) {
    const bool pinned = is_pinned(baseline, kernel);
    g_autoptr(GPtrArray) changes = words_new();
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
        const gint64 old = entry->figures[figure];
        const bool omits_callees = figure == STACK_BYTES && !baseline->build_type;
        const gint64 new =
            kernel->figures[figure] - (omits_callees ? kernel->callee_stack_bytes : 0);
        if (!figure_kinds[figure].is_gated || old == new)
            continue;
        g_ptr_array_add(changes, figure_change(figure, old, new));
        if (pinned || old == UNKNOWN || new == UNKNOWN ||
            worsening(figure, old, new) > tolerance_for(baseline, kernel, figure, old))
            g_ptr_array_add(faults, figure_change(figure, old, new));
    }
    if (pinned && g_strcmp0(entry->code, kernel->code.hex) != 0)
        words_add(faults, entry->code
                              ? "it is pinned, and its code changed"
                              : "it is pinned, but the baseline has yet to record its code");
    if (changes->len == 0 && entry->code && !g_str_equal(entry->code, kernel->code.hex))
        words_add(changes, "other code, with the same figures");
    return changes->len ? g_strjoinv(", ", (char **)changes->pdata) : nullptr;
}

// LDG.128 is in LDG.E.128.CONSTANT: the operation is the same, and each modifier is there.
static bool has_instruction(const GPtrArray *listing, const char *instruction) {
    g_auto(GStrv) wanted = g_strsplit(instruction, ".", -1);
    g_autoptr(GString) pattern = g_string_new(NULL);
    g_string_printf(pattern, "(?:^|[{;:]|^[0-9a-f]+  (?:S.{18}  )?)\\s*(?:@\\S+\\s+)?%s(?![\\w:])",
                    wanted[0]);
    for (char **modifier = wanted + 1; *modifier; modifier++)
        g_string_append_printf(pattern, "(?=[\\w.:]*\\.%s\\b)", *modifier);
    for (guint i = 0; i < listing->len; i++)
        if (strstr(line_at(listing, i)->text, wanted[0]) &&
            has_match(pattern->str, line_at(listing, i)->text))
            return true;
    return false;
}

static bool is_for_sass(const Rule *rule) {
    return rule->instruction && g_ascii_isupper(*rule->instruction);
}

GPtrArray *kernels_under_sass_rules(const Baseline *baseline, const GPtrArray *kernels) {
    GPtrArray *covered = g_ptr_array_new();
    for (guint i = 0; i < kernels->len; i++) {
        bool is_covered = false;
        for (guint j = 0; j < baseline->rules->len && !is_covered; j++)
            is_covered = is_for_sass(baseline->rules->pdata[j]) &&
                         rule_covers(baseline->rules->pdata[j], kernels->pdata[i]);
        if (is_covered)
            g_ptr_array_add(covered, kernels->pdata[i]);
    }
    return covered;
}

// These two return false if the kernel lacks what the rule looks at.
static bool apply_instruction_rule(Words *faults, Rule *rule, const Kernel *kernel,
                                   Lister *lister) {
    const DumpStage stage = is_for_sass(rule) ? SASS : PTX;
    g_autoptr(GPtrArray) listing = list_kernel(lister, kernel, stage);
    const bool is_present = has_instruction(listing, rule->instruction);
    rule->was_matched |= is_present;
    if (stage == PTX && kernel->dump->object && !kernel->dump->files[PTX])
        words_addf(faults,
                   "has no PTX for line %u of the baseline, since %s was built without "
                   "dumps; rebuild it without the compiler cache, or write a SASS rule",
                   rule->line, kernel->dump->object);
    if (listing->len && is_present != (rule->kind == REQUIRE))
        words_addf(faults,
                   rule->kind == REQUIRE ? "lacks %s, which line %u of the baseline requires"
                                         : "has %s, which line %u of the baseline forbids",
                   rule->instruction, rule->line);
    return listing->len > 0;
}

static bool apply_budget(Words *faults, const Rule *rule, const Kernel *kernel) {
    const gint64 value = kernel->figures[rule->figure];
    if (value != UNKNOWN && worsening(rule->figure, rule->amount, value) > 0)
        words_addf(faults, "%s %s is %s its budget of %s", figure_kinds[rule->figure].key,
                   figure_text(value), value > rule->amount ? "over" : "under",
                   figure_text(rule->amount));
    return value != UNKNOWN;
}

void apply_rules(Words *faults, const Baseline *baseline, const Kernel *kernel, Lister *lister) {
    for (guint i = 0; i < baseline->rules->len; i++) {
        Rule *rule = baseline->rules->pdata[i];
        if (!rule_covers(rule, kernel))
            continue;
        if (rule->kind == BUDGET)
            rule->was_applied |= apply_budget(faults, rule, kernel);
        else if (rule->instruction)
            rule->was_applied |= apply_instruction_rule(faults, rule, kernel, lister);
        else
            rule->was_applied = true;
    }
}

#include "tune/contest.h"

#include "tune/gpu.h"
#include "tune/progress.h"
#include "tune/statistics.h"

enum { HEAT_SEED = 1, FINAL_SEED = 2 };
enum { HEAT_ROUNDS = 5, FINALISTS = 5, FINAL_ROUNDS = 11, FEWEST_ROUNDS = 7 };

// How many times the best so far a candidate may take and stay in its heat, after each round.
static const double slack[HEAT_ROUNDS] = {1.3, 1.15, 1.06, 1.04};

// Two builds of equal merit differ by this much, for where their code and data happen to lie.
static const double least_gain = 0.01;

// One study's part in a round.
typedef struct {
    Contest *contest;
    guint index;
    const Study *study;
    Standing *standing;
    guint seed;
    Rig *rig; // NULL until it is needed
} Event;

static Event event_for(Contest *contest, guint index, guint seed) {
    return (Event){contest, index, study_at(&contest->plan, index),
                   &contest->journal.standings[index], seed};
}

static void record(Event *event, guint candidate, Finding finding) {
    journal_find(&event->contest->journal, event->index, candidate, finding);
}

static bool has_failed(const Event *event) {
    return event->standing->findings[0].verdict != VERDICT_NONE;
}

static bool is_rigged(Event *event) {
    const char *reason = NULL;
    if (!event->rig && !has_failed(event) &&
        !(event->rig = rig_new(event->contest->bundle, &event->contest->plan, event->index,
                               event->seed, &reason)))
        record(event, 0, (Finding){VERDICT_REJECTED, .reason = reason});
    return event->rig;
}

static bool passes_check(Event *event, guint candidate) {
    if (!is_rigged(event))
        return false;
    Finding finding = {0};
    finding.verdict = rig_check(event->rig, candidate, &finding.reason);
    if (finding.verdict == VERDICT_NONE)
        return true;
    record(event, candidate, finding);
    rig_unload(event->rig, candidate);
    if (finding.verdict == VERDICT_REJECTED)
        g_clear_pointer(&event->rig, rig_free);
    return false;
}

typedef struct {
    Samples usual, ratios; // the default's times, and the candidate's over those
} Duel;

// Who goes first alternates.
static void add_round(Duel *duel, Rig *rig, guint candidate) {
    const guint order[] = {0, candidate};
    const guint first = duel->ratios.count % 2;
    double times[2];
    times[first] = rig_time(rig, order[first]);
    times[!first] = rig_time(rig, order[!first]);
    samples_add(&duel->usual, times[0]);
    samples_add(&duel->ratios, times[1] / times[0]);
}

// The timed candidates that seem to beat the default, the quickest first.
static GArray *leaders(const Event *event) {
    const Finding *findings = event->standing->findings;
    GArray *best = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 1; i < event->study->candidates->len; i++) {
        if (findings[i].verdict != VERDICT_TIMED || findings[i].ratio >= 1)
            continue;
        guint place = best->len;
        while (place && findings[g_array_index(best, guint, place - 1)].ratio > findings[i].ratio)
            place--;
        g_array_insert_val(best, place, i);
        g_array_set_size(best, MIN(best->len, FINALISTS));
    }
    return best;
}

static double least_of(const Samples *samples) {
    double least = samples->values[0];
    for (guint i = 1; i < samples->count; i++)
        least = MIN(least, samples->values[i]);
    return least;
}

// The second check finds what only the timed launches did, before another is blamed for it.
static void run_heat(Event *event, guint candidate) {
    if (!passes_check(event, candidate))
        return;
    g_autoptr(GArray) best = leaders(event);
    const double to_beat =
        best->len ? event->standing->findings[g_array_index(best, guint, 0)].ratio : 1;
    Duel duel = {0};
    do
        add_round(&duel, event->rig, candidate);
    while (least_of(&duel.ratios) < to_beat * slack[duel.ratios.count - 1]);
    if (!passes_check(event, candidate))
        return;
    record(event, candidate, (Finding){VERDICT_TIMED, median_of(duel.ratios)});
    rig_unload(event->rig, candidate);
}

// Always the same order, and one whose start is a fair sample of the space, should time run out.
static guint *shuffled_candidates(const Study *study) {
    guint *order = g_new0(guint, study->candidates->len);
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    for (guint i = 1; i < study->candidates->len; i++) {
        const gint32 place = g_rand_int_range(random, 1, (gint32)i + 1);
        order[i] = order[place];
        order[place] = i;
    }
    return order;
}

static guint untried_in(const Contest *contest, guint study) {
    const Finding *findings = contest->journal.standings[study].findings;
    guint count = 0;
    for (guint i = 1; i < study_at(&contest->plan, study)->candidates->len; i++)
        count += findings[0].verdict == VERDICT_NONE && findings[i].verdict == VERDICT_NONE;
    return count;
}

static void enter(Contest *contest) {
    gpu_open(contest->bundle, contest->plan.arch);
    contest->journal = journal_open(contest->bundle, &contest->plan, gpu.name);
}

// Each study gets its candidates' share of the time that is left.
void run_heats(void *context) {
    Contest *contest = context;
    enter(contest);
    guint total = 0;
    for (guint i = 0; i < contest->plan.studies->len; i++)
        total += untried_in(contest, i);
    for (guint i = 0, done = 0; i < contest->plan.studies->len && done < total; i++) {
        Event event = event_for(contest, i, HEAT_SEED);
        const guint own = untried_in(contest, i);
        const gint64 start = g_get_monotonic_time();
        const gint64 end = start + ((contest->deadline - start) / (total - done) * own);
        g_autofree guint *order = shuffled_candidates(event.study);
        for (guint j = 1; j < event.study->candidates->len && g_get_monotonic_time() < end; j++) {
            progress_show(event.study->name, done + own - untried_in(contest, i), total);
            if (event.standing->findings[order[j]].verdict == VERDICT_NONE)
                run_heat(&event, order[j]);
        }
        g_clear_pointer(&event.rig, rig_free);
        done += own;
    }
}

// Long kernels get fewer rounds.
static guint rounds_for(double microseconds, guint most) {
    return (guint)CLAMP(G_USEC_PER_SEC / 4.0 / microseconds, (double)FEWEST_ROUNDS, most);
}

static guint quickest_of(Rig *rig, const GArray *finalists, guint rounds) {
    Samples times[FINALISTS] = {0};
    for (guint i = 0; finalists->len > 1 && i < rounds * finalists->len; i++) {
        const guint place = (i + (i / finalists->len)) % finalists->len;
        samples_add(&times[place], rig_time(rig, g_array_index(finalists, guint, place)));
    }
    guint best = 0;
    for (guint i = 1; i < finalists->len; i++)
        best = median_of(times[i]) < median_of(times[best]) ? i : best;
    return finalists->len ? g_array_index(finalists, guint, best) : 0;
}

// The samples that chose the challenger flatter it, so they have no part in this.
static Decision challenge_default(Rig *rig, guint challenger, guint rounds) {
    Duel duel = {0};
    while (duel.ratios.count < rounds)
        add_round(&duel, rig, challenger);
    const double noise = noise_of(duel.ratios);
    const double ratio = median_of(duel.ratios);
    const double usual = median_of(duel.usual);
    const bool wins = challenger && 1 - ratio > MAX(noise, least_gain);
    return (Decision){true, wins ? (int)challenger : 0, usual, wins ? usual * ratio : usual, noise};
}

// A finalist that fails a check is out, and leaves the decision to be tried again.
static void try_to_decide(Event *event) {
    g_autoptr(GArray) finalists = leaders(event);
    for (guint i = 0; i < finalists->len; i++)
        if (!passes_check(event, g_array_index(finalists, guint, i)))
            return;
    const double usual = rig_time(event->rig, 0);
    const guint best = quickest_of(event->rig, finalists, rounds_for(usual, FINAL_ROUNDS));
    const Decision decision = challenge_default(event->rig, best, rounds_for(usual, MOST_SAMPLES));
    if (passes_check(event, best))
        journal_decide(&event->contest->journal, event->index, decision);
}

void run_finals(void *context) {
    Contest *contest = context;
    enter(contest);
    for (guint i = 0; i < contest->plan.studies->len; i++) {
        Event event = event_for(contest, i, FINAL_SEED);
        const guint untried = untried_in(contest, i);
        if (untried && untried == event.study->candidates->len - 1)
            continue;
        progress_show("finals", i, contest->plan.studies->len);
        while (!event.standing->decision.is_made && g_get_monotonic_time() < contest->deadline &&
               is_rigged(&event))
            try_to_decide(&event);
        g_clear_pointer(&event.rig, rig_free);
    }
}

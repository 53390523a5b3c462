#include "cache/race_check.h"

#include "cache/cache.h"
#include "support/fail.h"
#include "support/process.h"
#include "support/route.h"

#include <fcntl.h>
#include <sys/stat.h>

enum { ROUND_LIMIT = 4 };

static _Atomic bool saw_future_date;

static void read_clocks(RaceCheck *check, const Options *options) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    check->start = nanoseconds(now);
    g_autofree char *path = cache_record_path(options, "size");
    check->cache_clock = utimensat(AT_FDCWD, path, NULL, 0) == 0 ? stamp_of(path) : (Stamp){0};
}

static void note_beforehand(RaceCheck *check, const char *path) {
    const Stamp stamp = stamp_of(path);
    g_hash_table_insert(check->earlier, g_strdup(path), g_memdup2(&stamp, sizeof stamp));
}

RaceCheck race_check_start(const Options *options, const char *source) {
    RaceCheck check = {.earlier = g_hash_table_new(g_str_hash, g_str_equal),
                       .restless = g_hash_table_new(g_str_hash, g_str_equal),
                       .passed = g_hash_table_new(g_str_hash, g_str_equal),
                       .placed = g_hash_table_new(g_str_hash, g_str_equal)};
    read_clocks(&check, options);
    note_beforehand(&check, source);
    return check;
}

// A change in the same tick as the start counts. Some file systems tick once in two seconds.
static bool is_since_start(const RaceCheck *check, guint64 device, gint64 moment) {
    const gint64 second = 1000000000;
    const gint64 start =
        device == check->cache_clock.device ? check->cache_clock.changed : check->start;
    return moment + (moment % second ? 0 : 2 * second) >= start;
}

// A stamp from before the start settles it whatever the clocks say.
static bool may_have_changed(const RaceCheck *check, const char *path, const Stamp *stamp) {
    const Stamp *earlier = g_hash_table_lookup(check->earlier, path);
    return earlier ? !is_same_stamp(earlier, stamp)
                   : !stamp->inode || is_since_start(check, stamp->device, stamp->changed);
}

// Moving a folder sets its date of change alone, whereas a new file in it sets both dates.
static void note_way(const char *path, const struct stat *facts, void *context) {
    enum { SAME_MOMENT_NANOSECONDS = 1000000 };
    RaceCheck *check = context;
    const gint64 placed = nanoseconds(facts->st_ctim);
    if (S_ISDIR(facts->st_mode) &&
        labs(placed - nanoseconds(facts->st_mtim)) < SAME_MOMENT_NANOSECONDS)
        return;
    const gint64 *earlier = g_hash_table_lookup(check->placed, path);
    if (earlier ? *earlier != placed : is_since_start(check, facts->st_dev, placed))
        g_hash_table_add(check->restless, g_strdup(path));
    g_hash_table_insert(check->placed, g_strdup(path), g_memdup2(&placed, sizeof placed));
}

bool race_check_saw_future_date(void) {
    return saw_future_date;
}

void race_check_note(RaceCheck *check, const char *path, const Stamp *stamp) {
    if (stamp->modified > g_get_real_time() * 1000)
        saw_future_date = true;
    if (check && may_have_changed(check, path, stamp))
        g_hash_table_add(check->restless, g_strdup(path));
}

void race_check_note_route(RaceCheck *check, const char *path) {
    if (check)
        walk_route(path, check->passed, note_way, check);
}

void race_check_note_all(RaceCheck *check, const Words *paths) {
    g_autoptr(GHashTable) noted = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < paths->len; i++) {
        if (!g_hash_table_add(noted, paths->pdata[i]))
            continue;
        const Stamp stamp = stamp_of(word_at(paths, i));
        race_check_note(check, word_at(paths, i), &stamp);
    }
}

bool race_check_needs_another_round(RaceCheck *check, const Options *options) {
    if (race_check_passed(check))
        return false;
    g_autoptr(GList) paths = g_hash_table_get_keys(check->restless);
    if (++check->rounds == ROUND_LIMIT)
        fail_transiently("%s keeps changing while it is read; build again when it is at rest",
                         (const char *)paths->data);
    show_progress("%s may have changed meanwhile", (const char *)paths->data);
    for (const GList *path = paths; path; path = path->next)
        note_beforehand(check, path->data);
    g_hash_table_remove_all(check->restless);
    g_hash_table_remove_all(check->passed);
    read_clocks(check, options);
    return true;
}

#include "support/parallel.h"

#include "support/cores.h"
#include "support/fail.h"
#include "support/messages.h"

// How often to look for a core that has come free, in microseconds.
enum { POLL_INTERVAL = 5000 };

typedef struct {
    void (*work)(guint index, void *shared);
    void *shared;
    guint count;
    GString *messages;                       // where the caller's go
    const FailureObserver *failure_observer; // the caller's
    guint next;                              // the first index not yet started
    GMutex lock;
    GCond all_started;
} Pool;

typedef struct {
    Pool *pool;
    guint first_index;
    bool has_spare_core;
} Worker;

static guint take_index(Pool *pool) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&pool->lock);
    if (pool->next + 1 >= pool->count)
        g_cond_signal(&pool->all_started);
    return pool->next < pool->count ? pool->next++ : pool->count;
}

static void *run_worker(void *data) {
    g_autofree Worker *worker = data;
    Pool *pool = worker->pool;
    hold_messages(pool->messages);
    set_failure_observer(pool->failure_observer);
    for (guint index = worker->first_index; index < pool->count; index = take_index(pool))
        pool->work(index, pool->shared);
    if (worker->has_spare_core)
        give_back_core();
    return NULL;
}

void parallel_for(guint count, void (*work)(guint index, void *shared), void *shared) {
    if (count == 1) {
        work(0, shared);
        return;
    }
    Pool pool = {work, shared, count, held_messages(), get_failure_observer()};
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    g_mutex_lock(&pool.lock);
    while (pool.next < count) {
        if (threads->len == 0 || take_spare_core()) {
            const Worker worker = {&pool, pool.next++, threads->len > 0};
            g_ptr_array_add(threads,
                            g_thread_new(NULL, run_worker, g_memdup2(&worker, sizeof worker)));
        } else {
            g_cond_wait_until(&pool.all_started, &pool.lock,
                              g_get_monotonic_time() + POLL_INTERVAL);
        }
    }
    g_mutex_unlock(&pool.lock);
    for (guint i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
}

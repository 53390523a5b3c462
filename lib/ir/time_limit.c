#include "ir/time_limit.h"

#include "ir/module.h"
#include "support/demangle.h"
#include "support/fail.h"
#include "support/messages.h"

#include <pthread.h>
#include <time.h>

constexpr double DEFAULT_LIMIT_SECONDS = 300;
constexpr double NOTICE_FRACTION = 0.1;
constexpr double MAX_POLL_SECONDS = 1;

struct TimeLimit {
    const char *action, *path;
    char *kernel_name; // the first kernel of the module, or nullptr
    unsigned kernel_count;
    clockid_t clock;
    double start_seconds;
    bool is_reported;
};

static GMutex mutex;
static GSList *running_limits;
static double limit_seconds;

static double read_clock(clockid_t clock) {
    struct timespec now = {};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static char *describe_work(const TimeLimit *limit) {
    g_autofree char *name = limit->kernel_name ? demangle(limit->kernel_name) : nullptr;
    GString *text = g_string_new(nullptr);
    g_string_printf(text, "%s: %s %s", limit->path, limit->action,
                    name ? name : "device functions");
    if (limit->kernel_count > 1)
        g_string_append_printf(text, " and %u more kernels", limit->kernel_count - 1);
    return g_string_free(text, false);
}

static void check_limit(TimeLimit *limit) {
    const double seconds = read_clock(limit->clock) - limit->start_seconds;
    // A fallback would make the choice of compiler depend on the machine's speed.
    if (seconds >= limit_seconds)
        fail_transiently("%s exceeded the limit of %g s of CPU time. Unroll and inline less, raise "
                         "GPU_STAGES_TIME_LIMIT, or build this file with GPU_FRONTEND nvcc.",
                         describe_work(limit), limit_seconds);
    if (limit->is_reported || seconds < limit_seconds * NOTICE_FRACTION)
        return;
    g_autofree char *work = describe_work(limit);
    print_unheld("%s: note: %s has taken %.0f s; the limit is %g s\n", g_get_prgname(), work,
                 seconds, limit_seconds);
    limit->is_reported = true;
}

[[noreturn]] static void *monitor_limits(void *) {
    const double poll_seconds = MIN(limit_seconds * NOTICE_FRACTION, MAX_POLL_SECONDS);
    while (true) {
        g_usleep((gulong)(poll_seconds * G_USEC_PER_SEC));
        g_mutex_lock(&mutex);
        for (const GSList *node = running_limits; node; node = node->next)
            check_limit(node->data);
        g_mutex_unlock(&mutex);
    }
}

static double read_limit_seconds(void) {
    const char *text = g_getenv("GPU_STAGES_TIME_LIMIT");
    if (!text || !*text)
        return DEFAULT_LIMIT_SECONDS;
    char *end = nullptr;
    const double seconds = g_ascii_strtod(text, &end);
    if (*end || !(seconds >= 0))
        fail("GPU_STAGES_TIME_LIMIT is '%s': expected a number of seconds, or 0 for no limit",
             text);
    return seconds;
}

static void start_monitor_once(void) {
    static gsize is_started;
    if (!g_once_init_enter(&is_started))
        return;
    limit_seconds = read_limit_seconds();
    // Without a spare thread, as under `ulimit -u`, the build runs without the limit.
    GThread *thread = limit_seconds > 0
                          ? g_thread_try_new("time limit", monitor_limits, nullptr, nullptr)
                          : nullptr;
    if (thread)
        g_thread_unref(thread);
    g_once_init_leave(&is_started, 1);
}

TimeLimit *start_time_limit(LLVMModuleRef module, const char *action, const char *path) {
    start_monitor_once();
    TimeLimit *limit = g_new(TimeLimit, 1);
    *limit = (TimeLimit){action, path};
    FOR_EACH_FUNCTION(function, module)
        if (is_kernel(function) && !LLVMIsDeclaration(function) && limit->kernel_count++ == 0)
            limit->kernel_name = g_strdup(value_name(function));
    pthread_getcpuclockid(pthread_self(), &limit->clock);
    limit->start_seconds = read_clock(limit->clock);
    g_mutex_lock(&mutex);
    running_limits = g_slist_prepend(running_limits, limit);
    g_mutex_unlock(&mutex);
    return limit;
}

void stop_time_limit(TimeLimit *limit) {
    g_mutex_lock(&mutex);
    running_limits = g_slist_remove(running_limits, limit);
    g_mutex_unlock(&mutex);
    g_free(limit->kernel_name);
    g_free(limit);
}

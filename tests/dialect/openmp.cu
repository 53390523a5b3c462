// OpenMP directives in host code, linked with GCC's library. Needs no GPU.
#include <assert.h>
#include <omp.h>

static void share_loop(int count, int threads) {
    int visits[100] = {}, last = -1;
    long sum = 0;
#pragma omp parallel num_threads(threads)
    {
#pragma omp for reduction(+ : sum) lastprivate(last)
        for (int i = 0; i < count; i++) {
            sum += last = i;
            visits[i]++;
        }
        assert(sum == count * (count - 1) / 2 && last == count - 1);
#pragma omp barrier
#pragma omp for schedule(static, 3) lastprivate(last)
        for (size_t i = count; i > 0; i--) {
            last = i;
            visits[i - 1]++;
        }
    }
    assert(last == (count ? 1 : -1));
    for (int i = 0; i < 100; i++)
        assert(visits[i] == (i < count ? 2 : 0));
}

static void deal_loop(int count, int threads) {
    int visits[100] = {}, last = -1;
#pragma omp parallel for schedule(dynamic, 2) lastprivate(last) num_threads(threads)               \
    proc_bind(close)
    for (int i = 0; i != count; i++) {
        last = i;
#pragma omp parallel for schedule(guided) reduction(+ : visits[i])
        for (size_t j = 0; j < 3; j++)
            visits[i]++;
    }
#pragma omp parallel for schedule(runtime) num_threads(threads)
    for (int i = count - 1; i >= 0; i--)
        visits[i]++;
    assert(last == count - 1);
    for (int i = 0; i < 100; i++)
        assert(visits[i] == (i < count ? 4 : 0));
}

static void take_turns(bool parallel) {
    int unnamed = 0, named = 0, singles = 0, masters = 0;
#pragma omp parallel num_threads(4) if (parallel)
    for (int i = 0; i < 100; i++) {
#pragma omp critical
        unnamed++;
#pragma omp critical(other)
        named += omp_get_num_threads();
#pragma omp master
        masters++;
#pragma omp single
        singles++;
    }
    assert(unnamed == (parallel ? 400 : 100) && named == (parallel ? 1600 : 100));
    assert(singles == 100 && masters == 100);
}

int main() {
    for (int count = 0; count < 20; count++)
        for (int threads = 1; threads < 6; threads++) {
            share_loop(count, threads);
            deal_loop(count, threads);
        }
    take_turns(true);
    take_turns(false);
}

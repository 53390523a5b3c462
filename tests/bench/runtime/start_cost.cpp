// What each kernel's first launch costs in a new process, once it has a context.
#include "steps.h"
#include "timing.h"

#include <cuda.h>

static double time_launch(int source, int number) {
    unsigned count = 0;
    float factor = 2;
    float *memory = nullptr;
    void *values[] = {&count, &factor, &memory, &memory};
    return microseconds_of([&] {
        require(launch_step(source, number, values) && !cuCtxSynchronize(), "launch a kernel");
    });
}

static std::vector<double> time_launches(int first_source, int first_number, int end_number) {
    std::vector<double> times;
    for (int source = first_source; source < SOURCES; source++)
        for (int number = first_number; number < end_number; number++)
            times.push_back(time_launch(source, number));
    return times;
}

static void report(const char *what, const std::vector<double> &times) {
    if (!times.empty())
        std::printf("%s %.1f us; ", what, median_of(times));
}

int main(int, char **argv) {
    prepare(argv + 1);
    CUcontext context;
    require(!cuInit(0) && !cuDevicePrimaryCtxRetain(&context, 0) && !cuCtxSetCurrent(context),
            "use the GPU");
    report("first of all", {time_launch(0, 0)});
    report("first of a source", time_launches(1, 0, 1));
    report("first of a kernel", time_launches(0, 1, EACH));
    report("again", time_launches(0, 0, EACH));
    std::puts(argv[0]);
}

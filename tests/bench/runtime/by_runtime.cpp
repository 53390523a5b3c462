#include "steps.h"

#include <cuda_runtime.h>

const void *steps[SOURCES][EACH];

void prepare(char **) {}

// What <<<>>> comes to.
bool launch_step(int source, int number, void **values) {
    return cudaLaunchKernel(steps[source][number], 1, 32, values) == cudaSuccess;
}

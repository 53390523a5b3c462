#include "activations.cuh"

#include <cmath>
#include <cstdio>
#include <cstdlib>

constexpr int COUNT = 1024;
constexpr int EXIT_NO_GPU = 77;

__host__ __device__ float input(int i) {
    return (i - COUNT / 2) / 64.0F;
}

__global__ void activate(float *results) {
    results[threadIdx.x] = silu(input(threadIdx.x));
}

static void check(cudaError_t error) {
    if (error == cudaSuccess)
        return;
    bool no_gpu = error == cudaErrorNoDevice || error == cudaErrorInsufficientDriver;
    fprintf(stderr, "activate: %s%s\n", no_gpu ? "no usable GPU: " : "", cudaGetErrorString(error));
    exit(no_gpu ? EXIT_NO_GPU : EXIT_FAILURE);
}

int main() {
    float *results;
    check(cudaMallocManaged(&results, COUNT * sizeof(float)));
    activate<<<1, COUNT>>>(results);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());

    int correct = 0;
    for (int i = 0; i < COUNT; i++) {
        double x = input(i);
        correct += std::abs(results[i] - x / (1 + std::exp(-x))) < 1e-5;
    }
    check(cudaFree(results));
    printf("activate: %d of %d results are correct\n", correct, COUNT);
    return correct == COUNT ? EXIT_SUCCESS : EXIT_FAILURE;
}

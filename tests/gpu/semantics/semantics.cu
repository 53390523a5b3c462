// The results of docs/device-semantics.md that only a GPU or the CUDA runtime can show.
#include "../dialect/check.h"

static __constant__ int gain = 3;
const __device__ short primes[3] = {2, 3, 5};

__global__ void check_gain(int expected) {
    CHECK(gain == expected);
}

static void check_static_variables() {
#ifndef __CUDA_ARCH__
    const int value = 9;
    CHECK(cudaMemcpyToSymbol(gain, &value, sizeof value) == cudaSuccess);
#endif
    check_gain<<<1, 1>>>(9);
    finish_kernels();
    short copy[3] = {};
    CHECK(cudaMemcpyFromSymbol(copy, primes, sizeof copy) == cudaSuccess && copy[2] == 5);
}

template <class F> __global__ void check_lambda(F function, int expected) {
    CHECK(function() == expected);
}

template <bool launches_first> static void check_lambda_names() {
#ifdef __CUDA_ARCH__
    [[maybe_unused]] auto device_only = [] { return 0; };
#endif
    if (launches_first)
        check_lambda<<<1, 1>>>([] __device__ { return 10; }, 10);
    check_lambda<<<1, 1>>>([] __device__ { return 20; }, 20);
    check_lambda<<<1, 1>>>([] __device__ { return 30; }, 30);
}

struct Sample {
    char tag;
    long double unused;
    int value;
};

__global__ void check_layout(Sample sample, size_t host_size) {
    CHECK(sizeof sample == host_size && sample.value == 42);
}

// The last step of a block reduction, in which one lane takes part.
__global__ void check_partial_shuffle(int lane_count) {
    __shared__ float partial_sums[32];
    partial_sums[threadIdx.x] = 5;
    __syncthreads();
    const unsigned mask = __ballot_sync(~0u, threadIdx.x < lane_count);
    if (threadIdx.x >= lane_count)
        return;
    float sum = partial_sums[0];
    for (int offset = warpSize / 2; offset > 0; offset /= 2)
        sum += __shfl_down_sync(mask, sum, offset);
    CHECK(threadIdx.x > 0 || sum == 5 * lane_count);
}

__device__ int read_word(const char *bytes, int index) {
    return reinterpret_cast<const int *>(bytes)[index];
}

__global__ void check_undefined_behavior(char **allocation, size_t size, int length) {
    CHECK((*allocation = new char[size]) == nullptr);
    CHECK(~0u >> warpSize == 0 && -8 >> warpSize == -1);
    char odd[3], bytes[20];
    for (int i = 0; i < length; i++)
        bytes[i] = odd[i % 3] = i;
    CHECK(read_word(bytes, length / 8) == 0x0b0a0908 && odd[length % 3] == 17);
}

struct Weights {
    int values[4];
};

__global__ void check_parameter_address(Weights weights, const int *other, int index) {
    const int *chosen = index < 4 ? &weights.values[index] : other;
    CHECK(chosen != other && *chosen == 30);
}

__global__ void check_full_block(float *cells) {
    float matrix[9][9];
    for (int i = 0; i < 9; i++)
        for (int j = 0; j < 9; j++)
            matrix[i][j] = cells[i * 9 + j] + threadIdx.x + (i == j) * 1e5f;
    for (int pivot = 0; pivot < 9; pivot++)
        for (int i = pivot + 1; i < 9; i++)
            for (int j = pivot + 1; j < 9; j++)
                matrix[i][j] -= matrix[i][pivot] / matrix[pivot][pivot] * matrix[pivot][j];
    CHECK(matrix[8][8] > 0);
}

int main() {
    require_gpu();
    void *zeros = nullptr;
    cudaMalloc(&zeros, 1024);
    cudaMemset(zeros, 0, 1024);
    check_static_variables();
    check_lambda_names<false>();
    check_lambda_names<true>();
    check_layout<<<1, 1>>>(Sample{'s', 0, 42}, sizeof(Sample));
    check_partial_shuffle<<<1, 32>>>(1);
    check_partial_shuffle<<<1, 32>>>(4);
    check_full_block<<<1, 1024>>>(static_cast<float *>(zeros));
    check_parameter_address<<<1, 1>>>({{10, 20, 30, 40}}, static_cast<int *>(zeros), 2);
    check_undefined_behavior<<<1, 1>>>(static_cast<char **>(zeros), 1 << 30, 20);
    return verdict();
}

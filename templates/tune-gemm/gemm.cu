// C = A * B for square matrices. gemm.tune searches the four macros below, and gemm.tuning then
// defines them for both the kernel and its launch.
#include <cstdio>
#include <cstdlib>
#include <vector>

#ifndef TILE_ROWS
#define TILE_ROWS 64
#define TILE_COLUMNS 64
#define TILE_DEPTH 8
#define PART 4
#endif

// A block makes Rows x Columns of C, and each thread Part x Part of that.
template <int Rows, int Columns, int Depth, int Part>
__global__ void __launch_bounds__(Rows / Part * (Columns / Part))
    gemm(int n, const float *__restrict__ a, const float *__restrict__ b, float *__restrict__ c) {
    constexpr int across = Columns / Part, threads = Rows / Part * across;
    static_assert(Rows * Depth % threads == 0 && Depth * Columns % threads == 0,
                  "the threads must share a tile's loads evenly");
    __shared__ float a_tile[Depth][Rows + 4], b_tile[Depth][Columns];
    a += blockIdx.y * Rows * n;
    b += blockIdx.x * Columns;
    const int row = threadIdx.x / across * Part, column = threadIdx.x % across;
    float sums[Part][Part] = {};
    for (int start = 0; start < n; start += Depth) {
        for (int step = 0; step < Rows * Depth / threads; step++) {
            const int i = step * threads + threadIdx.x;
            a_tile[i % Depth][i / Depth] = a[i / Depth * n + start + i % Depth];
        }
        for (int step = 0; step < Depth * Columns / threads; step++) {
            const int i = step * threads + threadIdx.x;
            b_tile[i / Columns][i % Columns] = b[(start + i / Columns) * n + i % Columns];
        }
        __syncthreads();
        for (int k = 0; k < Depth; k++)
            for (int i = 0; i < Part; i++)
                for (int j = 0; j < Part; j++)
                    sums[i][j] += a_tile[k][row + i] * b_tile[k][column + j * across];
        __syncthreads();
    }
    c += (blockIdx.y * Rows + row) * n + blockIdx.x * Columns + column;
    for (int i = 0; i < Part; i++)
        for (int j = 0; j < Part; j++)
            c[i * n + j * across] = sums[i][j];
}

constexpr int N = 2048;
constexpr int EXIT_NO_GPU = 77;

static void check(cudaError_t error) {
    if (error == cudaSuccess)
        return;
    bool no_gpu = error == cudaErrorNoDevice || error == cudaErrorInsufficientDriver;
    fprintf(stderr, "gemm: %s%s\n", no_gpu ? "no usable GPU: " : "", cudaGetErrorString(error));
    exit(no_gpu ? EXIT_NO_GPU : EXIT_FAILURE);
}

static void multiply(const float *a, const float *b, float *c) {
    const dim3 grid(N / TILE_COLUMNS, N / TILE_ROWS);
    gemm<TILE_ROWS, TILE_COLUMNS, TILE_DEPTH, PART>
        <<<grid, TILE_ROWS * TILE_COLUMNS / (PART * PART)>>>(N, a, b, c);
    check(cudaGetLastError());
}

static float microseconds_to_multiply(const float *a, const float *b, float *c) {
    constexpr int launches = 20;
    cudaEvent_t start, end;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    multiply(a, b, c);
    check(cudaEventRecord(start));
    for (int i = 0; i < launches; i++)
        multiply(a, b, c);
    check(cudaEventRecord(end));
    check(cudaEventSynchronize(end));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start, end));
    return 1000 * milliseconds / launches;
}

// The inputs are small whole numbers, so every sum is exact. A sample of them is checked.
static bool is_product(const float *a, const float *b, const float *c) {
    for (int i = 0; i < N * N; i += 997) {
        float sum = 0;
        for (int k = 0; k < N; k++)
            sum += a[i / N * N + k] * b[k * N + i % N];
        if (c[i] != sum)
            return false;
    }
    return true;
}

int main() {
    std::vector<float> host(3 * N * N);
    const size_t bytes = host.size() * sizeof(float);
    float *device = nullptr;
    check(cudaMalloc(&device, bytes));
    for (size_t i = 0; i < host.size(); i++)
        host[i] = static_cast<float>(i * i % 13) - 6;
    check(cudaMemcpy(device, host.data(), bytes, cudaMemcpyHostToDevice));
    const float time = microseconds_to_multiply(device, device + N * N, device + 2 * N * N);
    check(cudaMemcpy(host.data(), device, bytes, cudaMemcpyDeviceToHost));
    check(cudaFree(device));
    const bool correct = is_product(&host[0], &host[N * N], &host[2 * N * N]);
    printf("tiles of %d x %d x %d, %d x %d for each thread: %.0f us; the results are %s\n",
           TILE_ROWS, TILE_COLUMNS, TILE_DEPTH, PART, PART, time, correct ? "correct" : "wrong");
    return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}

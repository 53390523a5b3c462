// What nvcc takes and clang takes only after a repair.
#include "check.h"

#include <cuda/barrier>

#ifdef __CUDA_ARCH__
#define ON_DEVICE __device__
#else
#define ON_DEVICE
#endif

ON_DEVICE inline int twice(int x) {
    return 2 * x;
}

template <int Threads> __global__ void exchange() {
    __shared__ cuda::barrier<cuda::thread_scope_block> first, others[2];
    extern __shared__ int slots[1];
    if (threadIdx.x == 0) {
        init(&first, Threads);
        init(&others[1], Threads);
    }
    __syncthreads();
    unsigned thread, lane;
    asm("mov.u32 %0, %tid.x;"
        "mov.u32 %1, %laneid;"
        : "=r"(thread) "=r"(lane));
    slots[thread] = twice(lane);
    first.arrive_and_wait();
    CHECK(slots[Threads - 1 - thread] == 62 - 2 * lane && sizeof others == 2 * sizeof first);
    others[1].arrive_and_wait();
}
template void exchange<64>();

static int on_host() {
    return getchar();
}

__host__ __device__ int either(bool host) {
    return host ? on_host() : 7;
}

__global__ void loosely(int choice) {
    __device__ __shared__ int words[2];
    void *bytes = words;
    switch (choice) {
    case 1:
        int value = either(choice == 0);
        *(int *)(bytes + sizeof value) = value;
    default:
        CHECK(words[1] == 7 && (int)(words + 1) - (int)words == sizeof(int));
    }
}

int main(int argc, char **) {
    require_gpu();
    int numbers[argc + 3] = {5, 6};
    CHECK(numbers[0] == 5 && numbers[1] == 6 && numbers[2] == 0 && numbers[3] == 0);
    exchange<64><<<1, 64, 64 * sizeof(int)>>>();
    // clang-format off
    loosely << <1, 1 >> > (1);
    // clang-format on
    return verdict();
}

// What the sources of generate.awk share.
#pragma once

using u32 = unsigned;
using u64 = unsigned long long;
using u128 = unsigned __int128;

#ifdef ONLY_KERNELS
#define FUNCTION(declaration, ...) __device__ declaration;
#else
#define FUNCTION(declaration, ...) __device__ declaration __VA_ARGS__
#endif

// `flags` holds bytes from 0 to 2.
#define KERNEL(name)                                                                               \
    extern "C" __global__ void name(const u32 *__restrict__ in, const bool *flags,                 \
                                    u32 *__restrict__ scratch, u32 *totals, u64 *out)
#define BEGIN                                                                                      \
    __shared__ u32 tile[64];                                                                       \
    const u32 t = blockIdx.x * 64 + threadIdx.x;                                                   \
    u32 a = in[t], b = in[t + 1], c = in[t + 128];                                                 \
    u64 w = u64(in[t + 2]) << 32 | in[t + 3] % 40;
#define END out[t] = (w * 31 + a) * 0x100000001b3 + (u64(b) << 32 | c);

inline __device__ u32 next(u32 x) {
    return x * 1664525 + 1013904223;
}

inline __device__ u32 mix(u32 hash, u64 value) {
    return hash * 31 + u32(value) + u32(value >> 32);
}

// nvcc folds an oversized shift into its user as if the count were in range.
inline __device__ u32 hide(u32 x) {
    asm("" : "+r"(x));
    return x;
}

inline __device__ float to_float(u32 x) {
    return int(x) / 1024.0f;
}

inline __device__ int hash_signed(int x, int y) {
    const int hash = x * 73856093 ^ y * 19349663;
    return hash < 0 ? ~hash % 1000 : hash % 999;
}

inline __device__ u32 add_with_carry(u32 x, u32 y) {
    u32 sum, carry;
    asm("add.cc.u32 %0, %1, %2;" : "=r"(sum) : "r"(x), "r"(y));
    asm("addc.u32 %0, 0, 0;" : "=r"(carry));
    return sum * 2 + carry;
}

inline __device__ u32 exchange(u32 *__restrict__ cells, u32 value, u32 distance) {
    cells[threadIdx.x] = value;
    __syncthreads();
    value = cells[(threadIdx.x + distance) % 64];
    __syncthreads();
    cells[threadIdx.x] = 0;
    __syncthreads();
    return value;
}

inline __device__ u32 scan_block(u32 *__restrict__ cells, u32 value) {
    cells[threadIdx.x] = value;
    for (u32 distance = 1; distance < 64; distance *= 2) {
        __syncthreads();
        const u32 addend = threadIdx.x >= distance ? cells[threadIdx.x - distance] : 0;
        __syncthreads();
        cells[threadIdx.x] += addend;
    }
    return cells[threadIdx.x];
}

struct Empty {};

// Its copy constructor is not trivial.
struct Tracked {
    u32 tag = 7;
    Tracked() = default;
    __device__ Tracked(const Tracked &other) : tag(other.tag) {}
    Tracked &operator=(const Tracked &) = default;
    __device__ u32 check() const {
        return tag;
    }
};

// A bitwise copy makes check() false.
struct SelfPointer {
    const SelfPointer *self = this;
    SelfPointer() = default;
    __device__ SelfPointer(const SelfPointer &) {}
    __device__ SelfPointer &operator=(const SelfPointer &) {
        return *this;
    }
    __device__ u32 check() const {
        return self == this;
    }
};

// Increments *release_count once, however it is moved.
struct Owner {
    u32 *release_count;
    __device__ explicit Owner(u32 *count) : release_count(count) {}
    __device__ Owner(Owner &&other) : release_count(other.release_count) {
        other.release_count = nullptr;
    }
    __device__ ~Owner() {
        if (release_count)
            ++*release_count;
    }
};

inline __device__ void consume(Owner owner, u32 choice) {
    if (choice & 1)
        Owner moved(static_cast<Owner &&>(owner));
}

struct Node {
    u32 key;
    __device__ virtual u32 visit(u32 value) = 0;
};

template <class T> __device__ T make_other(u32 x) {
    T value;
    set(value, ~x);
    return value;
}

template <class F> __device__ __noinline__ u32 apply(F function, u32 x) {
    return function(x);
}

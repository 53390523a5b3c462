// The C and C++ libraries on both sides, managed variables, and launches before main.
#include "check.h"

struct Table {
    int count;
    double values[3];
};
__managed__ Table table = {2, {0.5, 1.5, 2.5}};
__device__ __managed__ int early;

__global__ void set(int *target, int value) {
    *target = value;
}

static const bool launched_early = [] {
    require_gpu();
    set<<<1, 1>>>(&early, 7);
    return cudaDeviceSynchronize() == cudaSuccess;
}();

__host__ __device__ bool near(double value, double expected) {
    return fabs(value - expected) < 1e-5;
}

__host__ __device__ void check_mathematics(float half, int three) {
    int exponent = 0;
    float whole = 0, sine = 0, cosine = 0;
    sincospi(half, &sine, &cosine);
    CHECK(near(rsqrt(half * half), 2) && near(sine, 1) && near(cosine, 0));
    CHECK(near(erfinv(erf(half)), half) && near(normcdf(half - half), 0.5));
    CHECK(near(std::pow(half, three), 0.125) && near(atan2(half, half), M_PI / 4));
    CHECK(std::frexp(half * 12, &exponent) == 0.75F && exponent == 3);
    CHECK(std::modf(half * three, &whole) == half && whole == 1);
    CHECK(fmodf(1e10F * half, three) == 2 && scalbln(half, long(three)) == 4);
    CHECK(lround(half) == 1 && lrint(half) == 0 && std::abs(-3LL * three) == 9);
    CHECK(min(-three, 2U) == 2 && max(half, 0.25) == 0.5 && umin(three, 7) == 3);
    CHECK(isfinite(half) && isnan(sqrt(-half)) && std::isinf(three / (half - half)));
}

struct alignas(256) Aligned {
    char bytes[8];
};

static const __device__ int primes[] = {2, 3, 5, 7, 11};

__global__ void on_device(float half, int three) {
    CHECK(primes[three] * primes[three + 1] == 77 && __isGlobal(primes + three));
    check_mathematics(half, three);
    CHECK(__fadd_ru(1, half * 1e-10F) > 1 && __float2int_rd(-half) == -1 && __clz(three) == 30);
    CHECK(near(__expf(half), exp(0.5)) && near(norm3df(three, 4, 12), 13));
    Aligned *block = new Aligned;
    CHECK(size_t(block) % alignof(Aligned) == 0);
    memcpy(block->bytes + 4, memset(block->bytes, three, 4), 4);
    table.values[table.count++] = block->bytes[7];
    delete block;
}

int main(int argc, char **) {
    CHECK(launched_early && early == 7);
    check_mathematics(0.5F * argc, 3 * argc);
    double &chosen = argc > 1 ? table.values[0] : table.values[2];
    CHECK(table.count == 2 && chosen == 2.5);
    on_device<<<1, 1>>>(0.5F, 3);
    finish_kernels();
    CHECK(table.count == 3 && chosen == 3);
    return verdict();
}

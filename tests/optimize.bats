#!/usr/bin/env bats
# What the optimiser makes of the shapes that decide a kernel's speed.

load helpers/kernels

BENCH=$ROOT/tests/bench/kernels

@test "accumulators that a helper indexes in loops stay in registers" {
    compile <"$BENCH/cases/sgemm_registers.cu"
    stays_in_registers
}

@test "a matrix that triangular loops index stays in registers" {
    compile <"$BENCH/cases/cholesky_batch.cu"
    stays_in_registers
}

@test "a large struct passed on by value and indexed at run time is not copied" {
    compile <<'EOF'
struct Batch { float *rows[72]; int count, width; };
__device__ float *row(Batch batch) { return batch.rows[blockIdx.z] + batch.width; }
__global__ void k(Batch batch) { row(batch)[threadIdx.x] = 1; }
EOF
    stays_in_registers
}

@test "nor is one of floats that goes through two helpers which write elsewhere" {
    compile <<'EOF'
struct Table { float cells[146]; };
__device__ void put(Table table, float *out) { *out = table.cells[blockIdx.z]; }
__device__ void put_twice(Table table, float *out) { put(table, out); out[1] = table.cells[threadIdx.x]; }
__global__ void k(Table table, float *out) { put_twice(table, out); }
EOF
    stays_in_registers
}

@test "nor is a scene that a helper searches" {
    compile <"$BENCH/cases/ray_spheres.cu"
    stays_in_registers
}

@test "a kernel that writes to its by-value parameter gets a copy of its own" {
    compile <<'EOF'
struct Table { int cells[64]; };
__global__ void k(Table table, int *out) { table.cells[*out] = 1; *out = table.cells[threadIdx.x]; }
EOF
    grep -q 'st\.local' out.ptx
}

@test "a by-value parameter that a loop updates stays in registers" {
    compile <<'EOF'
struct State { float cells[200]; };
__global__ void k(State state, float *p) {
    for (int i = 1; i < 200; i++) state.cells[i] += state.cells[i - 1] * sqrtf(p[i]);
    *p = state.cells[199] + state.cells[7];
}
EOF
    stays_in_registers
}

@test "a function that is not inlined can write to its by-value parameter" {
    compile <<'EOF'
struct Four { int cells[4]; };
__device__ __noinline__ int f(Four four, int i) { four.cells[i] = 2; return four.cells[0]; }
__global__ void k(int *out, Four four) { *out = f(four, *out); }
EOF
    emits 1 '^\s*call'
}

@test "a volatile local needs no stack frame" {
    cat >k.cu <<'EOF'
__global__ void k(float4 *p) { volatile float4 point = *p; p->x = point.y + point.z; }
EOF
    to_cubin k.cu -Xptxas -v
    assert_output --partial ' 0 bytes stack frame'
}

@test "loops are not unrolled for an array that must be in memory anyway" {
    compile <<'EOF'
__global__ void k(float *p, int at) {
    float roots[200];
    for (int i = 0; i < 200; i++) roots[i] = sqrtf(p[i]);
    *p = roots[at];
}
EOF
    emits 4 'sqrt\.rn'
}

@test "a long loop is not unrolled for a small array, nor one under unroll 1" {
    compile <<'EOF'
__global__ void long_loop(float *p) {
    float ring[3] = {};
    for (int i = 0; i < 100000; i++) ring[i % 3] += sqrtf(p[i]);
    *p = ring[0] + ring[1] + ring[2];
}
__global__ void forbidden(float *p) {
    float sums[16] = {};
#pragma unroll 1
    for (int i = 0; i < 16; i++) sums[i] = 1 / p[i];
    *p = sums[3];
}
EOF
    emits 4 'sqrt\.rn'
    emits 1 'rcp\.rn'
}

@test "a strided loop issues four iterations' loads before their stores" {
    compile <<'EOF'
#include <cuda_bf16.h>
__global__ void k(const __nv_bfloat16 *in, float *out, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = (float)in[i];
}
EOF
    assert_equal "$(access_order)" LLLLSSSSLS
}

@test "a loop with a barrier, a shuffle, a fence or a volatile access is not batched" {
    compile <<'EOF'
#define KERNEL(name, ...) __global__ void name(float *p, int n) { float x = 0; \
    for (int i = threadIdx.x; i < n; i += blockDim.x) { x += sqrtf(p[i]); __VA_ARGS__; } *p = x; }
KERNEL(barrier, __syncthreads())
KERNEL(shuffle, asm("shfl.sync.bfly.b32 %0, %0, 1, 31, -1;" : "+f"(x)))
KERNEL(fence, __threadfence())
KERNEL(flag, x += *(volatile float *)p)
EOF
    emits 4 'sqrt\.rn'
}

@test "a function marked optnone is left as it is" {
    write k.ll 'define ptx_kernel void @k(ptr addrspace(1) %p, i64 %n) noinline optnone {' \
        'entry: br i1 true, label %loop, label %end' \
        'loop: %i = phi i64 [0, %entry], [%next, %loop]' \
        '  %at = getelementptr i8, ptr addrspace(1) %p, i64 %i' \
        '  %byte = load i8, ptr addrspace(1) %at' '  store i8 %byte, ptr addrspace(1) %p' \
        '  %next = add i64 %i, %n' '  %more = icmp slt i64 %next, 999' \
        '  br i1 %more, label %loop, label %end' 'end: ret void }'
    to_ptx k.ll
    assert_equal "$(access_order)" LS
}

@test "a thread's neighbouring elements move as one where the address allows" {
    compile <<'EOF'
struct Colour { float r, g, b, a; };
__global__ void k(const Colour *in, Colour *out) { out[threadIdx.x] = in[threadIdx.x]; }
EOF
    emits 2 '(ld|st)\.global\.v4'
    emits 8 '(ld|st)\.global\.b32'
}

@test "a stencil's neighbours get no alignment test" {
    compile <<'EOF'
__global__ void k(const float *in, float *out) {
    int i = threadIdx.x;
    out[i] = in[i] + in[i + 1] + in[i + 2] + in[i + 3];
}
EOF
    assert_equal "$(access_order)" LLLLS
}

@test "a row that a whole warp shares gets no alignment test" {
    compile <<'EOF'
__global__ void k(const float *in, float *out) {
    in += (int)threadIdx.x / 32 * (int)*out;
    out[threadIdx.x] = in[0] + in[1] + in[2] + in[3];
}
EOF
    assert_equal "$(access_order)" LLLLLS
}

@test "a cast to a vector type moves 16 bytes, also into a shared array of shorts" {
    compile <<'EOF'
__global__ void k(const int4 *in, short *out) {
    __shared__ short tile[32][72];
    *((int4 *)&tile[threadIdx.y][0] + threadIdx.x) = in[threadIdx.x];
    __syncthreads();
    *out = tile[threadIdx.x][threadIdx.y];
}
EOF
    emits 2 '(ld\.global|st\.shared)\.v4'
}

@test "constants in unsigned shared indices become offsets" {
    compile <<'EOF'
__global__ void k(float *out, unsigned at) {
    extern __shared__ float tile[];
    *out = tile[at] + tile[at + 32];
}
EOF
    emits 1 'ld\.shared.*\+128\]'
}

@test "matrix fragments are loaded from shared memory and stored to global memory as such" {
    compile <"$BENCH/cases/wmma_gemm.cu"
    emits 12 'wmma\.load.*\.shared'
    emits 8 'wmma\.store.*\.global'
}

@test "two converted halves are joined as a vector" {
    compile <<'EOF'
#include <cuda_bf16.h>
__global__ void k(float a, float b, unsigned *out) {
    __nv_bfloat16 pair[] = {a, b};
    unsigned word;
    memcpy(&word, pair, 4);
    *out = __brev(word);
}
EOF
    emits 1 'mov\.b32.*\{%rs.*, %rs.*\}'
}

@test "a loop that carries a tile of sums holds no register for each row's origin" {
    compile <"$BENCH/cases/mma_bf16.cu"
    local loop
    loop=$(sed -n '/^\s*mma/,$p' out.ptx | grep -m1 -oE 'L__BB\w+')
    assert_equal "$(sed "/$loop:/q" out.ptx | grep -cE '(mul|mad)\.lo')" 0
}

@test "a kernel that keeps more indices than it has registers computes them where they are used" {
    cat >k.cu <<'EOF'
__global__ void k(float *out, const float *in, int steps, int rounds, int stride) {
    for (int round = 0; round < rounds; round++) {
        float sums[160] = {};
#pragma unroll 1
        for (int step = 0; step < steps; step++) {
            const float x = in[step + round];
            for (int i = 0; i < 160; i++) sums[i] = sums[i] * x + i;
        }
#pragma unroll
        for (int i = 0; i < 160; i++) out[(threadIdx.x ^ i) * stride] += sums[i];
    }
}
EOF
    to_cubin k.cu -Xptxas -v
    assert_output --partial ' 0 bytes spill stores'
}

@test "a grid-stride loop over rows with many strides leaves room for a full multiprocessor" {
    cat >k.cu <<'EOF'
__global__ void k(const float *in, float *out, long n, long a, long b, long c, long d) {
    in += blockIdx.y * a + blockIdx.z * b;
    out += blockIdx.y * c + blockIdx.z * d;
    for (long i = blockIdx.x * (long)blockDim.x + threadIdx.x; i < n; i += (long)gridDim.x * blockDim.x)
        out[i] = 2 * in[i];
}
EOF
    to_cubin k.cu -Xptxas -v
    assert_output --regexp 'Used ([12][0-9]|3[0-2]) registers'
}

@test "double-precision sines do not all wait for their results to be used" {
    cat >k.cu <<'EOF'
__global__ void k(double *__restrict__ out, const double *__restrict__ in) {
    double sines[16];
#pragma unroll
    for (int i = 0; i < 16; i++) sines[i] = sin(*in * (i + threadIdx.x));
    for (int i = 0; i < 16; i++) out[i] = sines[i] * in[i + 1];
}
EOF
    to_cubin k.cu -Xptxas -v
    assert_output --regexp 'Used [1-9][0-9] registers'
    emits 0 'ld\.global\.(v2\.)?b64'
}

@test "what a helper has read through a restricted pointer is not read again after each store" {
    compile <<'EOF'
#include <cuda_fp16.h>
struct Block { __half scale; unsigned char steps[32]; };
__device__ void pack(const float *__restrict__ x, Block *__restrict__ y) {
    float top = 0, size = 0;
    for (int i = 0; i < 32; i++) if (size < fabsf(x[i])) size = fabsf(top = x[i]);
    y->scale = top;
    for (int i = 0; i < 32; i++) y->steps[i] = min(15, int(x[i] * top));
}
__global__ void k(const char *x, char *y, long row) {
    pack((const float *)(x + row * threadIdx.x), (Block *)(y + row * threadIdx.x));
}
EOF
    emits 32 'ld\.global\.b32'
}

@test "a word is split into halves only where they are needed" {
    compile <<'EOF'
__global__ void k(const int4 *p) {
    extern __shared__ float sums[];
    int4 words = p[threadIdx.x];
    unsigned short halves[8];
    memcpy(halves, &words, sizeof words);
    for (int i = 0; i < 8; i++) atomicAdd(sums + i, halves[i]);
}
EOF
    assert_equal "$(grep -oE 'mov\.b32\s+\{|atom' out.ptx | cut -c1 | tr -d '\n')" maamaamaamaa
}

@test "a filter that compares windows of a texture can be launched with 1024 threads" {
    cat >k.cu <<'EOF'
__global__ void k(float *out, cudaTextureObject_t image) {
    float x = threadIdx.x, y = blockIdx.x, best = 1e9f;
    for (float down = -3; down <= 3; down++)
        for (float right = -3; right <= 3; right++) {
            float distance = 0;
            for (float row = -3; row <= 3; row++)
                for (float column = -3; column <= 3; column++) {
                    float4 a = tex2D<float4>(image, x + column, y + row);
                    float4 b = tex2D<float4>(image, x + right + column, y + down + row);
                    distance += fabsf(a.x - b.x) + fabsf(a.y - b.y) + fabsf(a.z - b.z);
                }
            best = fminf(best, distance);
        }
    out[threadIdx.x] = best;
}
EOF
    to_cubin k.cu -Xptxas -v
    assert_output --regexp 'Used ([1-5][0-9]|6[0-4]) registers'
}

FOR_DEVICE=('-DKERNEL(name)=__attribute__((device_kernel)) void name'
    '-DTHREAD=(int)__nvvm_read_ptx_sreg_tid_x()' -Xcompiler -fno-strict-aliasing -w)

# Runs out.optimized.bc on the CPU, against k.c as it stands.
assert_kernels_agree() {
    llvm-dis-22 out.optimized.bc -o - |
        sed -E '/^target /d; s/ptx_kernel//; s/"target-(cpu|features)"="[^"]*"//g
                s/asm "mov.b[0-9]+ [^"]*", "[^"]*"/asm "", "=r,0"/
                s/llvm.nvvm.read.ptx.sreg.tid.x/thread_index/' >optimized.ll
    succeeds clang-22 -w -fwrapv -rdynamic -o check "$ROOT/tests/optimize/check.c" optimized.ll k.c \
        '-DKERNEL(name)=int thread_index(void); void plain_##name' '-DTHREAD=thread_index()'
    succeeds ./check
    assert_output "$1 kernels agree"
}

@test "random kernels give the same results optimised, with overlapping and unaligned arrays" {
    "$ROOT/tests/optimize/generate" 1 120 >k.c
    to_cubin k.c "${FOR_DEVICE[@]}"
    (($(grep -c 'global\.v[24]' out.ptx) > 50 && $(grep -c nounroll out.ptx) > 50))
    assert_kernels_agree 120
    (($(grep -c 'asm ""' optimized.ll) > 20))
}

@test "random kernels give the same results under recipes" {
    "$ROOT/tests/optimize/generate" 2 36 >k.c
    to_linked k.c "${FOR_DEVICE[@]}"
    llvm-dis-22 out.linked.bc -o - | awk '
        BEGIN { count = split("batch=2 batch=3 batch=8 unroll=3 unroll=8 full-unroll=on", recipes) }
        /^define .*ptx_kernel/ { $NF = "\"gpu-stages-recipe\"=\"" recipes[n++ % count + 1] "\" {" } 1' >marked.ll
    back_end optimize marked.ll out.optimized.bc
    assert_kernels_agree 36
    assert grep -q '"gpu-stages-recipe"="batch=3"' optimized.ll
}

@test "the benchmark's table holds out kernels by their names, and gives geometric means" {
    succeeds awk -f "$BENCH/table.awk" <<<$'softmax 10 20 10\nblur 40 10 5\nfft 10 10 5'
    assert_line '| held out | 1 | 0.500 | 0.500 | 1.000 | 1.000 |'
    assert_line '| studied | 2 | 2.000 | 1.000 | 4.000 | 2.000 |'
    assert_line '| all | 3 | 1.260 | 0.500 | 2.520 | 1.000 |'
}

@test "the benchmark builds a bundle, whose builds agree on a GPU" {
    GPU_STAGES_ARCHITECTURE=$(runnable_architecture) succeeds "$BENCH/build" bundle histogram
    assert [ -s bundle/stages/histogram.cubin ]
    assert [ -s bundle/tuned/histogram.cubin ]
    has_gpu || return 0
    succeeds bundle/run
    assert_line --partial '| all | 1 |'
}

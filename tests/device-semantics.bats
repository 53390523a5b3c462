#!/usr/bin/env bats
# Device code means what it does under nvcc: docs/device-semantics.md.

load helpers/kernels

DIFFERENTIAL=$ROOT/tests/gpu/differential

# assert_stored_constants VALUE...: the constants of the optimised kernel's stores, in order.
assert_stored_constants() {
    disassemble out.optimized.bc
    assert_equal "$(grep -oP '^\s*store i(32|64) \K[^,]+' <<<"$output" | xargs)" "$*"
}

# compile_ir <IR
compile_ir() {
    cat >k.ll
    to_cubin k.ll
}

# assert_link_error MESSAGE <IR
assert_link_error() {
    cat >k.ll
    to_bitcode k.ll
    fails gpu-ir-link --arch 90 -o out.linked.bc out.codegen.bc
    assert_output --partial "$1"
}

# get_resource_usage REGEX: the number that precedes it in ptxas's report on out.ptx.
get_resource_usage() {
    "$CUDA/bin/ptxas" -v -arch=sm_90 out.ptx -o /dev/null 2>&1 | grep -oP "[0-9]+(?= $1)"
}

# Prints the parameters of each function, the size of its result, and the arrays of layouts. The
# callee may assume less alignment of its result than nvcc's does.
print_abi() {
    tr -s '\t\n' '  ' <"$1" | grep -oP '\.visible \.(func (\([^)]*\))? ?\w+ ?\([^)]*\)|global[^;]* layout\d+[^;]*)' |
        sed -E 's/\.align [0-9]+ (\.b8 func_retval)/\1/; s/\w+_param_//g; s/(, 0)+\}/}/; s/ //g' | sort
}

@test "a class with a non-trivial copy constructor or destructor is passed by address" {
    compile <<'EOF'
struct Cursor {
    int storage[2], *position = storage;
    __device__ Cursor() : storage{1, 2} {}
    __device__ Cursor(const Cursor &other) : storage{other.storage[0], other.storage[1]} {}
};
struct Guard {
    int *counter, step;
    __device__ ~Guard() { *counter += step; }
};
__device__ int overwrite(Cursor cursor) { *cursor.position = 40; return cursor.storage[0]; }
__device__ void lengthen(Guard guard) { guard.step = 50; }
__global__ void k(int *out) {
    int counter = 0;
    lengthen(Guard{&counter, 1});
    out[0] = overwrite(Cursor());
    out[9] = counter;
}
EOF
    assert_stored_constants 40 50
}

@test "a union keeps every byte as a result, as a member of one, and as an argument" {
    compile <<'EOF'
struct Sparse { char tag; long wide; };
union Cell { Sparse sparse; int dense[4]; };
struct Row { short id; Cell cells[2]; };
__device__ Cell make_cell() { Cell cell; cell.dense[1] = 61; return cell; }
__device__ Row make_row() { Row row; row.cells[1] = make_cell(); return row; }
__global__ void k(int *out) { *out = make_row().cells[1].dense[1]; }
EOF
    assert_stored_constants 61
    cat >k.cu <<'EOF'
union Cell { struct { char tag; long wide; } sparse; int dense[4]; };
__device__ void consume(Cell cell);
__global__ void k() { Cell cell = {}; cell.dense[0] = cell.dense[1] = 0x01010101; consume(cell); }
EOF
    to_bitcode k.cu --relocatable
    disassemble out.codegen.bc
    assert_output --partial 'byval({ { i8, [7 x i8], i64 } })'
}

@test "the caller aligns a large result for a function of another object" {
    write k.cu 'struct Rows { float4 rows[9]; };' '__device__ Rows load_rows();' \
        '__global__ void k(Rows *out) { *out = load_rows(); }'
    to_ptx k.cu --relocatable
    emits 1 '\.align 16 \.b8\s+retval0\[144\]'
}

@test "random types have nvcc's layouts, and random functions its prototypes" {
    awk -v seed=7 -v count=12 -f "$DIFFERENTIAL/generate.awk" >random.cu
    local flags=(-arch=sm_90 -std=c++17 -w -rdc=true -ptx "-I$DIFFERENTIAL" random.cu)
    succeeds nvcc "${flags[@]}" -o expected.ptx
    GPU_STAGES_STRICT=1 succeeds gpu-nvcc nvcc "${flags[@]}" -o actual.ptx
    print_abi expected.ptx >expected
    assert_equal "$(grep -c make_T expected) $(grep -c layout expected)" "36 12"
    succeeds diff expected <(print_abi actual.ptx)
}

@test "random kernels give nvcc's results" {
    require_gpu
    export GPU_STAGES_ARCHITECTURE=native
    succeeds "$DIFFERENTIAL/build" bundle default 1 1 20
    succeeds "$DIFFERENTIAL/build" bundle debug 2 2 5
    succeeds "$DIFFERENTIAL/build" bundle mixed 3 3 10
    succeeds bundle/run
}

@test "long double has the host's layout, and arithmetic on it is rejected" {
    compile <<'EOF'
struct Padded { char tag; long double value; };
__global__ void k(int *out) { out[0] = sizeof(Padded); out[9] = alignof(Padded); }
EOF
    assert_stored_constants 32 16
    write k.cu '__global__ void k(long double *p) { *p *= *p; }'
    fails gpu-ir-gen --arch 90 -o out.codegen.bc k.cu
    assert_output --partial "'long double'"
}

@test "a shift by the width or more gives what PTX gives" {
    compile <<'EOF'
__global__ void k(int *out) {
    out[0] = (0xffu << warpSize) + 3;
    out[9] = -256 >> (warpSize + 8);
    out[18] = (~0ull >> 2 * warpSize) + 4;
    out[27] = __builtin_clz(warpSize - 32);
}
EOF
    assert_stored_constants 3 -1 4 32
    compile <<<'__global__ void k(unsigned *p) { p[0] = p[1] << p[2]; }'
    emits 0 'selp|setp'
}

@test "a constant expression that clang folds to poison is rejected" {
    write k.cu 'template <int N> __global__ void k(unsigned *p) { *p = (1u << N) - 1; }' \
        'template __global__ void k<32>(unsigned *);'
    fails gpu-ir-gen --arch 90 -o out.codegen.bc k.cu
    assert_output --partial "k<32>(unsigned int*) has a constant expression that is undefined"
}

@test "signed arithmetic wraps unless it computes an index" {
    compile <<'EOF'
__device__ int scramble(int seed) { return seed * 1103515245 + 12345; }
__global__ void hash(int *out) { *out = scramble(threadIdx.x) < 0; }
__global__ void square(long *out, int x) { *out = x * x; }
__global__ void stride(int *out, int n, int step) { for (int i = 0; i < n; i++) out[i * step] = i; }
EOF
    emits 1 'mad.lo.s32.*1103515245'
    disassemble out.optimized.bc
    assert_regex "$output" 'square.* = mul i32 [^}]* sext i32 '
    assert_regex "$output" 'stride.* = mul nsw '
}

@test "null tests of new, this and references stay, and so do endless loops" {
    compile <<'EOF'
struct Node { int key; __device__ bool is_null() { return this == nullptr; } };
__device__ bool is_missing(int &reference) { return &reference == nullptr; }
__global__ void k(bool *out, Node *node, int *pointer, Node **kept) {
    out[0] = node->is_null();
    out[9] = is_missing(*pointer);
    out[18] = !(*kept = new Node);
}
EOF
    emits 3 'setp.eq.[bs]64'
    compile <<<'__global__ void k(int *p, int n) { while (n != 1) n = n * n; *p = 1; }'
    emits 1 'mul.lo'
}

@test "a divisor may be tested for zero after the division" {
    compile <<'EOF'
__device__ int divide(int sum, int count) { return sum / count; }
__global__ void k(int *out, int sum, int count) {
    const int mean = divide(sum, count);
    *out = count == 0 ? 12345 : mean;
}
EOF
    emits 1 12345
}

@test "a branch on an uninitialised member, or a pointer to an ended block, deletes no store" {
    compile <<'EOF'
struct Options { bool verbose; __device__ Options() {} };
__global__ void k(int *out) { if (Options().verbose) out[9] = 1; out[0] = 71; }
EOF
    emits 1 ', 71;'
    compile <<'EOF'
__global__ void k(int *out, int i) {
    int *row;
    { int cells[3] = {*out, 72, 73}; row = cells; }
    *out = row[i];
}
EOF
    emits 1 'ld\.local'
    emits 1 'st\.global'
}

@test "any nonzero byte is a true bool" {
    compile <<<'__global__ void k(const bool *flag, int *out) { *out = *flag ? 5 : 7; }'
    emits 0 'and\.'
    emits 1 'setp.(eq|ne).[bs]16.*, 0;'
}

@test "a size_t index may be a negative offset" {
    compile <<<'__global__ void k(char *p, size_t offset, bool *out) { *out = p + offset < p; }'
    emits 1 'setp|shr'
}

@test "asm that is not volatile keeps its order for the carry flag and for memory" {
    compile <<'EOF'
__device__ int borrow(int a, int b) {
    int unused, result;
    asm("sub.cc.s32 %0, %1, %2;" : "=r"(unused) : "r"(a), "r"(b));
    asm("subc.s32 %0, 0, 0;" : "=r"(result));
    return result;
}
__device__ int load(int *p) { int v; asm("ld.u32 %0, [%1];" : "=r"(v) : "l"(p)); return v; }
__global__ void k(int *p, int a) { p[0] = load(p) + borrow(a, 1); p[1] = load(p) + borrow(a, 2); }
EOF
    assert_equal "$(grep -oE 'sub.cc|subc|ld.u32' out.ptx | xargs)" "ld.u32 sub.cc subc ld.u32 sub.cc subc"
}

@test "accesses through a __restrict__ pointer stay on their side of a barrier" {
    compile <<'EOF'
__device__ int publish(int *__restrict__ cell, int value) {
    if (threadIdx.x == 0) *cell = value;
    const int before = cell[1];
    __syncthreads();
    return before + cell[1];
}
__global__ void k(int *__restrict__ cells, const int *__restrict__ in, int *out) {
    cells[8] = *in;
    __syncthreads();
    cells[8] += publish(out, 1);
}
EOF
    assert_equal "$(access_order)" LSSLLLS
    emits 1 'ld.global.nc'
}

@test "a local array of bytes is aligned for words" {
    compile <<<'__global__ void k(char *p, int i) { char a[3], b[40]; a[p[0]] = b[p[1]] = 1; *p = a[i] + b[i]; }'
    emits 1 '\.local \.align 16'
}

@test "ptxas keeps the shuffle of a uniform value among some lanes" {
    require_command nvdisasm
    compile <<'EOF'
__global__ void k(int *out, int n) {
    const unsigned mask = __ballot_sync(~0u, threadIdx.x < n);
    if (threadIdx.x < n) *out = __shfl_down_sync(mask, n, 16);
}
EOF
    succeeds nvdisasm -c out.cubin
    assert_output --partial SHFL.DOWN
}

@test "a static __constant__ variable is folded only if it is const" {
    compile <<'EOF'
namespace { __constant__ int offsets[2] = {100, 200}; }
static const __constant__ int factors[2] = {300, 400};
__global__ void k(int *out) { out[0] = offsets[1]; out[9] = factors[1]; }
EOF
    emits 1 'ld.const.*offsets'
    emits 0 'ld.const.*factors'
}

@test "a const __device__ variable stays for the host, and other constants do not" {
    compile <<'EOF'
namespace tables { __device__ constexpr float weights[2] = {1, 2}; }
const int unrelated[2] = {3, 4};
void read(float *to) { cudaMemcpyFromSymbol(to, tables::weights, 8); }
__global__ void k() {}
EOF
    emits 1 '^\.global .*weights'
    emits 0 unrelated
}

@test "both sides name a kernel alike, whatever lambdas only one sees or launches" {
    cat >k.cu <<'EOF'
template <class F> __global__ void k(F f, int *out) { *out = f(); }
void run(int *out) {
#ifdef __CUDA_ARCH__
    auto first = [] { return 0; };
#endif
    if (false) k<<<1, 1>>>([] __device__ { return 111; }, out);
#ifndef __CUDA_ARCH__
    auto second = [] { return 0; };
    auto third = [] { return 0; };
#endif
    k<<<1, 1>>>([] __device__ { return 222; }, out);
}
EOF
    GPU_STAGES_STRICT=1 succeeds gpu-nvcc nvcc --extended-lambda -arch=sm_90 -c k.cu -o k.o
    local names=$'_Z1kIZ3runPiEUlvE_EvT_S0_\n_Z1kIZ3runPiEUlvE0_EvT_S0_'
    assert_equal "$(grep -oP 'entry \K\w+|\b(111|222)\b' k.o.gpu/sm_90/k.cu.ptx | xargs)" \
        "${names%$'\n'*} 111 ${names#*$'\n'} 222"
    objcopy -O binary -j '.rodata*' k.o.gpu/k.cu.host.o strings
    assert_equal "$(grep -aoP '_Z1k\w+' strings)" "$names"
}

@test "asking whether a lambda is for the device alone is rejected, except in libcu++" {
    write k.cu 'template <class TYPE> constexpr bool ask() { return __nv_is_extended_device_lambda_closure_type(TYPE); }' \
        'static_assert(!ask<int>());' 'void f() { auto lambda = [] __device__ {}; ask<decltype(lambda)>(); }'
    fails gpu-ir-gen --arch 90 -o out.codegen.bc k.cu
    assert_output --partial "clang cannot tell whether a lambda is __device__"
    sed -i s/TYPE/_Fp/g k.cu
    to_bitcode k.cu
}

@test "aligning shared arrays adds no padding" {
    compile <<'EOF'
__global__ void k(int *out) {
    __shared__ volatile int flag, first[8], count, second[4];
    first[*out] = flag = second[*out] = count = 1;
}
__global__ void other() {}
EOF
    assert_equal "$(get_resource_usage 'bytes smem')" 56
    emits 2 '\.shared \.align 16'
}

@test "unrolling triangular loops keeps a block of 1024 threads, unless the bounds rule it out" {
    cat >body.h <<'EOF'
    double a[8][8];
    for (int i = 0; i < 8; i++) for (int j = 0; j < 8; j++) a[i][j] = p[threadIdx.x + i * 800 + j * 64];
    for (int i = 0; i < 8; i++) for (int j = 0; j < i; j++) for (int n = 0; n < 8; n++) a[i][n] -= a[j][n] * a[i][j];
    for (int i = 0; i < 8; i++) for (int j = 0; j < 8; j++) p[threadIdx.x + i * 800 + j * 64] = a[i][j];
EOF
    compile <<<$'__global__ void k(double *p) {\n#include "body.h"\n}'
    assert_equal "$(get_resource_usage registers)" 64
    compile <<<$'__global__ void __launch_bounds__(128) k(double *p) {\n#include "body.h"\n}'
    emits 0 maxnreg
}

@test "ptxas stores the low bits of a float, and does not convert it" {
    require_command nvdisasm
    compile <<'EOF'
__global__ void k(int *words, short *halves, char *bytes, double x, float y) {
    *words = __double_as_longlong(x * 3);
    *halves = __float_as_int(y * 5);
    *bytes = __float_as_int(y * 7);
}
EOF
    emits 3 'mov.b(32|64) bits0'
    succeeds nvdisasm -c out.cubin
    refute_output --partial F2I
}

@test "NVPTX keeps the guard of a 64-bit shift count, and the sign of a shifted top bit" {
    compile_ir <<'EOF'
define ptx_kernel void @k(ptr %out, i64 %x, i64 %count) {
  %is_large = icmp ugt i64 %count, 63
  %shifted = shl i64 %x, %count
  %guarded = select i1 %is_large, i64 0, i64 %shifted
  store volatile i64 %guarded, ptr %out
  ret void
}
EOF
    emits 1 'setp.gt.u64'
    write top.ll 'define i64 @f(i32 %x) { %s = shl nsw i32 %x, 31' '%e = sext i32 %s to i64' 'ret i64 %e }'
    back_end ptx top.ll out.ptx
    emits 0 'mul.wide'
}

@test "NVPTX converts a half to i1 by its value, and an integer to bfloat with one rounding" {
    ARCH=80 compile_ir <<'EOF'
define ptx_kernel void @k(ptr %out, half %x, i32 %n) {
  %flag = fptoui half %x to i1
  store volatile i1 %flag, ptr %out
  %rounded = sitofp i32 %n to bfloat
  store volatile bfloat %rounded, ptr %out
  ret void
}
EOF
    emits 1 'setp.ge.f16'
    emits 1 'cvt.rz.f32.s64'
    emits 0 'cvt.rn.f32.s32'
}

@test "NVPTX copies a large aggregate before the store that follows its load" {
    write k.ll 'define void @f(ptr %from, ptr %to) { %all = load [40 x i32], ptr %from' \
        'store i32 77, ptr %from' 'store [40 x i32] %all, ptr %to' 'ret void }'
    back_end ptx k.ll out.ptx
    assert_regex "$(tr '\n' ' ' <out.ptx)" 'ld\.b(8|32).*, 77;'
}

@test "NVPTX loads a volatile or atomic value past the read-only cache" {
    compile_ir <<'EOF'
define ptx_kernel void @k(ptr noalias readonly %flag, ptr noalias readonly %lock, ptr %out) {
  %a = load volatile i32, ptr %flag
  %b = load atomic i32, ptr %lock monotonic, align 4
  %sum = add i32 %a, %b
  store i32 %sum, ptr %out
  ret void
}
EOF
    emits 2 'ld\.(volatile|relaxed)'
}

@test "NVPTX takes a by-value parameter whose address is compared or stored to" {
    compile <<'EOF'
struct Range { int bounds[4]; mutable int hits; bool counts; };
__global__ void compare(Range range, int *other, int i) { *other = &range.bounds[i] < other; }
__global__ void count(const __grid_constant__ Range range, int *out) {
    if (range.counts) range.hits++;
    *out = range.bounds[*out];
}
EOF
    emits 0 'st\.param'
    emits 2 '\.entry'
}

@test "NVPTX builds a long chain of byte permutations" {
    GPU_STAGES_TIME_LIMIT=30 compile <<'EOF'
__global__ void k(unsigned *p) {
    unsigned x = p[0], y = p[1];
#pragma unroll
    for (int i = 0; i < 60; i++) {
        const unsigned mixed = __byte_perm(x, y, 0x1537);
        y = __byte_perm(x, y, 0x4062);
        x = mixed;
    }
    p[0] = (x & 0xffff) + (y >> 9);
}
EOF
    emits 1 'st\.global'
}

@test "NVPTX pads a vector of three lanes in an initial value" {
    compile_ir <<'EOF'
@rows = addrspace(1) global [2 x <3 x i16>] [<3 x i16> <i16 1, i16 2, i16 3>, <3 x i16> <i16 4, i16 5, i16 6>]
define ptx_kernel void @k() { ret void }
EOF
    emits 1 'rows\[16\] = \{1, 0, 2, 0, 3, 0, 0, 0, 4, 0, 5, 0, 6\}'
}

@test "IR that NVPTX would miscompile is rejected" {
    assert_link_error "lanes of under 8 bits" <<<'define ptx_kernel void @k(<8 x i1> %v) { ret void }'
    assert_link_error "variadic argument of one byte" <<<'define ptx_kernel void @k(ptr %p) {
        %v = va_arg ptr %p, i8
        store i8 %v, ptr %p
        ret void }'
    assert_link_error "integer of other than 64 bits" <<<'@a = addrspace(1) global i32 0
        @b = addrspace(1) global { i32, i32 } { i32 ptrtoint (ptr addrspace(1) @a to i32), i32 1 }
        define ptx_kernel void @k() { ret void }'
    assert_link_error "at most 1024 threads" <<<'define ptx_kernel void @k() "nvvm.maxntid"="4096,4096,256" { ret void }'
    assert_link_error "always compares as signed" <<<'define ptx_kernel void @k(ptr %p) {
        call i32 @llvm.nvvm.atomic.max.gen.i.cta.i32.p0(ptr %p, i32 1)
        ret void }'
}

@test "a zero initial value in shared memory gets a warning" {
    write k.ll '@sum = internal addrspace(3) global [4 x float] zeroinitializer' 'define ptx_kernel void @k() { ret void }'
    to_linked k.ll
    assert_output --partial "the shared variable sum has the initial value zero"
}

@test "a seq_cst fadd gets fences unless it stands for NVVM's relaxed intrinsic" {
    compile_ir <<<'define ptx_kernel void @k(ptr %p) { atomicrmw fadd ptr %p, float 1.0 seq_cst
        ret void }'
    emits 2 'fence'
    compile_ir <<<'declare float @llvm.nvvm.atomic.load.add.f32.p0(ptr, float)
        define ptx_kernel void @k(ptr %p) { call float @llvm.nvvm.atomic.load.add.f32.p0(ptr %p, float 1.0)
        ret void }'
    emits 0 'fence'
}

@test "invalid IR is rejected before code generation" {
    write k.ll 'define ptx_kernel void @cyclic(ptr %p) { %a = add i32 %a, 1' 'store i32 %a, ptr %p' 'ret void }'
    fails gpu-ptx-gen --stage ptx --arch 90 -o out.ptx k.ll
    assert_output --partial "in cyclic: the IR is invalid"
}

@test "a step that exceeds the time limit names its kernel" {
    cat >k.cu <<'EOF'
__global__ void endless(float *p) {
#pragma unroll
    for (int i = 0; i < 100; i++) p[i] = tanf(p[i + 1]);
}
EOF
    use_empty_cache
    to_linked k.cu
    GPU_STAGES_TIME_LIMIT=0.001 fails gpu-ptx-gen --stage optimize --arch 90 -o out.bc out.linked.bc
    assert_output --partial "optimising endless(float*) exceeded the limit of 0.001 s of CPU time"
    GPU_STAGES_TIME_LIMIT=soon fails gpu-ptx-gen --stage optimize --arch 90 -o out.bc out.linked.bc
    assert_output --partial "GPU_STAGES_TIME_LIMIT is 'soon'"
    GPU_STAGES_STRICT='' GPU_STAGES_TIME_LIMIT=0.001 fails gpu-nvcc nvcc -arch=sm_90 -c k.cu
    assert_output --partial "exceeded the limit"
    GPU_STAGES_STRICT='' succeeds gpu-nvcc nvcc -arch=sm_90 -c k.cu
    assert_output ""
}

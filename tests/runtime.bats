#!/usr/bin/env bats
# libgpupack's choices and messages, against a mock driver. tests/gpu runs it on a real one.

load helpers/common
load fixtures/pack/images

# GpuPackStatus
NO_GPU=1 NO_IMAGE=2 NOT_FOUND=3 AMBIGUOUS=4 DAMAGED=5 BAD_LAUNCH=7 DRIVER_ERROR=9
BAD_TENSOR=10 NO_LIBRARY=11

link_with_runtime() {
    succeeds cc -g -fsanitize=address,undefined -fno-sanitize-recover=all -I"$PREFIX/include" "$@" \
        "$PREFIX"/lib*/libgpupack.a
}

setup_file() {
    enter_sandbox
    export PROGRAMS=$PWD
    succeeds nvcc -c -Xcompiler -fPIC "$ROOT/tests/unit/mock_driver.c"
    succeeds cc -shared -o libcuda.so.1 mock_driver.o
    link_with_runtime -o launcher "$ROOT/tests/unit/launcher.c"
}

# launch STATUS KERNEL [SETTING...]
launch() {
    LD_LIBRARY_PATH=$PROGRAMS exits "$1" "$PROGRAMS/launcher" k.gpupack "${@:2}"
}

# assert_loads CAPABILITY IMAGE
assert_loads() {
    MOCK_GPUS=$1 launch 0 idle
    assert_output "load $2"$'\nlaunch idle 1x1x1 1x1x1 0 on 0'
}

# assert_refuses MESSAGE KERNEL [SETTING...]
assert_refuses() {
    launch "$BAD_LAUNCH" "${@:2}"
    assert_equal "${lines[-1]##*: }" "$1"
}

@test "the reader refuses every cut and changed byte, and reads what later writers add" {
    succeeds gpu-pack embed --name fixture -o fixture.o "$FIXTURES/version-1.gpupack"
    succeeds gpu-pack header --name fixture -o fixture_kernels.h
    # From source, so that the sanitizers watch the reader itself.
    succeeds cc -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -I. -I"$ROOT/lib" \
        -I"$ROOT/lib/runtime" -o reader_test "$ROOT/tests/unit/reader_test.c" fixture.o \
        "$ROOT"/lib/runtime/*.c "$ROOT/lib/pack/reader.c" -lcmocka -lzstd
    succeeds ./reader_test <"$FIXTURES/version-1.gpupack"
}

@test "the library never prints or exits, and defines only names that start with gpupack_" {
    succeeds nm --undefined-only --just-symbols "$PREFIX"/lib*/libgpupack.a
    assert_line dlopen
    refute_line --regexp '^(_*(v?f?printf(_chk)?|f?puts|fwrite|perror|exit|abort)|g_.*|LLVM.*|cu[A-Z].*)$'
    succeeds nm --extern-only --defined-only --just-symbols "$PREFIX"/lib*/libgpupack.a
    assert_line gpupack_launch
    assert_equal "$(grep -vE '^(gpupack_|__odr_asan|$)|:$' <<<"$output")" ""
}

@test "without a driver, a launch says so" {
    [[ $(PATH=$PATH:/sbin ldconfig -p) != *libcuda.so.1* ]] || skip "needs a machine without a driver"
    make_pack compute_75
    LD_LIBRARY_PATH='' exits "$NO_GPU" "$PROGRAMS/launcher" k.gpupack idle
    assert_output --regexp '^no usable GPU: the NVIDIA driver is not installed \(libcuda.so.1'
}

@test "a driver without a device, or one that is too old, is no GPU" {
    make_pack compute_75
    MOCK_GPUS='' launch "$NO_GPU" idle
    assert_output "no usable GPU: no device; see what nvidia-smi says"
    launch "$NO_GPU" idle devices=1
    assert_output "there is no GPU 1: the driver sees 1"
    objcopy --redefine-sym cuLibraryLoadData=missing "$PROGRAMS/mock_driver.o" old.o
    cc -shared -o libcuda.so.1 old.o
    LD_LIBRARY_PATH=$PWD exits "$NO_GPU" "$PROGRAMS/launcher" k.gpupack idle
    assert_output --partial "lacks cuLibraryLoadData; install one for CUDA 12.0 or later"
}

@test "a GPU gets the latest cubin of its major version, else the latest PTX" {
    make_pack compute_75 sm_86 compute_89 sm_80 compute_80
    assert_loads 80 "cubin sm_80"
    assert_loads 86 "cubin sm_86"
    assert_loads 89 "cubin sm_86"
    assert_loads 75 "ptx sm_75"
    assert_loads 120 "ptx sm_89"
}

@test "an a target runs on its own GPU alone, and an f target on its family" {
    make_pack compute_90 compute_90a compute_100f compute_103a
    assert_loads 90 "ptx sm_90a"
    assert_loads 100 "ptx sm_100f"
    assert_loads 103 "ptx sm_103a"
    assert_loads 107 "ptx sm_100f"
    assert_loads 120 "ptx sm_90"
}

@test "when the driver refuses a cubin, the next image is tried" {
    make_pack sm_87 compute_80
    MOCK_GPUS=89 MOCK_REFUSES=cubin launch 0 idle
    assert_line --index 1 "load ptx sm_80"
}

@test "a pack for another GPU says what it holds and what to build" {
    make_pack sm_80 sm_86
    launch "$NO_IMAGE" idle
    assert_output "kernels.cu cannot run on Mock GPU 0 (sm_90, driver for CUDA 13.0): the pack holds sm_80, sm_86; add 90 to the architectures that it is built for"
}

@test "PTX that is too new for the driver gives both versions and the remedies" {
    write_entry idle | sed 's/8\.0/9.2/' >k.ptx
    succeeds gpu-pack create -o k.gpupack --source k.cu compute_90=k.ptx
    launch "$NO_IMAGE" idle
    assert_output "k.cu cannot run on Mock GPU 0 (sm_90, driver for CUDA 13.0): the pack holds compute_90 (PTX 9.2: update the driver to CUDA 13.2 to run it); add 90 to the architectures that it is built for"
    MOCK_DRIVER=13020 launch 0 idle
}

@test "PTX 8.8 needs a driver for CUDA 12.9, and older PTX serves in its place" {
    make_pack compute_100 compute_90
    MOCK_DRIVER=12090 assert_loads 100 "ptx sm_100"
    MOCK_DRIVER=12080 assert_loads 100 "ptx sm_90"
}

@test "PTX that the driver cannot compile gives its log" {
    make_pack compute_90
    MOCK_REFUSES=ptx launch "$DRIVER_ERROR" idle
    assert_line "cannot load an image: refused (CUDA_ERROR_INVALID_PTX); it is compute_90 of kernels.cu"
    assert_line "the compiler's log"
}

@test "a kernel that the chosen image lacks is not taken from another" {
    make_image compute_75
    write_entry other >k.ptx
    succeeds gpu-pack create -o k.gpupack --source k.cu compute_75=compute_75 compute_90=k.ptx
    launch "$NO_IMAGE" idle
    assert_line --partial "this GPU runs k.cu as built for compute_90, which lacks idle"
}

@test "a damaged image never reaches the driver" {
    make_pack sm_90
    flip_bit k.gpupack $(($(wc -c <k.gpupack) - 1))
    launch "$DAMAGED" idle
    assert_output "k.gpupack: image 0 (sm_90) does not match its checksum; copy or build it again"
}

@test "a missing or empty file is named" {
    launch "$NOT_FOUND" idle
    assert_output "cannot open k.gpupack: No such file or directory"
    touch k.gpupack
    launch "$DAMAGED" idle
    assert_output "k.gpupack: not a pack: it is empty, or not a file"
}

@test "a kernel is found by name, signature or symbol, whatever the spaces" {
    make_pack compute_90
    for name in 'ns::scale<float>' 'ns::scale< float >(float *,float,char,Odd,double)' \
        _ZN2ns5scaleIfEEvPT_S1_c3Oddd; do
        launch 0 "$name" arguments=8,4,1,3,8
        assert_line --partial "launch _ZN2ns5scaleIfEEvPT_S1_c3Oddd "
    done
}

@test "an unknown name lists the likely kernels" {
    make_pack compute_90
    launch "$NOT_FOUND" scale
    assert_output "k.gpupack has no kernel scale; it has:
  ns::scale<float>(float*, float, char, Odd, double) in kernels.cu"
}

@test "overloads and namesakes are never guessed between" {
    make_image compute_75
    write_entry idle >k.ptx
    succeeds gpu-pack create -o k.gpupack --source a.cu compute_75=compute_75 \
        --source b.cu compute_90=k.ptx
    launch "$AMBIGUOUS" fill
    assert_line "  fill(int*) in a.cu"
    launch "$AMBIGUOUS" idle
    launch 0 idle source=a.cu
    assert_line "load ptx sm_75"
    launch 0 idle source=b.cu
    assert_line "load ptx sm_90"
}

@test "arguments must match the parameters" {
    make_pack sm_90
    assert_refuses "it takes 5 arguments, not 1" 'ns::scale<float>' arguments=8
    assert_refuses "argument 2 must have 4 bytes, not 8" 'ns::scale<float>' arguments=8,8,1,3,8
}

@test "blocks must fit the bounds, the required size and the GPU" {
    make_pack sm_90
    assert_refuses "its launch bounds allow 256 threads in a block, not 288" 'ns::scale<float>' \
        arguments=8,4,1,3,8 block=32,9
    assert_refuses "it requires blocks of 64x2x1, not 128x1x1" 'fill(int*)' arguments=8 block=128
    assert_refuses "this GPU fits 768 of its threads in a block, not 769" idle block=769
    assert_refuses "a block must be from 1x1x1 to 1024x1024x64, not 0x1x1" idle block=0
    launch 0 'fill(int*)' arguments=8 block=0 grid=5,0,7
    assert_line "launch _Z4fillPi 5x1x7 64x2x1 0 on 0"
}

@test "grids must fit the GPU and be whole clusters" {
    write_entry pairs '.reqnctapercluster 2' >k.ptx
    succeeds gpu-pack create -o k.gpupack --source k.cu compute_90=k.ptx
    assert_refuses "the grid must be whole clusters of 2x1x1, not 3x1x1" pairs grid=3
    assert_refuses "a grid must be from 1x1x1 to 2147483647x65535x65535, not 2x65536x1" pairs \
        grid=2,65536
    launch 0 pairs grid=4
}

@test "a cluster size may be chosen at launch, within the kernel's and the GPU's limits" {
    make_pack compute_80
    launch 0 idle grid=4,6 cluster=2,3
    assert_output $'load ptx sm_80\ncluster 2x3x1\nlaunch idle 4x6x1 1x1x1 0 on 0'
    launch 0 idle grid=16 cluster=16
    assert_line "allow large clusters"
    assert_refuses "the grid must be whole clusters of 3x1x1, not 4x1x1" idle grid=4 cluster=3
    assert_refuses "a cluster may have 16 blocks, not 18" idle grid=9,2 cluster=9,2
    assert_refuses "a cluster must be from 1x1x1 to 16x16x16, not 0x2x1" idle cluster=0,2
    MOCK_GPUS=80 assert_refuses "clusters need sm_90 or later, and this GPU is sm_80" idle cluster=1
    write_entry pairs '.reqnctapercluster 2' >k.ptx
    succeeds gpu-pack create -o k.gpupack --source k.cu compute_90=k.ptx
    assert_refuses "it requires clusters of 2x1x1, not 4x1x1" pairs grid=4 cluster=4
}

@test "a cooperative grid must fit at once, and only sm_90 and later overlap launches" {
    make_pack compute_80
    launch 0 idle flags=1 grid=30
    assert_refuses "a cooperative grid may have the 30 blocks that run at once, not 31" idle \
        flags=1 grid=31
    launch 0 idle flags=2
    assert_line overlap
    MOCK_GPUS=80 launch 0 idle flags=2
    refute_line overlap
    assert_refuses "0x4 are not flags that this release knows" idle flags=4
}

@test "a variable is found by name, and is never overrun or guessed at" {
    make_pack sm_90
    launch "$BAD_LAUNCH" ns::weights write=17
    assert_output "load cubin sm_90
variable _ZN2ns7weightsE
cannot copy 17 bytes: the variable ns::weights has 16"
    launch "$NOT_FOUND" weights write=1
    succeeds gpu-pack create -o k.gpupack --source a.cu sm_90=sm_90 --source b.cu sm_90=sm_90
    launch "$AMBIGUOUS" total write=1
    assert_output --partial "a.cu and b.cu each have their own variable total"
}

# assert_bad_tensor MESSAGE SETTING...
assert_bad_tensor() {
    launch "$BAD_TENSOR" - "${@:2}"
    assert_output "cannot make a tensor map: $1"
}

@test "a tensor's strides are filled in, and a rule that it breaks is named" {
    make_pack compute_90
    launch 0 - sizes=100,3,2 box=32,1,1 strides=0,208 swizzle=64
    assert_output "tensor of bfloat16, swizzle 64, strides 208 624"
    assert_bad_tensor "strides[1] must be a multiple of 16 bytes below 2^40, not 200" \
        sizes=100,3 box=8,1
    assert_bad_tensor "memory must lie at a multiple of 16, not at 0x8" sizes=8 box=8 address=8
    assert_bad_tensor "box[1] must be from 1 to 256, not 257" sizes=8,300 box=8,257
    assert_bad_tensor "box[0] must span a multiple of 16 bytes, not 24" sizes=16 box=12
    assert_bad_tensor "box[0] must span at most the swizzle's 32 bytes, not 48" \
        sizes=64 box=24 swizzle=32
    assert_bad_tensor "sizes[1] is 0, so sizes[1] and box[1] must be 0" sizes=8 box=8,8
    MOCK_GPUS=89 assert_bad_tensor "TMA needs sm_90 or later, and Mock GPU 0 is sm_89" sizes=8 box=8
}

@test "a compressed image reaches the driver expanded, or says that zstd is missing" {
    COMPRESS=speed make_pack sm_90 compute_75
    assert_loads 90 "cubin sm_90"
    assert_loads 80 "ptx sm_75"
    touch libzstd.so.1
    LD_LIBRARY_PATH=$PWD:$PROGRAMS exits "$NO_LIBRARY" "$PROGRAMS/launcher" k.gpupack idle
    assert_output --partial "k.gpupack is compressed, and zstd is not installed"
}

@test "a source that uses NVSHMEM joins it once, and only if it runs" {
    { write_entry idle && echo '.const .b8 nvshmemi_device_state_d[8];'; } >k.ptx
    succeeds gpu-pack create -o k.gpupack --source k.cu compute_90=k.ptx
    launch "$NO_LIBRARY" idle
    assert_line --partial "k.cu uses NVSHMEM, which is not running"
    succeeds cc -shared -fPIC -Wl,-soname,libnvshmem_host.so.3 -o "$PROGRAMS/libnvshmem_host.so.3" \
        "$ROOT/tests/unit/mock_nvshmem.c"
    link_with_runtime -o launcher "$ROOT/tests/unit/launcher.c" -Wl,--no-as-needed \
        "$PROGRAMS/libnvshmem_host.so.3"
    export LD_LIBRARY_PATH=$PROGRAMS
    MOCK_NVSHMEM=1 exits "$NO_LIBRARY" ./launcher k.gpupack idle
    MOCK_NVSHMEM=2 succeeds ./launcher k.gpupack idle devices=0,0
    assert_equal "$(cut -d ' ' -f 1 <<<"$output" | xargs)" "load join launch launch leave"
}

@test "shared memory past 48 KB is asked for, up to what the GPU has" {
    make_pack sm_90
    launch 0 idle shared=48752
    refute_line --partial allow
    launch 0 idle shared=48753
    assert_line "allow 99600 shared bytes"
    assert_refuses "this GPU leaves it 99600 bytes of dynamic shared memory, not 99601" idle \
        shared=99601
}

@test "each device gets its own image, and each image loads once" {
    make_pack sm_80 sm_90
    MOCK_GPUS='90 80 86' launch 0 idle devices=1,0,2,1
    assert_output "load cubin sm_80
launch idle 1x1x1 1x1x1 0 on 1
load cubin sm_90
launch idle 1x1x1 1x1x1 0 on 0
launch idle 1x1x1 1x1x1 0 on 2
launch idle 1x1x1 1x1x1 0 on 1"
}

@test "a shared library's own copy of the runtime can close the program's pack" {
    echo 'void close_elsewhere(GpuPack *pack) { gpupack_close(pack); }' >closer.c
    link_with_runtime -shared -fPIC -include gpupack.h -o closer.so closer.c
    link_with_runtime -Dgpupack_close=close_elsewhere -o launcher "$ROOT/tests/unit/launcher.c" \
        "$PWD/closer.so"
    make_pack compute_90
    LD_LIBRARY_PATH=$PROGRAMS succeeds ./launcher k.gpupack idle
}

@test "16 threads racing on first use are clean under ThreadSanitizer" {
    # It cannot run under the widest address randomisation of recent kernels.
    setarch -R true 2>/dev/null && fixed_addresses=(setarch -R)
    local compile=(cc -g -fsanitize=thread -I. -I"$ROOT/lib" -I"$ROOT/lib/runtime")
    succeeds "${compile[@]}" -r -o runtime.o "$ROOT"/lib/runtime/*.c "$ROOT/lib/pack/reader.c"
    succeeds "${compile[@]}" -o launcher "$ROOT/tests/unit/launcher.c" runtime.o
    make_pack sm_80 sm_90
    MOCK_GPUS='90 80' LD_LIBRARY_PATH=$PROGRAMS succeeds "${fixed_addresses[@]}" ./launcher \
        k.gpupack idle threads=16 devices=0,1 shared=60000
    assert_equal "$(grep -c ^load <<<"$output") $(grep -c ^launch <<<"$output")" "2 32"

    succeeds gpu-pack embed --name k -o k.o k.gpupack
    succeeds gpu-pack header --name k -o k.h --source kernels.cu sm_90=sm_90
    cat >typed.c <<'END'
#include "k.h"
#include <pthread.h>
static void *launch(void *none) { return k_launch_idle((GpuPackLaunch){{1}, {1}}) ? none : 0; }
int main(void) {
    pthread_t threads[16];
    for (int round = 0; round < 2; round++, k_kernels_release()) {
        for (int i = 0; i < 16; i++) pthread_create(threads + i, 0, launch, 0);
        for (int i = 0; i < 16; i++) pthread_join(threads[i], 0);
    }
}
END
    succeeds "${compile[@]}" -o typed typed.c k.o runtime.o
    LD_LIBRARY_PATH=$PROGRAMS succeeds "${fixed_addresses[@]}" ./typed
    assert_equal "$(grep -c ^load <<<"$output") $(grep -c ^launch <<<"$output")" "2 32"
}

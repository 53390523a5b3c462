# Set-up shared by bin/quickstart, tests/run and .ci/run. It installs only what is missing, and
# says so first.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}/gpu-stages

BUILD_PACKAGES=(clang-22 llvm-22-dev lld-22 libglib2.0-dev libelf-dev libxxhash-dev libzstd-dev
    libjansson-dev libcurl4-openssl-dev zlib1g-dev pkg-config g++ ninja-build)
TEST_PACKAGES=(bats bats-assert bats-support libcmocka-dev make ccache clangd-22 jq libxml2-utils
    mlir-22-tools openssl iproute2 time procps git dpkg-dev file man-db)
LINT_PACKAGES=(clang-format-22 clang-tidy-22 shellcheck cmake-format)
# Their tests skip without them. Chromium is large, and no package of Ubuntu's; the others start
# services when they are installed.
CI_PACKAGES=(chromium nginx slurm-wlm)
# The last of CUDA 12, whose programs also run on drivers that are too old for CUDA 13.
CONDA_TOOLKIT=(cuda-version=12.9 cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static cuda-cccl
    cuda-driver-dev)
CONDA_DISASSEMBLERS=(cuda-cuobjdump cuda-nvdisasm)
CONDA_GCC=gxx_impl_linux-64=16
MIN_CMAKE_VERSION=4.4
MIN_GCC_VERSION=13 # the first with the C23 that the tools use
JOBSERVER_NINJA_VERSION=1.13

say() { printf '==> %s\n' "$*" >&2; }
die() { printf '%s: error: %s\n' "${0##*/}" "$*" >&2 && exit 1; }
have() { command -v "$1" >/dev/null; }

as_root() {
    if [[ $(id -u) == 0 ]]; then
        "$@"
    else
        have sudo || die "sudo is missing; run this as root: $*"
        sudo "$@"
    fi
}

# Counts a package that another provides, as pkgconf does pkg-config.
is_installed() {
    dpkg-query -W -f '${db:Status-Status} ${Package}, ${Provides},\n' |
        grep -E '^installed' | grep -F -e " $1," -e " $1 (" >/dev/null
}

apt_install() {
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "$@"
}

# One unreachable source of the user's need not stop us: the install says if it mattered.
apt_update() {
    as_root apt-get update -q || say "apt-get update failed; trying with the lists at hand"
}

add_llvm_repository() {
    local release key=/etc/apt/keyrings/apt.llvm.org.asc
    release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    say "This system's archive lacks LLVM 22. Adding apt.llvm.org to /etc/apt/sources.list.d."
    apt_install ca-certificates curl
    as_root curl -fsSL --create-dirs -o "$key" https://apt.llvm.org/llvm-snapshot.gpg.key
    echo "deb [signed-by=$key] https://apt.llvm.org/$release/ llvm-toolchain-$release-22 main" |
        as_root tee /etc/apt/sources.list.d/llvm-22.list >/dev/null
    apt_update
}

need_packages() {
    local package missing=()
    if ! have apt-get; then
        say "This is not Debian or Ubuntu, so it must already have the likes of: $*"
        return
    fi
    for package in "$@"; do is_installed "$package" || missing+=("$package"); done
    ((${#missing[@]})) || return 0
    say "Installing with apt-get: ${missing[*]}"
    apt_update
    [[ -n $(apt-cache madison clang-22) ]] || is_installed clang-22 || add_llvm_repository
    apt_install "${missing[@]}"
}

# A shell that has initialised one of them has only a function by its name, and these variables.
find_conda() {
    command -v "${MAMBA_EXE:-micromamba}" || command -v mamba || command -v "${CONDA_EXE:-conda}"
}

# conda_create FOLDER PACKAGE...
conda_create() {
    say "Installing from conda-forge into $1: ${*:2}"
    "$(find_conda)" create --yes --quiet --prefix "$1" --override-channels -c conda-forge "${@:2}"
}

# Prints the first nvcc of CUDA 12 or 13.
find_nvcc() {
    local nvcc
    for nvcc in "${CUDAToolkit_ROOT:-}/bin/nvcc" "$(command -v nvcc)" "${CUDA_PATH:-}/bin/nvcc" \
        /usr/local/cuda/bin/nvcc "$data/cuda/bin/nvcc"; do
        if [[ -x $nvcc && $("$nvcc" --version) =~ release\ 1[23]\. ]]; then
            echo "$nvcc"
            return
        fi
    done
    return 1
}

# Puts the toolkit on PATH, where the tools and CMake look for it.
need_cuda() {
    local nvcc
    if ! nvcc=$(find_nvcc); then
        find_conda >/dev/null || die "found no CUDA Toolkit 12 or 13. Do one of these, then retry:
  - set CUDAToolkit_ROOT to the folder that holds your toolkit's bin/nvcc
  - install micromamba or conda; this script then takes the toolkit from conda-forge, without root
  - install NVIDIA's, from https://developer.nvidia.com/cuda-downloads"
        conda_create "$data/cuda" "${CONDA_TOOLKIT[@]}"
        nvcc=$data/cuda/bin/nvcc
    fi
    [[ $(command -v nvcc) != "$nvcc" ]] || return 0
    say "Using $nvcc. For your own projects: export PATH=\"${nvcc%/*}:\$PATH\""
    export PATH=${nvcc%/*}:$PATH
}

# has_version MIN_VERSION COMMAND...: compares the first version number that the command prints.
has_version() {
    [[ $("${@:2}" 2>/dev/null) =~ [0-9]+(\.[0-9]+)* ]] &&
        printf '%s\n' "$1" "${BASH_REMATCH[0]}" | sort --check=quiet --version-sort
}

# install_from_pypi DIRECTORY REQUIREMENT: into a virtual environment, which needs no root.
install_from_pypi() {
    need_packages python3-venv
    say "Installing from PyPI into $1: $2"
    python3 -m venv "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check "$2"
}

# Only CMake's programs go on PATH, not the environment's Python.
require_cmake() {
    local programs=$data/cmake/programs
    ! has_version $MIN_CMAKE_VERSION cmake --version || return 0
    if ! has_version $MIN_CMAKE_VERSION "$programs/cmake" --version; then
        say "CMake is missing or older than $MIN_CMAKE_VERSION."
        install_from_pypi "$data/cmake" "cmake~=$MIN_CMAKE_VERSION.0"
        ln -sfn "$data"/cmake/lib/python3*/site-packages/cmake/data/bin "$programs"
    fi
    say "Using $programs/cmake. For your own projects: export PATH=\"$programs:\$PATH\""
    export PATH=$programs:$PATH
}

# The wrapper script makes conda's GCC use this system's headers and libraries.
install_gcc() {
    conda_create "$data/gcc" $CONDA_GCC
    printf '#!/bin/sh\nexec "%s" --sysroot=/ "$@"\n' "$data/gcc/bin/x86_64-conda-linux-gnu-gcc" >"$1"
    chmod +x "$1"
}

# Sets CC, so that the host compiler of .cu files stays the system's.
require_c23_compiler() {
    local gcc=$data/gcc/gcc
    ! has_version $MIN_GCC_VERSION "${CC:-cc}" -dumpversion || return 0
    say "${CC:-cc} is older than GCC $MIN_GCC_VERSION, so it cannot compile the tools' C23."
    [[ -x $gcc ]] || ! find_conda >/dev/null || install_gcc "$gcc"
    export CC=clang-22
    [[ ! -x $gcc ]] || CC=$gcc
    say "Using $CC to build the tools."
}

# The tests of the jobserver skip without it. The suite otherwise runs with the ninja on PATH.
provide_jobserver_ninja() {
    export GPU_STAGES_JOBSERVER_NINJA=ninja
    ! has_version $JOBSERVER_NINJA_VERSION ninja --version || return 0
    GPU_STAGES_JOBSERVER_NINJA=$data/ninja/bin/ninja
    [[ -x $GPU_STAGES_JOBSERVER_NINJA ]] || ! find_conda >/dev/null ||
        conda_create "$data/ninja" "ninja>=$JOBSERVER_NINJA_VERSION" ||
        say "Going on without Ninja $JOBSERVER_NINJA_VERSION."
}

# Some tests compare with these, and skip without them.
want_disassemblers() {
    export PATH=$PATH:$data/cuda-tools/bin
    if ! have cuobjdump && find_conda >/dev/null; then
        conda_create "$data/cuda-tools" "${CONDA_DISASSEMBLERS[@]}" ||
            say "Going on without cuobjdump."
    fi
}

# The toolkit comes first, since it is the one that the user may have to see to.
set_up_for_building() {
    need_cuda
    need_packages "${BUILD_PACKAGES[@]}" "$@"
    require_cmake
    require_c23_compiler
}

set_up_for_testing() {
    set_up_for_building "${TEST_PACKAGES[@]}" "$@"
    want_disassemblers
    provide_jobserver_ninja
}

set_up_for_ci() {
    set_up_for_testing "${LINT_PACKAGES[@]}" "${CI_PACKAGES[@]}"
}

# build_tools FOLDER [CMAKE_OPTION...]: builds there, and installs in FOLDER/prefix.
build_tools() {
    say "Building the tools in $1"
    cmake -S "$root" -B "$1" -G Ninja --log-level=WARNING "${@:2}"
    cmake --build "$1"
    rm -rf "$1/prefix"
    cmake --install "$1" --prefix "$1/prefix" >/dev/null
}

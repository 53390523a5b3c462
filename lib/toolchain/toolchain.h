// Where the toolchain's parts are: as the options say, else as found. A missing part is a failure.
#pragma once

#include "options/options.h"
#include "toolchain/arch.h"

// The newest PTX version that LLVM 22 writes.
enum { LLVM_PTX_VERSION = 90 };

const char *find_clang(const Options *options);
char *find_cuda_root(const Options *options);
char *find_cuda_include_dir(const Options *options);
char *find_libdevice(const Options *options);
char *find_libnvvm(const Options *options);
char *find_ptxas(const Options *options);

// --nvcc, else the named toolkit's, else the one on PATH.
char *find_nvcc(const Options *options);

// The toolkit of `nvcc`, a path or a name on PATH; null if it has none. `reported_directory` is
// its _HERE_ variable, or null to ask for that.
char *find_root_of_nvcc(const char *nvcc, const char *reported_directory);

// Such as "nvcc" or "fatbinary".
char *find_cuda_program(const Options *options, const char *name);

// The folder of the GCC whose C++ library the host compiler uses.
char *find_gcc_dir(const Options *options);

// 13000 for CUDA 13.0, as cuda.h has it.
int find_cuda_version(const Options *options);

// 88 for text that starts with "8.8"; 0 if it starts with no version.
int ptx_version_number(const char *text);

// The newest PTX version that both LLVM and the toolkit's headers know.
int toolkit_ptx_version(const Options *options);

// The same for LLVM and ptxas, unless the options name a version or no ptxas will run.
int assembler_ptx_version(const Options *options);

// The newest that ptxas reads; 0 if there is no ptxas.
int ptxas_ptx_version(const Options *options);

// Fails unless PTX of that version can name the architecture.
void require_ptx_for_arch(int version, const Arch *arch);

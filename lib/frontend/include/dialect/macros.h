// nvcc's own macros come from the command line, as `nvcc --dryrun` shows them.
#pragma once

// Libraries choose their paths by these, so they say nvcc and not clang's CUDA. Given both, CUTLASS
// drops __grid_constant__ from kernels that need it.
#undef __CUDA__
#define __GPU_STAGES__ 1

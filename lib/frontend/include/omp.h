// The host compiler's omp.h, since programs link with its OpenMP library.
#pragma once
#ifdef __GPU_STAGES_HOST_OMP_H
#include __GPU_STAGES_HOST_OMP_H
#else // in an editor
#include_next <omp.h>
#endif

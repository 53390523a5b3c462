// A library of SOURCES files with EACH kernels, and one way to launch them.
#pragma once

// Each source lists its kernels here, for the CUDA runtime.
extern const void *steps[SOURCES][EACH];

// Does what a program would have done before it needs the GPU.
void prepare(char **arguments);

// Loads the kernel if need be, and queues one warp of it.
bool launch_step(int source, int number, void **values);

add_gpu_executable(semantics semantics.cu)

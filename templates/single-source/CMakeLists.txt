# An ordinary CUDA program: host and device code in one file, with <<<>>> and the CUDA runtime.
cmake_minimum_required(VERSION 4.4)
project(histogram LANGUAGES CXX)

find_package(GpuStages REQUIRED)

add_gpu_executable(histogram histogram.cu)

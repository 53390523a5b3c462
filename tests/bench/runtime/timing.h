#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <gpupack.h>
#include <string>
#include <vector>

inline void require(bool holds, const char *what) {
    if (holds)
        return;
    std::fprintf(stderr, "cannot %s; %s\n", what, gpupack_last_error());
    std::exit(EXIT_FAILURE);
}

template <typename Work> double microseconds_of(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
        .count();
}

inline double median_of(std::vector<double> times) {
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

// Of step<source, number> in steps.cuh.
inline std::string symbol_of(int source, int number) {
    return "_Z4stepILi" + std::to_string(source) + "ELi" + std::to_string(number) + "EEvjfPKfPf";
}

// max_align_t with the host's size and alignment on both sides. clang's definition takes its
// alignment from long double, which depends on the side.
#pragma once
#define __CLANG_MAX_ALIGN_T_DEFINED

typedef struct {
    long long __max_align_ll;
    long double __max_align_ld __attribute__((aligned(16)));
} max_align_t;

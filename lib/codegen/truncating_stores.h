// LLVM declares every register untyped, and stores the low bits of one with a narrower `st`. If a
// floating-point instruction wrote that register, ptxas 13.0 stores the value converted to an
// integer instead. It stores the bits of a copy.
//
//   before: add.f64 %rd1, ...; st.global.b32 [%rd2], %rd1;
//   after:  add.f64 %rd1, ...; { .reg .b64 bits0; mov.b64 bits0, %rd1; st.global.b32 [%rd2], bits0;
//   }
#pragma once

#include <glib.h>

// Takes ownership of `ptx`.
GBytes *copy_truncated_floats(GBytes *ptx);

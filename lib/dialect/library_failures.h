// Makes the C++ library's failure paths trap in device code, which has no library to define them.
//
//   declare void @_ZSt24__throw_out_of_range_fmtPKcz(ptr, ...) noreturn
//
// gets an internal body that calls llvm.trap. The library's constexpr functions reach such
// functions for bounds checks and under _GLIBCXX_ASSERTIONS.
#pragma once

#include "ir/module.h"

void trap_library_failures(LLVMModuleRef module);

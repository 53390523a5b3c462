// What nvcc takes quietly or with a warning. As pragmas, these outlast a -Wall on the command line.
#pragma once

// clang makes these errors.
#pragma clang diagnostic ignored "-Wc++11-narrowing"
#pragma clang diagnostic ignored "-Wdtor-typedef"
#pragma clang diagnostic ignored "-Wdynamic-exception-spec"
#pragma clang diagnostic ignored "-Welaborated-enum-base"
#pragma clang diagnostic ignored "-Welaborated-enum-class"
#pragma clang diagnostic ignored "-Wextraneous-template-head"
#pragma clang diagnostic ignored "-Winvalid-constexpr"
#pragma clang diagnostic ignored "-Winvalid-partial-specialization"
#pragma clang diagnostic ignored "-Winvalid-specialization"
#pragma clang diagnostic ignored "-Wmissing-template-arg-list-after-template-kw"
#pragma clang diagnostic ignored "-Wregister"
#pragma clang diagnostic ignored "-Wreserved-user-defined-literal"
#pragma clang diagnostic ignored "-Wunusable-partial-specialization"
#pragma clang diagnostic warning "-Waddress-of-temporary"
#pragma clang diagnostic warning "-Wreturn-mismatch"

// Neither nvcc nor GCC minds these.
#pragma clang diagnostic ignored "-Wcuda-compat"
#pragma clang diagnostic ignored "-Wmissing-braces"
#pragma clang diagnostic ignored "-Wunknown-pragmas"
#pragma clang diagnostic ignored "-Wvla-cxx-extension"

// Under nvcc the host compiler sees no device code, whose bodies often lie under __CUDA_ARCH__. The
// device half still reports a missing return anywhere.
#ifndef __CUDA_ARCH__
#pragma clang diagnostic ignored "-Wreturn-type"
#pragma clang diagnostic ignored "-Wunused-function"
#endif

// Mathematical functions and intrinsics reach the IR under their names in CUDA C++, as bare
// declarations. libdevice defines them under other names.
#include "dialect/passes.h"

// Each of these is there for double and, with an f, for float.
static const char both_precisions[] =
    " acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi cyl_bessel_i0"
    " cyl_bessel_i1 erf erfc erfcinv erfcx erfinv exp exp10 exp2 expm1 fabs fdim floor fma fmax"
    " fmin fmod frexp hypot ilogb j0 j1 jn ldexp lgamma llrint llround log log10 log1p log2 logb"
    " modf nan nearbyint nextafter norm norm3d norm4d normcdf normcdfinv pow rcbrt remainder remquo"
    " rhypot rint rnorm rnorm3d rnorm4d round rsqrt scalbn sin sincos sincospi sinh sinpi sqrt tan"
    " tanh tgamma trunc y0 y1 yn ";

static const char integer_functions[] = " abs llabs llmax llmin max min ullmax ullmin umax umin ";

// These start with two underscores in CUDA C++, as do all that end in a rounding mode.
static const char intrinsics[] =
    " brev brevll byte_perm clz clzll double2hiint double2loint double_as_longlong ffs ffsll"
    " finitef float_as_int float_as_uint hadd hiloint2double int_as_float isinff isnanf"
    " longlong_as_double mul24 mul64hi mulhi popc popcll rhadd sad saturatef signbitf uhadd"
    " uint_as_float umul24 umul64hi umulhi urhadd usad ";

static const char approximations[] =
    " cosf exp10f expf fdividef log10f log2f logf powf sincosf sinf tanf tanhf ";

static const char rounded_intrinsic[] =
    "^([fd](add|sub|mul|div|rcp|sqrt)|fma|fmaf|fmaf_ieee|frsqrt|"
    "(u?int|u?ll|float|double)2(u?int|u?ll|float|double))_r[nzud]$";

static const char *const irregular[][2] = {
    {"labs", "llabs"},     {"lrint", "llrint"},     {"lrintf", "llrintf"},
    {"lround", "llround"}, {"lroundf", "llroundf"}, {"__finite", "isfinited"},
    {"__isinf", "isinfd"}, {"__isnan", "isnand"},   {"__signbit", "signbitd"},
};

static bool is_listed(const char *list, const char *name, size_t length) {
    g_autofree char *word = g_strdup_printf(" %.*s ", (int)length, name);
    return strstr(list, word) != NULL;
}

static char *intrinsic_in_libdevice(const char *name) {
    size_t length = strlen(name);
    if (is_listed(approximations, name, length))
        return g_strconcat("__nv_fast_", name, NULL);
    if (is_listed(intrinsics, name, length) || g_regex_match_simple(rounded_intrinsic, name, 0, 0))
        return g_strconcat("__nv_", name, NULL);
    return NULL;
}

// NULL for a function that libdevice does not have.
static char *name_in_libdevice(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(irregular); i++)
        if (g_str_equal(name, irregular[i][0]))
            return g_strconcat("__nv_", irregular[i][1], NULL);
    if (g_str_has_prefix(name, "__"))
        return intrinsic_in_libdevice(name + strlen("__"));
    size_t length = strlen(name);
    bool known = is_listed(both_precisions, name, length) ||
                 (g_str_has_suffix(name, "f") && is_listed(both_precisions, name, length - 1)) ||
                 is_listed(integer_functions, name, length);
    return known ? g_strconcat("__nv_", name, NULL) : NULL;
}

void call_libdevice(LLVMModuleRef module) {
    FOR_EACH_FUNCTION(function, module) {
        g_autofree char *name =
            LLVMIsDeclaration(function) ? name_in_libdevice(value_name(function)) : NULL;
        if (name)
            merge_into_name(function, name);
    }
}

#include "clang/dialect_flags.h"

#include "clang/device_semantics.h"
#include "clang/host_abi.h"
#include "clang/warnings.h"

// clang defines these by its own rules, and is told "a" for an "f" architecture too.
static void add_arch_macros(Words *clang, const Compile *compile) {
    const Words *macros = compile->options->device_macros;
    g_autofree char *prefix = g_strconcat(compile->arch.name, ":", nullptr);
    words_add(clang, "-U__CUDA_ARCH_SPECIFIC__", "-U__CUDA_ARCH_FAMILY_SPECIFIC__");
    if (compile->arch.suffix == 'f')
        words_addf(clang, "-U__CUDA_ARCH_FEAT_SM%d_ALL", compile->arch.number);
    for (guint i = 0; i < macros->len; i++)
        if (starts_with(word_at(macros, i), prefix))
            words_add(clang, word_at(macros, i) + strlen(prefix));
}

void dialect_add_flags(Words *clang, const Compile *compile) {
    add_device_semantics_flags(clang, compile);
    if (compile->has_narrow_long_double)
        words_add(clang, "-Xclang", "-mlong-double-64");
    if (compile->half == HALF_DEVICE)
        add_arch_macros(clang, compile);
    if (compile->is_c)
        return;
    // The prelude replaces clang's own. The limit is nvcc's, and lets one repair see more.
    words_add(clang, "-nogpuinc", "-ferror-limit=100");
    // Such as a < b < c. A pragma would turn on the rest of the group too.
    words_add(clang, "-Wno-error=parentheses");
    // nvcc accepts typeof under every standard.
    words_add(clang, "-fgnu-keywords");
    words_extend(clang, compile->options->cuda_macros);
    add_warning_flags(clang, compile->options);
    add_host_abi_flags(clang, compile);
}

#include "dialect/host_lowering.h"

#include "dialect/host_passes.h"
#include "dialect/passes.h"

void lower_host_module(LLVMModuleRef module, const Compile *compile) {
    const Options *options = compile->options;
    g_hash_table_unref(lower_marks(module));
    if (options->hidden_device_entities)
        hide_device_entities(module);
    if (!options->relocatable && options->static_stubs)
        keep_template_stubs_local(module);
    name_stubs_as_kernels(module);
    register_kernels_first(module);
    reach_managed_variables(module, compile->source);
    if (options->openmp)
        call_gnu_openmp(module, compile->source);
    inline_small_atomics(module);
}

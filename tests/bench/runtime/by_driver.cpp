// The program's argument is the folder of start_by_pack's dumps that holds 0.cu.cubin.
#include "steps.h"
#include "timing.h"

#include <cuda.h>
#include <fstream>

static std::string cubins[SOURCES];

void prepare(char **arguments) {
    require(*arguments, "run without the folder of the cubins");
    for (int source = 0; source < SOURCES; source++) {
        std::ifstream file(*arguments + ('/' + std::to_string(source)) + ".cu.cubin");
        cubins[source].assign(std::istreambuf_iterator<char>(file), {});
    }
}

bool launch_step(int source, int number, void **values) {
    static CUmodule modules[SOURCES];
    static CUfunction functions[SOURCES][EACH];
    CUmodule &module = modules[source];
    CUfunction &function = functions[source][number];
    if (!module && cuModuleLoadData(&module, cubins[source].data()))
        return false;
    if (!function && cuModuleGetFunction(&function, module, symbol_of(source, number).c_str()))
        return false;
    return !cuLaunchKernel(function, 1, 1, 1, 32, 1, 1, 0, nullptr, values, nullptr);
}

#include "steps.h"
#include "timing.h"

void prepare(char **) {}

// As the header of launchers declares it.
extern "C" GpuPackEmbedded start_by_pack_gpupack;

bool launch_step(int source, int number, void **values) {
    static GpuPack *pack;
    static GpuPackKernel *kernels[SOURCES][EACH];
    GpuPackKernel *&kernel = kernels[source][number];
    if (!pack && gpupack_open_embedded(&start_by_pack_gpupack, &pack))
        return false;
    if (!kernel && gpupack_find(pack, symbol_of(source, number).c_str(), &kernel))
        return false;
    const GpuPackLaunch launch = {{1}, {32}};
    const GpuPackArgument arguments[] = {
        {values[0], 4}, {values[1], 4}, {values[2], 8}, {values[3], 8}};
    return !gpupack_launch(kernel, &launch, arguments, std::size(arguments));
}

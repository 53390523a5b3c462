// The last two build steps of a source with a host side. Only the second sees both sides and every
// architecture, so it makes them agree: if any step fell back, all of the source is nvcc's.
//
// It runs other tools for that, so that gpu-pack starts without LLVM.
#pragma once

#include "options/options.h"

// Writes the fatbin of the images in `options->inputs`.
void run_fatbin_edge(const Options *options);

// Writes the object and its depfile. The only input is the fatbin.
void run_object_edge(const char *host_object, const Options *options);

// Sources into a pack; format.h describes it.
#pragma once

#include "pack/source.h"

// `sources` is of PackedSource. The same ones always give the same bytes.
GBytes *write_pack(const GArray *sources);

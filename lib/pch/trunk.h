// The costliest headers of PyTorch, CUB and Thrust, read first wherever a source reaches them.
// Sources then share them whatever else they include, and in whichever order.
#pragma once

#include "pch/entry.h"
#include "pch/includes.h"
#include "pch/layer.h"

// Whether a text's includes may lead to those libraries, other than by a line among `shared`.
bool may_reach_trunk(const Resolver *resolver, const char *source, const char *text,
                     const char *shared);

// `trace` is what clang's -E -dD -dI made of the source's leading directives. Gives a Layer for
// each header whose early reading changes no meaning.
GArray *trunk_layers(const Pch *trace, const Resolver *resolver, const Options *options);

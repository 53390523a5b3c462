// Device code inside a program: objects that hold a pack or a fatbin.
#pragma once

#include "pack/reader.h"

#include <glib.h>

// `name` is the target's. In C names, each character that C does not allow becomes '_'.
GBytes *embed_pack(const char *name, const PackIndex *pack);

// The host half's object with the fatbin in place of its placeholder; `path` names the object.
GBytes *embed_fatbin(GBytes *object, const char *path, GBytes *fatbin);

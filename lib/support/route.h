// The way that the system takes to a file: its folders, and whatever their links lead through.
#pragma once

#include <glib.h>
#include <sys/stat.h>

// `facts` are those of a link itself, not of its target.
typedef void RouteVisitor(const char *path, const struct stat *facts, void *context);

// Visits each link and folder on the way, unless the set `passed` has it, and adds it there.
// `visit` may be NULL.
void walk_route(const char *path, GHashTable *passed, RouteVisitor *visit, void *context);

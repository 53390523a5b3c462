#include "support/route.h"

#include "support/words.h"

static char *target_of(const char *link, const char *folder) {
    g_autofree char *target = g_file_read_link(link, NULL);
    return !target || g_path_is_absolute(target) ? g_steal_pointer(&target)
                                                 : g_build_filename(folder, target, NULL);
}

// A link that leads nowhere is not followed, as it may be a loop. Those in /proc are made on
// demand.
void walk_route(const char *path, GHashTable *passed, RouteVisitor *visit, void *context) {
    if (g_hash_table_contains(passed, path) || starts_with(path, "/proc/"))
        return;
    g_hash_table_add(passed, g_strdup(path));
    g_autofree char *folder = g_path_get_dirname(path);
    walk_route(folder, passed, visit, context);
    struct stat facts;
    if (lstat(path, &facts) != 0 || !(S_ISLNK(facts.st_mode) || S_ISDIR(facts.st_mode)))
        return;
    if (visit)
        visit(path, &facts, context);
    g_autofree char *target =
        S_ISLNK(facts.st_mode) && stat(path, &facts) == 0 ? target_of(path, folder) : NULL;
    if (target)
        walk_route(target, passed, visit, context);
}

#include "inspect/origin.h"

#include "inspect/text.h"
#include "support/file.h"

char *find_above(const char *start, const char *relative) {
    g_autofree char *whole = g_canonicalize_filename(start, NULL);
    g_autofree char *folder = g_strconcat(whole, "/", NULL);
    for (char *slash = NULL; (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        g_autofree char *candidate = g_canonicalize_filename(relative, *folder ? folder : "/");
        if (is_file(candidate))
            return g_steal_pointer(&candidate);
    }
    return NULL;
}

// A CMake build tree mirrors its source tree, whose top the cache names. NULL outside of one.
static char *source_folder_for(const char *binary_folder) {
    static char *last_cache;
    static char *top;
    char *cache = find_above(binary_folder, "CMakeCache.txt");
    if (g_strcmp0(cache, last_cache) != 0) {
        g_autoptr(GBytes) text = cache ? try_read_file(cache) : NULL;
        top = text ? first_group("\nCMAKE_HOME_DIRECTORY:INTERNAL=(.*)", bytes_text(text)) : NULL;
        last_cache = cache;
    }
    return cache && top ? g_strconcat(top, binary_folder + (strrchr(cache, '/') - cache), NULL)
                        : NULL;
}

char *find_build_type(const char *path) {
    g_autofree char *cache = find_above(path, "CMakeCache.txt");
    g_autoptr(GBytes) text = cache ? try_read_file(cache) : nullptr;
    return text ? first_group("\nCMAKE_BUILD_TYPE:\\w+=(.+)", bytes_text(text)) : nullptr;
}

// CMake writes __ for .. in the path of an object, and so do the dumps.
static char *existing(const char *folder, const char *relative) {
    if (!folder || !relative)
        return NULL;
    g_autofree char *restored =
        g_regex_replace_literal(regex_for("(?<![^/])__(?=/)"), relative, -1, 0, "..", 0, NULL);
    g_autofree char *path = g_canonicalize_filename(restored, folder);
    return is_file(path) ? g_steal_pointer(&path) : NULL;
}

// A launcher's dumps are in CMakeFiles/<target>.dir/[<config>/]<source>.o.gpu.
static char *source_of_object(const char *work) {
    g_autofree char *binary = first_group("^(.*)/CMakeFiles/[^/]+\\.dir/", work);
    g_autofree char *relative = first_group("^.*/CMakeFiles/[^/]+\\.dir/(.*)\\.o\\.gpu$", work);
    g_autofree char *folder = relative ? source_folder_for(binary) : NULL;
    char *path = existing(folder, relative);
    return path || !folder || !strchr(relative, '/') ? path
                                                     : existing(folder, strchr(relative, '/') + 1);
}

static char *source_of_target(const char *work, const char *source) {
    static const char generated[] = "__generated/";
    g_autofree char *binary = first_group("^(.*)/[^/]*\\.gpu(?:/[^/]+)?$", work);
    if (starts_with(source, generated))
        return existing(binary, source + strlen(generated));
    g_autofree char *folder = source_folder_for(binary);
    return existing(folder, source);
}

char *find_source_of(const Dump *dump) {
    if (!dump->work)
        return NULL;
    char *path = source_of_object(dump->work);
    path = path ? path : source_of_target(dump->work, dump->source);
    return path ? path : find_above(dump->work, dump->source);
}

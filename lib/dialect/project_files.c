#include "dialect/project_files.h"

#include "toolchain/toolchain.h"

#include <stdlib.h>

static bool is_toolchain_header(const char *path, const char *toolkit_directory) {
    static const char *const components[] = {"/include/c++/", "/bits/", "/lib/clang/",
                                             "/share/gpu-stages/"};
    for (size_t i = 0; i < G_N_ELEMENTS(components); i++)
        if (strstr(path, components[i]))
            return true;
    return toolkit_directory && starts_with(path, toolkit_directory);
}

Words *select_project_files(const Options *options, const Words *dependencies) {
    g_autofree char *include_directory = find_cuda_include_dir(options);
    g_autofree char *toolkit_directory = realpath(include_directory, nullptr);
    Words *files = words_new();
    for (guint i = 0; i < dependencies->len; i++)
        if (!is_toolchain_header(word_at(dependencies, i), toolkit_directory))
            words_add(files, word_at(dependencies, i));
    return files;
}

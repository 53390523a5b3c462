#include "codegen/ready_made.h"

#include "pack/block_sizes.h"
#include "pack/image_file.h"
#include "repair/import.h"
#include "support/fail.h"
#include "support/file.h"
#include "toolchain/toolchain.h"

static Image read_image(const char *kind, const char *path, const Arch *arch, GBytes **contents) {
    const ImageFile file =
        image_file_parse(g_strdup_printf("%s_%s=%s", kind, arch_short_name(arch), path));
    return image_file_read(&file, contents);
}

GBytes *ready_cubin(const char *path, const Arch *arch) {
    GBytes *contents = NULL;
    read_image("sm", path, arch, &contents);
    return contents;
}

// Compilers write the newest version that they know. ptxas still refuses what is really newer.
static char *with_version(const char *text, int version) {
    g_autoptr(GRegex) directive =
        g_regex_new("^(\\h*\\.version\\h+)[\\d.]+", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *replacement = g_strdup_printf("\\g<1>%d.%d", version / 10, version % 10);
    return g_regex_replace(directive, text, -1, 0, replacement, 0, NULL);
}

GBytes *ready_ptx(const char *path, const Options *options, const Arch *arch) {
    GBytes *contents = NULL;
    const int version = read_image("compute", path, arch, &contents).ptx_version;
    const char *text = bytes_text(contents);
    const int newest = version > assembler_ptx_version(options) ? ptxas_ptx_version(options) : 0;
    if (newest && version > newest)
        text = with_version(text, newest);
    return text_bytes(ptx_with_block_sizes(text, path, options));
}

GBytes *read_override(const char *path, const Options *options, const Arch *arch) {
    warn("OVERRIDE IN FORCE: %s stands for its stage, whatever the source says", path);
    if (g_str_has_suffix(path, ".ptx"))
        return ready_ptx(path, options, arch);
    if (g_str_has_suffix(path, ".cubin"))
        return ready_cubin(path, arch);
    return module_bitcode(import_module(context_new(), read_file(path), path));
}

// A new file changes the deepest of its folders that exists.
static void watch_folder_of(const char *path, Words *dependencies) {
    char *folder = g_path_get_dirname(path);
    while (!is_folder(folder))
        folder = g_path_get_dirname(folder);
    words_add(dependencies, folder);
}

char *find_override(const char *folder, const char *dump, Words *dependencies) {
    if (!is_folder(folder))
        fail("%s, the folder of overrides, is not there; make it, or drop --overrides", folder);
    char *path = g_build_filename(folder, dump, NULL);
    char *text = g_str_has_suffix(path, ".bc")
                     ? g_strdup_printf("%.*sll", (int)(strlen(path) - strlen("bc")), path)
                     : NULL;
    watch_folder_of(path, dependencies);
    if (text && is_file(text) && is_file(path))
        fail("%s and %s override the same stage; remove one", text, path);
    path = text && is_file(text) ? text : path;
    words_add(dependencies, is_file(path) ? path : NULL);
    return is_file(path) ? path : NULL;
}

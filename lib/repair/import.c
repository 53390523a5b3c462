#include "repair/import.h"

#include "ir/layout.h"
#include "repair/atomics.h"
#include "repair/other_versions.h"
#include "support/bitstream.h"
#include "support/fail.h"
#include "support/file.h"

#include <llvm/Config/llvm-config.h>

// Newer bitcode need not fail to load: it can also be misread.
static void refuse_newer_bitcode(GBytes *bitcode, const char *path) {
    enum { IDENTIFICATION_BLOCK = 13 };
    g_autofree char *producer = bitstream_first_text(
        g_bytes_get_data(bitcode, NULL), g_bytes_get_size(bitcode), IDENTIFICATION_BLOCK);
    if (starts_with(producer, "LLVM") &&
        strtol(producer + strlen("LLVM"), NULL, 10) > LLVM_VERSION_MAJOR)
        fail("%s is bitcode of %s, which is newer than LLVM %d. Have its compiler write text (.ll) "
             "or PTX instead.",
             path, producer, LLVM_VERSION_MAJOR);
}

// Without a layout, the parser would give a plain `load i64` an alignment of 4.
static GBytes *with_layout(const char *text) {
    const bool has_one = g_regex_match_simple("^\\s*target\\s+datalayout\\s*=\\s*\"[^\"]", text,
                                              G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    char *whole =
        g_strconcat(has_one ? "" : "target datalayout = \"" NVPTX_LAYOUT "\" ", text, NULL);
    return g_bytes_new_take(whole, strlen(whole));
}

static LLVMModuleRef parse_text(LLVMContextRef context, GBytes *contents, const char *path) {
    if (strlen(bytes_text(contents)) != g_bytes_get_size(contents))
        fail("%s is neither bitcode nor text; name a .bc or .ll file", path);
    g_autofree char *respelt = respell_for_llvm_22(without_byte_order_mark(bytes_text(contents)));
    g_autoptr(GBytes) whole = with_layout(respelt);
    return module_parse(context, whole, path);
}

static bool is_bitcode(GBytes *contents) {
    enum { MAGIC_BYTES = 4 };
    return g_bytes_get_size(contents) >= MAGIC_BYTES &&
           (memcmp(bytes_text(contents), BITCODE_MAGIC, MAGIC_BYTES) == 0 ||
            memcmp(bytes_text(contents), "\xDE\xC0\x17\x0B", MAGIC_BYTES) == 0);
}

LLVMModuleRef import_module(LLVMContextRef context, GBytes *contents, const char *path) {
    blame_llvm_errors_on(path);
    if (is_bitcode(contents))
        refuse_newer_bitcode(contents, path);
    LLVMModuleRef module =
        (is_bitcode(contents) ? module_parse : parse_text)(context, contents, path);
    refuse_other_target(module, path);
    module_verify(module, path);
    refuse_other_layout(module, path);
    set_nvptx_target(module);
    static const char old_atomics[] = "llvm.nvvm.atomic.load.";
    fence_ordered_updates(module, memmem(bytes_text(contents), g_bytes_get_size(contents),
                                         old_atomics, strlen(old_atomics)));
    return module;
}

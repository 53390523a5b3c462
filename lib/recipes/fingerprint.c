#include "recipes/fingerprint.h"

#include "recipes/marks.h"
#include "support/demangle.h"
#include "support/fail.h"
#include "units/units.h"

#include <llvm-c/DebugInfo.h>

// What differs between two builds of one kernel.
// clang-format off
static const char incidentals[] =
    "^(source_filename|;).*"
    "|^!(?!.*\"llvm\\.loop\\.(?!mustprogress)).*"        // metadata, but for the loops' pragmas
    "|,? ![\\w.]+ !\\d+|^!\\d+"                          // its uses and numbers
    "|\"target-features\"=\"[^\"]*\""                    // the toolkit's PTX version
    "|(?<=\\w)\\.\\d+(?=[ ,)\\]>}(\"]|$)"                // what tells names of one stem apart
    "|(?<=@\\.str)\\d+"
    "|\\[\\d+ x i8\\] c\"[^\"]*\\.(cuh?|hpp|h|c)\\\\00\"" // __FILE__
    "|\\n";
// clang-format on

Fingerprinter fingerprinter_new(LLVMModuleRef module) {
    LLVMModuleRef copy = LLVMCloneModule(module);
    LLVMStripModuleDebugInfo(copy);
    FOR_EACH_FUNCTION(function, copy)
        remove_marks(function);
    const IrText *parts = units_text(copy);
    const Fingerprinter fingerprinter = {
        parts, parts ? NULL : LLVMPrintModuleToString(copy),
        g_regex_new(incidentals, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_OPTIMIZE, 0, NULL)};
    LLVMDisposeModule(copy);
    return fingerprinter;
}

Digest fingerprint_of(const Fingerprinter *fingerprinter, const char *symbol) {
    g_autoptr(GBytes) part =
        fingerprinter->parts
            ? ir_text_part(fingerprinter->parts, (const char *const[]){symbol, NULL})
            : g_bytes_new_static(fingerprinter->whole, strlen(fingerprinter->whole));
    g_autofree char *essence =
        g_regex_replace_literal(fingerprinter->incidentals, g_bytes_get_data(part, NULL),
                                (gssize)g_bytes_get_size(part), 0, "", 0, NULL);
    return digest_of_text(essence);
}

void drop_stale_recipes(LLVMModuleRef module) {
    Fingerprinter fingerprinter = {0};
    FOR_EACH_FUNCTION(kernel, module) {
        g_autofree char *measured = string_attribute(kernel, MARK_MEASURED);
        if (!measured)
            continue;
        if (!fingerprinter.parts && !fingerprinter.whole)
            fingerprinter = fingerprinter_new(module);
        if (!g_str_equal(measured, fingerprint_of(&fingerprinter, value_name(kernel)).hex)) {
            warn("%s: %s or its flags have changed since it was measured, so it is built without "
                 "its recipe; tune it again, or remove the entry",
                 string_attribute(kernel, MARK_ENTRY), demangle(value_name(kernel)));
            remove_marks(kernel);
        }
        set_mark(kernel, MARK_MEASURED, NULL);
        set_mark(kernel, MARK_ENTRY, NULL);
    }
}

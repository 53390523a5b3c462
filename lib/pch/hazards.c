#include "pch/hazards.h"

#include <glib.h>

static const char *const hazards[] = {
    // These would describe the file in the cache.
    "__BASE_FILE__", "__TIMESTAMP__",
    // These would stand still.
    "__DATE__", "__TIME__",
    // clang forgets that a variable in a named section is writable.
    "section(...)", "__section__(...)",
    // It forgets that the host uses a static device variable, and then folds it away.
    "cudaMemcpyToSymbol", "cudaMemcpyToSymbolAsync", "cudaMemcpyFromSymbol",
    "cudaMemcpyFromSymbolAsync", "cudaGetSymbolAddress", "cudaGetSymbolSize",
    "cudaGraphAddMemcpyNodeToSymbol", "cudaGraphAddMemcpyNodeFromSymbol", "get_device_address"};

char *refusing_hazards(const char *text) {
    GString *before = g_string_new("#pragma clang diagnostic push\n"
                                   "#pragma clang diagnostic ignored \"-Weverything\"\n");
    g_autoptr(GString) after = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(hazards); i++) {
        g_autofree char *name = g_strndup(hazards[i], strcspn(hazards[i], "("));
        g_string_append_printf(before,
                               "#pragma push_macro(\"%s\")\n#undef %s\n"
                               "#define %s _Pragma(\"GCC error \\\"hazard\\\"\") %s\n",
                               name, name, hazards[i], name);
        g_string_append_printf(after, "#pragma pop_macro(\"%s\")\n", name);
    }
    g_string_append_printf(before, "#pragma clang diagnostic pop\n%s%s", text, after->str);
    return g_string_free(before, FALSE);
}

bool shows_hazard(const char *messages) {
    return strstr(messages, ": error: hazard") != NULL;
}

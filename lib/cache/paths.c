#include "cache/paths.h"

#include "cache/debug_paths.h"
#include "cache/manifest.h"
#include "ir/module.h"
#include "support/bitstream.h"

#include <llvm-c/BitReader.h>

enum { IN_MACROS = 1, IN_DEBUG_INFORMATION = 2 };

static unsigned reach_of_map(const char *flag) {
    return (starts_with(flag, "-ffile-prefix-map=") ? IN_MACROS | IN_DEBUG_INFORMATION : 0) |
           (starts_with(flag, "-fmacro-prefix-map=") ? IN_MACROS : 0) |
           (starts_with(flag, "-fdebug-prefix-map=") ? IN_DEBUG_INFORMATION : 0);
}

static bool maps_paths(const Options *options) {
    for (guint i = 0; i < options->language_flags->len; i++)
        if (reach_of_map(word_at(options->language_flags, i)))
            return true;
    return false;
}

bool describes_sources(const Key *key) {
    const Options *options = key->options;
    if (key->kind != STEP_HOST)
        return options->device_debug || options->line_info;
    bool is_on = false;
    for (guint i = 0; i < options->host_flags->len; i++) {
        const char *flag = word_at(options->host_flags, i);
        // clang tracks source locations for these too.
        if (starts_with(flag, "-R") || starts_with(flag, "-fsave-optimization"))
            return true;
        is_on = starts_with(flag, "-g") ? !g_str_equal(flag, "-g0") : is_on;
    }
    return is_on;
}

// Of a wide string only the low bytes are compared, so the search stops at the first accent.
static bool mentions(const char *strings, const char *anchor) {
    size_t length = 0;
    while (anchor[length] && !(anchor[length] & 0x80))
        length++;
    g_autofree char *start = g_strndup(anchor, length);
    return strstr(strings, start);
}

// The macros of the command line, and the project's files.
static char *read_project_text(const Key *key, const Survey *survey) {
    g_autofree char *macros = words_quote(key->options->macros, " ");
    GString *text = g_string_new(macros);
    for (guint i = 0; i < survey->files->len; i++) {
        const Surveyed *file = surveyed_at(survey, i);
        g_autoptr(GBytes) contents = file->is_project ? try_read_file(file->path) : nullptr;
        g_string_append(text, contents ? bytes_text(contents) : "");
    }
    return g_string_free(text, false);
}

// A constant expression can turn any of these into a number, which leaves no trace of the path.
// __PRETTY_FUNCTION__ holds a path in the name of a lambda's type.
static bool can_compute_on_path(const char *project_text) {
    static const char *const names[] = {"FILE__", "__builtin_FILE", "source_location",
                                        "__PRETTY_FUNCTION__"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (strstr(project_text, names[i]))
            return true;
    return false;
}

// A path that the user wrote as a literal is the same in every checkout.
static bool has_literal_path(const char *project_text, const Places *places) {
    for (const char *at = project_text; (at = strstr(at, "\"/")); at++) {
        g_autofree char *directory = g_strdup_printf("%.*s/", (int)strcspn(at + 1, "\"\n"), at + 1);
        if (anchor_of(places->anchors, directory) >= 0)
            return true;
    }
    return false;
}

// Wide strings come out narrow, and each NUL as a newline.
static void append_strings(GString *text, LLVMValueRef constant) {
    if (LLVMIsAConstantDataArray(constant) &&
        LLVMGetTypeKind(LLVMGetElementType(LLVMTypeOf(constant))) == LLVMIntegerTypeKind) {
        size_t size = 0;
        const char *data = LLVMGetRawDataValues(constant, &size);
        const size_t width = size / LLVMGetArrayLength2(LLVMTypeOf(constant));
        for (size_t i = 0; i < size; i += width)
            g_string_append_c(text, data[i] ? data[i] : '\n');
    } else if (LLVMIsAConstantArray(constant) || LLVMIsAConstantStruct(constant)) {
        for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(constant); i++)
            append_strings(text, LLVMGetOperand(constant, i));
    }
}

// The strings in a result, where a library's macro such as assert leaves paths.
static char *read_strings(const Key *key, GBytes *result) {
    if (key->kind == STEP_INTERFACE || !starts_with(bytes_text(result), BITCODE_MAGIC))
        return g_strdup(bytes_text(result));
    LLVMContextRef context = context_new();
    LLVMModuleRef module = nullptr;
    LLVMGetBitcodeModuleInContext2(context,
                                   LLVMCreateMemoryBufferWithMemoryRange(
                                       bytes_text(result), g_bytes_get_size(result), "", false),
                                   &module);
    GString *strings = g_string_new(nullptr);
    FOR_EACH_VARIABLE(variable, module) {
        if (LLVMGetInitializer(variable))
            append_strings(strings, LLVMGetInitializer(variable));
    }
    LLVMDisposeModule(module);
    LLVMContextDispose(context);
    return g_string_free(strings, false);
}

// With a relative source, clang splits paths at what they share with the current directory.
static bool can_move_debug_paths(const Key *key, const Places *places, const char *project_text) {
    return g_path_is_absolute(key->path) && !maps_paths(key->options) &&
           !has_literal_path(project_text, places);
}

static char *escaped_list(const Words *words) {
    GString *line = g_string_new(NULL);
    for (guint i = 0; i < words->len; i++)
        g_string_append_printf(line, "%s%s", i ? "\t" : "", g_strescape(word_at(words, i), NULL));
    return g_string_free(line, FALSE);
}

// The note is one line: the anchors, if debug information holds them.
PathUse find_path_use(const Key *key, const Places *places, const Survey *survey, GBytes *result) {
    char *seen = g_strnfill(survey->files->len, PATH_SEEN);
    const bool is_described = describes_sources(key) && key->kind != STEP_INTERFACE;
    g_autofree char *project_text = read_project_text(key, survey);
    if (is_described && !can_move_debug_paths(key, places, project_text))
        return (PathUse){seen, "\n"};
    const bool computes_on_path = can_compute_on_path(project_text);
    g_autofree char *strings = read_strings(key, result);
    g_autofree bool *is_tied = g_new(bool, places->anchors->len);
    for (guint i = 0; i < places->anchors->len; i++)
        is_tied[i] = mentions(strings, word_at(places->anchors, i)) ||
                     (i < places->toolchain_size ? is_described : computes_on_path);
    for (guint i = 0; i < survey->files->len; i++)
        if (surveyed_at(survey, i)->anchor >= 0 && !is_tied[surveyed_at(survey, i)->anchor])
            seen[i] = PATH_UNSEEN;
    return (PathUse){seen,
                     g_strconcat(is_described ? escaped_list(places->anchors) : "", "\n", nullptr)};
}

Entry with_paths_from_here(const Entry *result, const Places *places) {
    char **lines = g_strsplit(result->notes, "\n", 2);
    if (g_strv_length(lines) < 2)
        return (Entry){};
    if (!*lines[0] || g_str_equal(lines[0], escaped_list(places->anchors)))
        return (Entry){result->body, lines[1]};
    g_autoptr(GPtrArray) old_anchors = words_new();
    for (char **anchor = g_strsplit(lines[0], "\t", -1); *anchor; anchor++)
        g_ptr_array_add(old_anchors, g_strcompress(*anchor));
    return (Entry){move_debug_paths(result->body, old_anchors, places->anchors), lines[1]};
}

void append_shown_path(GString *text, const Key *key, const char *path, bool is_seen) {
    const Words *flags = key->options->language_flags;
    unsigned unmapped = IN_MACROS | (describes_sources(key) ? IN_DEBUG_INFORMATION : 0);
    for (guint i = 0; i < flags->len; i++) {
        const unsigned reach = reach_of_map(word_at(flags, i));
        const char *old = reach ? strchr(word_at(flags, i), '=') + 1 : "";
        const size_t length = strcspn(old, "=");
        if (reach && strncmp(path, old, length) == 0) {
            g_string_append_printf(text, "%u:%s ", i, path + length);
            unmapped &= ~reach;
        }
    }
    g_string_append(text, is_seen && unmapped ? path : "");
}

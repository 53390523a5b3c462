#include "clang/execution_spaces.h"

#include "support/file.h"

// The execution space from `offset` up to the next range.
typedef struct {
    size_t offset;
    ExecutionSpace space;
} SpaceRange;

typedef struct {
    GArray *line_offsets; // size_t
    GArray *ranges;       // SpaceRange, by offset
    bool has_diagnostic_pragma;
} ScannedFile;

// Comments, literals and directives are tokens so that their contents are skipped.
static const char token_pattern[] =
    "//.*|/\\*[\\s\\S]*?\\*/"
    "|\"(?:[^\"\\\\\\n]|\\\\.)*+\"|'(?:[^'\\\\\\n]|\\\\.)'|#(?:.*\\\\\\r?\\n)*.*|[{};]|"
    "\\b(?:__(?:global|device|host)__|[A-Z_]*(?:DEVICE|GLOBAL|KERNEL|HOST)[A-Z_]*)\\b";

typedef struct {
    GArray *ranges;
    GArray *enclosing;         // ExecutionSpace, for each open brace, after that of the file
    size_t declaration_offset; // after the last brace or semicolon
    bool names_host, names_device;
} Scanner;

// A declaration's parameters have its space, so its range starts where the previous statement ends.
static void end_declaration(Scanner *scanner, char punctuator, size_t end_offset) {
    GArray *enclosing = scanner->enclosing;
    ExecutionSpace space = g_array_index(enclosing, ExecutionSpace, enclosing->len - 1);
    if (scanner->names_device && punctuator == '{')
        space = scanner->names_host ? SPACE_BOTH : SPACE_DEVICE_ONLY;
    g_array_append_val(scanner->ranges, ((SpaceRange){scanner->declaration_offset, space}));
    if (punctuator == '{')
        g_array_append_val(enclosing, space);
    if (punctuator == '}' && enclosing->len > 1)
        g_array_set_size(enclosing, enclosing->len - 1);
    *scanner = (Scanner){scanner->ranges, enclosing, end_offset};
}

static GArray *scan_ranges(const char *text) {
    g_autoptr(GArray) enclosing = g_array_new(false, true, sizeof(ExecutionSpace));
    Scanner scanner = {g_array_new(false, false, sizeof(SpaceRange)),
                       g_array_set_size(enclosing, 1)};
    g_autoptr(GRegex) regex = g_regex_new(token_pattern, G_REGEX_RAW, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, nullptr)) {
        int end = 0;
        g_match_info_fetch_pos(match, 0, nullptr, &end);
        g_autofree char *token = g_match_info_fetch(match, 0);
        if (strchr("{};", *token)) {
            end_declaration(&scanner, *token, (size_t)end);
        } else if (is_identifier_character(*token)) {
            scanner.names_host |= strcasestr(token, "host") != nullptr;
            scanner.names_device |= !strcasestr(token, "host") || strcasestr(token, "device");
        }
    }
    return scanner.ranges;
}

static const ScannedFile *scan_file(const char *path) {
    static thread_local GHashTable *files;
    files = files ? files : g_hash_table_new(g_str_hash, g_str_equal);
    ScannedFile *file = g_hash_table_lookup(files, path);
    if (file)
        return file;
    g_autoptr(GBytes) contents = is_file(path) ? try_read_file(path) : nullptr;
    const char *text = contents ? bytes_text(contents) : "";
    file = g_new(ScannedFile, 1);
    *file = (ScannedFile){g_array_new(false, false, sizeof(size_t)), scan_ranges(text),
                          strstr(text, "diag_suppress") != nullptr};
    for (const char *line = text; *line; line = strchrnul(line, '\n'), line += *line == '\n')
        g_array_append_val(file->line_offsets, (size_t){(size_t)(line - text)});
    g_hash_table_insert(files, g_strdup(path), file);
    return file;
}

ExecutionSpace guess_execution_space(SourcePosition position) {
    const ScannedFile *file = scan_file(position.path);
    if (position.line < 1 || position.line > file->line_offsets->len || file->ranges->len == 0)
        return SPACE_HOST_ONLY;
    const size_t offset =
        g_array_index(file->line_offsets, size_t, position.line - 1) + (size_t)position.column - 1;
    guint low = 0;
    for (guint high = file->ranges->len; high - low > 1;) {
        const guint middle = (low + high) / 2;
        *(g_array_index(file->ranges, SpaceRange, middle).offset <= offset ? &low : &high) = middle;
    }
    return g_array_index(file->ranges, SpaceRange, low).space;
}

bool has_diagnostic_pragma(const char *path) {
    return scan_file(path)->has_diagnostic_pragma;
}

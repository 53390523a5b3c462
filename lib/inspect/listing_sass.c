// What nvdisasm prints, cut into functions, with each instruction's control fields decoded:
//
//   0060  S04 Y W- R0 B0-2---  STL.64 [R1], RZ
//
// is its address, the cycles to stall, whether the warp yields, the barriers that its write and its
// reads release, and the barriers that it waits for.
#include "inspect/listing.h"
#include "inspect/text.h"

static char barrier_digit(guint64 bits) {
    return "0123456-"[bits & 7];
}

// The fields are bits 41 to 57 of the instruction's upper word. A clear bit 45 yields.
static char *control_fields(guint64 upper) {
    char waits[] = "------";
    for (int i = 0; i < 6; i++)
        if (upper >> (52 + i) & 1)
            waits[i] = (char)('0' + i);
    return g_strdup_printf("S%02u %c W%c R%c B%s  ", (unsigned)(upper >> 41 & 15),
                           upper >> 45 & 1 ? '-' : 'Y', barrier_digit(upper >> 46),
                           barrier_digit(upper >> 49), waits);
}

// `line` is "/*0060*/  STL.64 [R1], RZ ;  /* 0x<lower word> */", and the next has the upper word.
static char *instruction_text(const char *line, const char *next, int arch) {
    const char *address_end = strstr(line, "*/");
    const char *start = address_end + 2 + strspn(address_end + 2, " {");
    const char *encoding = strstr(start, "/* 0x");
    g_autofree char *text = g_strndup(start, encoding ? (gsize)(encoding - start) : strlen(start));
    remove_matches("\\s*;.*|\\s+(?=\\s)", &text);
    const char *upper = next && arch >= FIRST_DECODED_ARCH ? strstr(next, "/* 0x") : NULL;
    g_autofree char *control = upper ? control_fields(g_ascii_strtoull(upper + 5, NULL, 16)) : NULL;
    return g_strdup_printf("%.*s  %s%s", (int)(address_end - line - 2), line + 2,
                           control ? control : "", text);
}

static Place read_place(const char *line) {
    g_autofree char *file = first_group("\"(.*?)\", line", line);
    g_autofree char *number = first_group("\", line (\\d+)", line);
    return number ? (Place){g_intern_string(file), (guint)strtoul(number, NULL, 10)} : (Place){0};
}

static bool is_instruction(const char *line) {
    return starts_with(line, "/*") && g_ascii_isxdigit(line[2]) && strstr(line + 2, "*/") &&
           !strstr(line, " NOP;");
}

void read_sass_definitions(Definitions *definitions, const Dump *dump, Disassembler *disassembler) {
    g_autofree char *text = disassemble(disassembler, dump);
    g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
    GArray *definition = NULL;
    Place place = {0};
    for (char **each = lines; *each; each++) {
        char *line = g_strstrip(*each);
        const bool is_label = g_str_has_suffix(line, ":");
        if (is_label && starts_with(line, ".text.")) {
            line[strlen(line) - 1] = '\0';
            definition = add_definition(definitions, line + strlen(".text."));
            place = (Place){0};
        } else if (starts_with(line, "//---")) {
            definition = NULL;
        } else if (starts_with(line, "//## File")) {
            place = read_place(line);
        } else if (definition && is_label) {
            add_line(definition, g_strdup(line), (Place){0});
        } else if (definition && is_instruction(line)) {
            add_line(definition, instruction_text(line, each[1], dump->arch.number), place);
        }
    }
}

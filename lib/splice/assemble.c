#include "splice/assemble.h"

#include "support/elf_view.h"
#include "support/file.h"
#include "units/ptx_text.h"

// Never with --split-compile: it orders symbols and line tables otherwise than one thread does.
static Outcome run_ptxas(const Assembly *assembly, GBytes *ptx, GBytes **cubin) {
    g_auto(Scratch) input = scratch_new(ptx);
    g_auto(Scratch) output = scratch_new(NULL);
    g_autoptr(GPtrArray) command = words_new();
    words_add(command, assembly->ptxas, "-arch", assembly->arch->name);
    words_extend(command, assembly->options->ptxas_flags);
    words_add(command, input.path, "-o", output.path);
    Outcome outcome = run_command(command);
    GString *messages = g_string_new(outcome.messages);
    g_string_replace(messages, input.path, assembly->path, 0);
    outcome.messages = g_string_free(messages, FALSE);
    *cubin = read_file(output.path);
    return outcome;
}

// ptxas writes each source's modification time and size into the line table, unless the PTX gives
// others than 0. So it is given 127 for both, which then becomes the 0 that means "unknown".
static Outcome run_without_file_times(const Assembly *assembly, GBytes *ptx, GBytes **cubin) {
    enum { HEADER_LENGTH_OFFSET = 6, HEADER_START = 10 };
    g_autoptr(GRegex) file = g_regex_new("^(\\h*\\.file\\h+\\d+\\h+\".*\")\\h*$",
                                         G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    const char *start = bytes_text(ptx);
    const char *before = memrchr(start, '\n', (size_t)(strstr(start, ".file") - start));
    g_autofree char *text = g_regex_replace(file, start, -1, before ? (int)(before - start) : 0,
                                            "\\1, 127, 127", 0, NULL);
    g_autoptr(GBytes) stamped = text_bytes(text);
    const Outcome outcome = run_ptxas(assembly, stamped, cubin);
    ElfView elf;
    const size_t index = elf_view_open(&elf, *cubin) ? elf_view_find(&elf, ".debug_line") : 0;
    if (!index || elf.sections[index].sh_size < HEADER_START)
        return outcome;
    char *table = (char *)elf_view_contents(&elf, index);
    guint32 length = 0;
    memcpy(&length, table + HEADER_LENGTH_OFFSET, sizeof length);
    const char *end = table + MIN(HEADER_START + (size_t)length, elf.sections[index].sh_size);
    for (char *at = table + HEADER_START; (at = memmem(at, (size_t)(end - at), "\x7f\x7f", 2));)
        memset(at, 0, 2);
    return outcome;
}

Outcome assemble(const Assembly *assembly, GBytes *ptx, GBytes **cubin) {
    return (has_line_information(bytes_text(ptx)) ? run_without_file_times : run_ptxas)(assembly,
                                                                                        ptx, cubin);
}

GBytes *assemble_quietly(const Assembly *assembly, GBytes *ptx) {
    GBytes *cubin = NULL;
    const Outcome outcome = assemble(assembly, ptx, &cubin);
    return outcome.failure || *outcome.messages ? NULL : cubin;
}

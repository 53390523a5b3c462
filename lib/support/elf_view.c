#include "support/elf_view.h"

#include <libelf.h>

static bool lies_inside(const ElfView *elf, size_t offset, size_t size) {
    return offset <= elf->size && size <= elf->size - offset;
}

static bool sections_are_sound(const ElfView *elf, Elf *reader) {
    for (size_t i = 1; i < elf->section_count; i++) {
        const Elf64_Shdr *section = &elf->sections[i];
        if (!elf_strptr(reader, elf->names_index, section->sh_name) ||
            (section->sh_type != SHT_NOBITS &&
             !lies_inside(elf, section->sh_offset, section->sh_size)))
            return false;
    }
    return true;
}

bool elf_view_open(ElfView *elf, GBytes *contents) {
    *elf = (ElfView){0};
    elf->data = g_bytes_get_data(contents, &elf->size);
    elf_version(EV_CURRENT);
    Elf *reader = elf_memory((char *)elf->data, elf->size);
    elf->header = (const Elf64_Ehdr *)elf->data;
    bool sound = elf64_getehdr(reader) && elf_getshdrnum(reader, &elf->section_count) == 0 &&
                 elf->section_count > 0 && // as libelf reports a truncated table

                 elf_getshdrstrndx(reader, &elf->names_index) == 0 &&
                 elf->header->e_shoff % sizeof(Elf64_Off) == 0 &&
                 lies_inside(elf, elf->header->e_shoff, elf->section_count * sizeof(Elf64_Shdr));
    if (sound) {
        elf->sections = (const Elf64_Shdr *)(elf->data + elf->header->e_shoff);
        sound = sections_are_sound(elf, reader);
    }
    elf_end(reader);
    return sound;
}

const char *elf_view_name(const ElfView *elf, size_t index) {
    return (const char *)elf_view_contents(elf, elf->names_index) + elf->sections[index].sh_name;
}

size_t elf_view_find(const ElfView *elf, const char *name) {
    for (size_t i = 1; i < elf->section_count; i++)
        if (g_str_equal(elf_view_name(elf, i), name))
            return i;
    return 0;
}

void pad_to_multiple(GString *bytes, size_t alignment) {
    while (alignment > 1 && bytes->len % alignment)
        g_string_append_c(bytes, '\0');
}

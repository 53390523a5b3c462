#include "pack/embed.h"

#include "pack/c_names.h"
#include "support/elf_view.h"
#include "support/fail.h"
#include "support/file.h"
#include "support/process.h"

enum { FATBIN_ALIGNMENT = 8 };

#define PACK_SECTION ".rodata.gpupack"

// <name>_gpupack is the runtime's GpuPackEmbedded: bytes, size, name and the runtime's own state.
static const char object_template[] = "  .section " PACK_SECTION ", \"a\"\n"
                                      ".Lstart:\n"
                                      "  .byte 0\n"
                                      "  .section .rodata\n"
                                      ".Lname:\n"
                                      "  .asciz \"@NAME@\"\n"
                                      "  .data\n"
                                      "  .balign 8\n"
                                      "  .globl @NAME@_gpupack\n"
                                      "  .type @NAME@_gpupack, %object\n"
                                      "@NAME@_gpupack:\n"
                                      "  .quad .Lstart, @SIZE@, .Lname\n"
                                      "  .zero 128\n"
                                      "  .size @NAME@_gpupack, . - @NAME@_gpupack\n"
                                      "  .section .note.GNU-stack, \"\", %progbits\n";

// A placeholder starts its section, so moving the section keeps its relocations right.
static GBytes *with_section(const ElfView *elf, size_t index, const void *contents, size_t size,
                            size_t alignment) {
    GString *result = g_string_new_len(elf->data, (gssize)elf->size);
    pad_to_multiple(result, alignment);
    Elf64_Shdr section = elf->sections[index];
    section.sh_offset = result->len;
    section.sh_size = size;
    section.sh_addralign = alignment;
    memcpy(result->str + ((const char *)&elf->sections[index] - elf->data), &section,
           sizeof section);
    return g_string_free_to_bytes(g_string_append_len(result, contents, (gssize)size));
}

// The assembler would copy a large pack several times over, so it gets a placeholder too.
static GBytes *assemble_holder(const char *name, size_t size) {
    g_autoptr(GString) text = g_string_new(object_template);
    g_string_replace(text, "@NAME@", target_identifier(name), 0);
    g_string_replace(text, "@SIZE@", g_strdup_printf("%zu", size), 0);
    g_auto(Scratch) source = scratch_new(text_bytes(text->str));
    g_auto(Scratch) object = scratch_new(NULL);
    g_autoptr(GPtrArray) command = words_new();
    words_add(command, "as", "-o", object.path, source.path);
    run_or_fail(command, name);
    return read_file(object.path);
}

GBytes *embed_pack(const char *name, const PackIndex *pack) {
    const size_t size = ((const PackHeader *)pack->bytes)->size;
    g_autoptr(GBytes) holder = assemble_holder(name, size);
    ElfView elf;
    if (!elf_view_open(&elf, holder))
        fail("`as` does not write 64-bit ELF objects; put the system's assembler first on PATH");
    return with_section(&elf, elf_view_find(&elf, PACK_SECTION), pack->bytes, size,
                        PACK_IMAGE_ALIGNMENT);
}

GBytes *embed_fatbin(GBytes *object, const char *path, GBytes *fatbin) {
    ElfView elf;
    if (!elf_view_open(&elf, object))
        fail("%s is not a 64-bit ELF object; make it with gpu-ir-gen --stage host-object", path);
    size_t index = elf_view_find(&elf, ".nv_fatbin");
    index = index ? index : elf_view_find(&elf, "__nv_relfatbin");
    // A source without kernels or device variables registers nothing.
    return index ? with_section(&elf, index, bytes_text(fatbin), g_bytes_get_size(fatbin),
                                FATBIN_ALIGNMENT)
                 : g_bytes_ref(object);
}

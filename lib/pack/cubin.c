// A cubin is a 64-bit ELF file. A kernel K is a function symbol marked as an entry, and has:
//
//   .nv.info.K     attributes: a format byte, a kind byte and 16 bits, which are the size of a
//                  payload that follows if the format is 4, and the value otherwise
//   .nv.shared.K   an empty section as large as its static shared memory
//   .text.K        its code, with that of the functions that ptxas copied in
//   .nv.constant0.K, .nv.constant2.K    its parameters, and constants that ptxas made
//
// .nv.info has attributes too, whose payloads are a symbol's index and a number.
// NVIDIA does not document the attributes. `cuobjdump -elf` decodes them, and the tests compare.
#include "pack/line_table.h"
#include "support/fail.h"

#include <gelf.h>

enum { SYMBOL_IS_ENTRY = 0x10, FORMAT_WITH_PAYLOAD = 4 };
enum {
    ATTRIBUTE_MAX_THREADS = 0x05,
    ATTRIBUTE_REQUIRED_BLOCK = 0x10,
    ATTRIBUTE_FRAME_SIZE = 0x11,
    ATTRIBUTE_STACK_SIZE = 0x12,
    ATTRIBUTE_PARAMETER = 0x17,
    ATTRIBUTE_REGISTERS = 0x2F,
    ATTRIBUTE_TOOLKIT_VERSION = 0x37,
    ATTRIBUTE_REQUIRED_CLUSTER = 0x3D,
    ATTRIBUTE_LARGE_PARAMETER = 0x45, // of a kernel with more than 4 KB of them
    ATTRIBUTE_BARRIERS = 0x4C,
    ATTRIBUTE_ANNOTATIONS = 0x55,
    ATTRIBUTE_BLOCKS_ARE_CLUSTERS = 0x5B,
};
enum { ANNOTATION_SPILL = 1 };

// From sm_90 on, a shared section begins with memory that the system reserves.
enum { FIRST_WITH_RESERVED_SHARED = 90, RESERVED_SHARED_BYTES = 1024 };

typedef struct {
    const char *path;
    Elf *elf;
    GElf_Ehdr header;
    GHashTable *sections; // name to Elf_Scn
} Cubin;

static void require_whole(const Cubin *cubin, bool condition) {
    if (!condition)
        fail("%s is a damaged cubin; build it again", cubin->path);
}

static GElf_Shdr header_of(const Cubin *cubin, Elf_Scn *section) {
    GElf_Shdr header;
    require_whole(cubin, gelf_getshdr(section, &header));
    return header;
}

static void index_sections(Cubin *cubin, size_t file_size) {
    size_t names = 0;
    require_whole(cubin, elf_getshdrstrndx(cubin->elf, &names) == 0);
    // Program headers come last, so they show a cut that leaves the sections whole.
    require_whole(cubin,
                  cubin->header.e_phoff + cubin->header.e_phnum * sizeof(Elf64_Phdr) <= file_size);
    cubin->sections = g_hash_table_new(g_str_hash, g_str_equal);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(cubin->elf, section));) {
        char *name = elf_strptr(cubin->elf, names, header_of(cubin, section).sh_name);
        require_whole(cubin, name);
        g_hash_table_insert(cubin->sections, name, section);
    }
}

static bool open_elf(Cubin *cubin, GBytes *bytes) {
    elf_version(EV_CURRENT);
    cubin->elf = elf_memory((char *)g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    return gelf_getehdr(cubin->elf, &cubin->header) && cubin->header.e_machine == EM_CUDA &&
           gelf_getclass(cubin->elf) == ELFCLASS64;
}

bool is_cubin(GBytes *bytes) {
    Cubin cubin = {0};
    const bool has_header = open_elf(&cubin, bytes);
    elf_end(cubin.elf);
    return has_header;
}

static Cubin open_cubin(const char *path, GBytes *bytes) {
    Cubin cubin = {path};
    if (!open_elf(&cubin, bytes))
        fail("%s is not a cubin; sm_NN= takes a cubin, and compute_NN= takes PTX", path);
    index_sections(&cubin, g_bytes_get_size(bytes));
    return cubin;
}

static Elf_Scn *find_section(const Cubin *cubin, const char *prefix, const char *suffix) {
    g_autofree char *name = g_strconcat(prefix, suffix, NULL);
    return g_hash_table_lookup(cubin->sections, name);
}

// Empty if there is no such section.
static Cursor section_bytes(const Cubin *cubin, const char *prefix, const char *suffix) {
    Elf_Scn *section = find_section(cubin, prefix, suffix);
    const Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
    require_whole(cubin, data || !section);
    return data && data->d_buf ? (Cursor){data->d_buf, data->d_size} : (Cursor){0};
}

static void read_parameter(ImageKernel *kernel, Cursor payload, bool is_large) {
    cursor_take(&payload, 4);
    const uint32_t ordinal = cursor_number(&payload, 2);
    const uint32_t offset = cursor_number(&payload, 2);
    const uint32_t packed = cursor_number(&payload, 4);
    const uint32_t size = is_large ? packed & 0xFFFF : packed >> 18;
    g_array_set_size(kernel->parameters, MAX(kernel->parameters->len, ordinal + 1));
    g_array_index(kernel->parameters, PackParameter, ordinal) =
        (PackParameter){offset, size, PACK_UNKNOWN, unproven_flags(size)};
}

static void read_sides(Cursor payload, uint32_t sides[3]) {
    for (int i = 0; i < 3; i++)
        sides[i] = cursor_number(&payload, 4);
}

// Pairs of a kind and an offset. Other kinds have other sizes, so they end the list.
static void read_spills(MachineCode *machine, Cursor payload) {
    if (!machine->spills)
        machine->spills = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    while (cursor_number(&payload, 4) == ANNOTATION_SPILL) {
        const uint32_t offset = cursor_number(&payload, 4);
        g_array_append_val(machine->spills, offset);
    }
}

static void read_attribute(ImageKernel *kernel, uint32_t kind, Cursor payload) {
    uint32_t most[3];
    if (kind == ATTRIBUTE_PARAMETER || kind == ATTRIBUTE_LARGE_PARAMETER) {
        read_parameter(kernel, payload, kind == ATTRIBUTE_LARGE_PARAMETER);
    } else if (kind == ATTRIBUTE_MAX_THREADS) {
        read_sides(payload, most);
        kernel->entry.max_threads = most[0] * most[1] * most[2];
    } else if (kind == ATTRIBUTE_REQUIRED_BLOCK) {
        read_sides(payload, kernel->entry.block);
    } else if (kind == ATTRIBUTE_REQUIRED_CLUSTER) {
        read_sides(payload, kernel->entry.cluster);
    } else if (kind == ATTRIBUTE_BLOCKS_ARE_CLUSTERS) {
        kernel->entry.flags |= PACK_BLOCKS_ARE_CLUSTERS;
    } else if (kind == ATTRIBUTE_BARRIERS) {
        kernel->machine.barriers = cursor_number(&payload, 1);
    } else if (kind == ATTRIBUTE_ANNOTATIONS) {
        read_spills(&kernel->machine, payload);
    }
}

// Returns its kind. An attribute without a payload has its value for one.
static uint32_t take_attribute(const Cubin *cubin, Cursor *info, Cursor *payload) {
    const uint32_t format = cursor_number(info, 1);
    const uint32_t kind = cursor_number(info, 1);
    *payload = cursor_take(info, 2);
    if (format == FORMAT_WITH_PAYLOAD) {
        const size_t size = cursor_number(payload, 2);
        require_whole(cubin, size <= info->left);
        *payload = cursor_take(info, size);
    }
    return kind;
}

static void read_attributes(const Cubin *cubin, ImageKernel *kernel, Image *image) {
    for (Cursor info = section_bytes(cubin, ".nv.info.", kernel->symbol); info.left > 0;) {
        Cursor payload;
        const uint32_t kind = take_attribute(cubin, &info, &payload);
        if (kind == ATTRIBUTE_TOOLKIT_VERSION)
            image->toolkit_version = cursor_number(&payload, 4);
        read_attribute(kernel, kind, payload);
    }
}

static void read_file_attributes(const Cubin *cubin, const GPtrArray *by_symbol) {
    for (Cursor info = section_bytes(cubin, ".nv.info", ""); info.left > 0;) {
        Cursor payload;
        const uint32_t kind = take_attribute(cubin, &info, &payload);
        const uint32_t symbol = cursor_number(&payload, 4);
        const uint32_t value = cursor_number(&payload, 4);
        ImageKernel *kernel = symbol < by_symbol->len ? by_symbol->pdata[symbol] : NULL;
        if (kernel && kind == ATTRIBUTE_REGISTERS)
            kernel->machine.registers = value;
        // Recursion leaves the stack's size unknown.
        if (kernel && (kind == ATTRIBUTE_FRAME_SIZE || kind == ATTRIBUTE_STACK_SIZE) &&
            value != UINT32_MAX)
            kernel->machine.stack_bytes = MAX(kernel->machine.stack_bytes, value);
    }
}

// Before version 8 of the ABI, the flags of the code's section count the barriers.
static MachineCode machine_code_of(const Cubin *cubin, const char *name, guint symbol_index) {
    Elf_Scn *text = find_section(cubin, ".text.", name);
    require_whole(cubin, text);
    const Cursor code = section_bytes(cubin, ".text.", name);
    return (MachineCode){
        .symbol_index = symbol_index,
        .constant_bytes = (uint32_t)(section_bytes(cubin, ".nv.constant0.", name).left +
                                     section_bytes(cubin, ".nv.constant2.", name).left),
        .barriers = header_of(cubin, text).sh_flags >> 20 & 0x1F,
        .code = code,
        .own_bytes = code.left,
    };
}

// Version 8 of the ABI moved it up a byte.
static uint16_t capability_of(const Cubin *cubin) {
    return cubin->header.e_flags >> (cubin->header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xFF;
}

static uint32_t shared_bytes_of(const Cubin *cubin, const char *symbol) {
    Elf_Scn *section = find_section(cubin, ".nv.shared.", symbol);
    const uint32_t size = section ? (uint32_t)header_of(cubin, section).sh_size : 0;
    const bool has_reserve = capability_of(cubin) >= FIRST_WITH_RESERVED_SHARED &&
                             cubin->header.e_type == ET_EXEC && size >= RESERVED_SHARED_BYTES;
    return has_reserve ? size - RESERVED_SHARED_BYTES : size;
}

// The functions that ptxas copied in follow the kernel's own code. Their section names the kernel.
static void end_own_code(const Cubin *cubin, Elf_Data *symbols, const GPtrArray *by_symbol) {
    for (guint i = 0; i < by_symbol->len; i++) {
        GElf_Sym symbol;
        GElf_Shdr text;
        if (!gelf_getsym(symbols, (int)i, &symbol) || GELF_ST_TYPE(symbol.st_info) != STT_FUNC ||
            !symbol.st_value || !gelf_getshdr(elf_getscn(cubin->elf, symbol.st_shndx), &text))
            continue;
        const guint owner = text.sh_info & 0xFFFFFF;
        ImageKernel *kernel = owner < by_symbol->len ? by_symbol->pdata[owner] : NULL;
        if (kernel)
            kernel->machine.own_bytes = MIN(kernel->machine.own_bytes, symbol.st_value);
    }
}

static bool is_variable(const Cubin *cubin, const GElf_Sym *symbol) {
    static const char *const homes[] = {".nv.global", ".nv.global.init", ".nv.constant3"};
    if (GELF_ST_TYPE(symbol->st_info) == STT_SECTION || symbol->st_size == 0)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(homes); i++) {
        Elf_Scn *section = g_hash_table_lookup(cubin->sections, homes[i]);
        if (section && elf_ndxscn(section) == symbol->st_shndx)
            return true;
    }
    return false;
}

static const char *name_of(const Cubin *cubin, Elf_Scn *table, const GElf_Sym *symbol) {
    const char *name = elf_strptr(cubin->elf, header_of(cubin, table).sh_link, symbol->st_name);
    require_whole(cubin, name);
    return name;
}

// Both kinds of relocation begin with a 64-bit offset, a type and a symbol.
static uint32_t take_relocation(Cursor *relocations, size_t entry_size, uint32_t *offset) {
    Cursor relocation = cursor_take(relocations, entry_size);
    *offset = cursor_number(&relocation, 4);
    cursor_take(&relocation, 8);
    return cursor_number(&relocation, 4);
}

static void add_callees(const Cubin *cubin, Elf_Scn *table, ImageKernel *caller, const char *prefix,
                        size_t entry_size) {
    for (Cursor all = section_bytes(cubin, prefix, caller->symbol); all.left > 0;) {
        uint32_t offset = 0;
        const uint32_t index = take_relocation(&all, entry_size, &offset);
        GElf_Sym symbol;
        if (gelf_getsym(elf_getdata(table, nullptr), (int)index, &symbol) &&
            GELF_ST_TYPE(symbol.st_info) == STT_FUNC && index != caller->machine.symbol_index)
            g_ptr_array_add(caller->machine.callees, g_strdup(name_of(cubin, table, &symbol)));
    }
}

static ImageKernel *read_function(const Cubin *cubin, Image *image, Elf_Scn *table,
                                  const GElf_Sym *symbol, guint index) {
    const char *name = name_of(cubin, table, symbol);
    const bool is_entry = symbol->st_other & SYMBOL_IS_ENTRY;
    if (!is_entry && !(image->is_relocatable && find_section(cubin, ".text.", name)))
        return nullptr;
    ImageKernel *kernel = image_add_kernel(image, name);
    if (!is_entry)
        g_ptr_array_add(image->functions,
                        g_ptr_array_steal_index(image->kernels, image->kernels->len - 1));
    kernel->entry.shared_bytes = shared_bytes_of(cubin, name);
    kernel->machine = machine_code_of(cubin, name, index);
    read_attributes(cubin, kernel, image);
    if (image->is_relocatable) {
        kernel->machine.callees = g_ptr_array_new();
        add_callees(cubin, table, kernel, ".rel.text.", sizeof(Elf64_Rel));
        add_callees(cubin, table, kernel, ".rela.text.", sizeof(Elf64_Rela));
    }
    return kernel;
}

// Returns the kernel or device function, or NULL, for each symbol.
static GPtrArray *read_symbols(const Cubin *cubin, Image *image) {
    Elf_Scn *table = find_section(cubin, ".symtab", "");
    Elf_Data *symbols = table ? elf_getdata(table, NULL) : NULL;
    require_whole(cubin, symbols);
    GPtrArray *by_symbol = g_ptr_array_new();
    for (GElf_Sym symbol; gelf_getsym(symbols, (int)by_symbol->len, &symbol);) {
        ImageKernel *kernel = NULL;
        if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF)
            kernel = read_function(cubin, image, table, &symbol, by_symbol->len);
        else if (is_variable(cubin, &symbol))
            image_add_variable(image, name_of(cubin, table, &symbol));
        g_ptr_array_add(by_symbol, kernel);
    }
    end_own_code(cubin, symbols, by_symbol);
    return by_symbol;
}

static void read_lines(const Cubin *cubin, const GPtrArray *by_symbol, const char *kind,
                       size_t size) {
    const Cursor lines = section_bytes(cubin, ".debug_line", "");
    for (Cursor all = section_bytes(cubin, kind, ".debug_line"); all.left > 0;) {
        uint32_t offset = 0;
        const uint32_t symbol = take_relocation(&all, size, &offset);
        ImageKernel *kernel = symbol < by_symbol->len ? by_symbol->pdata[symbol] : NULL;
        if (kernel && !kernel->line)
            locate_kernel(kernel, lines, offset);
    }
}

Image read_cubin(const char *path, GBytes *bytes) {
    const Cubin cubin = open_cubin(path, bytes);
    Image image = {.target = {capability_of(&cubin), 0, PACK_CUBIN},
                   .kernels = g_ptr_array_new(),
                   .variables = g_ptr_array_new(),
                   .is_relocatable = cubin.header.e_type == ET_REL,
                   .has_debug_info = find_section(&cubin, ".debug_info", "") != nullptr,
                   .functions = g_ptr_array_new()};
    g_autoptr(GPtrArray) by_symbol = read_symbols(&cubin, &image);
    image.constant_bytes = (uint32_t)section_bytes(&cubin, ".nv.constant3", "").left;
    read_file_attributes(&cubin, by_symbol);
    read_lines(&cubin, by_symbol, ".rel", sizeof(Elf64_Rel));
    read_lines(&cubin, by_symbol, ".rela", sizeof(Elf64_Rela));
    g_hash_table_unref(cubin.sections);
    elf_end(cubin.elf);
    return image;
}

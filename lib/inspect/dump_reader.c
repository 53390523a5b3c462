#include "inspect/dump_reader.h"

#include "inspect/text.h"
#include "pack/kernel_name.h"
#include "support/fail.h"
#include "support/file.h"

#include <llvm-c/BitReader.h>

// For separate compilation, clang and nvcc make a static kernel's symbol unique to its file.
static KernelName name_without_file_mark(const char *symbol) {
    g_autofree char *plain = g_strdup(symbol);
    if (strstr(symbol, "__intern__") || strstr(symbol, "static_"))
        remove_matches("__(intern|static)__[0-9a-f]+$|^__nv_static_\\d+_\\w+?_(?=_Z)", &plain);
    return kernel_name_of(plain);
}

static Kernel *add_kernel(GPtrArray *kernels, Dump *dump, const char *symbol) {
    const KernelName names = name_without_file_mark(symbol);
    Kernel *kernel = g_new(Kernel, 1);
    *kernel = (Kernel){dump, g_strdup(symbol), printable(names.name), printable(names.signature)};
    g_free(names.name);
    g_free(names.signature);
    kernel->label = kernel->name;
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
        kernel->figures[figure] = UNKNOWN;
    g_ptr_array_add(kernels, kernel);
    return kernel;
}

static void add_machine_figures(Kernel *kernel, const ImageKernel *from, const Image *image) {
    const MachineCode *machine = &from->machine;
    kernel->figures[REGISTERS] = machine->registers;
    kernel->figures[STACK_BYTES] = machine->stack_bytes;
    kernel->figures[SHARED_BYTES] = from->entry.shared_bytes;
    kernel->figures[CONSTANT_BYTES] = machine->constant_bytes;
    kernel->figures[FILE_CONSTANT_BYTES] = image->constant_bytes;
    kernel->figures[CODE_BYTES] = (gint64)machine->code.left;
    kernel->figures[NAMED_BARRIERS] = machine->barriers;
    count_instructions(machine, image->target.number, kernel->figures, &kernel->memory);
    kernel->callees = machine->callees;
    kernel->symbol_index = machine->symbol_index;
    kernel->code = digest_of(machine->code.next, machine->code.left);
}

static Kernel *add_image_kernel(GPtrArray *kernels, Dump *dump, const ImageKernel *from,
                                const Image *image) {
    Kernel *kernel = add_kernel(kernels, dump, from->symbol);
    const uint32_t bound = thread_bound_of(from);
    kernel->figures[MAX_THREADS] = bound ? (gint64)bound : UNKNOWN;
    if (from->file)
        kernel->place = (Place){
            g_build_filename(from->folder ? from->folder : "", from->file, NULL), from->line};
    if (image->target.kind != PACK_CUBIN)
        return kernel;
    if (from->machine.registers == 0 || from->machine.registers > MOST_REGISTERS ||
        from->machine.code.left == 0)
        fail("%s is a damaged cubin, with no sound figures for %s; build it again",
             dump->files[SASS], kernel->name);
    add_machine_figures(kernel, from, image);
    return kernel;
}

static void add_image(GPtrArray *kernels, Dump *dump, const Image *image) {
    if (!dump->arch.number) {
        dump->arch = (Arch){image->target.number, (char)image->target.suffix};
        g_snprintf(dump->arch.name, sizeof dump->arch.name, "sm_%d%c", dump->arch.number,
                   dump->arch.suffix);
    }
    for (guint i = 0; i < image->kernels->len; i++)
        add_image_kernel(kernels, dump, image->kernels->pdata[i], image);
}

// Newer cubins have a note with the whole version.
static char *assembler_of(GBytes *cubin, const Image *image) {
    static const char note[] = "ptxas\0Cuda compilation tools";
    const char *found = memmem(bytes_text(cubin), g_bytes_get_size(cubin), note, sizeof note - 1);
    g_autofree char *number = found ? first_group(", V([0-9.]+)", found + sizeof note - 1) : NULL;
    return number ? g_strconcat("ptxas ", number, NULL)
                  : g_strdup_printf("ptxas %u.%u", image->toolkit_version / 10,
                                    image->toolkit_version % 10);
}

static void read_cubin_file(GPtrArray *kernels, GPtrArray *functions, Dump *dump) {
    g_autoptr(GBytes) bytes = read_file(dump->files[SASS]);
    if (!is_cubin(bytes))
        fail("%s is a damaged cubin, or none at all; build it again", dump->files[SASS]);
    const Image image = read_cubin(dump->files[SASS], bytes);
    dump->assembler = assembler_of(bytes, &image);
    dump->is_relocatable = image.is_relocatable;
    dump->has_debug_info = image.has_debug_info;
    add_image(kernels, dump, &image);
    for (guint i = 0; functions && i < image.functions->len; i++) {
        Kernel *function = add_image_kernel(functions, dump, image.functions->pdata[i], &image);
        // nvcc puts static functions in a namespace that is named after the file's path.
        remove_matches("_INTERNAL_\\w+::", &function->signature);
        function->is_function = true;
        function->label = function->signature;
    }
}

static void read_ptx_file(GPtrArray *kernels, Dump *dump) {
    g_autofree char *text = read_text(dump->files[PTX]);
    if (!strstr(text, ".version"))
        fail("%s is damaged, or not PTX at all; build it again", dump->files[PTX]);
    const Image image = read_ptx(dump->files[PTX], text);
    add_image(kernels, dump, &image);
}

static char *compiler_of(LLVMModuleRef module) {
    const unsigned count = LLVMGetNamedMetadataNumOperands(module, "llvm.ident");
    g_autofree LLVMValueRef *idents = g_new(LLVMValueRef, count);
    LLVMGetNamedMetadataOperands(module, "llvm.ident", idents);
    LLVMValueRef text =
        count && LLVMGetNumOperands(idents[0]) ? LLVMGetOperand(idents[0], 0) : NULL;
    unsigned length = 0;
    const char *letters = text ? LLVMGetMDString(text, &length) : NULL;
    g_autofree char *ident = g_strndup(letters ? letters : "", length);
    g_autofree char *version = first_group("clang version ([0-9.]+)", ident);
    return version ? g_strconcat("clang ", version, NULL) : NULL;
}

// Leaves the functions' bodies unread.
static LLVMModuleRef read_outline(const char *path) {
    const char *complaint = g_strconcat(path, " is damaged bitcode; build it again", NULL);
    blame_llvm_errors_on(complaint);
    LLVMMemoryBufferRef buffer = NULL;
    char *message = NULL;
    LLVMModuleRef module = NULL;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message))
        fail("cannot read %s: %s", path, message);
    if (LLVMGetBitcodeModuleInContext2(context_new(), buffer, &module))
        fail("%s", complaint);
    return module;
}

static void read_bitcode_file(GPtrArray *kernels, Dump *dump, DumpStage stage) {
    LLVMModuleRef module = read_outline(dump->files[stage]);
    dump->compiler = compiler_of(module);
    FOR_EACH_FUNCTION(function, module)
        if (stage == last_stage(dump, SASS) && is_kernel(function) && !LLVMIsDeclaration(function))
            add_kernel(kernels, dump, value_name(function));
    dump_module_free(module);
}

GPtrArray *read_dump(Dump *dump, GPtrArray *functions) {
    GPtrArray *kernels = g_ptr_array_new();
    if (dump->files[SASS])
        read_cubin_file(kernels, functions, dump);
    else if (dump->files[PTX])
        read_ptx_file(kernels, dump);
    const DumpStage bitcode = last_stage(dump, OPTIMIZED);
    if (bitcode != DUMP_STAGE_COUNT)
        read_bitcode_file(kernels, dump, bitcode);
    return kernels;
}

LLVMModuleRef dump_module(const Dump *dump, DumpStage stage) {
    blame_llvm_errors_on(dump->files[stage]);
    g_autoptr(GBytes) bytes = read_file(dump->files[stage]);
    return module_parse(context_new(), bytes, dump->files[stage]);
}

void dump_module_free(LLVMModuleRef module) {
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMDisposeModule(module);
    LLVMContextDispose(context);
}

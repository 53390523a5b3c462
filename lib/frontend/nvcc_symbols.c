#include "frontend/nvcc_symbols.h"

#include "clang/host_abi.h"
#include "support/elf_view.h"
#include "support/fail.h"
#include "support/file.h"
#include "support/process.h"
#include "toolchain/toolchain.h"

static constexpr int SYNTAX_ONLY_SINCE = 12040; // as CUDA_VERSION
static constexpr int STATIC_STUBS_SINCE = 13000;

// nvcc splits the value of -Xcompiler at commas, and passes it through a shell.
static void add_host_compiler_flags(Words *command, const Words *flags) {
    for (guint i = 0; i < flags->len; i++) {
        g_autofree char *quoted = g_shell_quote(word_at(flags, i));
        g_autoptr(GString) flag = g_string_new(quoted);
        g_string_replace(flag, "\\", "\\\\", 0);
        g_string_replace(flag, ",", "\\,", 0);
        g_string_replace(flag, "\"", "\\\"", 0);
        g_string_replace(flag, " ", "\\ ", 0);
        if (!starts_with(word_at(flags, i), "-std="))
            words_add(command, "-Xcompiler", flag->str);
    }
}

// nvcc 13.0 cannot parse two extensions that GCC 16's library uses; neither affects a symbol.
static void add_library_workarounds(Words *command, const Options *options) {
    constexpr int FIRST_UNSUPPORTED_GCC = 16;
    if (get_gcc_major_version(options) >= FIRST_UNSUPPORTED_GCC)
        words_add(command, "-Xcompiler", "-U__GNUC__,-D__GNUC__=13",
                  "-D__builtin_is_virtual_base_of(...)=0");
}

// Without the host's own flags, so that no optimisation removes or merges a symbol.
static Words *build_nvcc_command(const Compile *compile, const char *object_path) {
    const Options *options = compile->options;
    Words *command = words_new();
    words_add(command, find_cuda_program(options, "nvcc"), "-allow-unsupported-compiler", "-w",
              "-c", "-x", "cu", compile->source, "-o", object_path);
    words_add(command,
              find_cuda_version(options) >= SYNTAX_ONLY_SINCE ? "-fdevice-syntax-only" : nullptr);
    words_add(command, options->extended_lambda ? "--extended-lambda" : nullptr);
    words_add(command, options->relaxed_constexpr ? "--expt-relaxed-constexpr" : nullptr);
    words_addf(command, "-arch=compute_%s", arch_short_name(&compile->arch));
    words_addf(command, "-rdc=%s", options->relocatable ? "true" : "false");
    if (!options->static_stubs && find_cuda_version(options) >= STATIC_STUBS_SINCE)
        words_add(command, "-static-global-template-stub=false");
    if (options->host_compiler)
        words_add(command, "-ccbin", options->host_compiler);
    if (options->openmp)
        words_add(command, "-Xcompiler", "-fopenmp");
    words_addf(command, "-std=c++%s", get_cpp_standard(options));
    add_library_workarounds(command, options);
    add_host_compiler_flags(command, options->language_flags);
    add_host_compiler_flags(command, options->macros);
    add_host_compiler_flags(command, options->include_dirs);
    for (guint i = 0; i < options->pre_includes->len; i++)
        words_add(command, "-include", word_at(options->pre_includes, i));
    return command;
}

static void clear_symbol(void *symbol) {
    g_free(((ObjectSymbol *)symbol)->name);
}

GArray *new_symbol_array(void) {
    GArray *symbols = g_array_new(false, false, sizeof(ObjectSymbol));
    g_array_set_clear_func(symbols, clear_symbol);
    return symbols;
}

static GArray *read_symbols(const ElfView *elf, size_t table_index) {
    const Elf64_Shdr *table = &elf->sections[table_index];
    const Elf64_Sym *entries = elf_view_contents(elf, table_index);
    const char *names = elf_view_contents(elf, table->sh_link);
    const size_t extended_table_index = elf_view_find(elf, ".symtab_shndx");
    const Elf64_Word *extended_indices = elf_view_contents(elf, extended_table_index);
    GArray *symbols = new_symbol_array();
    for (size_t i = table->sh_info; i < table->sh_size / sizeof *entries; i++) {
        const Elf64_Sym *entry = &entries[i];
        const ObjectSymbol symbol = {
            g_strdup(names + entry->st_name),
            entry->st_shndx == SHN_XINDEX ? extended_indices[i] : entry->st_shndx, entry->st_value};
        g_array_append_val(symbols, symbol);
    }
    return symbols;
}

GArray *read_nvcc_host_symbols(const Compile *compile) {
    g_auto(Scratch) output = scratch_new(nullptr);
    g_autoptr(GPtrArray) command = build_nvcc_command(compile, output.path);
    const Outcome outcome = run_command(command);
    if (outcome.was_killed)
        report_outcome(&outcome, command, compile->source);
    if (outcome.failure)
        return nullptr;
    g_autoptr(GBytes) object = read_file(output.path);
    ElfView elf;
    if (!elf_view_open(&elf, object) || !elf_view_find(&elf, ".symtab"))
        fail("%s: nvcc's host object has no ELF symbol table; check the host compiler",
             compile->source);
    return read_symbols(&elf, elf_view_find(&elf, ".symtab"));
}

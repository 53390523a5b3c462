#include "clang/command.h"

#include "clang/depfile.h"
#include "clang/dialect_flags.h"
#include "clang/host_abi.h"
#include "ir/module.h"
#include "options/host_flags.h"
#include "support/file.h"
#include "support/tool.h"
#include "toolchain/toolchain.h"

// The toolkit whose headers need those in include/since-13.2, as cuda.h counts.
enum { HOST_GUIDES_SINCE = 13020 };

void add_cc1_list(Words *command, const char *const *arguments) {
    for (; *arguments; arguments++)
        words_add(command, "-Xclang", *arguments);
}

// Named by a flag, it would come before the C++ library's folder, whose #include_next then fails.
static bool is_c_library_folder(const char *real_path) {
    return g_strcmp0(real_path, "/usr/include") == 0;
}

static Words *toolkit_include_dirs(const Options *options) {
    Words *folders = words_new();
    g_autofree char *include = find_cuda_include_dir(options);
    g_autofree char *real = realpath(include, NULL);
    words_add(folders, is_c_library_folder(real) ? NULL : real);
    words_addf(folders, "%s/cccl", real);
    return folders;
}

static bool has_same_entry(const char *directory, const char *other_directory) {
    g_autoptr(GDir) entries = g_dir_open(directory, 0, nullptr);
    for (const char *name = nullptr; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *twin = g_build_filename(other_directory, name, nullptr);
        if (g_file_test(twin, G_FILE_TEST_EXISTS))
            return true;
    }
    return false;
}

// The index of the flag at which the compiler searches the toolkit's headers: -isystem wins over
// -I.
static guint find_toolkit_flag(const Words *flags, const char *toolkit) {
    guint index = flags->len;
    for (guint i = flags->len; i-- > 0;) {
        g_autofree char *real = realpath(include_flag_folder(word_at(flags, i)), nullptr);
        if (g_strcmp0(real, toolkit) == 0 &&
            (index == flags->len || starts_with(word_at(flags, i), "-isystem") ||
             !starts_with(word_at(flags, index), "-isystem")))
            index = i;
    }
    return index;
}

static bool is_searched_after(const Words *flags, guint index, guint other_index) {
    const bool is_system = starts_with(word_at(flags, index), "-isystem");
    const bool is_other_system = starts_with(word_at(flags, other_index), "-isystem");
    return is_system == is_other_system ? index > other_index : is_system;
}

// clang_command() has the toolkit last, so that targets with other directories can share
// precompiled headers. That is nvcc's order unless a directory after it has a header of the same
// name.
Words *user_include_flags(const Options *options) {
    const Words *all = options->include_dirs;
    g_autoptr(GPtrArray) own = toolkit_include_dirs(options);
    const char *toolkit = word_at(own, 0);
    const guint toolkit_index = find_toolkit_flag(all, toolkit);
    Words *flags = words_new();
    bool has_toolkit = false;
    for (guint i = 0; i < all->len; i++) {
        const char *flag = word_at(all, i);
        const char *directory = include_flag_folder(flag);
        g_autofree char *real = realpath(directory, nullptr);
        if (real && (words_contain(own, real) || is_c_library_folder(real)))
            continue;
        const bool is_shadowed = toolkit_index < all->len && !starts_with(flag, "-iquote") &&
                                 is_searched_after(all, i, toolkit_index) &&
                                 has_same_entry(directory, toolkit);
        if (is_shadowed && !has_toolkit)
            words_addf(flags, "-isystem%s", toolkit);
        has_toolkit |= is_shadowed;
        if (is_shadowed && starts_with(flag, "-I"))
            words_addf(flags, "-isystem%s", directory);
        else
            words_add(flags, flag);
    }
    return flags;
}

static void add_arch_list(Words *command, const Compile *compile) {
    words_add(command, "-U__CUDA_ARCH_LIST__");
    if (compile->options->arch_list)
        words_addf(command, "-D__CUDA_ARCH_LIST__=%s", compile->options->arch_list);
    else
        words_addf(command, "-D__CUDA_ARCH_LIST__=%d0", compile->arch.number);
}

static void add_cuda_flags(Words *command, const Compile *compile) {
    const Options *options = compile->options;
    const Arch *arch = &compile->arch;
    words_add(command, compile->half == HALF_HOST ? "--cuda-host-only" : "--cuda-device-only",
              "-nocudalib", "--no-offload-new-driver", "--no-cuda-version-check",
              "-Wno-unknown-cuda-version", "-fuse-cuid=none",
              options->relocatable ? "-fgpu-rdc" : NULL);
    // clang has no "f" architectures; "a" offers the same built-ins and more.
    words_addf(command, "--cuda-gpu-arch=sm_%d%s", arch->number, arch->suffix ? "a" : "");
    words_addf(command, "--cuda-feature=+ptx%d", toolkit_ptx_version(options));
    words_addf(command, "--cuda-path=%s", find_cuda_root(options));
    words_addf(command, "--gcc-install-dir=%s", find_gcc_dir(options));
    // Selects the launch and registration calls that CUDA 12 and 13 have.
    words_add_cc1(command, "-target-sdk-version=12.9");
    add_arch_list(command, compile);
    // Behind the user's system folders, which may hold another CCCL.
    words_add_cc1(command, "-isystem", installed_path("share/gpu-stages/include"));
    if (find_cuda_version(options) >= HOST_GUIDES_SINCE)
        words_add_cc1(command, "-isystem", installed_path("share/gpu-stages/include/since-13.2"));
    g_autoptr(GPtrArray) folders = toolkit_include_dirs(options);
    for (guint i = 0; i < folders->len; i++)
        words_add_cc1(command, "-isystem", word_at(folders, i));
    dialect_add_flags(command, compile);
}

static void add_c_flags(Words *command, const Compile *compile) {
    const Arch *arch = &compile->arch;
    words_add(command, "-target", NVPTX_TRIPLE, "-ffreestanding", "-nogpulib",
              "-Wno-unknown-cuda-version", "-isystem", installed_path("share/gpu-stages/include"));
    words_addf(command, "-march=sm_%d%s", arch->number, arch->suffix ? "a" : "");
    words_addf(command, "--cuda-feature=+ptx%d", toolkit_ptx_version(compile->options));
    words_addf(command, "-D__CUDA_ARCH__=%d0", arch->number);
    dialect_add_flags(command, compile);
}

static void add_device_flags(Words *command, const Options *options) {
    // -O0 would mark every function as never to be optimised.
    // The back end and ptxas choose which products to fuse, and so choose the ones that nvcc does.
    words_add(command, options->device_debug ? "-O0" : "-O3", "-ffp-contract=off");
    if (options->device_debug)
        words_add(command, "-g", "--cuda-noopt-device-debug");
    else if (options->line_info)
        words_add(command, "-gline-directives-only");
}

// C has its own standards, and no host whose flags could matter.
static bool is_only_for_cuda(const char *flag) {
    return g_str_has_prefix(flag, "-m") || (g_str_has_prefix(flag, "-std") && strstr(flag, "++"));
}

static Words *clang_program(const Options *options) {
    Words *command = words_new();
    words_add(command, find_clang(options), "-Qunused-arguments", "-Wno-unknown-warning-option",
              "-Wno-ignored-optimization-argument", "-fno-crash-diagnostics");
    return command;
}

Words *clang_command(const Compile *compile) {
    const Options *options = compile->options;
    Words *command = clang_program(options);
    (compile->is_c ? add_c_flags : add_cuda_flags)(command, compile);
    if (compile->half == HALF_DEVICE)
        add_device_flags(command, options);
    for (guint i = 0; i < options->language_flags->len; i++) {
        const char *flag = word_at(options->language_flags, i);
        if (compile->is_c && is_only_for_cuda(flag))
            continue;
        words_add(command, g_str_has_prefix(flag, "-m") ? "-Xarch_host" : NULL);
        words_add(command, flag);
    }
    if (compile->half == HALF_HOST)
        add_user_host_flags(command, options);
    words_add_cc1(command, "-disable-llvm-passes", "-no-emit-llvm-uselists");
    words_add(command, "-emit-llvm", "-c");
    return command;
}

Words *clang_host_object_command(const Options *options) {
    Words *command = clang_program(options);
    words_extend(command, options->language_flags);
    add_user_host_flags(command, options);
    words_add(command, "-fno-temp-file", "-c", "-x", "ir");
    return command;
}

Outcome clang_run(const Words *command, const char *input, const char *output,
                  Words *dependencies) {
    g_auto(Scratch) depfile = scratch_new(NULL);
    g_autoptr(GPtrArray) whole = words_copy(command);
    words_add_cc1(whole, "-dependency-file", depfile.path, "-MT", "out", "-sys-header-deps");
    words_add(whole, "-fno-temp-file", "-o", output, input);
    const Outcome outcome = run_capped_command(whole);
    // After an error, clang's last word is that it cannot remove the scratch file.
    char *noise = strstr(outcome.messages, "clang: error: unable to remove file");
    if (noise)
        *noise = '\0';
    depfile_read(dependencies, depfile.path);
    return outcome;
}

#include "toolchain/toolchain.h"

#include "support/fail.h"
#include "support/file.h"
#include "support/process.h"
#include "support/tool.h"

#include <stdio.h>
#include <sys/utsname.h>

#define USUAL_CUDA_ROOT "/usr/local/cuda"

static const char toolkit_advice[] =
    "Install CUDA 12 or 13, and name it with --cuda-path (in CMake, CUDAToolkit_ROOT).";

static char *require_file(const char *path, const char *what) {
    if (!is_file(path))
        fail("%s is not at %s; install it, or correct the path", what, path);
    return g_strdup(path);
}

const char *find_clang(const Options *options) {
    // A package may be unpacked where LLVM lies elsewhere.
    const char *usual = is_file(GPU_STAGES_CLANG) ? GPU_STAGES_CLANG : "clang-22";
    const char *clang = options->clang ? options->clang : usual;
    g_autofree char *on_path = g_find_program_in_path(clang);
    return require_file(on_path ? on_path : clang, "clang 22");
}

// A verbose nvcc prints its own directory before it rejects an input file.
static char *ask_nvcc_for_directory(const char *wrapper) {
    static const char prefix[] = "#$ _HERE_=";
    g_autoptr(GPtrArray) command = words_new();
    // The wrapper may be gpu-nvcc, which must not ask in its turn.
    words_add(command, "env", ("CUDA_PATH=" USUAL_CUDA_ROOT), wrapper, "-v", "where");
    const char *line = strstr(run_command(command).messages, prefix);
    return line ? g_strndup(line + strlen(prefix), strcspn(line + strlen(prefix), "\n")) : nullptr;
}

char *find_root_of_nvcc(const char *nvcc, const char *reported_directory) {
    g_autofree char *found = g_find_program_in_path(nvcc);
    g_autofree char *real = found ? realpath(found, nullptr) : nullptr;
    if (!real)
        return nullptr;
    // A script or a compiler cache may be named nvcc; the real one has its profile beside it.
    g_autofree char *profile = g_strconcat(real, ".profile", nullptr);
    if (!is_file(profile)) {
        const char *directory =
            reported_directory ? reported_directory : ask_nvcc_for_directory(found);
        // Debian keeps the rest of the toolkit around the wrapper.
        if (directory && is_folder(g_build_filename(directory, "../nvvm", nullptr)))
            return realpath(g_build_filename(directory, "..", nullptr), nullptr);
    }
    return g_str_has_suffix(real, "/bin/nvcc") ? g_canonicalize_filename("../..", real) : nullptr;
}

static gpointer find_default_root(G_GNUC_UNUSED gpointer unused) {
    char *root = find_root_of_nvcc("nvcc", nullptr);
    return root ? root : g_strdup(USUAL_CUDA_ROOT);
}

char *find_cuda_root(const Options *options) {
    static GOnce default_root = G_ONCE_INIT;
    const char *named = options->cuda_path ? options->cuda_path : g_getenv("CUDA_PATH");
    return named && *named ? g_canonicalize_filename(named, NULL)
                           : g_strdup(g_once(&default_root, find_default_root, NULL));
}

// NVIDIA's, conda's and Debian's layouts differ. CMake may name conda's targets/<platform>.
static char *look_in_toolkit(const Options *options, const char *relative) {
    struct utsname system;
    uname(&system);
    g_autofree char *platform = g_strdup_printf(
        "targets/%s-linux", g_str_equal(system.machine, "aarch64") ? "sbsa" : system.machine);
    const char *const places[] = {".", platform, "lib/cuda", "../.."};
    g_autofree char *root = find_cuda_root(options);
    const size_t count = G_N_ELEMENTS(places) - !g_str_has_suffix(root, platform);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = g_build_filename(places[i], relative, NULL);
        g_autofree char *whole = g_canonicalize_filename(path, root);
        if (is_file(whole))
            return g_steal_pointer(&whole);
    }
    return NULL;
}

static char *find_in_toolkit(const Options *options, const char *relative) {
    char *path = look_in_toolkit(options, relative);
    if (!path)
        fail("the CUDA toolkit at %s has no %s. %s", find_cuda_root(options), relative,
             toolkit_advice);
    return path;
}

char *find_cuda_include_dir(const Options *options) {
    g_autofree char *header = find_in_toolkit(options, "include/cuda_runtime.h");
    return g_path_get_dirname(header);
}

char *find_libdevice(const Options *options) {
    return options->libdevice ? require_file(options->libdevice, "libdevice")
                              : find_in_toolkit(options, "nvvm/libdevice/libdevice.10.bc");
}

char *find_libnvvm(const Options *options) {
    char *path = look_in_toolkit(options, "lib/libnvvm.so.4");
    return path ? path : find_in_toolkit(options, "nvvm/lib64/libnvvm.so.4");
}

char *find_cuda_program(const Options *options, const char *name) {
    g_autofree char *relative = g_build_filename("bin", name, NULL);
    return find_in_toolkit(options, relative);
}

char *find_nvcc(const Options *options) {
    if (options->nvcc) {
        char *nvcc = g_find_program_in_path(options->nvcc);
        if (!nvcc)
            fail("there is no program %s; name the toolkit's nvcc, or leave it out", options->nvcc);
        return nvcc;
    }
    const bool is_toolkit_named = options->cuda_path || environment_value("CUDA_PATH");
    char *on_path = is_toolkit_named ? nullptr : g_find_program_in_path("nvcc");
    return on_path ? on_path : find_cuda_program(options, "nvcc");
}

char *find_ptxas(const Options *options) {
    return options->ptxas ? require_file(options->ptxas, "ptxas")
                          : find_cuda_program(options, "ptxas");
}

char *find_gcc_dir(const Options *options) {
    if (!options->gcc_dir)
        fail("the host compiler does not say where libgcc is; name GCC or clang with -ccbin");
    return g_strdup(options->gcc_dir);
}

int find_cuda_version(const Options *options) {
    static const char definition[] = "#define CUDART_VERSION ";
    if (options->cuda_version)
        return options->cuda_version;
    g_autofree char *path = find_in_toolkit(options, "include/cuda_runtime_api.h");
    GError *error = NULL;
    g_autoptr(GMappedFile) header = g_mapped_file_new(path, FALSE, &error);
    fail_on(error);
    const char *found = memmem(g_mapped_file_get_contents(header), g_mapped_file_get_length(header),
                               definition, strlen(definition));
    const int version = found ? (int)strtol(found + strlen(definition), NULL, 10) : 0;
    if (version < 12000)
        fail("%s is older than CUDA 12. %s", path, toolkit_advice);
    return version;
}

int toolkit_ptx_version(const Options *options) {
    static const int of_cuda_12[] = {80, 81, 82, 83, 84, 85, 85, 85, 87, 88};
    const int version = find_cuda_version(options);
    return version >= 13000 ? LLVM_PTX_VERSION : of_cuda_12[version % 100 / 10];
}

int ptx_version_number(const char *text) {
    const double version = g_ascii_strtod(text, NULL);
    return version >= 1 && version < 100 ? (int)((version * 10) + 0.5) : 0;
}

// Asked for a version beyond its own, ptxas says "current version is '9.0'".
static int ask_ptxas_for_version(const char *ptxas) {
    static const char answer[] = "current version is '";
    g_autoptr(GPtrArray) command = words_new();
    words_add(command, ptxas, "--input-as-string", ".version 99.99", "-o", "/dev/null");
    const Outcome outcome = run_command(command);
    const char *found = strstr(outcome.messages, answer);
    if (!found)
        fail("%s does not answer as ptxas does; name the toolkit's with --ptxas. It said: %s",
             ptxas, outcome.messages);
    return ptx_version_number(found + strlen(answer));
}

int ptxas_ptx_version(const Options *options) {
    return options->ptxas || look_in_toolkit(options, "bin/ptxas")
               ? ask_ptxas_for_version(find_ptxas(options))
               : 0;
}

static bool is_all_virtual(const Options *options) {
    g_autoptr(GArray) targets = arch_targets_parse(options->architectures);
    for (guint i = 0; i < targets->len; i++)
        if (g_array_index(targets, ArchTarget, i).real)
            return false;
    return targets->len > 0;
}

int assembler_ptx_version(const Options *options) {
    const long named = options->ptx_version ? whole_number(options->ptx_version) : 0;
    if (options->ptx_version && (named < 80 || named > 999))
        misuse("'%s' is no PTX version of CUDA 12 or later; write 8.8 as 88", options->ptx_version);
    if (named)
        return MIN((int)named, LLVM_PTX_VERSION);
    const int version = is_all_virtual(options) ? 0 : ptxas_ptx_version(options);
    return version ? MIN(version, LLVM_PTX_VERSION) : toolkit_ptx_version(options);
}

void require_ptx_for_arch(int version, const Arch *arch) {
    if (version < arch->least_ptx)
        fail("%s needs PTX %d.%d, but the toolkit stops at %d.%d. Use a newer CUDA toolkit, or "
             "drop the architecture.",
             arch->name, arch->least_ptx / 10, arch->least_ptx % 10, version / 10, version % 10);
}

#include "nvcc/configuration.h"

#include "cache/entry.h"
#include "nvcc/device_compiler.h"
#include "nvcc/host_compiler.h"
#include "support/fail.h"
#include "support/file.h"
#include "toolchain/toolchain.h"

static void set_unsupported(Options *options, const char *reason) {
    options->unsupported = options->unsupported ? options->unsupported : reason;
}

static void use_named_architectures(Options *options) {
    g_autoptr(GPtrArray) lists = words_copy(options->architectures);
    words_add(lists, lists->len ? nullptr : options->arch);
    g_autoptr(GArray) targets = arch_targets_parse(lists);
    if (targets->len)
        options->architecture_flags = words_new();
    for (guint i = 0; i < targets->len; i++) {
        const ArchTarget *target = &g_array_index(targets, ArchTarget, i);
        const char *name = arch_short_name(&target->arch);
        if (target->real)
            words_addf(options->architecture_flags, "-gencode=arch=compute_%s,code=sm_%s", name,
                       name);
        if (target->virtual)
            words_addf(options->architecture_flags, "-gencode=arch=compute_%s,code=compute_%s",
                       name, name);
    }
}

static void add_image(Options *options, const NvccPlan *plan, const char *path) {
    const NvccCommand *producer = find_producer(plan, path);
    const bool is_cubin = producer && producer->kind == NVCC_PTXAS;
    const NvccCommand *cicc = is_cubin ? find_producer(plan, producer->input) : producer;
    Arch arch;
    if (!cicc || !cicc->arch || !arch_lookup(cicc->arch, &arch))
        set_unsupported(options, cicc ? cicc->arch : "link-time optimisation");
    else if (g_strcmp0(producer->arch, cicc->arch) != 0)
        set_unsupported(options, g_strdup_printf("code for %s from the PTX of compute_%s",
                                                 producer->arch, arch_short_name(&arch)));
    else
        words_addf(options->architectures, "%s-%s", arch_short_name(&arch),
                   is_cubin ? "real" : "virtual");
}

static void read_architectures(Options *options, const NvccPlan *plan) {
    const NvccCommand *fatbinary = find_command(plan, NVCC_FATBINARY);
    if (!fatbinary)
        add_image(options, plan, OUTPUT_PLACEHOLDER);
    for (guint i = 0; fatbinary && i < fatbinary->words->len; i++) {
        const char *word = word_at(fatbinary->words, i);
        if (starts_with(word, "--image3=") && strstr(word, ",file="))
            add_image(options, plan, strstr(word, ",file=") + strlen(",file="));
    }
}

static void read_device_macros(Options *options, const NvccCommand *preprocessor) {
    static const char list_flag[] = "-D__CUDA_ARCH_LIST__=";
    for (guint i = 0; i < preprocessor->words->len; i++) {
        const char *word = word_at(preprocessor->words, i);
        if (starts_with(word, list_flag))
            options->arch_list = options->arch_list ? options->arch_list : word + strlen(list_flag);
        else if (starts_with(word, "-D__CUDA_ARCH") ||
                 g_str_equal(word, "-DCUDA_DOUBLE_MATH_FUNCTIONS"))
            words_addf(options->device_macros, "%s:%s", preprocessor->arch, word);
    }
}

// --split-compile reorders a cubin's symbols, and the stages divide a file among cores anyway.
static void read_ptxas_flags(Options *options, const NvccCommand *ptxas) {
    g_autoptr(GPtrArray) flags = get_ptxas_options(ptxas);
    for (guint i = 0; i < flags->len; i++)
        if (!has_any_prefix(word_at(flags, i), (const char *[]){"-m64", "-split-compile", nullptr}))
            words_add(options->ptxas_flags, word_at(flags, i));
}

// --ident would put the source's path in the fatbin, and --cicc-cmdline serves only LTO images.
static void read_fatbinary_flags(Options *options, const NvccCommand *fatbinary) {
    static const char *const omitted[] = {
        "-64",  "--create=", "--embedded-fatbin=", "--image3=", "--ident=", "--cicc-cmdline=",
        nullptr};
    for (guint i = 1; i < fatbinary->words->len; i++)
        if (!has_any_prefix(word_at(fatbinary->words, i), omitted))
            words_add(options->fatbin_flags, word_at(fatbinary->words, i));
}

static void apply_plan(Options *options, const NvccPlan *plan) {
    if (!options->cuda_path)
        options->cuda_path =
            find_root_of_nvcc(find_nvcc(options), g_environ_getenv(plan->environment, "_HERE_"));
    if (options->architectures->len == 0 && options->is_nvcc_command)
        read_architectures(options, plan);
    for (guint i = 0; i < plan->commands->len; i++)
        if (get_command(plan, i)->kind == NVCC_PREPROCESS_DEVICE)
            read_device_macros(options, get_command(plan, i));
    configure_from_host_compiler(options, find_command(plan, NVCC_PREPROCESS_DEVICE));
    configure_from_device_compiler(options, find_command(plan, NVCC_CICC));
    if (find_command(plan, NVCC_PTXAS))
        read_ptxas_flags(options, find_command(plan, NVCC_PTXAS));
    if (find_command(plan, NVCC_FATBINARY))
        read_fatbinary_flags(options, find_command(plan, NVCC_FATBINARY));
}

// Returns nvcc's flags without the standards that only clang knows, which go to `standards`.
static Words *without_newer_standards(const Words *flags, Words *standards) {
    static const char *const known[] = {"--std=c++03", "--std=c++11", "--std=c++14",
                                        "--std=c++17", "--std=c++20", nullptr};
    Words *kept = words_new();
    for (guint i = 0; i < flags->len; i++) {
        const char *flag = word_at(flags, i);
        const bool is_standard = starts_with(flag, "--std=");
        const bool is_known = g_strv_contains(known, flag);
        if (is_known)
            g_ptr_array_set_size(standards, 0);
        words_add(is_standard && !is_known ? standards : kept,
                  is_standard && !is_known ? flag + 1 : flag);
    }
    return kept;
}

NvccPlan try_configure_from_nvcc(Options *options) {
    use_named_architectures(options);
    g_autoptr(GPtrArray) standards = words_new();
    Options for_nvcc = *options;
    for_nvcc.nvcc_flags = without_newer_standards(options->nvcc_flags, standards);
    NvccPlan plan = read_nvcc_plan(&for_nvcc);
    // LLVM writes PTX for architectures that the toolkit no longer has.
    if (!options->is_nvcc_command && strstr(plan.messages->str, "Unsupported gpu architecture")) {
        for_nvcc.architecture_flags = words_new();
        plan = read_nvcc_plan(&for_nvcc);
    }
    if (!plan.is_rejected && !plan.obstacle)
        apply_plan(options, &plan);
    if (for_nvcc.architecture_flags->len == 0 && !options->is_nvcc_command)
        options->arch_list = nullptr;
    words_extend(options->language_flags, standards);
    options->has_unapplied_flags = false;
    return plan;
}

void configure_from_nvcc(Options *options) {
    const NvccPlan plan = try_configure_from_nvcc(options);
    if (plan.is_rejected)
        misuse("%s rejects the flags: %s", find_nvcc(options), g_strchomp(plan.messages->str));
    if (plan.obstacle)
        misuse("the flags cannot be used: %s. Remove the flag, or build with nvcc itself.",
               plan.obstacle);
    if (options->unsupported && !uses_nvcc_frontend(options) &&
        g_strcmp0(options->frontend, "auto") != 0)
        misuse(
            "clang's stages do not support %s. Remove it, or, if it is a flag of nvcc's, build the "
            "source with GPU_FRONTEND auto or nvcc.",
            options->unsupported);
}

Options *parse_and_configure(const Words *arguments, guint min_inputs, guint max_inputs) {
    Options *options = options_parse(arguments);
    options_require_files(options, min_inputs, max_inputs);
    if (options->has_unapplied_flags)
        configure_from_nvcc(options);
    return options;
}

// Starting ptxas takes longer than everything else in a build from the cache.
void resolve_ptx_version(Options *options) {
    g_autofree char *usual = g_build_filename(find_cuda_root(options), "bin/ptxas", nullptr);
    g_autofree char *stamp = file_stamp(options->ptxas ? options->ptxas : usual);
    g_autoptr(GPtrArray) components = words_new();
    words_add(components, stamp, usual, file_stamp("/proc/self/exe"), options->ptx_version);
    words_extend(components, options->architectures);
    const Digest key = digest_of_words(components);
    const Entry entry = *stamp ? entry_read(options, TIER_LOCAL, &key, "version") : (Entry){};
    options->ptx_version =
        entry.body ? entry.notes : g_strdup_printf("%d", assembler_ptx_version(options));
    if (!entry.body)
        entry_write(options, TIER_LOCAL, &key, "version",
                    &(Entry){text_bytes(""), options->ptx_version});
}

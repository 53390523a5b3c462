#include "driver/steps.h"

#include "cache/result.h"
#include "cache/source.h"
#include "clang/command.h"
#include "codegen/stages.h"
#include "frontend/frontend.h"
#include "frontend/tuned.h"
#include "link/link.h"
#include "recipes/tuning_file.h"
#include "support/bitstream.h"
#include "support/file.h"
#include "toolchain/toolchain.h"

#include <llvm-c/TargetMachine.h>
#include <llvm/Config/llvm-config.h>

#define LLVM_LIBRARY_SUFFIX                                                                        \
    ".so." G_STRINGIFY(LLVM_VERSION_MAJOR) "." G_STRINGIFY(LLVM_VERSION_MINOR)

static bool has_ingredient_like(const Key *key, const char *part) {
    for (guint i = 0; i < key->ingredients->len; i++)
        if (strstr(word_at(key->ingredients, i), part))
            return true;
    return false;
}

void add_processor_if_native(Key *key, const Words *flags) {
    for (guint i = 0; i < flags->len; i++)
        if (strstr(word_at(flags, i), "=native")) {
            words_addf(key->ingredients, "the processor=%s %s", LLVMGetHostCPUName(),
                       digest_of_text(LLVMGetHostCPUFeatures()).hex);
            return;
        }
}

// The program is small; its libraries do the work.
static void add_clang(Key *key) {
    g_autofree char *clang = realpath(find_clang(key->options), NULL);
    key_add_tool(key, "clang", clang);
    key_add_tool(key, "clang's library",
                 g_canonicalize_filename("../../lib/libclang-cpp" LLVM_LIBRARY_SUFFIX, clang));
    key_add_tool(key, "LLVM",
                 g_canonicalize_filename("../../lib/libLLVM" LLVM_LIBRARY_SUFFIX, clang));
    add_processor_if_native(key, key->ingredients);
    if (g_getenv("CCC_OVERRIDE_OPTIONS"))
        words_addf(key->ingredients, "CCC_OVERRIDE_OPTIONS=%s", g_getenv("CCC_OVERRIDE_OPTIONS"));
}

// These have clang write a second file, read one that no flag names, record its command, or
// seek headers where the cache does not.
static bool has_side_files(const Key *key) {
    static const char *const flags[] = {
        "=-gsplit-dwarf",       "=-ftime-trace", "=-fstack-usage", "=-fsave-optimization",
        "=-save-temps",         "=-Wa,",         "=-Wp,",          "=-fmodules",
        "=-grecord-",           "=-frecord-",    "=-Xclang",       "=-Xpreprocessor",
        "=-iwithprefix",        "=-isysroot",    "=-ivfsoverlay",  "=-cxx-isystem",
        "=--include-directory", "=--embed-dir",  "=--config"};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (has_ingredient_like(key, flags[i]))
            return true;
    return false;
}

static GBytes *parse(const void *context, Words *dependencies) {
    const Step *step = context;
    switch (step->kind) {
    case STEP_HOST:
        return host_ir_stage(step->path, step->options, dependencies);
    case STEP_INTERFACE:
        return interface_stage(step->path, step->options, step->arch, dependencies);
    default:
        return device_ir_stage(step->path, step->options, step->arch, dependencies);
    }
}

// Which of the file's entries are this source's follows from its path. False if one needs nvcc.
static bool add_tuning(Key *key) {
    const Options *options = key->options;
    key_add_input(key, "the tuning file", options->tuning);
    g_autoptr(GArray) entries = tuning_read_for(options->tuning, key->path);
    for (guint i = 0; i < entries->len; i++) {
        const TuningEntry *entry = &g_array_index(entries, TuningEntry, i);
        words_addf(key->ingredients, "the tuned source=%s for %s", entry->source,
                   words_quote(options->architectures, ","));
        if (entry->recipe.has[KNOB_FRONTEND])
            return false;
    }
    return true;
}

static Key key_for_parse(const Step *step, bool is_cuda) {
    const Options *options = step->options;
    Key key = key_new(options, step->kind, step->arch, step->path);
    add_clang(&key);
    key.is_sound &= !has_side_files(&key) && (!options->tuning || add_tuning(&key));
    words_addf(key.ingredients, "the toolkit's version=%d", find_cuda_version(options));
    words_addf(key.ingredients, "the language=%s", is_cuda ? "CUDA" : "C");
    if (step->kind == STEP_HOST)
        words_addf(key.ingredients, "the lowest architecture=%s", lowest_arch(options).name);
    if (options->relocatable)
        words_addf(key.ingredients, "the object's id=%s", options->id ? options->id : step->path);
    return key;
}

static GBytes *parse_through_cache(StepKind kind, const char *source, const Options *options,
                                   const Arch *arch, Words *dependencies) {
    Options settled = *options;
    const Step step = {kind, &settled, arch, source};
    const SourceKind language = kind == STEP_HOST ? SOURCE_CUDA : source_kind(source, options);
    const bool is_cuda = language == SOURCE_CUDA;
    if (is_cuda)
        settled.cuda_version = find_cuda_version(options);
    if (!results_are_cached() || !is_file(source) || !(is_cuda || language == SOURCE_C))
        return uncached_parse(options, source, parse, &step, dependencies);
    Key key = key_for_parse(&step, is_cuda);
    return !key.is_sound
               ? uncached_parse(options, source, parse, &step, dependencies)
               : cached_parse(&key, user_include_flags(options), parse, &step, dependencies);
}

// A source that the tuning file passes by keeps its result, however that file is edited.
static GBytes *parse_with_tuning(StepKind kind, const char *source, const Options *options,
                                 const Arch *arch, Words *dependencies) {
    const Arch *device = kind == STEP_DEVICE ? arch : NULL;
    Options untuned = *options;
    untuned.tuning = NULL;
    GBytes *result = tuning_reaches(options, source, device)
                         ? NULL
                         : parse_through_cache(kind, source, &untuned, arch, dependencies);
    // It may have been edited meanwhile.
    if (!result || tuning_reaches(options, source, device))
        return parse_through_cache(kind, source, options, arch, dependencies);
    words_add(dependencies, options->tuning);
    return result;
}

GBytes *run_parse_step(StepKind kind, const char *source, const Options *options, const Arch *arch,
                       Words *dependencies) {
    if (!options->tuning)
        return parse_through_cache(kind, source, options, arch, dependencies);
    GBytes *result = parse_with_tuning(kind, source, options, arch, dependencies);
    if (kind == STEP_DEVICE)
        report_lost_entries(result, source, options, arch);
    return result;
}

static GBytes *transform(const void *context) {
    const Step *step = context;
    switch (step->kind) {
    case STEP_LINK:
        return link_stage(step->input, step->path, step->libraries, step->options, step->arch);
    case STEP_OPTIMIZE:
        return optimize_stage(step->input, step->path, step->options, step->arch);
    case STEP_PTX:
        return ptx_stage(step->input, step->path, step->options, step->arch);
    case STEP_CUBIN:
        return cubin_stage(step->input, step->path, step->options, step->arch);
    default:
        return host_object_stage(step->input, step->path, step->options);
    }
}

static void add_helpers(Key *key, const Step *step) {
    const Options *options = step->options;
    for (guint i = 0; step->libraries && i < step->libraries->len; i++)
        key_add_input(key, g_strdup_printf("library %u", i + 1), word_at(step->libraries, i));
    if (step->kind == STEP_LINK)
        key_add_tool(key, "libdevice", find_libdevice(options));
    if (step->kind == STEP_PTX && uses_nvvm_backend(options))
        key_add_tool(key, "libNVVM", find_libnvvm(options));
    if (step->kind == STEP_CUBIN)
        key_add_tool(key, "ptxas", find_ptxas(options));
    if (step->kind == STEP_HOST_OBJECT)
        add_clang(key);
}

// A module read from text is named after its path, and the assembler may be told to read files.
static bool follows_from_its_bytes(const Step *step) {
    const guint8 *data = (const guint8 *)bytes_text(step->input);
    const size_t size = g_bytes_get_size(step->input);
    if (step->kind == STEP_HOST_OBJECT &&
        (bitstream_has_text(data, size, ".incbin") || bitstream_has_text(data, size, ".include")))
        return false;
    return step->kind == STEP_CUBIN || starts_with(bytes_text(step->input), BITCODE_MAGIC);
}

GBytes *run_step(const Step *step) {
    Options settled = *step->options;
    Step job = *step;
    job.options = &settled;
    if (step->kind == STEP_PTX)
        settled.ptx_version = g_strdup_printf("%d", assembler_ptx_version(step->options));
    if (!results_are_cached())
        return uncached_result(transform, &job);
    Key key = key_new(&settled, step->kind, step->arch, step->path);
    key_add_bytes(&key, "the input", step->input);
    add_helpers(&key, step);
    key.is_sound &= follows_from_its_bytes(step) && !has_side_files(&key);
    return cached_result(&key, transform, &job);
}

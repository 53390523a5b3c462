// Everything that a command line can say, for all tools.
#pragma once

#include "support/words.h"

// The steps that a setting can reach.
typedef enum {
    STAGE_NONE = 0,
    STAGE_DEVICE = 1 << 0,
    STAGE_HOST = 1 << 1,
    STAGE_LINK = 1 << 2,
    STAGE_OPTIMIZE = 1 << 3,
    STAGE_PTX = 1 << 4,
    STAGE_CUBIN = 1 << 5,
    STAGE_FATBIN = 1 << 6,
    STAGE_NVCC = 1 << 7, // a source that nvcc builds whole
} Stage;

// A switch whose default follows --use_fast_math.
typedef enum { CHOICE_UNSET, CHOICE_OFF, CHOICE_ON } Choice;

// Strings are NULL until they are given.
typedef struct {
    // One step's files and target.
    Words *inputs;
    const char *output;
    const char *depfile;
    const char *depfile_target; // defaults to the output
    bool is_target_verbatim;    // it came from -MT, and so is written without escapes
    const char *stage;
    const char *arch;
    const char *id;         // tells this object's device code from every other in a program
    const char *other_half; // the response file of the source's other half
    const char *flags_stem; // of the response files that gpu-options wrote, if a step reads one
    const char *frontend;
    const char *backend;
    const char *tuning;      // the file of gpu-tune's winners
    Words *block_sizes;      // as pack/block_sizes.h reads them
    bool shares_block_sizes; // with other sources, which may have the kernels that they name
    const char *overrides;   // a folder laid out as the dumps are
    const char *dump_dir;
    const char *dump_name;
    bool verbose;

    // The toolchain; toolchain.h finds what is not given.
    const char *cuda_path;
    const char *nvcc;
    const char *clang;
    const char *libdevice;
    const char *ptxas;
    const char *ptx_version;   // such as "90" for 9.0
    const char *host_compiler; // as nvcc names it
    const char *gcc_dir;
    const char *cache_dir;
    int cuda_version; // 0 until a step has read it from the toolkit

    // nvcc's flags as they were given, without those that name files or select the phase.
    Words *nvcc_flags;
    Words *architecture_flags; // -arch, -code and -gencode
    bool has_unapplied_flags;  // the fields below do not reflect them yet
    bool is_nvcc_command;      // so values are quoted for nvcc, and are not literal

    // What they come down to; nvcc/configuration.h fills these in.
    Words *architectures;      // as CMake writes them
    const char *arch_list;     // the value of __CUDA_ARCH_LIST__
    Words *cuda_macros;        // -D and -U: nvcc's own, and those that host compiler flags imply
    Words *device_macros;      // the same for one architecture each, as in sm_90a:-DNAME
    Words *macros;             // the user's -D and -U, in order
    Words *include_dirs;       // -I, -isystem and similar flags, each joined to its directory
    Words *pre_includes;       // files read before the source
    Words *language_flags;     // for clang, on both sides
    Words *host_flags;         // for clang, on the host side
    Words *diagnostics;        // as clang/warnings.h reads them
    const char *host_warnings; // likewise
    Words *ptxas_flags;
    Words *fatbin_flags;
    bool fast_math;
    Choice ftz, prec_div, prec_sqrt, fmad;
    bool line_info;
    bool device_debug;
    bool relocatable;
    bool restrict_pointers;
    bool keep_device_functions;
    bool relaxed_constexpr;
    bool extended_lambda;
    bool openmp;
    bool hidden_device_entities; // nvcc's --device-hidden-visibility
    bool static_stubs;
    const char *unsupported; // the first flag that only nvcc's own compiler supports

    // What only an nvcc command line says.
    const char *phase;       // the output's suffix: "o", "ptx", "cubin" and so on; null to link
    const char *language;    // -x
    const char *output_dir;  // -odir
    const char *driver_flag; // the first flag that only nvcc's driver supports, such as --keep
    bool links_libraries;    // -l
    bool wants_depfile;      // -MD or -MMD
    bool omits_system_dependencies; // -MMD
    bool phony_dependencies;        // -MP
} Options;

// Reads the tools' own options, and collects nvcc's flags without interpreting them.
Options *options_parse(const Words *arguments);

// Rejects a command line without an output, or with too few or too many inputs. Claims the output.
void options_require_files(const Options *options, guint least_inputs, guint most_inputs);

// The settings that reach a stage, as arguments that options_parse reads back.
Words *options_for_stage(const Options *options, Stage stage);

// Help text for the tools' own options that reach `stages` or are named in `names`.
char *options_help(unsigned stages, const char *names);

static inline bool choice_is_on(Choice choice, bool by_default) {
    return choice == CHOICE_UNSET ? by_default : choice == CHOICE_ON;
}
static inline bool flushes_denormals(const Options *o) {
    return choice_is_on(o->ftz, o->fast_math);
}
static inline bool divides_exactly(const Options *o) {
    return choice_is_on(o->prec_div, !o->fast_math);
}
static inline bool takes_exact_roots(const Options *o) {
    return choice_is_on(o->prec_sqrt, !o->fast_math);
}
static inline bool fuses_multiply_add(const Options *o) {
    return choice_is_on(o->fmad, true);
}
static inline bool uses_nvcc_frontend(const Options *o) {
    return g_strcmp0(o->frontend, "nvcc") == 0;
}
static inline bool uses_nvvm_backend(const Options *o) {
    return g_strcmp0(o->backend, "nvvm") == 0;
}

#include "options/nvcc_flags.h"

#include "options/settings.h"

static const NvccFlag flags[] = {
    {"compile", "c", false, FLAG_OWN, "phase=o"},
    {"link", "link", false, FLAG_OWN},
    {"ptx", "ptx", false, FLAG_OWN, "phase=ptx"},
    {"cubin", "cubin", false, FLAG_OWN, "phase=cubin"},
    {"fatbin", "fatbin", false, FLAG_OWN, "phase=fatbin"},
    {"optix-ir", "optix-ir", false, FLAG_OWN, "phase=optixir unsupported=--optix-ir"},
    {"ltoir", "ltoir", false, FLAG_OWN, "phase=ltoir unsupported=--ltoir"},
    {"device-c", "dc", false, FLAG_OWN, "phase=o nvcc-flag=-rdc=true"},
    {"device-w", "dw", false, FLAG_OWN, "phase=o nvcc-flag=-rdc=false"},
    {"output-file", "o", true, FLAG_OWN, "output=%s"},
    {"output-directory", "odir", true, FLAG_OWN, "output-dir=%s"},
    {"x", "x", true, FLAG_OWN, "language=%s"},
    {"generate-dependencies-with-compile", "MD", false, FLAG_OWN, "wants-depfile=1"},
    {"generate-nonsystem-dependencies-with-compile", "MMD", false, FLAG_OWN,
     "wants-depfile=1 omits-system-dependencies=1"},
    {"dependency-output", "MF", true, FLAG_OWN, "depfile=%s"},
    {"dependency-target-name", "MT", true, FLAG_OWN, "depfile-target=%s verbatim-target=1"},
    {"generate-dependency-targets", "MP", false, FLAG_OWN, "phony-dependencies=1"},

    {"gpu-architecture", "arch", true, FLAG_ARCHITECTURE},
    {"gpu-code", "code", true, FLAG_ARCHITECTURE},
    {"generate-code", "gencode", true, FLAG_ARCHITECTURE},

    {"library", "l", true, FLAG_FORWARDED, "links-libraries=1"},
    {"define-macro", "D", true},
    {"undefine-macro", "U", true},
    {"include-path", "I", true},
    {"system-include", "isystem", true},
    {"pre-include", "include", true},
    {"std", "std", true},
    {"ftemplate-depth", "ftemplate-depth", true},
    {"ftemplate-backtrace-limit", "ftemplate-backtrace-limit", true},
    {"default-stream", "default-stream", true},
    {"compiler-bindir", "ccbin", true},
    {"compiler-options", "Xcompiler", true},
    {"optimize", "O", true},
    {"machine", "m", true},
    {"relocatable-device-code", "rdc", true},
    {"ftz", "ftz", true},
    {"prec-div", "prec-div", true},
    {"prec-sqrt", "prec-sqrt", true},
    {"fmad", "fmad", true},
    {"dopt", "dopt", true},
    {"static-global-template-stub", "static-global-template-stub", true},
    {"device-entity-has-hidden-visibility", "device-entity-has-hidden-visibility", true},
    {"device-stack-protector", "device-stack-protector", true},
    {"sanitize", "sanitize", true},
    {"entries", "e", true},
    {"ptxas-options", "Xptxas", true},
    {"maxrregcount", "maxrregcount", true},
    {"fatbin-options", "Xfatbin", true},
    {"compress-mode", "compress-mode", true},
    {"Ofast-compile", "Ofc", true},
    {"split-compile", "split-compile", true},
    {"split-compile-extended", "split-compile-extended", true},
    {"frandom-seed", "frandom-seed", true},
    {"jump-table-density", "jtd", true},
    {"optimization-info", "opt-info", true},
    {"Werror", "Werror", true},
    {"brief-diagnostics", "brief-diag", true},
    {"diag-error", "diag-error", true},
    {"diag-suppress", "diag-suppress", true},
    {"diag-warn", "diag-warn", true},
    {"cudafe-options", "Xcudafe", true},
    {"library-path", "L", true},
    {"linker-options", "Xlinker", true},
    {"nvlink-options", "Xnvlink", true},
    {"archive-options", "Xarchive", true},
    {"archiver-binary", "arbin", true},
    {"host-linker-script", "hls", true},
    {"cudart", "cudart", true},
    {"cudadevrt", "cudadevrt", true},

    {"threads", "t", true, FLAG_DROPPED},
    {"jobserver", "jobserver", false, FLAG_DROPPED},
    {"objdir-as-tempdir", "objtemp", false, FLAG_DROPPED},
    {"keep-dir", "keep-dir", true, FLAG_DROPPED},

    {"dlink-time-opt", "dlto", false, FLAG_UNSUPPORTED},
    {"lto", "lto", false, FLAG_UNSUPPORTED},
    {"gen-opt-lto", "gen-opt-lto", false, FLAG_UNSUPPORTED},
    {"extensible-whole-program", "ewp", false, FLAG_UNSUPPORTED},
    {"relocatable-ptx", "reloc-ptx", false, FLAG_UNSUPPORTED},
    {"compile-as-tools-patch", "astoolspatch", false, FLAG_UNSUPPORTED},
    {"libdevice-directory", "ldir", true, FLAG_UNSUPPORTED},
    {"target-directory", "target-dir", true, FLAG_UNSUPPORTED},
    {"dont-use-profile", "noprof", false, FLAG_UNSUPPORTED},
    {"cicc-options", "Xcicc", true, FLAG_UNSUPPORTED},

    {"cuda", "cuda", false, FLAG_DRIVER},
    {"preprocess", "E", false, FLAG_DRIVER},
    {"generate-dependencies", "M", false, FLAG_DRIVER},
    {"generate-nonsystem-dependencies", "MM", false, FLAG_DRIVER},
    {"device-link", "dlink", false, FLAG_DRIVER},
    {"lib", "lib", false, FLAG_DRIVER},
    {"run", "run", false, FLAG_DRIVER},
    {"run-args", "run-args", true, FLAG_DRIVER},
    {"fdevice-syntax-only", "fdevice-syntax-only", false, FLAG_DRIVER},
    {"fdevice-time-trace", "fdevice-time-trace", true, FLAG_DRIVER},
    {"keep", "keep", false, FLAG_DRIVER},
    {"save-temps", "save-temps", false, FLAG_DRIVER},
    {"clean-targets", "clean", false, FLAG_DRIVER},
    {"time", "time", true, FLAG_DRIVER},
    {"dryrun", "dryrun", false, FLAG_DRIVER},
    {"verbose", "v", false, FLAG_DRIVER},
    {"list-gpu-code", "code-ls", false, FLAG_DRIVER},
    {"list-gpu-arch", "arch-ls", false, FLAG_DRIVER},
    {"help", "h", false, FLAG_DRIVER},
    {"version", "V", false, FLAG_DRIVER},
    {},
};

// nvcc takes "_" for "-" inside a name.
static bool matches_name(const char *text, size_t length, const char *name) {
    for (size_t i = 0; i < length; i++)
        if (text[i] != name[i] && !(text[i] == '_' && name[i] == '-'))
            return false;
    return name[length] == '\0';
}

// Such as -Idirectory and -O3, but not -march or -lineinfo.
static bool is_joined_to(const NvccFlag *flag, const char *text) {
    if (!flag->takes_value || !g_str_has_prefix(text, flag->short_name))
        return false;
    if (g_str_equal(flag->short_name, "isystem"))
        return true;
    if (flag->short_name[1] || g_str_equal(text, "lineinfo"))
        return false;
    return strchr("DUIlLo", *text) || (strchr("Otm", *text) && whole_number(text + 1) >= 0);
}

const NvccFlag *find_nvcc_flag(const char *argument, const char **value) {
    const bool is_long = argument[1] == '-';
    const char *text = argument + 1 + is_long;
    const size_t length = strcspn(text, "=");
    *value = text[length] ? text + length + 1 : nullptr;
    for (const NvccFlag *flag = flags; flag->long_name; flag++)
        if (matches_name(text, length, is_long ? flag->long_name : flag->short_name))
            return flag;
    for (const NvccFlag *flag = flags; flag->long_name && !is_long; flag++)
        if (is_joined_to(flag, text)) {
            *value = text + strlen(flag->short_name);
            return flag;
        }
    return nullptr;
}

static void apply_settings(Options *options, const char *settings, const char *flag_value) {
    g_auto(GStrv) assignments = g_strsplit(settings, " ", -1);
    for (char **assignment = assignments; *assignment; assignment++) {
        g_auto(GStrv) sides = g_strsplit(*assignment, "=", 2);
        apply_setting(options, find_setting(sides[0]),
                      g_str_equal(sides[1], "%s") ? flag_value : sides[1]);
        options->has_unapplied_flags |= g_str_equal(sides[0], "nvcc-flag");
    }
}

// Each flag is kept as one word, in its long form.
void add_nvcc_flag(Options *options, const NvccFlag *flag, const char *value) {
    const char *word = g_strconcat("--", flag->long_name, value ? "=" : nullptr, value, nullptr);
    if (flag->settings)
        apply_settings(options, flag->settings, value);
    if (flag->role == FLAG_UNSUPPORTED && !options->unsupported)
        options->unsupported = word;
    if (flag->role == FLAG_DRIVER && !options->driver_flag)
        options->driver_flag = word;
    if (flag->role == FLAG_ARCHITECTURE)
        words_add(options->architecture_flags, word);
    if (flag->role == FLAG_FORWARDED || flag->role == FLAG_UNSUPPORTED) {
        words_add(options->nvcc_flags, word);
        options->has_unapplied_flags = true;
    }
}

static void append_flags_with_role(GString *text, NvccFlagRole role, const char *title) {
    constexpr size_t LINE_WIDTH = 96;
    size_t line_start = text->len;
    g_string_append_printf(text, "- **%s:**", title);
    for (const NvccFlag *flag = flags; flag->long_name; flag++) {
        if (flag->role != role)
            continue;
        if (text->len - line_start + strlen(flag->short_name) > LINE_WIDTH) {
            line_start = text->len + 1;
            g_string_append(text, "\n ");
        }
        g_string_append_printf(text, " `-%s`", flag->short_name);
    }
    g_string_append_c(text, '\n');
}

char *describe_nvcc_flags(void) {
    GString *text = g_string_new(nullptr);
    append_flags_with_role(text, FLAG_DROPPED, "Ignored, since they change no output");
    append_flags_with_role(text, FLAG_UNSUPPORTED, "Compiled by the nvcc pipeline");
    append_flags_with_role(text, FLAG_DRIVER, "Passed to nvcc itself");
    return g_string_free(text, false);
}

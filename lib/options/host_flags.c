#include "options/host_flags.h"

const char *const include_path_variables[] = {"CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH",
                                              nullptr};

static const char *const directory_flags[] = {"-I", "-isystem", "-iquote", "-idirafter", nullptr};

bool host_flag_takes_value(const char *word) {
    static const char *const flags[] = {"-D",        "-U",        "-include", "-imacros",
                                        "-isysroot", "--sysroot", "--param",  nullptr};
    return g_strv_contains(flags, word) || g_strv_contains(directory_flags, word);
}

char *join_host_flag(const char *flag, const char *value) {
    return g_strconcat(flag, value && flag[1] == '-' ? "=" : "", value, nullptr);
}

bool is_include_directory_flag(const char *flag) {
    return has_any_prefix(flag, directory_flags);
}

const char *include_flag_folder(const char *flag) {
    const char *const *prefix = directory_flags;
    while (!g_str_has_prefix(flag, *prefix))
        prefix++;
    return flag + strlen(*prefix);
}

#include "cache/key.h"

#include "cache/fingerprint.h"

static const struct {
    const char *name;
    Stage settings;
} steps[STEP_KINDS] = {
    [STEP_DEVICE] = {"device", STAGE_DEVICE},
    [STEP_HOST] = {"host", STAGE_HOST},
    [STEP_INTERFACE] = {"interface", STAGE_DEVICE},
    [STEP_LINK] = {"link", STAGE_LINK},
    [STEP_OPTIMIZE] = {"optimize", STAGE_OPTIMIZE},
    [STEP_PTX] = {"ptx", STAGE_PTX},
    [STEP_CUBIN] = {"cubin", STAGE_CUBIN},
    [STEP_FATBIN] = {"fatbin", STAGE_FATBIN},
    [STEP_HOST_OBJECT] = {"host-object", STAGE_HOST},
    [STEP_NVCC] = {"nvcc", STAGE_NONE},
    [STEP_NVCC_COMMAND] = {"nvcc-command", STAGE_NONE},
};

const char *step_name(StepKind kind) {
    return steps[kind].name;
}

static Stamp add_file(Key *key, const char *path) {
    const Stamp stamp = stamp_of(path);
    words_add(key->files, path);
    g_array_append_val(key->stamps, stamp);
    return stamp;
}

void key_add_bytes(Key *key, const char *what, GBytes *bytes) {
    key->is_sound &= bytes != NULL;
    words_addf(key->ingredients, "%s=%s", what, bytes ? digest_of_bytes(bytes).hex : "");
}

void key_add_input(Key *key, const char *what, const char *path) {
    add_file(key, path);
    // A pipe can be read only once.
    g_autoptr(GBytes) contents = is_file(path) ? try_read_file(path) : NULL;
    key_add_bytes(key, what, contents);
}

void key_add_tool(Key *key, const char *what, const char *path) {
    const Stamp stamp = add_file(key, path);
    const Fingerprint *tool = stamp.inode ? fingerprint_file(key->options, path, &stamp) : NULL;
    key->is_sound &= tool || !stamp.inode;
    words_addf(key->ingredients, "%s=%s", what, tool ? tool->digest.hex : "");
}

static bool is_for_arch(const char *device_macro_setting, const Arch *arch) {
    g_autofree char *prefix = g_strconcat("=", arch->name, ":", nullptr);
    return starts_with(strchr(device_macro_setting, '='), prefix);
}

// Any setting may name a file for a child process to read, such as a sanitizer's ignore list.
static void add_setting(Key *key, const char *setting) {
    static const char *const placed[] = {
        "--cuda-path=",     "--clang=",     "--libdevice=",   "--ptxas=",
        "--gcc-dir=",       "--cache-dir=", "--include-dir=", "--architectures=",
        "--read-first=",    "--tuning=",    "--nvcc-flag=",   "--nvcc=",
        "--host-compiler=", "--frontend=",  "--arch-list=",   NULL};
    const bool is_macro = starts_with(setting, "--macro=");
    if (has_any_prefix(setting, placed) || (is_macro && key->kind == STEP_HOST_OBJECT))
        return;
    if (starts_with(setting, "--device-macro=") && !is_for_arch(setting, key->arch))
        return;
    const char *map = strstr(setting, "-prefix-map=");
    const char *value = strrchr(setting, '=');
    if (map && !is_macro)
        words_addf(key->ingredients, "%.*s-prefix-map=<folder>%s", (int)(map - setting), setting,
                   strchrnul(strchr(map, '=') + 1, '='));
    else
        words_add(key->ingredients, setting);
    if (value && !map && !is_macro && is_file(value + 1))
        key_add_input(key, value + 1, value + 1);
}

Key key_new(const Options *options, StepKind kind, const Arch *arch, const char *path) {
    Key key = {options,
               kind,
               arch,
               path,
               words_new(),
               words_new(),
               g_array_new(FALSE, FALSE, sizeof(Stamp)),
               true};
    words_addf(key.ingredients, "the step=%s", step_name(kind));
    words_addf(key.ingredients, "the architecture=%s", arch ? arch->name : "");
    key_add_tool(&key, "the tool", "/proc/self/exe");
    g_autoptr(GPtrArray) settings = options_for_stage(options, steps[kind].settings);
    for (guint i = 0; i < settings->len; i++)
        add_setting(&key, word_at(settings, i));
    return key;
}

bool key_still_holds(const Key *key) {
    for (guint i = 0; i < key->files->len; i++)
        if (!has_stamp(word_at(key->files, i), &g_array_index(key->stamps, Stamp, i)))
            return false;
    return key->is_sound;
}

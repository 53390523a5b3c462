#include "driver/nvcc_command.h"

#include "driver/dumps.h"

bool is_cuda_source(const Options *command, const char *input) {
    return command->language ? g_str_equal(command->language, "cu")
                             : g_str_has_suffix(input, ".cu");
}

guint count_cuda_sources(const Options *command) {
    guint count = 0;
    for (guint i = 0; i < command->inputs->len; i++)
        count += is_cuda_source(command, word_at(command->inputs, i));
    return count;
}

static char *replace_suffix(const char *path, const char *suffix) {
    const char *dot = strrchr(path, '.');
    const size_t stem_length = dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path);
    return g_strdup_printf("%.*s.%s", (int)stem_length, path, suffix);
}

static char *in_output_directory(const Options *command, const char *name) {
    return command->output_dir ? g_strconcat(command->output_dir, "/", name, nullptr)
                               : g_strdup(name);
}

static char *get_default_output(const Options *command, const char *source) {
    g_autofree char *name = g_path_get_basename(source);
    return command->phase ? in_output_directory(command, replace_suffix(name, command->phase))
                          : g_strdup("a.out");
}

// CMake's name for an object holds its target and its source, and is the same in every checkout.
static const char *get_object_id(const char *source, const char *object) {
    return strstr(object, "CMakeFiles/") && !g_path_is_absolute(object)
               ? object
               : g_strconcat(source, "\n", object, nullptr);
}

// nvcc names an object as the target whatever the phase, and puts -odir before any target.
static void set_depfile_names(Options *options, const Options *command, const char *source) {
    g_autofree char *name = g_path_get_basename(source);
    const char *target = command->depfile_target ? command->depfile_target : command->output;
    options->depfile_target =
        in_output_directory(command, target ? target : replace_suffix(name, "o"));
    if (command->wants_depfile && !command->depfile)
        options->depfile = replace_suffix(options->output, "d");
}

Options get_options_for_source(const Options *command, guint index) {
    const char *source = word_at(command->inputs, index);
    const char *result = command->output ? command->output : get_default_output(command, source);
    const bool is_stream = g_str_equal(result, "-") || starts_with(result, "/dev/");
    Options options = *command;
    if (!command->dump_dir)
        options.dump_dir =
            g_strconcat(is_stream ? get_default_output(command, source) : result, ".gpu", nullptr);
    options.dump_name = command->dump_name ? command->dump_name : g_path_get_basename(source);
    for (guint i = 0; i < index && !command->phase; i++)
        if (g_str_equal(g_path_get_basename(word_at(command->inputs, i)), options.dump_name))
            options.dump_name = g_strdup_printf("%u/%s", index, options.dump_name);
    options.phase = command->phase ? command->phase : "o";
    options.output = command->phase ? result : dump_path(&options, nullptr, "o");
    options.id = command->id ? command->id : get_object_id(source, options.output);
    set_depfile_names(&options, command, source);
    return options;
}

Words *take_own_settings(Words *arguments) {
    static const char *const names[] = {"--tuning",    "--backend",   "--block-size",
                                        "--overrides", "--frontend",  "--dump-dir",
                                        "--dump-name", "--cache-dir", "--clang"};
    Words *settings = words_new();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        for (const char *value; (value = take_option(arguments, names[i]));)
            words_add(settings, names[i], value);
    for (guint i = arguments->len; i-- > 0;)
        if (g_str_equal(word_at(arguments, i), "--show-commands"))
            g_ptr_array_add(settings, g_ptr_array_steal_index(arguments, i));
    return settings;
}

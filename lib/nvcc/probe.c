#include "nvcc/probe.h"

#include "cache/entry.h"
#include "support/file.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

constexpr int MAX_WRAPPER_DEPTH = 8;
constexpr size_t MAX_WRAPPER_BYTES = 4096;

// Returns the program that a script of comments, assignments and one command runs; else null.
static char *find_wrapped_program(const char *script) {
    static const char pattern[] =
        "\\A(?:\\h*(?:#.*|(?:export\\h+)?\\w+=([^\\s`;&|<>(]*))?\\h*\\n)*+"
        "\\h*(?:exec\\h+)?(?:env\\h+)?(?:\\w+=(?1)\\h+)*"
        "(?<quote>[\"']?)(?<program>[\\w/.+-]+)\\k<quote>(?:\\h+(?1))*+\\s*\\z";
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    // With another PATH, a name may stand for another program.
    return !strstr(script, " PATH=") && !strstr(script, "\nPATH=") &&
                   g_regex_match(regex, script, 0, &match)
               ? g_match_info_fetch_named(match, "program")
               : nullptr;
}

// Adds the value of each variable that the script expands.
static void add_script_variables(Words *state, const char *script) {
    for (const char *at = script; (at = strchr(at, '$'));) {
        at += 1 + (at[1] == '{');
        g_autofree char *name = g_strndup(at, identifier_length(at));
        if (g_getenv(name))
            words_addf(state, "%s=%s", name, g_getenv(name));
    }
}

// `files` gets each program on the way, and `state` what else its behaviour depends on.
static bool follow_wrappers(Words *files, Words *state, const char *program, int depth) {
    g_autofree char *path = g_find_program_in_path(program);
    const int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    char start[MAX_WRAPPER_BYTES + 1] = {};
    const ssize_t size = read(descriptor, start, MAX_WRAPPER_BYTES);
    close(descriptor);
    words_add(files, path);
    if (starts_with(start, ELFMAG))
        return true;
    add_script_variables(state, start);
    g_autofree char *wrapped =
        size < (ssize_t)MAX_WRAPPER_BYTES ? find_wrapped_program(start) : nullptr;
    return wrapped && depth < MAX_WRAPPER_DEPTH &&
           follow_wrappers(files, state, wrapped, depth + 1);
}

bool add_program_files(Words *files, const char *program) {
    g_autoptr(GPtrArray) unused_state = words_new();
    return follow_wrappers(files, unused_state, program, 0);
}

// nvcc reads the profile beside it. A link to a compiler cache, or to gpu-nvcc, runs another
// program of the link's name on PATH.
static bool add_related_files(Words *files, Words *state, const char *executable) {
    static const char *const launchers[] = {"ccache", "sccache", "distcc", "gpu-nvcc", nullptr};
    g_autofree char *real = realpath(executable, nullptr);
    g_autofree char *name = g_path_get_basename(executable);
    if (!real)
        return false;
    g_ptr_array_add(files, g_canonicalize_filename("../nvcc.profile", real));
    if (!g_strv_contains(launchers, strrchr(real, '/') + 1))
        return true;
    bool is_complete = !g_strv_contains(launchers, name);
    g_auto(GStrv) directories = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", -1);
    for (char **directory = directories; *directory; directory++) {
        g_autofree char *path = g_build_filename(*directory, name, nullptr);
        is_complete &= !is_file(path) || follow_wrappers(files, state, path, 0);
    }
    return is_complete;
}

static bool add_program_state(Words *state, const char *program) {
    g_autoptr(GPtrArray) files = words_new();
    if (!follow_wrappers(files, state, program, 0))
        return false;
    const bool is_complete = add_related_files(files, state, word_at(files, files->len - 1));
    for (guint i = 0; i < files->len; i++)
        g_ptr_array_add(state, file_stamp(word_at(files, i)));
    return is_complete;
}

// Those of GCC and clang, and those that nvcc's profile extends, such as INCLUDES and PTXAS_FLAGS.
static void add_environment(Words *components) {
    static const char *const parts[] = {"NVCC", "CUDA",    "CICC",   "NVVM",     "_FLAGS",
                                        "PATH", "INCLUDE", "GCC",    "COMPILER", "CCC_",
                                        "LANG", "LC_",     "LIBRAR", "compiler-"};
    for (char **variable = environ; *variable; variable++)
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
            if (memmem(*variable, strcspn(*variable, "="), parts[i], strlen(parts[i])))
                words_add(components, *variable);
}

// -arch=native and -march=native ask the hardware, and a cache may be shared between machines.
static bool queries_hardware(const Words *command) {
    for (guint i = 0; i < command->len; i++)
        if (strstr(word_at(command, i), "=native"))
            return true;
    return false;
}

// Returns null if the subprogram's state cannot be determined.
static char *digest_subprogram(FindSubprogram *find_subprogram, const char *output) {
    const char *program = find_subprogram ? find_subprogram(output) : nullptr;
    g_autoptr(GPtrArray) state = words_new();
    return !program || add_program_state(state, program) ? g_strdup(digest_of_words(state).hex)
                                                         : nullptr;
}

Outcome run_probe(const Options *options, const Words *command, FindSubprogram *find_subprogram) {
    g_autoptr(GPtrArray) components = words_copy(command);
    add_environment(components);
    if (queries_hardware(components) || !add_program_state(components, word_at(command, 0)))
        return run_command(command);
    const Digest key = digest_of_words(components);
    const Entry entry = entry_read(options, TIER_LOCAL, &key, "probe");
    if (entry.body &&
        g_strcmp0(entry.notes, digest_subprogram(find_subprogram, bytes_text(entry.body))) == 0)
        return (Outcome){.messages = (char *)bytes_text(entry.body)};
    const Outcome outcome = run_command(command);
    const bool is_answer =
        !outcome.failure || (words_contain(command, "-###") && !outcome.was_killed);
    const char *state = is_answer ? digest_subprogram(find_subprogram, outcome.messages) : nullptr;
    if (state)
        entry_write(options, TIER_LOCAL, &key, "probe",
                    &(Entry){text_bytes(outcome.messages), state});
    return outcome;
}

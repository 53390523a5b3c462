#include "clang/depfile.h"

#include "cache/places.h"
#include "options/host_flags.h"
#include "support/file.h"

static void parse_rule(Words *files, const char *text) {
    g_autoptr(GString) name = g_string_new(NULL);
    for (const char *at = strchrnul(text, ':'); *at;) {
        at++;
        const bool escaped =
            (at[0] == '\\' && (at[1] == ' ' || at[1] == '#')) || (at[0] == '$' && at[1] == '$');
        if (escaped || (*at && !g_ascii_isspace(*at) && !(at[0] == '\\' && at[1] == '\n'))) {
            at += escaped;
            const size_t rest = strcspn(at + 1, " \t\r\n\v\f\\$");
            g_string_append_len(name, at, (gssize)rest + 1);
            at += rest;
        } else if (name->len) {
            words_add(files, name->str);
            g_string_truncate(name, 0);
        }
    }
}

void depfile_read(Words *files, const char *path) {
    g_autoptr(GBytes) rule = read_file(path);
    parse_rule(files, bytes_text(rule));
}

static void append_escaped(GString *text, const char *path) {
    for (size_t plain = 0; path[plain = strcspn(path, " #$")]; path += plain + 1) {
        g_string_append_len(text, path, (gssize)plain);
        g_string_append_c(text, path[plain] == '$' ? '$' : '\\');
        g_string_append_c(text, path[plain]);
    }
    g_string_append(text, path);
}

// A header counts as the project's if an -I directory holds it, even inside a system directory.
static bool is_system_header(const Options *options, const Places *toolchain, const char *path) {
    bool is_system = anchor_of(toolchain->anchors, path) >= 0 &&
                     (guint)anchor_of(toolchain->anchors, path) < toolchain->toolchain_size;
    for (guint i = 0; i < options->include_dirs->len; i++) {
        const char *flag = word_at(options->include_dirs, i);
        g_autofree char *directory = g_build_filename(include_flag_folder(flag), "/", nullptr);
        if (starts_with(path, directory) &&
            (starts_with(flag, "-I") || starts_with(flag, "-iquote")))
            return false;
        is_system |= starts_with(path, directory);
    }
    return is_system;
}

static Words *without_system_headers(const Options *options, const Words *files) {
    g_autoptr(GPtrArray) no_flags = words_new();
    const Places toolchain = places_of(options, nullptr, no_flags);
    g_autofree char *source_directory = g_path_get_dirname(word_at(files, 0));
    Words *kept = words_new();
    for (guint i = 0; i < files->len; i++)
        if (i == 0 || starts_with(word_at(files, i), source_directory) ||
            !is_system_header(options, &toolchain, word_at(files, i)))
            words_add(kept, word_at(files, i));
    return kept;
}

void depfile_write(const Options *options, const Words *files) {
    if (!options->depfile)
        return;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) rule = g_string_new(NULL);
    g_autoptr(GString) phony_rules = g_string_new("\n");
    if (options->omits_system_dependencies && files->len)
        files = without_system_headers(options, files);
    if (options->is_target_verbatim)
        g_string_append(rule, options->depfile_target);
    else
        append_escaped(rule, options->depfile_target ? options->depfile_target : options->output);
    g_string_append_c(rule, ':');
    for (guint i = 0; i < files->len; i++) {
        if (!g_hash_table_add(seen, files->pdata[i]))
            continue;
        g_string_append(rule, " \\\n  ");
        append_escaped(rule, word_at(files, i));
        if (options->phony_dependencies && i > 0) {
            append_escaped(phony_rules, word_at(files, i));
            g_string_append(phony_rules, ":\n");
        }
    }
    write_text_output(options->depfile, g_string_append(rule, phony_rules->str)->str);
}

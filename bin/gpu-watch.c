#include "clang/depfile.h"
#include "support/fail.h"
#include "support/file.h"
#include "support/goptions.h"
#include "support/tool.h"
#include "watch/changes.h"

#include <stdio.h>

static char *help(void) {
    return g_strdup(
        "Usage: gpu-watch -o STAMP [OPTION...] [FOLDER...]\n"
        "Renews STAMP after a change that a build tool would miss: a file replaced by one with an\n"
        "old date, or a new header that may hide another. Looks at the sources and headers in and\n"
        "below each FOLDER, and remembers them in STAMP.files.\n"
        "  --list FILE      more folders, one on each line\n"
        "  --file FILE      also look at this file, such as a program\n"
        "  --system FOLDER  headers that a new one could hide\n"
        "  --skip FOLDER    do not look here\n"
        "  --log FILE       Ninja's log, for the last build's time and its outputs\n"
        "  --depfile FILE   write a depfile that has the check run in every build\n"
        "@FILE gives more arguments, quoted as in a shell. --help and --version do as they say.\n");
}

typedef struct {
    char *stamp, *log, *depfile;
    char **folders, **lists, **files, **system, **skipped;
} Request;

static Request parse_request(const Words *arguments) {
    Request request = {0};
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &request.stamp},
        {"log", 0, 0, G_OPTION_ARG_FILENAME, &request.log},
        {"depfile", 0, 0, G_OPTION_ARG_FILENAME, &request.depfile},
        {"list", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request.lists},
        {"file", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request.files},
        {"system", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request.system},
        {"skip", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request.skipped},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request.folders},
        {0}};
    parse_goptions(arguments, entries, NULL);
    if (!request.stamp)
        misuse("name the stamp with -o");
    return request;
}

static Words *full_paths(char **paths) {
    Words *full = words_new();
    for (; paths && *paths; paths++)
        words_add(full, **paths ? g_canonicalize_filename(*paths, NULL) : NULL);
    return full;
}

static Listing look(const Request *request) {
    Listing listing = listing_new();
    Words *folders = full_paths(request->folders);
    for (char **list = request->lists; list && *list; list++)
        words_extend(folders, full_paths(g_strsplit(read_text(*list), "\n", -1)));
    listing_add_trees(&listing, folders, full_paths(request->skipped));
    const Words *files = full_paths(request->files);
    for (guint i = 0; i < files->len; i++)
        listing_add_file(&listing, word_at(files, i));
    return listing;
}

// cp -p changes no mtime, so only a missing input makes the build tool run the check in time.
static void write_depfile(const Request *request) {
    g_autoptr(GPtrArray) inputs = words_new();
    words_addf(inputs, "%s.always", request->stamp);
    depfile_write(&(Options){.output = request->stamp, .depfile = request->depfile}, inputs);
}

static bool must_renew(const Request *request, const char *record, const Listing *listing) {
    GHashTable *files = listing->files;
    const History history = {files_load(record),
                             stamp_of(record).modified,
                             stamp_of(request->log ? request->log : record).modified,
                             full_paths(request->system),
                             listing->generated_directories,
                             request->log};
    if (!history.files)
        return true;
    const char *change = find_unseen_change(&history, files);
    if (change)
        printf("%s, so the steps that could read it run again.\n", change);
    keep_missing_files(&history, files);
    return change || !is_file(request->stamp);
}

int main(G_GNUC_UNUSED int argc, char **argv) {
    const Request request = parse_request(tool_start("gpu-watch", help, argv));
    const Listing listing = look(&request);
    const char *record = g_strconcat(request.stamp, ".files", NULL);
    // The stamp comes first, so that an interruption cannot lose the change.
    if (must_renew(&request, record, &listing))
        write_text_output(request.stamp, g_strdup_printf("%ld\n", g_get_real_time()));
    files_save(record, listing.files);
    if (request.depfile)
        write_depfile(&request);
    return 0;
}

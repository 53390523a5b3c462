#include "driver/source_errors.h"

#include "dialect/repair.h"
#include "driver/fallback.h"
#include "driver/nvcc_runner.h"
#include "frontend/parse.h"
#include "support/file.h"

constexpr int CUDAFE_ERROR_STATUS = 2;

// Names that start with two underscores may be built into nvcc.
static const char error_pattern[] = "^(\\S.*?):(\\d+):\\d+: error: (?:(?:use of undeclared "
                                    "identifier|unknown type name|no member named) "
                                    "'((?!_[_A-Z])\\w+)'|(expected ';' (?:after|at end of) ))?";

typedef struct {
    const char *path;
    long line;
} SourceLine;

// Calls `visit` for each line of preprocessed text that is no line marker, until it returns false.
static bool visit_lines(const char *text, bool (*visit)(SourceLine, const char *, size_t, void *),
                        void *context) {
    SourceLine position = {"", 0};
    for (const char *line = text, *end = nullptr; *line; line = end + (*end == '\n')) {
        end = strchrnul(line, '\n');
        char *name = nullptr;
        const long number = starts_with(line, "# ") ? strtol(line + 2, &name, 10) : 0;
        if (name && starts_with(name, " \""))
            position = (SourceLine){name + 2, number - 1};
        else if (!visit(position, line, (size_t)(end - line), context))
            return false;
        position.line++;
    }
    return true;
}

typedef struct {
    const char *identifier;     // empty for a missing semicolon
    GPtrArray *errors;          // "<file name>:<line>", for each error about the identifier
    const char *error_position; // of the first of those, in the preprocessed text
} ErrorSearch;

static char *format_position(const char *path, size_t path_length, long line) {
    const char *slash = memrchr(path, '/', path_length);
    const char *name = slash ? slash + 1 : path;
    return g_strdup_printf("%.*s:%ld", (int)(path + path_length - name), name, line);
}

static bool has_identifier(const char *line, size_t length, const char *identifier) {
    const char *end = line + length;
    for (const char *at = line;
         (at = memmem(at, (size_t)(end - at), identifier, strlen(identifier))); at++)
        if ((at == line || !is_identifier_character(at[-1])) &&
            !is_identifier_character(at[strlen(identifier)]))
            return true;
    return false;
}

// An identifier that stands only where clang finds it undeclared has no declaration under nvcc
// either. A missing semicolon is certain on a line that nvcc reads too, and that has none of its
// extensions.
static bool check_line(SourceLine position, const char *line, size_t length, void *context) {
    ErrorSearch *search = context;
    if (length == 0 || (*search->identifier && !has_identifier(line, length, search->identifier)))
        return true;
    g_autofree char *name =
        format_position(position.path, strcspn(position.path, "\""), position.line);
    const bool is_error_line = words_contain(search->errors, name);
    const char *use = *search->identifier
                          ? memmem(line, length, search->identifier, strlen(search->identifier))
                          : line + length;
    const bool is_certain =
        *search->identifier || (!memmem(line, length, "__", 2) && line[length - 1] != ';');
    if (is_error_line && is_certain && !search->error_position)
        search->error_position = use;
    return is_error_line || !*search->identifier;
}

// Returns false if clang's first error is of no kind that can be proved.
static bool read_errors(const char *messages, ErrorSearch *search) {
    g_autoptr(GRegex) regex =
        g_regex_new(error_pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    for (g_regex_match(regex, messages, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, nullptr)) {
        g_auto(GStrv) groups = g_match_info_fetch_all(match);
        const char *identifier = groups[3];
        if (!search->identifier && !identifier)
            return false;
        if (!search->identifier ||
            (*search->identifier && g_strcmp0(identifier, search->identifier) == 0))
            g_ptr_array_add(search->errors,
                            format_position(groups[1], strlen(groups[1]), whole_number(groups[2])));
        search->identifier = search->identifier ? search->identifier : g_strdup(identifier);
    }
    return search->identifier != nullptr;
}

static struct {
    const Options *(*read_options)(const void *context);
    const void *context;
    bool is_done;
    GMutex lock;
} checker;

// nvcc parses a template's body only when it is instantiated.
static bool is_error_proved(const char *text, const char *diagnostics, ErrorSearch *search) {
    if (!visit_lines(text, check_line, search) || !search->error_position)
        return false;
    const char *first_error = strstr(diagnostics, ": error: ");
    const char *next_error = strstr(first_error + 1, ": error: ");
    const char *instantiation = strstr(first_error, ": note: in instantiation of ");
    return (instantiation && (!next_error || instantiation < next_error)) ||
           !is_in_template_body(text, search->error_position);
}

// `side` is HOST_SIDE or an architecture.
static bool is_proved_by_preprocessor(const NvccPlan *plan, const char *side, const char *source,
                                      const Options *options, const char *diagnostics) {
    ErrorSearch search = {.errors = words_new()};
    if (!read_errors(diagnostics, &search))
        return false;
    g_autofree char *goal = g_strconcat(side, PREPROCESSED_SUFFIX, nullptr);
    g_autoptr(GPtrArray) dependencies = words_new();
    const NvccRun run = run_nvcc_plan(plan, goal, source, options, dependencies);
    g_autoptr(GBytes) text = run.files ? get_archived_file(run.files, goal) : nullptr;
    return text && is_error_proved(bytes_text(text), diagnostics, &search);
}

// The host side's front end parses device code too, and is the faster one. If nvcc accepts the
// source and the fallback follows, the cache has this run.
static void check_source_errors(const Compile *compile, const char *diagnostics) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&checker.lock);
    if (compile->is_c || checker.is_done)
        return;
    checker.is_done = true;
    const Options *options = checker.read_options(checker.context);
    const NvccPlan plan = read_nvcc_plan(options);
    if (plan.obstacle || plan.is_rejected)
        return;
    const bool has_host_side = find_command(&plan, NVCC_CUDAFE) != nullptr;
    const char *side = has_host_side ? HOST_SIDE : compile->arch.name;
    if (is_proved_by_preprocessor(&plan, side, compile->source, options, diagnostics))
        fail_compilation(options, compile->source, has_host_side ? CUDAFE_ERROR_STATUS : 1,
                         diagnostics);
    g_autoptr(GPtrArray) dependencies = words_new();
    const char *goal = has_host_side ? HOST_SIDE : g_strconcat(side, "/ptx", nullptr);
    const NvccRun run = run_nvcc_plan(&plan, goal, compile->source, options, dependencies);
    if (!run.files && !is_host_compiler_rejected(&run))
        fail_compilation(options, compile->source, run.exit_status, run.messages->str);
}

void enable_source_error_check(const Options *(*read_nvcc_options)(const void *context),
                               const void *context) {
    checker.read_options = read_nvcc_options;
    checker.context = context;
    set_source_error_check(check_source_errors);
}

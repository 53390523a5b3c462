#include "driver/edge.h"

#include "cache/race_check.h"
#include "clang/depfile.h"
#include "driver/fallback.h"
#include "driver/fallback_files.h"
#include "driver/nvcc_pipeline.h"
#include "driver/source_errors.h"
#include "frontend/frontend.h"
#include "interface/from_image.h"
#include "nvcc/configuration.h"
#include "support/fail.h"
#include "support/file.h"
#include "support/messages.h"
#include "support/tool.h"

#include <unistd.h>

static bool is_parse(const Edge *edge) {
    return edge->kind == STEP_DEVICE || edge->kind == STEP_HOST || edge->kind == STEP_INTERFACE;
}

static void write_edge_output(const Options *options, GBytes *result, const Words *dependencies) {
    depfile_write(options, dependencies);
    // Ninja would take such an mtime for the unchanged output's, and overlook edits until that day.
    if (race_check_saw_future_date() && is_file(options->output))
        unlink(options->output);
    write_output(options->output, result);
}

static void run_own_stage(const void *context) {
    const Edge *edge = context;
    g_autoptr(GPtrArray) dependencies = words_new();
    write_edge_output(edge->options, edge->run_stage(edge->options, dependencies), dependencies);
    const bool is_pinned = edge->is_pinned && find_origin(edge->options, edge->options->output);
    record_output_status(edge->options->output, is_pinned ? OUTPUT_PINNED : OUTPUT_STAGED, nullptr);
}

static Words *make_origin_arguments(const Options *options) {
    Words *arguments = words_new();
    words_addf(arguments, "@%s.all.rsp", options->flags_stem);
    words_add(arguments, "--flags-stem", options->flags_stem, options->id ? "--id" : nullptr,
              options->id);
    words_add(arguments, word_at(options->inputs, 0));
    return arguments;
}

// Returns the arguments that compile the edge's source with nvcc; null if it must not be.
static Words *get_origin_arguments(const Edge *edge) {
    const Options *options = edge->options;
    const bool is_allowed =
        (allows_fallback(options) || uses_nvcc_frontend(options)) && !edge->is_pinned;
    if (is_parse(edge)) {
        const bool is_cuda = edge->kind == STEP_HOST ||
                             source_kind(word_at(options->inputs, 0), options) == SOURCE_CUDA;
        Words *arguments =
            is_allowed && is_cuda && options->flags_stem ? make_origin_arguments(options) : nullptr;
        if (edge->kind == STEP_DEVICE)
            write_origin(options, options->output, arguments);
        return arguments;
    }
    // The host object needs nothing from nvcc, since the step that embeds the fatbin takes over.
    Words *arguments = is_allowed && edge->kind == STEP_HOST_OBJECT ? words_new() : nullptr;
    g_autofree char *origin = is_allowed ? find_origin(options, options->output) : nullptr;
    if (origin && !is_source_pinned(options->output))
        words_addf(arguments = words_new(), "@%s", origin);
    return arguments;
}

static const Options *read_origin_options(const void *context) {
    const Edge *edge = context;
    g_autoptr(GPtrArray) origin_arguments = get_origin_arguments(edge);
    Words *arguments = words_new();
    add_expanded_arguments(arguments, (char **)origin_arguments->pdata);
    words_add(arguments, "-o", edge->options->output);
    Options *options = options_parse(arguments);
    // A device-only source has no id, and need not compile for the host.
    options->phase = options->id ? "o" : "fatbin";
    configure_from_nvcc(options);
    return options;
}

static char *get_nvcc_goal(const Edge *edge) {
    if (edge->kind == STEP_HOST)
        return g_strdup(HOST_SIDE);
    return g_strconcat(arch_parse(edge->options->arch).name,
                       edge->kind == STEP_CUBIN ? "/cubin" : "/ptx", nullptr);
}

// A source with a host side is reported, with nvcc's warnings, by the step that makes its object.
static void substitute_nvcc_output(const Edge *edge, const Attempt *rejection) {
    const Options *options = read_origin_options(edge);
    const char *source = word_at(options->inputs, 0);
    const char *output = edge->options->output;
    const char *goal = get_nvcc_goal(edge);
    const char *cause = uses_nvcc_frontend(options) ? "" : describe_rejection(rejection);
    g_autoptr(GPtrArray) dependencies = words_new();
    g_autoptr(GString) warnings = g_string_new(nullptr);
    hold_messages(warnings);
    GBytes *dump =
        compile_dump_with_nvcc(source, options, goal, *cause ? rejection : nullptr, dependencies);
    hold_messages(nullptr);
    words_extend(dependencies, rejection->input_files);
    words_addf(dependencies, "%s.all.rsp", options->flags_stem);
    if (edge->kind == STEP_DEVICE || edge->kind == STEP_HOST) {
        depfile_write(edge->options, dependencies);
        write_placeholder(output, cause);
    } else if (edge->kind == STEP_INTERFACE) {
        const Image image = read_ptx(source, bytes_text(dump));
        write_edge_output(edge->options,
                          text_bytes(json_dumps(interface_from_image(&image), JSON_COMPACT)),
                          dependencies);
    } else {
        record_output_status(output, OUTPUT_FROM_NVCC, cause);
        write_edge_output(edge->options, dump, dependencies);
        if (!options->id && *cause && claim_report(options, source))
            print_fallback_line(source, cause);
        print_once(options->id ? "" : warnings->str);
    }
}

// Returns the rejection that precedes any attempt at the stage, if there is one.
static Attempt find_earlier_rejection(const Edge *edge) {
    const Options *options = edge->options;
    const char *input = word_at(options->inputs, 0);
    if (is_parse(edge) && options->unsupported)
        return reject_unsupported_flag(options);
    const bool is_for_nvcc =
        is_parse(edge) && uses_nvcc_frontend(options) && options->flags_stem &&
        (edge->kind == STEP_HOST || source_kind(input, options) == SOURCE_CUDA);
    const char *cause = is_for_nvcc ? "" : read_placeholder(input);
    return (Attempt){cause != nullptr,
                     g_strdup_printf("%s: error: %s\n", g_get_prgname(), cause ? cause : ""),
                     words_new()};
}

void run_edge(const Edge *edge) {
    const Options *options = edge->options;
    g_autoptr(GPtrArray) origin_arguments = get_origin_arguments(edge);
    Attempt attempt = find_earlier_rejection(edge);
    if (!origin_arguments && attempt.is_rejected)
        fail("%s needs nvcc, which this step cannot use: %s. Correct the source or its flags, or "
             "allow "
             "the fallback: GPU_FRONTEND auto, without GPU_STAGES_STRICT, bitcode libraries, block "
             "sizes and overrides.",
             word_at(options->inputs, 0), describe_rejection(&attempt));
    if (!origin_arguments) {
        run_own_stage(edge);
        return;
    }
    enable_source_error_check(read_origin_options, edge);
    if (!attempt.is_rejected)
        attempt = attempt_in_child(run_own_stage, edge);
    if (!attempt.is_rejected)
        return;
    if (edge->kind == STEP_LINK || edge->kind == STEP_OPTIMIZE || edge->kind == STEP_HOST_OBJECT)
        write_placeholder(options->output, describe_rejection(&attempt));
    else
        substitute_nvcc_output(edge, &attempt);
}

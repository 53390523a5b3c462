#include "inspect/call_graph.h"
#include "inspect/instruction_names.h"
#include "inspect/numbering.h"
#include "inspect/objects.h"
#include "inspect/origin.h"
#include "inspect/rules.h"
#include "inspect/text.h"
#include "inspect/verdicts.h"
#include "support/fail.h"
#include "support/file.h"

typedef struct {
    Baseline baseline;
    GArray *verdicts;
    Lister lister;
    Words *changes;   // a line for each kernel that changed and passed
    guint unmeasured; // kernels without a cubin
} Check;

static Words *add_verdict(Check *check, Verdict verdict) {
    verdict.faults = words_new();
    g_array_append_val(check->verdicts, verdict);
    return verdict.faults;
}

static char *test_name(const char *label, const char *arch) {
    return printable(g_strdup_printf("%s [%s]", label, arch));
}

static void judge_kernel(Check *check, const Kernel *kernel) {
    const Dump *dump = kernel->dump;
    g_autofree char *key = key_of(kernel);
    Entry *entry = g_hash_table_lookup(check->baseline.by_key, key);
    const Place in_baseline = {check->baseline.path, entry ? entry->line : 1};
    Words *faults = add_verdict(check, (Verdict){kernel_title(kernel), dump->label,
                                                 test_name(kernel->label, dump->arch.name),
                                                 kernel->place.file ? kernel->place : in_baseline});
    if (entry) {
        entry->was_found = true;
        g_autofree char *change = compare_with_entry(faults, &check->baseline, entry, kernel);
        if (change && !faults->len)
            words_addf(check->changes, "%s: %s", kernel_title(kernel), change);
    } else if (!kernel->is_function || check->baseline.build_type) {
        words_add(faults, "is new: the baseline does not have it");
    }
    check->unmeasured += !dump->files[SASS];
    apply_rules(faults, &check->baseline, kernel, &check->lister);
}

static void judge_missing_kernels(Check *check) {
    for (guint i = 0; i < check->baseline.entries->len; i++) {
        const Entry *entry = check->baseline.entries->pdata[i];
        if (entry->was_found)
            continue;
        const Verdict verdict = {
            printable(g_strdup_printf("%s (%s, %s)", entry->label, entry->source, entry->arch)),
            printable(entry->source),
            test_name(entry->label, entry->arch),
            {check->baseline.path, entry->line}};
        if (entry->is_function)
            words_addf(check->changes, "%s: inlined or removed", verdict.title);
        else
            words_add(add_verdict(check, verdict), "is missing: the dumps do not have it");
    }
}

// A rule that checks nothing, as after a rename or a typo, must not look as if it held.
static char *find_rule_error(const Rule *rule) {
    g_autofree char *unknown = rule->instruction && !rule->was_matched
                                   ? find_unknown_instruction_part(rule->instruction)
                                   : nullptr;
    if (unknown)
        return g_strdup_printf("%s names no instruction, since '%s' is unknown in %s; write PTX as "
                               "ld.local, and SASS as LDG.128",
                               rule->instruction, unknown,
                               g_ascii_isupper(*rule->instruction) ? "SASS" : "PTX");
    return rule->was_applied || rule->kind == TOLERANCE
               ? nullptr
               : g_strdup("this rule covers no kernel that it can check; correct or remove it");
}

static void judge_rules(Check *check) {
    for (guint i = 0; i < check->baseline.rules->len; i++) {
        const Rule *rule = check->baseline.rules->pdata[i];
        const Place place = {check->baseline.path, rule->line};
        g_autofree char *error = find_rule_error(rule);
        if (error)
            words_add(
                add_verdict(check, (Verdict){place_text(place), "rules", place_text(place), place}),
                error);
    }
}

// Without a cubin, the PTX is the code.
static void digest_ptx(Check *check, const GPtrArray *kernels) {
    for (guint i = 0; i < kernels->len; i++) {
        Kernel *kernel = kernels->pdata[i];
        if (kernel->dump->files[SASS] || !kernel->dump->files[PTX])
            continue;
        g_autoptr(GPtrArray) listing = list_kernel(&check->lister, kernel, PTX);
        g_autofree char *text = renumbered_text(listing, PTX);
        kernel->code = digest_of_text(text);
    }
}

static Baseline open_baseline(const Request *request) {
    const char *path = request->baseline;
    g_autoptr(GBytes) contents = try_read_file(path);
    const bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    if (request->update && (!exists || (contents && g_bytes_get_size(contents) == 0)))
        return default_baseline(path);
    if (!exists)
        fail("the baseline %s does not exist; make it with --update, or in CMake by building "
             "<target>-accept",
             path);
    return read_baseline(path);
}

static GPtrArray *read_current_kernels(const Request *request) {
    const GPtrArray *dumps = find_current_dumps(request->paths, request->object_list);
    Request with_functions = *request;
    with_functions.includes_functions = true;
    GPtrArray *kernels = read_kernels(dumps, &with_functions);
    if (kernels->len == 0)
        fail("%s holds no %s, so there is nothing to check; build first",
             word_at(request->paths, 0), dumps->len ? "kernel" : "dumps");
    resolve_calls(kernels);
    return kernels;
}

static void append_changes(GString *out, const Words *changes) {
    if (changes->len)
        g_string_append_printf(out,
                               "%u kernel%s changed without getting worse. A 'pin' rule fails "
                               "on any change.\n",
                               changes->len, plural(changes->len));
    for (guint i = 0; i < changes->len; i++)
        g_string_append_printf(out, "  %s\n", word_at(changes, i));
}

static void append_extracted_objects(GString *out, const GPtrArray *kernels) {
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < kernels->len; i++) {
        char *object = ((const Kernel *)kernels->pdata[i])->dump->object;
        if (object && g_hash_table_add(named, object))
            g_string_append_printf(
                out, "The dumps of %s are stale or absent, so its own code was checked.\n",
                printable(short_path(object)));
    }
}

static void append_summary(GString *out, const Check *check, const GPtrArray *kernels) {
    const guint failures = count_failures(check->verdicts);
    guint function_count = 0;
    for (guint i = 0; i < kernels->len; i++)
        function_count += ((const Kernel *)kernels->pdata[i])->is_function;
    const guint kernel_count = kernels->len - function_count;
    append_changes(out, check->changes);
    append_extracted_objects(out, kernels);
    if (check->unmeasured)
        g_string_append_printf(out, "%u kernel%s had no cubin, and so no figures to check.\n",
                               check->unmeasured, plural(check->unmeasured));
    if (function_count && !check->baseline.build_type)
        g_string_append(out,
                        "The baseline records no device function; update it to compare them.\n");
    g_string_append_printf(out, "%s: %u kernel%s", failures ? "FAILED" : "Passed", kernel_count,
                           plural(kernel_count));
    if (function_count)
        g_string_append_printf(out, " and %u device function%s", function_count,
                               plural(function_count));
    g_string_append_printf(out, " checked against %s", short_path(check->baseline.path));
    g_string_append_printf(out, failures ? ", %u failure%s.\n" : ".\n", failures, plural(failures));
}

static void append_findings(GString *out, const Check *check, const GPtrArray *kernels,
                            const Request *request) {
    append_failures(out, check->verdicts);
    if (request->github || g_strcmp0(g_getenv("GITHUB_ACTIONS"), "true") == 0)
        append_github_annotations(out, check->verdicts);
    append_summary(out, check, kernels);
    if (count_failures(check->verdicts) && !request->update)
        g_string_append(out, "To accept changes, run with --update, or in CMake build "
                             "<target>-accept. Budgets and instruction rules hold even then.\n");
}

static void note_toolchain_change(Check *check, const GPtrArray *kernels, GString *out) {
    const char *change = toolchain_change(check->baseline.toolchain, toolchain_of(kernels));
    if (!change)
        return;
    g_string_append_printf(out, "%s\n", change);
    for (guint i = 0; i < check->verdicts->len; i++) {
        Words *faults = g_array_index(check->verdicts, Verdict, i).faults;
        words_add(faults, faults->len ? "(the toolchain changed)" : NULL);
    }
}

static const char *get_build_type(const Request *request) {
    const char *type =
        request->build_type ? request->build_type : find_build_type(word_at(request->paths, 0));
    if (!type)
        return UNKNOWN_BUILD_TYPE;
    return *type ? type : "None";
}

static bool has_debug_info(const GPtrArray *kernels) {
    for (guint i = 0; i < kernels->len; i++)
        if (((const Kernel *)kernels->pdata[i])->dump->has_debug_info)
            return true;
    return false;
}

static void note_build_change(const Baseline *baseline, const char *build_type,
                              const GPtrArray *kernels, GString *out) {
    const char *old_type = baseline->build_type;
    if (old_type && !g_str_equal(old_type, UNKNOWN_BUILD_TYPE) &&
        !g_str_equal(build_type, UNKNOWN_BUILD_TYPE) &&
        g_ascii_strcasecmp(old_type, build_type) != 0)
        g_string_append_printf(
            out, "The baseline is from another build type: %s, and this build is %s.\n",
            printable(old_type), build_type);
    if (old_type && baseline->has_debug_info != has_debug_info(kernels))
        g_string_append_printf(
            out, "The baseline is from another build type: %s -G, unlike this build.\n",
            baseline->has_debug_info ? "with" : "without");
}

bool check_command(const Request *request, GString *out) {
    if (!request->baseline)
        misuse("name the baseline with --baseline FILE");
    if (request->junit)
        claim_output(request->junit);
    Check check = {open_baseline(request), g_array_new(FALSE, FALSE, sizeof(Verdict)),
                   .changes = words_new()};
    GPtrArray *kernels = read_current_kernels(request);
    g_autoptr(GPtrArray) by_dump = g_ptr_array_copy(kernels, NULL, NULL);
    g_ptr_array_sort(by_dump, compare_by_dump);
    digest_ptx(&check, by_dump);
    const char *build_type = get_build_type(request);
    if (request->update) {
        check.baseline.build_type = build_type;
        check.baseline.has_debug_info = has_debug_info(kernels);
        write_baseline(&check.baseline, kernels);
        check.baseline = read_baseline(request->baseline);
        g_string_append_printf(out, "Updated %s.\n", short_path(request->baseline));
    }
    check.lister.sass.wanted = kernels_under_sass_rules(&check.baseline, by_dump);
    for (guint i = 0; i < by_dump->len; i++)
        judge_kernel(&check, by_dump->pdata[i]);
    note_toolchain_change(&check, kernels, out);
    note_build_change(&check.baseline, build_type, kernels, out);
    judge_missing_kernels(&check);
    judge_rules(&check);
    append_findings(out, &check, kernels, request);
    if (request->junit)
        write_junit(request->junit, check.verdicts);
    return count_failures(check.verdicts) == 0;
}

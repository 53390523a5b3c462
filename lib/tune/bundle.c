#include "tune/bundle.h"

#include "frontend/tuned.h"
#include "nvcc/configuration.h"
#include "pack/kernel_name.h"
#include "recipes/tuning_file.h"
#include "support/digest.h"
#include "support/fail.h"
#include "support/file.h"
#include "support/tool.h"
#include "toolchain/toolchain.h"
#include "tune/candidate_build.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

typedef struct {
    const BundleRequest *request;
    Workshop *workshop;
    GPtrArray *variants;   // VariantBuild, by search, with each default first
    GPtrArray *candidates; // CandidateBuild, likewise
    GHashTable *files;     // the paths that the plan names
} Builder;

static char *bundle_path(const Builder *builder, const char *name) {
    return g_build_filename(builder->request->folder, name, NULL);
}

// The cache lies beside the bundle, which is to be copied.
static Options *options_with(const Builder *builder, const Words *flags, const char *origin) {
    g_autoptr(GPtrArray) arguments = words_new();
    words_addf(arguments, "--cache-dir=%s",
               g_canonicalize_filename(bundle_path(builder, "../gpu-stages-cache"), NULL));
    words_extend(arguments, flags);
    words_extend(arguments, builder->request->flags);
    words_add(arguments, "--architectures", arch_short_name(&builder->request->arch));
    Options *options = options_parse(arguments);
    if (options->inputs->len || options->tuning || options->device_debug || options->frontend)
        fail("%s: the flags of a search cannot hold a file, -G, --tuning or --frontend", origin);
    configure_from_nvcc(options);
    return options;
}

static Options *with_macros(const Options *common, const Words *macros) {
    Options *options = with_own_macros(common);
    for (guint i = 0; i < macros->len; i++)
        define_tuned_macro(options, word_at(macros, i));
    return options;
}

static void add_variants(Builder *builder, const Search *search) {
    Options *common = options_with(builder, search->flags, search->origin);
    resolve_ptx_version(common);
    for (guint i = 0; i < search->variants->len; i++) {
        const Variant *variant = &g_array_index(search->variants, Variant, i);
        const char *subject = g_strconcat(search->origin, variant->macros->len ? " with " : "",
                                          words_quote(variant->macros, " "), NULL);
        const VariantBuild build = {
            search, variant, {builder->workshop, with_macros(common, variant->macros), subject}};
        g_ptr_array_add(builder->variants, g_memdup2(&build, sizeof build));
    }
}

static bool is_default_variant(const VariantBuild *build) {
    return build->variant == &g_array_index(build->search->variants, Variant, 0);
}

static void report_skipped(const Search *search, const char *label, const char *reason,
                           bool is_default) {
    if (is_default)
        fail("%s: the default build fails: %s; put values that work first", search->origin, reason);
    printf("%s: skipped %s: %s\n", search->study.name, label, reason);
}

static void claim(GHashTable *owners, const VariantBuild *build, const char *thing) {
    const Search *search = build->search;
    char *key = g_strconcat(g_canonicalize_filename(search->source_path, NULL), " ", thing, NULL);
    const Search *other = g_hash_table_lookup(owners, key);
    if (other)
        fail("%s and [%s] both tune %s in %s, and only one winner can apply; keep one",
             search->origin, other->study.name, thing, search->source_path);
    g_hash_table_insert(owners, key, (void *)search);
}

static void claim_kernel_and_macros(GHashTable *owners, const VariantBuild *build) {
    claim(owners, build, kernel_name_of(build->symbol).signature);
    const Words *macros = build->variant->macros;
    for (guint i = 0; i < macros->len; i++)
        claim(owners, build, g_strconcat("the macro ", macro_name(word_at(macros, i)), NULL));
}

static void add_candidates(Builder *builder) {
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    const VariantBuild *by_default = NULL;
    for (guint i = 0; i < builder->variants->len; i++) {
        const VariantBuild *build = builder->variants->pdata[i];
        if (build->linked.skipped) {
            report_skipped(build->search, words_quote(build->variant->macros, " "),
                           build->linked.skipped, is_default_variant(build));
            continue;
        }
        if (is_default_variant(build))
            claim_kernel_and_macros(owners, by_default = build);
        require_others_unchanged(build, by_default);
        for (guint j = 0; j < build->search->recipes->len; j++)
            g_ptr_array_add(builder->candidates,
                            candidate_build_new(build, word_at(build->search->recipes, j)));
    }
}

static const char *add_file(Builder *builder, GBytes *contents, const char *suffix) {
    char *name = g_strconcat("files/", digest_of_bytes(contents).hex, suffix, NULL);
    char *path = bundle_path(builder, name);
    write_output(path, contents);
    g_hash_table_add(builder->files, path);
    return name;
}

static void add_input_files(Builder *builder, const Search *search) {
    for (guint i = 0; i < search->study.fields->len; i++) {
        Field *field = &g_array_index(search->study.fields, Field, i);
        if (!field->file)
            continue;
        g_autoptr(GBytes) contents = read_file(field->file);
        if (g_bytes_get_size(contents) != field_bytes(field))
            fail("%s: %s needs %zu bytes, but %s has %zu", search->origin, field->name,
                 field_bytes(field), field->file, g_bytes_get_size(contents));
        field->file = add_file(builder, contents, ".bin");
    }
}

// Takes the search's builds from `*next` on.
static Study collect_study(Builder *builder, const Search *search, guint *next) {
    Study study = search->study;
    study.candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    g_autoptr(GHashTable) codes = g_hash_table_new(g_str_hash, g_str_equal);
    guint repeats = 0;
    const CandidateBuild *plain = NULL;
    for (const guint first = *next; *next < builder->candidates->len; ++*next) {
        CandidateBuild *build = builder->candidates->pdata[*next];
        if (build->variant->search != search)
            break;
        plain = plain && plain->variant == build->variant ? plain : build;
        keep_block_sizes(build, plain, &builder->request->arch);
        if (build->cubin.skipped) {
            report_skipped(search, candidate_label(&build->candidate), build->cubin.skipped,
                           *next == first);
        } else if (g_hash_table_add(codes, machine_code_key(build))) {
            build->candidate.cubin = add_file(builder, build->cubin.bytes, ".cubin");
            g_array_append_val(study.candidates, build->candidate);
        } else {
            repeats++;
        }
        if (*next == first)
            resolve_variables(build);
    }
    printf("%s: %u to measure, and %u more with the same code\n", study.name, study.candidates->len,
           repeats);
    return study;
}

static void add_program(const Builder *builder) {
    g_autoptr(GPtrArray) none = words_new();
    const char *source = installed_path("share/gpu-stages/templates/tune/checks.c");
    const Options *given = options_with(builder, none, builder->request->spec);
    Options *plain = options_parse(none);
    plain->cuda_path = given->cuda_path;
    plain->clang = given->clang;
    plain->libdevice = given->libdevice;
    plain->ptxas = given->ptxas;
    plain->cache_dir = given->cache_dir;
    const Order order = {builder->workshop, plain, source};
    write_output(bundle_path(builder, CHECKS_FILE),
                 make_cubin(&order, make_linked(&order, source, none).bytes).bytes);
    const char *program = bundle_path(builder, "run");
    write_output(program, read_file(installed_path("bin/gpu-tune-run")));
    if (chmod(program, S_IRWXU | S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH) != 0)
        fail("cannot make %s executable: %s", program, g_strerror(errno));
}

static void remove_leftovers(const Builder *builder) {
    g_autoptr(GPtrArray) paths = list_folder(bundle_path(builder, "files"));
    for (guint i = 0; i < paths->len; i++)
        if (!g_hash_table_contains(builder->files, word_at(paths, i)))
            remove_tree(word_at(paths, i));
    remove_tree(bundle_path(builder, "work"));
}

// Parts of a bundle are removed and replaced, so it must not be a folder of the user's.
static void take_folder(const Builder *builder) {
    const char *folder = builder->request->folder;
    const char *sign = bundle_path(builder, ".gpu-tune");
    g_autoptr(GPtrArray) contents = list_folder(folder);
    if (contents->len && !is_file(sign) && !is_file(bundle_path(builder, CHECKS_FILE)))
        fail("%s is neither empty nor a bundle; name a new folder", folder);
    write_text_output(sign, "");
    remove(bundle_path(builder, PLAN_FILE));
}

static char *result_name_for(const char *spec) {
    char *name = g_utf8_make_valid(g_path_get_basename(spec), -1);
    char *dot = strrchr(name, '.');
    return g_strdup_printf("%.*s.tuning", (int)(dot ? dot - name : G_MAXINT), name);
}

void build_bundle(const BundleRequest *request) {
    const GArray *searches = spec_read(request->spec, &request->arch);
    Builder builder = {request, NULL, g_ptr_array_new(), g_ptr_array_new(),
                       g_hash_table_new(g_str_hash, g_str_equal)};
    take_folder(&builder);
    builder.workshop = workshop_new(g_canonicalize_filename(bundle_path(&builder, "work"), NULL),
                                    &request->arch, request->launcher, request->jobs);
    for (guint i = 0; i < searches->len; i++) {
        add_input_files(&builder, &g_array_index(searches, Search, i));
        add_variants(&builder, &g_array_index(searches, Search, i));
    }
    workshop_run_all(builder.workshop, "parsing", builder.variants, build_variant);
    add_candidates(&builder);
    workshop_run_all(builder.workshop, "building", builder.candidates, build_candidate);
    const Plan plan = {request->arch.name, result_name_for(request->spec),
                       g_array_new(FALSE, FALSE, sizeof(Study))};
    for (guint i = 0, next = 0; i < searches->len; i++) {
        const Study study = collect_study(&builder, &g_array_index(searches, Search, i), &next);
        g_array_append_val(plan.studies, study);
    }
    add_program(&builder);
    remove_leftovers(&builder);
    plan_write(bundle_path(&builder, PLAN_FILE), &plan);
}

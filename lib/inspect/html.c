// The page gets its data as JSON in script elements, which it parses only when it needs them:
//
//   report     as --json gives it
//   plots      {"of": [each kernel's index in "plots"], "plots": [{axis: [[x, percent]...]}]}
//   code-<n>   the nth kernel's {stage: [[text, file, line]...] or a reason for having none}
//   file-<n>   {"path", "lines"} of the nth source file
#include "inspect/html.h"

#include "inspect/json.h"
#include "inspect/listing.h"
#include "support/file.h"
#include "support/tool.h"

enum { USUAL_LISTING_LIMIT = 200, LARGE_REPORT = 2000, LONGEST_LISTING = 20000 };

// Inside JSON a < can only be in a string, where its escape means the same but ends no element.
static void append_data(GString *out, const char *id, const GString *json) {
    g_string_append_printf(out, "<script type=\"application/json\" id=\"%s\">", id);
    for (const char *at = json->str; *at;) {
        const size_t length = strcspn(at, "<");
        g_string_append_len(out, at, (gssize)length);
        g_string_append(out, at[length] ? "\\u003c" : "");
        at += length + (at[length] != '\0');
    }
    g_string_append(out, "</script>\n");
}

static void append_value(GString *out, const char *kind, guint number, json_t *value) {
    g_autoptr(GString) json = g_string_new(NULL);
    g_autofree char *id = g_strdup_printf("%s-%u", kind, number);
    append_json(json, value);
    append_data(out, id, json);
}

// Varies one field of the launch, and keeps the points at which the occupancy steps.
static json_t *json_curve(Launch *launch, gint64 *field, gint64 first, gint64 last, gint64 step) {
    json_t *points = json_array();
    const gint64 own = *field;
    Occupancy occupancy;
    gint64 previous = UNKNOWN;
    for (*field = first; *field <= last && occupancy_of(launch, &occupancy); *field += step) {
        if (occupancy.percent != previous || *field + step > last)
            json_array_append_new(
                points, json_pack("[II]", (json_int_t)*field, (json_int_t)occupancy.percent));
        previous = occupancy.percent;
    }
    *field = own;
    return points;
}

static json_t *json_plots(Launch launch) {
    const gint64 most_shared = shared_bytes_per_sm(launch.arch) - 1024;
    json_t *plots = json_pack("{sI}", "shared_in_use", (json_int_t)launch.shared_bytes);
    json_object_set_new(
        plots, "block_size",
        json_curve(&launch, &launch.block_size, WARP_SIZE, MOST_THREADS, WARP_SIZE));
    json_object_set_new(plots, "registers", json_curve(&launch, &launch.registers, 1, 249, 8));
    json_object_set_new(plots, "shared_bytes",
                        json_curve(&launch, &launch.shared_bytes, 0, most_shared, 1024));
    return plots;
}

// Kernels with the same needs share their plots.
static void append_plots(GString *out, const GPtrArray *kernels) {
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) json = g_string_new("{\"plots\":[null");
    json_t *of = json_array();
    for (guint i = 0; i < kernels->len; i++) {
        const Kernel *kernel = kernels->pdata[i];
        const Launch *launch = &kernel->launch;
        g_autofree char *key =
            g_strdup_printf("%d %ld %ld %ld %ld", launch->arch, launch->block_size,
                            launch->registers, launch->shared_bytes, launch->barriers);
        if (kernel->limit && !g_hash_table_contains(numbers, key)) {
            g_hash_table_insert(numbers, g_strdup(key),
                                GUINT_TO_POINTER(g_hash_table_size(numbers) + 1));
            append_json(g_string_append_c(json, ','), json_plots(*launch));
        }
        json_array_append_new(of,
                              json_integer(GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key))));
    }
    append_json(g_string_append(json, "],\"of\":"), of);
    append_data(out, "plots", g_string_append_c(json, '}'));
}

typedef struct {
    GString *out;
    Lister lister;
    GHashTable *file_numbers; // of each SourceText that is on the page, from 1
    const char *last_path;    // saves looking a file up for each line
    guint last_number;
} Page;

// Puts the file on the page the first time. 0 if it cannot be read.
static guint file_number(Page *page, const Dump *dump, const char *path) {
    SourceText *source = source_text_of(dump, path);
    if (source && !g_hash_table_contains(page->file_numbers, source)) {
        json_t *lines = json_array();
        for (guint i = 0; i < source->line_count; i++)
            json_array_append_new(lines, json_text(source->lines[i]));
        const guint number = g_hash_table_size(page->file_numbers) + 1;
        g_hash_table_insert(page->file_numbers, source, GUINT_TO_POINTER(number));
        append_value(
            page->out, "file", number,
            json_pack("{so so}", "path", json_text(short_path(source->path)), "lines", lines));
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(page->file_numbers, source));
}

static json_t *json_line(Page *page, const Dump *dump, const char *text, Place place) {
    if (place.file != page->last_path)
        page->last_number = file_number(page, dump, place.file);
    page->last_path = place.file;
    return place.file ? json_pack("[oii]", json_text(text), page->last_number, place.line)
                      : json_pack("[o]", json_text(text));
}

static json_t *json_listing(Page *page, const Kernel *kernel, DumpStage stage) {
    if (!kernel->dump->files[stage])
        return json_string("The dumps do not have this stage.");
    if (stage == SASS && !find_nvdisasm())
        return json_sprintf("%s.", nvdisasm_advice);
    g_autoptr(GPtrArray) listing = list_kernel(&page->lister, kernel, stage);
    json_t *lines = json_array();
    for (guint i = 0; i < MIN(listing->len, LONGEST_LISTING); i++)
        json_array_append_new(lines, json_line(page, kernel->dump, line_at(listing, i)->text,
                                               line_at(listing, i)->place));
    if (listing->len > LONGEST_LISTING)
        json_array_append_new(lines, json_pack("[s]", "... 'gpu-inspect show' has the rest."));
    return lines;
}

static void append_code(Page *page, const Kernel *kernel, guint number) {
    page->last_path = NULL;
    json_t *code = json_pack("{so}", "start", json_line(page, kernel->dump, "", kernel->place));
    for (DumpStage stage = OPTIMIZED; stage < DUMP_STAGE_COUNT; stage++)
        json_object_set_new(code, stage_name(stage), json_listing(page, kernel, stage));
    append_value(page->out, "code", number, code);
}

static int compare_by_need(const void *left, const void *right) {
    static const Figure signs[] = {SPILL_BYTES, STACK_BYTES, REGISTERS};
    const gint64 *a = (*(Kernel *const *)left)->figures;
    const gint64 *b = (*(Kernel *const *)right)->figures;
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (a[signs[i]] != b[signs[i]])
            return a[signs[i]] < b[signs[i]] ? 1 : -1;
    return 0;
}

// Listings are most of the page's size and cost, so those kernels get them that need a look most.
static void append_listings(GString *out, const GPtrArray *kernels, guint limit) {
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (guint i = 0; i < kernels->len; i++) {
        g_hash_table_insert(numbers, kernels->pdata[i], GUINT_TO_POINTER(i));
        g_ptr_array_add(chosen, kernels->pdata[i]);
    }
    g_ptr_array_sort(chosen, compare_by_need);
    g_ptr_array_set_size(chosen, (gint)MIN(chosen->len, limit));
    g_ptr_array_sort(chosen, compare_by_dump);
    Page page = {out, {.sass.wanted = chosen}, g_hash_table_new(NULL, NULL)};
    for (guint i = 0; i < chosen->len; i++)
        append_code(&page, chosen->pdata[i],
                    GPOINTER_TO_UINT(g_hash_table_lookup(numbers, chosen->pdata[i])));
}

// Disassembling costs far more than all else, so a large report keeps to the kernels that spill.
static guint usual_listing_limit(const GPtrArray *kernels) {
    guint count = 0;
    for (guint i = 0; i < kernels->len; i++)
        count += kernels->len <= LARGE_REPORT ||
                 ((const Kernel *)kernels->pdata[i])->figures[SPILL_BYTES] > 0;
    return MIN(count, USUAL_LISTING_LIMIT);
}

static char *read_template(const char *name) {
    return read_text(installed_path(g_strconcat("share/gpu-stages/templates/report/", name, NULL)));
}

void append_html_report(GString *out, const GPtrArray *kernels, const Request *request) {
    g_autoptr(GString) page = g_string_new(read_template("report.html"));
    g_string_replace(page, "/* report.css */", read_template("report.css"), 1);
    g_string_replace(page, "/* report.js */", read_template("report.js"), 1);
    g_auto(GStrv) halves = g_strsplit(page->str, "<!-- data -->\n", 2);
    g_string_append(out, halves[0]);
    append_json_report(g_string_truncate(page, 0), kernels);
    append_data(out, "report", page);
    append_plots(out, kernels);
    append_listings(out, kernels,
                    request->limit < 0 ? usual_listing_limit(kernels) : (guint)request->limit);
    g_string_append(out, halves[1]);
}

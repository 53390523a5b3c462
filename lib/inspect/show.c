#include "inspect/listing.h"
#include "inspect/text.h"
#include "support/fail.h"

static const char *comment_mark(DumpStage stage) {
    return stage < PTX ? ";" : "//";
}

static void append_source_line(GString *out, const Dump *dump, Place place, DumpStage stage) {
    g_autofree char *where = place_text(place);
    g_autofree char *source = g_strstrip(printable(source_line_at(dump, place)));
    g_string_append_printf(out, "%s %s%s%s\n", comment_mark(stage), where, *source ? ": " : "",
                           source);
}

static void append_kernel(GString *out, Lister *lister, const Kernel *kernel, DumpStage stage) {
    g_autoptr(GPtrArray) listing = list_kernel(lister, kernel, stage);
    if (listing->len == 0)
        fail("%s has no %s stage. A -virtual architecture ends at PTX, and what nvcc built has no "
             "IR; choose another with --stage or --arch",
             kernel_title(kernel), stage_name(stage));
    g_string_append_printf(out, "%s%s %s, %s\n", out->len ? "\n" : "", comment_mark(stage),
                           kernel_title(kernel), stage_name(stage));
    Place last = {0};
    for (guint i = 0; i < listing->len; i++) {
        const Line *line = line_at(listing, i);
        if (line->place.line && (line->place.line != last.line || line->place.file != last.file))
            append_source_line(out, kernel->dump, last = line->place, stage);
        g_autofree char *text = printable(line->text);
        g_string_append_printf(out, "%s\n", text);
    }
}

bool show_command(const Request *request, GString *out) {
    if (!request->kernel)
        misuse("name the kernel to show with --kernel");
    const DumpStage stage = stage_named(request->stage ? request->stage : "ptx");
    GPtrArray *kernels = read_kernels(find_dumps(request->paths), request);
    g_ptr_array_sort(kernels, compare_by_dump);
    Lister lister = {.sass.wanted = kernels};
    for (guint i = 0; i < kernels->len; i++) {
        const Kernel *kernel = kernels->pdata[i];
        const bool lacks_default = !request->stage && !kernel->dump->files[stage];
        append_kernel(out, &lister, kernel, lacks_default ? last_stage(kernel->dump, SASS) : stage);
    }
    return true;
}

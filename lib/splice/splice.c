#include "splice/splice.h"

#include "splice/link.h"
#include "support/cores.h"
#include "support/elf_view.h"
#include "support/file.h"
#include "support/parallel.h"

// In bytes of PTX. ptxas takes about 2 ms for each KiB, and 10 ms to start. Large parts are cut
// even while no core is spare, since one may be soon.
enum { SMALL_PART = 12 << 10, LARGE_PART = 192 << 10, LEAST_WORTH_CUTTING = 48 << 10 };

static GBytes *refuse(const char *obstacle) {
    show_progress("ptxas must take the whole file, for %s", obstacle);
    return NULL;
}

static bool has_tested_flags(const Options *options) {
    static const char *const tested[] = {
        "-O",
        "--opt-level",
        "-maxrregcount",
        "--maxrregcount",
        "-dlcm",
        "--def-load-cache",
        "-w",
        "--disable-warnings",
        "--warn",
        "-Werror",
        "-m64",
        "--fmad",
        "--generate-line-info",
        NULL,
    };
    for (guint i = 0; i < options->ptxas_flags->len; i++)
        if (*word_at(options->ptxas_flags, i) == '-' &&
            !has_any_prefix(word_at(options->ptxas_flags, i), tested))
            return false;
    return true;
}

// Up to sm_90, ptxas 12.9 gives its version in the ELF header. Otherwise it is in a note.
static bool is_from_tested_ptxas(GBytes *cubin) {
    static const char *const releases[] = {"release 12.9,", "release 13.0,", "release 13.1,",
                                           "release 13.2,", "release 13.3,"};
    ElfView elf;
    if (!cubin || !elf_view_open(&elf, cubin))
        return false;
    const size_t note = elf_view_find(&elf, ".note.nv.tkinfo");
    for (size_t i = 0; note && i < G_N_ELEMENTS(releases); i++)
        if (memmem(elf_view_contents(&elf, note), elf.sections[note].sh_size, releases[i],
                   strlen(releases[i])))
            return true;
    return elf.header->e_version == 129;
}

// The layout is undocumented, so it is trusted only where tested. `sample` may be NULL.
static const char *untested_setting(const Assembly *job, const PtxModule *ptx, GBytes *sample) {
    static const guint8 architectures[] = {70, 75, 80, 86, 87, 89, 90, 100, 103, 120, 121};
    if (job->options->relocatable || job->options->device_debug)
        return "relocatable or debuggable code";
    if (!memchr(architectures, job->arch->number, sizeof architectures))
        return "its architecture";
    if (!sample)
        sample = assemble_quietly(job, text_bytes(ptx->common->str));
    return is_from_tested_ptxas(sample) ? NULL : "its version";
}

typedef struct {
    const Assembly *job;
    const PtxModule *ptx;
    Origin *origins;      // of each kernel; those without lines are still to be assembled
    GArray *pieces;       // Piece: the previous cubin, if any of it is kept, and then the parts
    int kept;             // kernels
    const char *obstacle; // atomic
    Store *store;         // for the parts' cubins, or NULL
} Plan;

static Piece *piece_at(const Plan *plan, guint index) {
    return &g_array_index(plan->pieces, Piece, index);
}

static Plan plan_new(const Assembly *job, const PtxModule *ptx) {
    return (Plan){job, ptx, g_new0(Origin, (size_t)ptx->kernel_count),
                  g_array_new(FALSE, TRUE, sizeof(Piece))};
}

// The first kernel's run holds the module's variables, and some new run must show what is left of
// the module's needs when a kernel has gone.
static bool may_keep_first_kernel(const PtxModule *before, const PtxModule *after) {
    for (int i = 0; i < before->kernel_count; i++)
        if (find_kernel(after, before->kernels[i].name) == NO_KERNEL)
            return false;
    return find_kernel(before, after->kernels[0].name) == 0;
}

// `except` may name kernels that are not to be kept.
static void keep_kernels(Plan *plan, const Piece *previous, const Words *except) {
    const PtxModule *before = previous->ptx;
    for (int i = !may_keep_first_kernel(before, plan->ptx); i < plan->ptx->kernel_count; i++) {
        const PtxKernel *kernel = &plan->ptx->kernels[i];
        const int old = except && words_contain(except, kernel->name)
                            ? NO_KERNEL
                            : find_kernel(before, kernel->name);
        MovedLines lines;
        if (old != NO_KERNEL && match_kernels(&before->kernels[old], kernel, &lines)) {
            plan->origins[i].lines = lines;
            plan->kept++;
        }
    }
    if (plan->kept)
        g_array_append_vals(plan->pieces, previous, 1);
}

static size_t count_cores(size_t most) {
    size_t count = 1;
    while (count < most && take_spare_core())
        count++;
    for (size_t i = 1; i < count; i++)
        give_back_core();
    return count;
}

// Addresses get their slots as kernels first use them, but all the variables' by the end of the
// first kernel.
static bool settles_addresses(const PtxModule *ptx, int kernel) {
    return kernel == 0 ? ptx->kernels[0].uses_addresses : ptx->kernels[kernel].calls_first;
}

// What every part repeats must stay a small share of it.
static size_t count_parts(const PtxModule *ptx, size_t size) {
    enum { REPEATED_SHARE = 8 };
    size_t repeated = ptx->common->len;
    for (int i = 0; i < ptx->kernel_count; i++)
        if (settles_addresses(ptx, i))
            repeated += ptx->kernels[i].size;
    const size_t cores = count_cores(size / MAX(SMALL_PART, repeated));
    return MAX(cores, size / MAX(LARGE_PART, REPEATED_SHARE * repeated) / cores * cores);
}

static void cut_parts(Plan *plan) {
    size_t size = 0;
    for (int i = 0; i < plan->ptx->kernel_count; i++)
        size += plan->origins[i].lines.after ? 0 : plan->ptx->kernels[i].size;
    const size_t count = count_parts(plan->ptx, size);
    size_t done = 0;
    size_t part_end = 0;
    for (int i = 0; i < plan->ptx->kernel_count; i++) {
        if (plan->origins[i].lines.after)
            continue;
        if (done >= part_end) {
            g_array_set_size(plan->pieces, plan->pieces->len + 1);
            part_end = done + (size / count) + 1;
        }
        plan->origins[i].piece = plan->pieces->len - 1;
        done += plan->ptx->kernels[i].size;
    }
}

// A part also has the kernels that settle its addresses, or an empty one to go first.
static GBytes *part_text(const PtxModule *ptx, bool *wanted) {
    int first = NO_KERNEL;
    int last_caller = NO_KERNEL;
    for (int i = 0; i < ptx->kernel_count; i++)
        last_caller = wanted[i] && ptx->kernels[i].calls_out ? i : last_caller;
    for (int i = ptx->kernel_count; i-- > 0;) {
        wanted[i] |= settles_addresses(ptx, i) && i <= MAX(last_caller, 0);
        first = wanted[i] ? i : first;
    }
    return ptx_module_part(ptx, wanted,
                           first > 0 && ptx->kernels[first].uses_addresses
                               ? ".visible .entry gpu_stages$first()\n{\nret;\n}\n"
                               : "");
}

static GBytes *assemble_or_recall(const Plan *plan, GBytes *text) {
    if (!plan->store)
        return assemble_quietly(plan->job, text);
    g_autoptr(GPtrArray) inputs = words_copy(plan->job->options->ptxas_flags);
    words_add(inputs, digest_of_bytes(text).hex);
    const Digest key = digest_of_words(inputs);
    GBytes *cubin = store_find(plan->store, &key);
    if (!cubin && (cubin = assemble_quietly(plan->job, text)))
        store_put(plan->store, &key, cubin);
    return cubin;
}

static Piece assemble_part(const Plan *plan, guint index) {
    g_autofree bool *wanted = g_new(bool, (size_t)plan->ptx->kernel_count);
    for (int i = 0; i < plan->ptx->kernel_count; i++)
        wanted[i] = plan->origins[i].piece == index;
    GBytes *text = part_text(plan->ptx, wanted);
    return (Piece){assemble_or_recall(plan, text), ptx_module_new(bytes_text(text))};
}

static void prepare_piece(guint index, void *shared) {
    Plan *plan = shared;
    if (g_atomic_pointer_get(&plan->obstacle))
        return;
    Piece *piece = piece_at(plan, index);
    if (!piece->cubin)
        *piece = assemble_part(plan, index);
    const char *obstacle = piece->cubin && piece->ptx ? obstacle_in(piece) : "what it has to say";
    if (obstacle)
        g_atomic_pointer_set(&plan->obstacle, obstacle);
}

static bool is_kept(const Plan *plan, const PtxKernel *kernel) {
    const int place = find_kernel(plan->ptx, kernel->name);
    return place != NO_KERNEL && plan->origins[place].piece == 0;
}

// The needs of up to `most` of the previous kernels that are kept, or that are not. If ptxas
// objects, those that give the least hope.
static unsigned needs_of_previous(const Plan *plan, bool kept, int most) {
    const PtxModule *ptx = piece_at(plan, 0)->ptx;
    g_autofree bool *wanted = g_new(bool, (size_t)ptx->kernel_count);
    for (int i = 0; i < ptx->kernel_count; i++)
        wanted[i] = is_kept(plan, &ptx->kernels[i]) == kept && most-- > 0;
    GBytes *cubin = assemble_quietly(plan->job, ptx_module_part(ptx, wanted, ""));
    if (!cubin)
        return kept ? 0 : G_MAXUINT;
    return hardware_needs(cubin);
}

// The whole gets the needs of all its pieces, so none may be owed only to kernels that have gone.
static bool needs_still_hold(const Plan *plan) {
    enum { SAMPLE = 16 };
    const Piece *previous = piece_at(plan, 0);
    if (!plan->kept || plan->kept == previous->ptx->kernel_count)
        return true;
    unsigned doubtful = hardware_needs(previous->cubin);
    for (guint i = 1; i < plan->pieces->len; i++)
        doubtful &= ~hardware_needs(piece_at(plan, i)->cubin);
    if (doubtful)
        doubtful &= needs_of_previous(plan, false, G_MAXINT);
    if (doubtful && plan->kept > 2 * SAMPLE)
        doubtful &= ~needs_of_previous(plan, true, SAMPLE);
    return !doubtful;
}

static GBytes *carry_out(Plan *plan) {
    parallel_for(plan->pieces->len, prepare_piece, plan);
    if (plan->obstacle)
        return refuse(plan->obstacle);
    if (!needs_still_hold(plan))
        return refuse("instructions that a kernel no longer uses");
    for (int i = 0; i < plan->ptx->kernel_count; i++) {
        const PtxKernel *kernel = &plan->ptx->kernels[i];
        const PtxModule *part = piece_at(plan, plan->origins[i].piece)->ptx;
        if (!plan->origins[i].lines.after)
            plan->origins[i].lines =
                (MovedLines){&part->kernels[find_kernel(part, kernel->name)], kernel};
    }
    GBytes *cubin = link_cubins(plan->ptx, plan->origins, piece_at(plan, 0), plan->pieces->len,
                                &plan->obstacle);
    if (!cubin)
        return refuse(plan->obstacle);
    show_progress("spliced %d new and %d kept kernels", plan->ptx->kernel_count - plan->kept,
                  plan->kept);
    return cubin;
}

GBytes *splice_cubin(const Assembly *job, GBytes *ptx, const Previous *previous) {
    if (!previous->ptx && g_bytes_get_size(ptx) < LEAST_WORTH_CUTTING)
        return NULL;
    const PtxModule *module = ptx_module_new(bytes_text(ptx));
    if (!module)
        return refuse("what its kernels share");
    Plan plan = plan_new(job, module);
    const Piece piece = {previous->cubin, previous->ptx ? ptx_module_new(previous->ptx) : NULL};
    if (piece.ptx && g_string_equal(piece.ptx->common, module->common))
        keep_kernels(&plan, &piece, NULL);
    cut_parts(&plan);
    if (!plan.kept && plan.pieces->len == 1)
        return NULL;
    const char *obstacle = has_tested_flags(job->options)
                               ? untested_setting(job, module, previous->cubin)
                               : "its flags";
    return obstacle ? refuse(obstacle) : carry_out(&plan);
}

GBytes *splice_kernels(const Assembly *job, GBytes *ptx, GBytes *cubin, const Words *kernels,
                       Store *store) {
    const Piece piece = {cubin, ptx_module_new(bytes_text(ptx))};
    if (!piece.ptx || untested_setting(job, piece.ptx, cubin))
        return NULL;
    Plan plan = plan_new(job, piece.ptx);
    plan.store = store;
    keep_kernels(&plan, &piece, kernels);
    cut_parts(&plan);
    return carry_out(&plan);
}

#include "inspect/disassemble.h"

#include "support/fail.h"
#include "support/parallel.h"
#include "support/process.h"
#include "toolchain/toolchain.h"

typedef struct {
    Words *command;
    Outcome outcome;
} Run;

const char nvdisasm_advice[] =
    "SASS needs nvdisasm, which is neither on PATH nor in the CUDA toolkit. Install NVIDIA's "
    "package cuda-nvdisasm-<version>, or conda-forge's cuda-nvdisasm";

const char *find_nvdisasm(void) {
    static char *found;
    if (!found && !(found = g_find_program_in_path("nvdisasm"))) {
        g_autofree char *root = find_cuda_root(&(Options){0});
        g_autofree char *path = g_build_filename(root, "bin", "nvdisasm", NULL);
        found = g_find_program_in_path(path);
    }
    return found;
}

static Words *command_for(const Dump *dump, const GPtrArray *wanted) {
    // It refuses very long lists, and a list saves nothing when it names most kernels.
    enum { LONGEST_LIST = 2000 };
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; wanted && i < wanted->len && list->len <= LONGEST_LIST; i++)
        if (((const Kernel *)wanted->pdata[i])->dump == dump)
            g_string_append_printf(list, ",%u", ((const Kernel *)wanted->pdata[i])->symbol_index);
    Words *command = words_new();
    words_add(command, find_nvdisasm(), "-c", "-hex", "-g");
    if (list->len && list->len <= LONGEST_LIST && !dump->is_relocatable)
        words_add(command, "-fun", list->str + 1);
    g_ptr_array_add(command, g_canonicalize_filename(dump->files[SASS], NULL));
    return command;
}

static void add_run(GPtrArray *runs, Disassembler *disassembler, const Dump *dump) {
    if (!dump->files[SASS] || g_hash_table_contains(disassembler->ahead, dump))
        return;
    Run *run = g_memdup2(&(Run){command_for(dump, disassembler->wanted)}, sizeof(Run));
    g_hash_table_insert(disassembler->ahead, (Dump *)dump, run);
    g_ptr_array_add(runs, run);
}

static void carry_out(guint index, void *runs) {
    Run *run = ((GPtrArray *)runs)->pdata[index];
    run->outcome = run_command(run->command);
}

static void run_from(Disassembler *disassembler, const Dump *first) {
    enum { MOST_AHEAD = 32 };
    const GPtrArray *wanted = disassembler->wanted;
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    add_run(runs, disassembler, first);
    bool is_ahead = false;
    for (guint i = 0; wanted && i < wanted->len && runs->len < MOST_AHEAD; i++) {
        const Dump *dump = ((const Kernel *)wanted->pdata[i])->dump;
        is_ahead |= dump == first;
        if (is_ahead)
            add_run(runs, disassembler, dump);
    }
    parallel_for(runs->len, carry_out, runs);
}

char *disassemble(Disassembler *disassembler, const Dump *dump) {
    if (!find_nvdisasm())
        fail("%s", nvdisasm_advice);
    if (!disassembler->ahead)
        disassembler->ahead = g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(disassembler->ahead, dump))
        run_from(disassembler, dump);
    g_autofree Run *run = g_hash_table_lookup(disassembler->ahead, dump);
    g_hash_table_remove(disassembler->ahead, dump);
    if (run->outcome.failure)
        report_outcome(&run->outcome, run->command, dump->files[SASS]);
    return run->outcome.messages;
}

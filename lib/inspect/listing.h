// The text of kernels at a stage, line by line, with the source line behind each.
#pragma once

#include "inspect/disassemble.h"

typedef struct {
    char *text;
    Place place;
} Line;

// One file's functions, variables and types: each an array of Line, by its name in the text.
typedef GHashTable Definitions;

// Keeps the definitions of one dump at a time, so visit kernels dump by dump.
typedef struct {
    Disassembler sass;
    const Dump *dump;
    Definitions *stages[DUMP_STAGE_COUNT];
} Lister;

// Pointers to the Lines of a kernel, then of all that it mentions. Empty if the dump lacks the
// stage. The lines last until a kernel of another dump is listed.
GPtrArray *list_kernel(Lister *lister, const Kernel *kernel, DumpStage stage);

static inline const Line *line_at(const GPtrArray *listing, guint index) {
    return listing->pdata[index];
}

// For the readers of each stage. add_line takes the text over.
GArray *add_definition(Definitions *definitions, const char *name);
void add_line(GArray *definition, char *text, Place place);
void read_ir_definitions(Definitions *definitions, const Dump *dump, DumpStage stage);
void read_ptx_definitions(Definitions *definitions, const Dump *dump);
void read_sass_definitions(Definitions *definitions, const Dump *dump, Disassembler *disassembler);

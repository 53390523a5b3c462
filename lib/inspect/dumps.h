// Finds the dumps under the paths that a user names.
#pragma once

#include "support/words.h"
#include "toolchain/arch.h"

typedef enum { CODEGEN, LINKED, OPTIMIZED, PTX, SASS, DUMP_STAGE_COUNT } DumpStage;

// The files of one source for one architecture.
typedef struct {
    char *files[DUMP_STAGE_COUNT]; // NULL for a stage that is not there
    char *source;                  // as the dump's path spells it
    char *folder;                  // what holds sm_<arch>, from the path that the user named
    char *label;                   // the source, behind the folder if another dump shares it
    char *work;   // the full path of its .gpu[/<config>] directory; NULL if there is none
    Arch arch;    // of a loose file, unknown until its kernels are read
    char *object; // the object from which the files were extracted; nullptr for a build's dumps
    bool has_placeholder[DUMP_STAGE_COUNT]; // in place of the bitcode of a source that nvcc built
    // Known once its kernels are read; NULL where the files do not say.
    char *compiler;  // "clang 22.1.8"
    char *assembler; // "ptxas 13.0.88"
    bool is_relocatable;
    bool has_debug_info;
} Dump;

// Fails if a path holds none. A file brings the earlier stages that lie beside it.
GPtrArray *find_dumps(const Words *paths);

// The two halves of find_dumps. A directory without dumps is no error here.
GPtrArray *search_dumps(const Words *paths);
void label_dumps(const GPtrArray *dumps);

// `stem` is an absolute path without its stage's suffix, below the directory `root`.
Dump *new_dump(const char *stem, const char *root);

// Appends the selected files, sorted. Symlinks to directories are not followed.
void add_files_below(Words *files, const char *directory, bool (*is_selected)(const char *path));

const char *stage_name(DumpStage stage);

// Also takes "ir" and "cubin". Misuse for an unknown name.
DumpStage stage_named(const char *name);

// The stage that a file's suffix names, or DUMP_STAGE_COUNT.
DumpStage stage_of_file(const char *path);

// The last stage that is there and not after `latest`, or DUMP_STAGE_COUNT.
DumpStage last_stage(const Dump *dump, DumpStage latest);

// Fails if a stage is gone while later ones remain, which is what a failed build leaves.
void require_finished(const Dump *dump);

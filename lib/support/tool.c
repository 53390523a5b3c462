#include "support/tool.h"

#include "support/fail.h"
#include "support/file.h"

#include <malloc.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { RESPONSE_FILE_DEPTH_LIMIT = 16, DEEP_RESPONSE_FILE_LIMIT = 10000 };

#ifdef __SANITIZE_ADDRESS__
// Tools leave memory to the exit.
const char *__asan_default_options(void);
const char *__asan_default_options(void) {
    return "detect_leaks=0";
}
#endif

static const char *first_response_file;

const char *get_first_response_file(void) {
    return first_response_file;
}

void add_expanded_arguments(Words *arguments, char *const *words) {
    for (; *words; words++) {
        if (**words == '@')
            add_response_file(arguments, *words + 1);
        else
            words_add(arguments, *words);
    }
}

void add_response_file(Words *arguments, const char *path) {
    static int depth;
    first_response_file = first_response_file ? first_response_file : g_strdup(path);
    if (++depth > RESPONSE_FILE_DEPTH_LIMIT)
        misuse("%s: response files nest more than %d deep; does one name itself?", path,
               RESPONSE_FILE_DEPTH_LIMIT);
    // A pack's list names one for each source, so only deeper ones count.
    static int count;
    if (depth > 2 && ++count > DEEP_RESPONSE_FILE_LIMIT)
        misuse("%s: response files name more than %d others; flatten them", path,
               DEEP_RESPONSE_FILE_LIMIT);
    g_autoptr(GPtrArray) words = words_new();
    words_add_unquoted(words, read_text(path), path);
    add_expanded_arguments(arguments, (char **)words->pdata);
    depth--;
}

// The tools, clang and ptxas would spend a tenth of their time on page faults.
static void use_huge_pages(void) {
    enum { FIRST_HEAP = 32 << 20, PAGE = 4096 };
    g_setenv("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1", FALSE);
    // That reaches only children. Here, one large request makes the heap grow at once.
    mallopt(M_MMAP_THRESHOLD, FIRST_HEAP);
    mallopt(M_TRIM_THRESHOLD, 2 * FIRST_HEAP);
    char *start = sbrk(0);
    g_free(g_malloc(FIRST_HEAP - PAGE));
    madvise(start, (size_t)((char *)sbrk(0) - start), MADV_HUGEPAGE);
}

Words *tool_start(const char *name, char *(*help)(void), char **argv) {
    g_set_prgname(name);
    use_huge_pages();
    Words *arguments = words_new();
    add_expanded_arguments(arguments, argv + 1);
    // Whatever follows nvcc's name is nvcc's.
    for (guint i = 0; i < arguments->len && !g_str_has_suffix(word_at(arguments, i), "nvcc"); i++) {
        const bool wants_help = g_str_equal(word_at(arguments, i), "--help");
        if (wants_help || g_str_equal(word_at(arguments, i), "--version")) {
            fputs(wants_help ? help() : g_strdup_printf("%s %s\n", name, GPU_STAGES_VERSION),
                  stdout);
            exit(0);
        }
    }
    return arguments;
}

const char *environment_value(const char *variable) {
    const char *value = g_getenv(variable);
    return value && *value ? value : NULL;
}

bool environment_says(const char *variable, bool by_default) {
    const char *value = environment_value(variable);
    return value ? !g_str_equal(value, "0") : by_default;
}

char *installed_path(const char *relative) {
    GError *error = NULL;
    g_autofree char *self = g_file_read_link("/proc/self/exe", &error);
    fail_on(error);
    g_autofree char *prefix = g_canonicalize_filename("../..", self);
    return g_build_filename(prefix, relative, NULL);
}

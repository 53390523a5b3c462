#include "recipes/ptx_graft.h"

#include "support/words.h"
#include "toolchain/toolchain.h"

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$"

// The next identifier at or after `*at`, which moves past it. Not an instruction's suffix.
static char *next_name(const char **at, const char *end) {
    while ((*at += strcspn(*at, NAME_CHARACTERS ".%")) < end) {
        const char *start = *at;
        const size_t length = 1 + strspn(start + 1, NAME_CHARACTERS);
        *at += length;
        if (*start != '.' && *start != '%')
            return g_strndup(start, length);
    }
    return NULL;
}

// A function's prototype comes before its body, so the table holds each name's last item.
static GHashTable *names_reached_from(const GArray *items, GQueue *pending) {
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH_PTX_ITEM(item, items) {
        if (item->name)
            g_hash_table_insert(by_name, item->name, (void *)item);
    }
    GHashTable *reached = g_hash_table_new(g_str_hash, g_str_equal);
    for (const PtxItem *item = NULL; (item = g_queue_pop_head(pending));) {
        const char *at = item->start;
        for (char *name = NULL; (name = next_name(&at, item->end)); g_free(name)) {
            PtxItem *named = g_hash_table_lookup(by_name, name);
            if (named && g_hash_table_add(reached, named->name))
                g_queue_push_tail(pending, named);
        }
    }
    return reached;
}

static GHashTable *reached_names(const GArray *items, const PtxItem *kernel) {
    GQueue pending = G_QUEUE_INIT;
    g_queue_push_tail(&pending, (PtxItem *)kernel);
    return names_reached_from(items, &pending);
}

char *ptx_cutting(const char *ptx, const char *symbol) {
    g_autoptr(GRegex) lines = g_regex_new("^\\h*\\.(loc|file)\\h.*\n|^\\h*\\.section(?s:.*)",
                                          G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *text = g_regex_replace_literal(lines, ptx, -1, 0, "", 0, NULL);
    g_autoptr(GArray) items = ptx_items(text);
    const PtxItem *kernel = find_ptx_item(items, symbol);
    if (!kernel || kernel->kind != PTX_KERNEL)
        return NULL;
    g_autoptr(GHashTable) reached = reached_names(items, kernel);
    GString *cutting = g_string_new(NULL);
    FOR_EACH_PTX_ITEM(item, items) {
        if (item->kind == PTX_HEADING || (item->name && g_hash_table_contains(reached, item->name)))
            g_string_append_len(cutting, item->start, item->end - item->start);
    }
    return g_string_free(cutting, FALSE);
}

// Whether no other kernel and no host code can tell a copy from the original.
static bool may_be_copied(const PtxItem *item) {
    static const char *const made_up[] = {"$str", "__unnamed_", "__cudart_", "__const", NULL};
    if (line_has(item->start, ".func "))
        return !starts_with(item->start, ".extern");
    return line_has(item->start, ".shared ") || has_any_prefix(item->name, made_up);
}

static int version_of(const char *ptx) {
    const char *directive = strstr(ptx, ".version ");
    return directive ? ptx_version_number(directive + strlen(".version ")) : 0;
}

static char *version_directive(int version) {
    return g_strdup_printf(".version %d.%d", version / 10, version % 10);
}

static const char *obstacle(const GArray *ours, const GArray *theirs, const char *symbol) {
    FOR_EACH_PTX_ITEM(item, theirs) {
        if (!item->name || g_str_equal(item->name, symbol) || may_be_copied(item))
            continue;
        const PtxItem *own = find_ptx_item(ours, item->name);
        if (!line_has(item->start, ".func ") &&
            (!own || own->kind != PTX_DECLARATION ||
             line_has(own->start, ".const ") != line_has(item->start, ".const ")))
            return g_strdup_printf("the two compilers keep %s differently", item->name);
    }
    return NULL;
}

static void append_renamed(GString *out, const PtxItem *item, GHashTable *copied,
                           const char *symbol) {
    const char *done = item->start;
    const char *at = item->start;
    for (char *name = NULL; (name = next_name(&at, item->end)); g_free(name)) {
        if (!g_hash_table_contains(copied, name))
            continue;
        g_string_append_len(out, done, at - done);
        g_string_append_printf(out, "$%s", symbol);
        done = at;
    }
    g_string_append_len(out, done, item->end - done);
}

static GString *scion(const GArray *ours, const GArray *theirs, const char *symbol) {
    g_autoptr(GHashTable) copied = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH_PTX_ITEM(item, theirs) {
        if (item->name && item->kind != PTX_KERNEL && may_be_copied(item))
            g_hash_table_add(copied, item->name);
    }
    GString *text = g_string_new(NULL);
    FOR_EACH_PTX_ITEM(item, theirs) {
        if (item->name && (item->kind == PTX_KERNEL || g_hash_table_contains(copied, item->name) ||
                           !find_ptx_item(ours, item->name)))
            append_renamed(text, item, copied, symbol);
    }
    return text;
}

static bool is_local_among(const PtxItem *item, GHashTable *names) {
    return item->name && g_hash_table_contains(names, item->name) &&
           has_any_prefix(item->start, (const char *const[]){".func", ".shared ", NULL});
}

// Among the names that this gives, only the kernel uses those that are local.
static GHashTable *own_names(const GArray *items, const PtxItem *kernel) {
    GHashTable *own = reached_names(items, kernel);
    GQueue others = G_QUEUE_INIT;
    bool has_locals = false;
    FOR_EACH_PTX_ITEM(item, items) {
        has_locals |= is_local_among(item, own);
        if (item != kernel && !is_local_among(item, own))
            g_queue_push_tail(&others, (PtxItem *)item);
    }
    if (!has_locals)
        g_queue_clear(&others);
    g_autoptr(GHashTable) shared = names_reached_from(items, &others);
    FOR_EACH_PTX_ITEM(item, items) {
        if (item->name && g_hash_table_contains(shared, item->name))
            g_hash_table_remove(own, item->name);
    }
    return own;
}

// What the old kernel would leave behind belongs to none, and would rule out splicing.
static void replace_kernel(GString *ptx, const GArray *items, const PtxItem *kernel,
                           const char *text) {
    g_autoptr(GHashTable) own = own_names(items, kernel);
    g_autoptr(GString) result = g_string_new(NULL);
    const char *done = ptx->str;
    FOR_EACH_PTX_ITEM(item, items) {
        if (item != kernel && !is_local_among(item, own))
            continue;
        g_string_append_len(result, done, item->start - done);
        g_string_append(result, item == kernel ? text : "");
        done = item->end;
    }
    g_string_assign(ptx, g_string_append(result, done)->str);
}

const char *ptx_graft(GString *ptx, const char *cutting, const char *symbol) {
    g_autoptr(GArray) ours = ptx_items(ptx->str);
    g_autoptr(GArray) theirs = cutting ? ptx_items(cutting) : NULL;
    const PtxItem *kernel = find_ptx_item(ours, symbol);
    if (!kernel || !theirs)
        return "the other compiler gives no kernel of that name";
    // Unless LLVM was what limited our version, it was chosen for an older driver.
    const int version = MAX(version_of(cutting), version_of(ptx->str));
    if (version > version_of(ptx->str) && version_of(ptx->str) < LLVM_PTX_VERSION)
        return "the other compiler writes a newer version of PTX";
    if (strstr(cutting, ".callprototype"))
        return "it calls functions through pointers";
    const char *reason = obstacle(ours, theirs, symbol);
    if (reason)
        return reason;
    g_autoptr(GString) text = scion(ours, theirs, symbol);
    replace_kernel(ptx, ours, kernel, text->str);
    g_string_replace(ptx, version_directive(version_of(ptx->str)), version_directive(version), 1);
    return NULL;
}

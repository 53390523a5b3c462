#include "inspect/object_images.h"

#include "inspect/text.h"
#include "pack/fatbin_reader.h"
#include "pack/image.h"
#include "pack/ptx_tokens.h"
#include "support/fail.h"
#include "support/file.h"

#include <stdlib.h>

static const FatbinImage *get_image(const ObjectImages *object, guint index) {
    return &g_array_index(object->images, FatbinImage, index);
}

// The first symbol names the source. nvcc's names its temporary file, tmpxft_*-N_STEM.cudafe1.cpp.
static char *get_source_name(const ElfView *elf, const char *path) {
    const size_t table_index = elf_view_find(elf, ".symtab");
    const Elf64_Shdr *table = &elf->sections[table_index];
    Elf64_Sym symbol = {};
    if (table_index && table->sh_size >= 2 * sizeof symbol && table->sh_link < elf->section_count)
        memcpy(&symbol, (const char *)elf_view_contents(elf, table_index) + sizeof symbol,
               sizeof symbol);
    g_autofree char *object_name = g_path_get_basename(path);
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FILE ||
        symbol.st_name >= elf->sections[table->sh_link].sh_size)
        return g_steal_pointer(&object_name);
    g_autofree char *name =
        g_strndup((const char *)elf_view_contents(elf, table->sh_link) + symbol.st_name,
                  elf->sections[table->sh_link].sh_size - symbol.st_name);
    g_autofree char *stem =
        first_group("^(?:tmpxft_\\w+-\\d+_)?(.*?)(?:\\.compute_\\w+)?\\.cudafe1\\.cpp$", name);
    g_autofree char *suffix = first_group("(\\.(?:cpp|cc|cxx))\\.o$", object_name);
    return stem ? g_strconcat(stem, suffix ? suffix : ".cu", nullptr) : g_path_get_basename(name);
}

static bool has_own_code(const ElfView *elf) {
    static const char registration[] = "__cudaRegisterFunction";
    return elf_view_find(elf, "__nv_relfatbin") ||
           memmem(elf->data, elf->size, registration, sizeof registration);
}

// Objects can be large, and most hold no device code.
static GBytes *map_file(const char *path) {
    g_autoptr(GMappedFile) file = is_file(path) ? g_mapped_file_new(path, false, nullptr) : nullptr;
    return file ? g_mapped_file_get_bytes(file) : g_bytes_new(nullptr, 0);
}

ObjectImages read_object_images(const char *path) {
    ObjectImages object = {path};
    g_autoptr(GBytes) contents = map_file(path);
    ElfView elf;
    const bool is_object = elf_view_open(&elf, contents) && elf.header->e_type == ET_REL;
    g_autoptr(GBytes) fatbin = is_object ? find_embedded_fatbin(&elf) : g_bytes_ref(contents);
    const bool has_fatbin = fatbin && has_fatbin_magic(fatbin);
    object.images =
        has_fatbin ? read_fatbin(fatbin, path) : g_array_new(false, false, sizeof(FatbinImage));
    if (is_object && has_fatbin) {
        object.source = get_source_name(&elf, path);
        object.has_own_code = has_own_code(&elf);
    }
    return object;
}

void clear_object_images(ObjectImages *object) {
    g_array_unref(object->images);
    g_free(object->source);
}

// fatbinary removes comments and white space.
static bool have_same_tokens(const char *path, const char *text, const char *other_text) {
    PtxTokens tokens = tokens_start(path, text);
    PtxTokens other = tokens_start(path, other_text);
    while (tokens.token->len > 0 && g_string_equal(tokens.token, other.token)) {
        tokens_advance(&tokens);
        tokens_advance(&other);
    }
    return tokens.token->len == 0 && other.token->len == 0;
}

static bool is_image_of(const FatbinImage *image, const Dump *dump) {
    constexpr gint64 MAX_PADDING = 7;
    const char *path = dump->files[image->kind == FATBIN_CUBIN ? SASS : PTX];
    if (!path || !image->contents)
        return false;
    const gint64 padding = (gint64)g_bytes_get_size(image->contents) - stamp_of(path).size;
    if (image->kind == FATBIN_CUBIN && (padding < 0 || padding > MAX_PADDING))
        return false;
    g_autoptr(GBytes) file = read_file(path);
    const size_t size = g_bytes_get_size(file);
    return image->kind == FATBIN_PTX
               ? have_same_tokens(path, bytes_text(file), bytes_text(image->contents))
               : size <= g_bytes_get_size(image->contents) &&
                     memcmp(bytes_text(file), bytes_text(image->contents), size) == 0;
}

static const FatbinImage *find_image(const ObjectImages *object, FatbinImageKind kind,
                                     const Arch *arch) {
    for (guint i = 0; i < object->images->len; i++) {
        const FatbinImage *image = get_image(object, i);
        if (image->kind == kind && g_str_equal(image->arch.name, arch->name))
            return image;
    }
    return nullptr;
}

// Each architecture is represented by its cubin, else by its PTX, else by what cannot be read.
static bool is_last_image(const ObjectImages *object, const FatbinImage *image) {
    return image->kind == FATBIN_CUBIN ||
           (!find_image(object, FATBIN_CUBIN, &image->arch) &&
            (image->kind == FATBIN_PTX || !find_image(object, FATBIN_PTX, &image->arch)));
}

bool dumps_contain_images(const GPtrArray *dumps, const ObjectImages *object) {
    for (guint i = 0; i < object->images->len; i++) {
        const FatbinImage *image = get_image(object, i);
        bool is_covered = !is_last_image(object, image);
        for (guint j = 0; j < dumps->len && !is_covered; j++)
            is_covered = is_image_of(image, dumps->pdata[j]);
        if (!is_covered)
            return false;
    }
    return true;
}

static bool images_contain_dump(const ObjectImages *object, const Dump *dump) {
    const FatbinImageKind kind = dump->files[SASS] ? FATBIN_CUBIN : FATBIN_PTX;
    for (guint i = 0; i < object->images->len; i++)
        if (get_image(object, i)->kind == kind && is_image_of(get_image(object, i), dump))
            return true;
    return false;
}

bool images_equal_dumps(const ObjectImages *object, const GPtrArray *dumps) {
    for (guint i = 0; i < dumps->len; i++)
        if (!images_contain_dump(object, dumps->pdata[i]))
            return false;
    return dumps_contain_images(dumps, object);
}

bool output_contradicts_dump(const char *path, const Dump *dump) {
    g_auto(ObjectImages) object = read_object_images(path);
    if (object.images->len > 0)
        return !images_contain_dump(&object, dump);
    g_autoptr(GBytes) mapped = map_file(path);
    if (dump->files[SASS] && is_cubin(mapped))
        return !is_image_of(&(FatbinImage){FATBIN_CUBIN, .contents = mapped}, dump);
    if (!dump->files[PTX] || stage_of_file(path) != PTX || !is_file(path))
        return false;
    g_autoptr(GBytes) text = read_file(path);
    return !is_image_of(&(FatbinImage){FATBIN_PTX, .contents = text}, dump);
}

static char *temporary_directory;

static void remove_temporary_directory(void) {
    remove_tree(temporary_directory);
}

// Returns the path of a new file that holds the image, or nullptr if `image` is.
static char *write_temporary_file(const FatbinImage *image) {
    static unsigned file_count;
    if (!image)
        return nullptr;
    if (!temporary_directory) {
        GError *error = nullptr;
        temporary_directory = g_dir_make_tmp("gpu-inspect-XXXXXX", &error);
        fail_on(error);
        atexit(remove_temporary_directory);
    }
    char *path = g_strdup_printf("%s/%u", temporary_directory, file_count++);
    if (image->kind == FATBIN_PTX)
        write_text_output(path, bytes_text(image->contents));
    else
        write_output(path, image->contents);
    return path;
}

void extract_dumps(GPtrArray *dumps, const ObjectImages *object, const char *source,
                   const char *root) {
    for (guint i = 0; i < object->images->len; i++) {
        const FatbinImage *image = get_image(object, i);
        if (!is_last_image(object, image))
            continue;
        if (!image->contents)
            fail("%s holds neither a cubin nor PTX for %s, so its kernels cannot be checked; build "
                 "it without -dlto",
                 object->path, image->arch.name);
        g_autofree char *stem =
            g_strdup_printf("%s.gpu/%s/%s", object->path, image->arch.name, source);
        Dump *dump = new_dump(stem, root);
        dump->object = g_strdup(object->path);
        dump->files[SASS] = write_temporary_file(image->kind == FATBIN_CUBIN ? image : nullptr);
        dump->files[PTX] = write_temporary_file(find_image(object, FATBIN_PTX, &image->arch));
        g_ptr_array_add(dumps, dump);
    }
}

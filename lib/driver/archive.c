#include "driver/archive.h"

Archive *make_archive(void) {
    return g_variant_dict_new(nullptr);
}

void add_archived_file(Archive *archive, const char *name, GBytes *contents) {
    g_variant_dict_insert_value(
        archive, name, g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, contents, true));
}

GBytes *get_archived_file(Archive *archive, const char *name) {
    g_autoptr(GVariant) file =
        g_variant_dict_lookup_value(archive, name, G_VARIANT_TYPE_BYTESTRING);
    return file ? g_string_free_to_bytes(
                      g_string_new_len(g_variant_get_data(file), (gssize)g_variant_get_size(file)))
                : nullptr;
}

GBytes *serialize_archive(Archive *archive) {
    g_autoptr(GVariant) dictionary = g_variant_dict_end(archive);
    return g_variant_get_data_as_bytes(dictionary);
}

Archive *deserialize_archive(GBytes *bytes) {
    g_autoptr(GVariant) dictionary = g_variant_new_from_bytes(G_VARIANT_TYPE_VARDICT, bytes, false);
    return g_variant_dict_new(dictionary);
}

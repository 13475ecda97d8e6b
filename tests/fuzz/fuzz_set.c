/* An input is several files: a line "=== NAME" starts each. The list of files in set.json is made here, with the right
   sizes and hashes, so a seed's set.json stops short of it. Without a set.json, table.csv is packed; and without that,
   the folder is taken for one that is about to be replaced. */
#include <string.h>

#include "base/marker.h"
#include "base/outdir.h"
#include "fuzz.h"
#include "image/codec.h"
#include "set/read.h"
#include "stimkiln/build.h"
#include "stimkiln/export.h"

#define DIVIDER "\n=== "

static const char *const known_files[] = {"set.json",    "table.csv",       SK_MARKER,   "stimuli.csv",
                                          "objects.csv", "attribution.csv", "masks.csv", "shards/0",
                                          "shards/1",    "masks/0",         NULL};

static const char *path_of(const char *name)
{
    g_autofree char *path = g_build_filename(fuzz_folder(), name, NULL);
    return g_intern_string(path);
}

static void write_input(const char *name, const void *bytes, size_t size)
{
    g_autofree char *path = g_strconcat("in/", name, NULL);
    fuzz_file(path, bytes, size);
}

static void unpack(const char *bytes, size_t size)
{
    g_autoptr(GString) index = g_string_new(NULL), files = g_string_new(NULL);
    for (const char *end = bytes + size, *at = memmem(bytes, size, DIVIDER, strlen(DIVIDER)), *next; at; at = next) {
        at += strlen(DIVIDER);
        const char *start = memchr(at, '\n', end - at);
        if (!start)
            break;
        start++;
        next = memmem(start, end - start, DIVIDER, strlen(DIVIDER));
        const size_t length = (next ? next : end) - start;
        g_autofree char *name = g_strndup(at, start - 1 - at);
        if (g_str_equal(name, "set.json")) {
            g_string_append_len(index, start, length);
        } else if (g_strv_contains(known_files, name)) {
            write_input(name, start, length);
            g_string_append_printf(files, "%s\"%s\": {\"bytes\": %zu, \"xxh128\": \"%s\"}", files->len ? "," : "", name,
                                   length, sk_hash_bytes(start, length).text);
        }
    }
    if (index->len) {
        g_string_append_printf(index, "\"files\": {%s}}", files->str);
        write_input("set.json", index->str, index->len);
    }
}

/* Nothing is written beside the outputs, and all that they hold is listed. */
static void require_tidy(void)
{
    static const char *const allowed[] = {"in", "out", "packed", "last-input", NULL};
    g_autoptr(GDir) listing = g_dir_open(fuzz_folder(), 0, NULL);
    for (const char *name; (name = g_dir_read_name(listing));)
        fuzz_require(g_strv_contains(allowed, name));
    g_auto(sk_inspection) found = {0};
    fuzz_require(sk_marker_inspect(path_of("out"), "out", "export", &found, &(sk_error){0}));
    fuzz_require(!g_hash_table_size(found.edited));
}

/* Each stimulus has a file of its own, with its pixels. */
static void require_exported(const sk_set *set)
{
    sk_error error;
    g_autoptr(sk_table) table = sk_table_read(path_of("out/stimuli.csv"), (const char *[]){"path", NULL}, &error);
    if (!table) /* the set has a column with the name of one that is added */
        return;
    fuzz_require(table->rows == set->stimulus_count);
    for (size_t i = 0; i < table->rows; i++) {
        g_auto(sk_image) image = {0};
        g_autofree char *path = g_build_filename(path_of("out"), sk_table_cell(table, i, 0), NULL);
        fuzz_require(sk_image_read(path, false, &image, &error));
        g_autofree uint8_t *stored = g_malloc((size_t)set->width * set->height * set->channels);
        fuzz_require(sk_set_read(set, i, stored, &error) && !memcmp(stored, image.pixels, sk_image_bytes(&image)));
    }
}

static bool export_set(const char *path, bool as_png, sk_error *error)
{
    sk_set *set = sk_set_open(path, error);
    const bool ok =
        set && sk_export(set, as_png ? "png" : "webdataset", path_of("out"), 1, &(sk_export_notes){0}, error);
    if (ok && as_png)
        require_exported(set);
    sk_set_close(set);
    require_tidy();
    return ok;
}

static bool pack_table(sk_error *error)
{
    g_autoptr(GString) png = sk_png_encode(&(sk_image){2, 1, 1, (uint8_t[]){1, 2}}, error);
    write_input("a.png", png->str, png->len);
    if (!sk_pack(path_of("in/table.csv"), NULL, NULL, path_of("packed"), 1, error))
        return false;
    if (!export_set(path_of("packed"), true, error))
        g_error("a packed set was refused: %s", error->message);
    return true;
}

static bool inspect_folder(sk_error *error)
{
    g_auto(sk_inspection) found = {0};
    g_autoptr(GPtrArray) listed = sk_marker_files(path_of("in"), error);
    if (!listed || !sk_marker_inspect(path_of("in"), "in", "set", &found, error))
        return false;
    g_autoptr(GPtrArray) entries = sk_folder_entries(path_of("in"), error);
    g_ptr_array_add(listed, g_strdup(SK_MARKER));
    for (guint i = 0; i < entries->len; i++)
        fuzz_require(g_ptr_array_find_with_equal_func(listed, entries->pdata[i], g_str_equal, NULL));
    return true;
}

bool fuzz_one(const uint8_t *bytes, size_t size, sk_error *error)
{
    sk_remove_tree(path_of("in"));
    sk_remove_tree(path_of("out"));
    sk_remove_tree(path_of("packed"));
    unpack((const char *)bytes, size);
    return g_file_test(path_of("in/set.json"), G_FILE_TEST_EXISTS)    ? export_set(path_of("in"), size % 4, error)
           : g_file_test(path_of("in/table.csv"), G_FILE_TEST_EXISTS) ? pack_table(error)
                                                                      : inspect_folder(error);
}

#include "set/pack_list.h"

#include <string.h>

#include "base/csv.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "image/codec.h"
#include "set/export_names.h"
#include "sources/source.h"

/* The required columns, then those that describe the object, then those that describe the stimulus. */
enum { PATH, CATEGORY, CONDITION, OBJECT, SOURCE, SOURCE_HASH, LICENCE, IDENTITY_PROBLEM, ID, LABEL, SPLIT, COLUMNS };
static const char *const column_names[COLUMNS] = {"path",   "category",    "condition", "object",
                                                  "source", "source_hash", "licence",   "identity_problem",
                                                  "id",     "label",       "split"};
static const char *const required[] = {"path", "category", "condition", NULL};

/* A cell that is NULL counts as empty. */
static void add_item(sk_pack_list *list, const char *const *cells, const char *place)
{
    const char *kept[COLUMNS];
    for (int column = 0; column < COLUMNS; column++)
        kept[column] = g_string_chunk_insert_const(list->strings, cells[column] ? cells[column] : "");
    sk_pack_item item = {
        kept[PATH],   kept[CATEGORY],    kept[CONDITION], kept[OBJECT],
        kept[SOURCE], kept[SOURCE_HASH], kept[LICENCE],   kept[IDENTITY_PROBLEM],
        kept[ID],     kept[LABEL],       kept[SPLIT],     g_string_chunk_insert_const(list->strings, place)};
    g_array_append_val(list->items, item);
}

static void read_row(const sk_table *table, size_t row, const char **cells)
{
    for (int column = 0; column < COLUMNS; column++) {
        const char *cell = sk_table_cell(table, row, sk_table_column(table, column_names[column]));
        cells[column] = column > CONDITION && g_str_equal(cell, "NA") ? "" : cell; /* R writes NA for an empty cell */
    }
}

/* Gives the last item the values that the table has for it. */
static bool read_values(const sk_table *table, size_t row, sk_pack_list *list, sk_error *error)
{
    sk_values *values = &g_array_index(list->items, sk_pack_item, list->items->len - 1).values;
    for (sk_value which = 0; which < SK_VALUE_COUNT; which++) {
        const char *cell = sk_table_cell(table, row, sk_table_column(table, sk_value_names[which]));
        double number = NAN;
        if (*cell && !g_str_equal(cell, "NA") && !sk_parse_number(cell, &number))
            return sk_bad_input(error, "%s:%u: %s is '%s'. Write a number such as 2.5, or rename the column",
                                table->path, sk_table_line(table, row), sk_value_names[which], cell);
        sk_value_set(values, which, number);
    }
    return true;
}

/* File names do not show that an object repeats or that two share a photograph, so an export's table is asked. */
static bool read_export_table(const char *folder, sk_table **table, GHashTable *rows_by_path, sk_error *error)
{
    g_autofree char *index = g_build_filename(folder, SK_EXPORT_INDEX, NULL);
    g_autofree char *path = g_build_filename(folder, SK_EXPORT_STIMULI, NULL);
    if (!g_file_test(index, G_FILE_TEST_EXISTS) || !g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    if (!(*table = sk_table_read(path, required, error)))
        return false;
    for (size_t row = 0; row < (*table)->rows; row++) {
        const char *listed = sk_table_cell(*table, row, sk_table_column(*table, "path"));
        sk_index_name(rows_by_path, g_str_has_prefix(listed, "./") ? listed + 2 : listed, row);
    }
    return true;
}

static bool read_folder(const char *folder, sk_pack_list *list, sk_error *error)
{
    g_autoptr(GPtrArray) files = sk_folder_images(folder, error);
    g_autoptr(sk_table) exported = NULL;
    g_autoptr(GHashTable) rows_by_path = sk_index_names(NULL, 0);
    if (!files || !read_export_table(folder, &exported, rows_by_path, error))
        return false;
    list->exact_objects = exported != NULL;
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *path = g_build_filename(folder, files->pdata[i], NULL);
        g_autofree char *stem = sk_path_stem(files->pdata[i]);
        g_auto(GStrv) parts = g_strsplit(stem, "/", -1);
        if (g_strv_length(parts) == 2 && g_str_equal(parts[0], SK_EXPORT_MASK_FOLDER))
            continue;
        if (g_strv_length(parts) != 3)
            return sk_bad_input(
                error, "%s is not at <condition>/<category>/<object>.png. Move it, or pack from a table", path);
        const char *cells[COLUMNS] = {path, parts[1], parts[0], parts[2]}, *listed[COLUMNS];
        ptrdiff_t row = sk_look_up(rows_by_path, files->pdata[i]);
        if (row >= 0) {
            read_row(exported, (size_t)row, listed);
            memcpy(cells + OBJECT, listed + OBJECT, (ID - OBJECT) * sizeof *cells);
        }
        add_item(list, cells, path);
        if (exported && row >= 0 && !read_values(exported, (size_t)row, list, error))
            return false;
    }
    return list->items->len || sk_bad_input(error, "%s holds backward masks and no stimuli", folder);
}

static bool check_row(const char *const *cells, const sk_pack_list *list, const char *place, sk_error *error)
{
    const size_t hash_digits = sizeof(sk_hash) - 1;
    const char *hash = cells[SOURCE_HASH], *split = cells[SPLIT];
    for (int column = PATH; column <= CONDITION; column++)
        if (!*cells[column])
            return sk_bad_input(error, "%s: the %s is empty. Fill it in or remove the row", place, required[column]);
    if (*hash && (strspn(hash, "0123456789abcdef") != hash_digits || hash[hash_digits]))
        return sk_bad_input(error,
                            "%s: the source_hash '%s' is not %zu lower-case hexadecimal digits. Copy it from the "
                            "set's objects.csv, or leave it empty",
                            place, hash, hash_digits);
    if (*split && !g_str_equal(split, "train") && !g_str_equal(split, "validation"))
        return sk_bad_input(error, "%s: the split is '%s'. Write train or validation, or rename the column", place,
                            split);
    return !list->items->len || !*split == !*g_array_index(list->items, sk_pack_item, 0).split ||
           sk_bad_input(error, "%s: some rows have a split and some have none. Give one to every row", place);
}

static bool read_table(const char *table_path, const char *root, sk_pack_list *list, sk_error *error)
{
    if (root && !g_file_test(root, G_FILE_TEST_IS_DIR))
        return sk_bad_input(error, "--root %s is not a folder. Name the one where the table's paths start", root);
    g_autoptr(sk_table) table = sk_table_read(table_path, required, error);
    if (!table)
        return false;
    list->exact_objects = sk_table_column(table, column_names[SOURCE_HASH]) >= 0;
    for (size_t row = 0; row < table->rows; row++) {
        const char *cells[COLUMNS];
        read_row(table, row, cells);
        g_autofree char *place = g_strdup_printf("%s:%u", table_path, sk_table_line(table, row));
        if (!check_row(cells, list, place, error))
            return false;
        g_autofree char *slashed = g_strdelimit(g_strdup(cells[PATH]), "\\", '/');
        g_autofree char *path = root && !g_path_is_absolute(slashed) ? g_build_filename(root, slashed, NULL)
                                                                     : sk_path_beside(table_path, slashed);
        cells[PATH] = path;
        add_item(list, cells, place);
        if (!read_values(table, row, list, error))
            return false;
    }
    return table->rows || sk_bad_input(error, "%s has no rows below its header", table_path);
}

bool sk_pack_list_read(const char *input, const char *root, sk_pack_list *list, sk_error *error)
{
    *list = (sk_pack_list){g_array_new(FALSE, FALSE, sizeof(sk_pack_item)), g_string_chunk_new(1 << 16),
                           g_file_test(input, G_FILE_TEST_IS_DIR)};
    if (list->from_folder && root)
        return sk_bad_input(error, "--root is for the paths of a table, and %s is a folder. Leave --root out", input);
    return list->from_folder ? read_folder(input, list, error) : read_table(input, root, list, error);
}

void sk_pack_list_clear(sk_pack_list *list)
{
    g_array_unref(list->items);
    g_string_chunk_free(list->strings);
}

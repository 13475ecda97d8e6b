#include "set/pack_list.h"

#include <string.h>

#include "base/csv.h"
#include "base/files.h"
#include "image/codec.h"
#include "sources/source.h"

static void add_item(sk_pack_list *list, sk_pack_item item)
{
    const char **texts[] = {&item.path, &item.category, &item.condition, &item.object, &item.source, &item.place};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_string_chunk_insert_const(list->strings, *texts[i]);
    g_array_append_val(list->items, item);
}

static bool read_folder(const char *folder, sk_pack_list *list, sk_error *error)
{
    g_autoptr(GPtrArray) files = sk_folder_images(folder, error);
    for (guint i = 0; files && i < files->len; i++) {
        g_autofree char *path = g_build_filename(folder, files->pdata[i], NULL);
        g_autofree char *stem = sk_path_stem(files->pdata[i]);
        g_auto(GStrv) parts = g_strsplit(stem, "/", -1);
        if (g_strv_length(parts) != 3)
            return sk_bad_input(
                error, "%s is not at <condition>/<category>/<object>.png. Move it, or pack from a table", path);
        add_item(list, (sk_pack_item){path, parts[1], parts[0], parts[2], "", path});
    }
    return files != NULL;
}

/* R writes NA for a cell that is empty. */
static const char *optional(const char *cell)
{
    return g_str_equal(cell, "NA") ? "" : cell;
}

static bool read_table(const char *table_path, sk_pack_list *list, sk_error *error)
{
    enum { PATH, CATEGORY, CONDITION, OBJECT, SOURCE, COLUMNS };
    static const char *const required[] = {"path", "category", "condition", NULL};
    g_autoptr(sk_table) table = sk_table_read(table_path, required, error);
    if (!table)
        return false;
    const int places[COLUMNS] = {sk_table_column(table, "path"), sk_table_column(table, "category"),
                                 sk_table_column(table, "condition"), sk_table_column(table, "object"),
                                 sk_table_column(table, "source")};
    for (size_t row = 0; row < table->rows; row++) {
        const char *cells[COLUMNS];
        sk_table_cells(table, row, places, COLUMNS, cells);
        g_autofree char *place = g_strdup_printf("%s:%u", table_path, sk_table_line(table, row));
        for (int column = PATH; column <= CONDITION; column++)
            if (!*cells[column])
                return sk_bad_input(error, "%s: the %s is empty. Fill it in or remove the row", place,
                                    required[column]);
        g_autofree char *slashed = g_strdelimit(g_strdup(cells[PATH]), "\\", '/');
        g_autofree char *path = sk_path_beside(table_path, slashed);
        add_item(list, (sk_pack_item){path, cells[CATEGORY], cells[CONDITION], optional(cells[OBJECT]),
                                      optional(cells[SOURCE]), place});
    }
    return table->rows || sk_bad_input(error, "%s has no rows below its header", table_path);
}

bool sk_pack_list_read(const char *input, sk_pack_list *list, sk_error *error)
{
    *list = (sk_pack_list){g_array_new(FALSE, FALSE, sizeof(sk_pack_item)), g_string_chunk_new(1 << 16),
                           g_file_test(input, G_FILE_TEST_IS_DIR)};
    return list->from_folder ? read_folder(input, list, error) : read_table(input, list, error);
}

void sk_pack_list_clear(sk_pack_list *list)
{
    g_array_unref(list->items);
    g_string_chunk_free(list->strings);
}

#include "analysis/neural/image_table.h"

#include <math.h>

#include "analysis/values.h"
#include "base/csv_stream.h"
#include "base/text.h"

bool sk_table_has_column(const char *path, const char *name)
{
    sk_error ignored;
    g_autoptr(sk_csv_file) file = sk_csv_open(path, (const char *const[]){name, NULL}, &ignored);
    return file && sk_csv_column(file, name) >= 0;
}

/* Tables of trials and lists for participants have a file's path under `image`. */
const char *sk_image_column(const char *path)
{
    return sk_table_has_column(path, "stimulus")                                    ? "stimulus"
           : !sk_table_has_column(path, "image") && sk_table_has_column(path, "id") ? "id"
                                                                                    : "image";
}

sk_table *sk_table_of_images(const char *path, const char *const *needed, int *key, sk_error *error)
{
    const char *name = sk_image_column(path);
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    g_strv_builder_add(list, name);
    g_strv_builder_addv(list, (const char **)needed);
    g_auto(GStrv) required = g_strv_builder_end(list);
    sk_table *table = sk_table_read(path, (const char *const *)required, error);
    *key = table ? sk_table_column(table, name) : -1;
    return table;
}

static bool match_rows(const sk_images *images, const sk_table *table, int key, ptrdiff_t *rows, GPtrArray *notes,
                       sk_error *error)
{
    g_autoptr(GHashTable) names = sk_index_names(NULL, 0);
    const char *stranger = NULL;
    size_t matched = 0;
    for (size_t i = 0; i < images->count; i++)
        rows[i] = -1;
    for (size_t row = 0; row < table->rows; row++) {
        const char *name = sk_table_cell(table, row, key);
        const ptrdiff_t image = sk_images_find(images, name);
        sk_index_name(names, name, row);
        stranger = image < 0 && !stranger ? name : stranger;
        if (image < 0)
            continue;
        if (rows[image] >= 0)
            return sk_bad_input(error, "%s:%u: image '%s' is on line %u too. Give it one row", table->path,
                                sk_table_line(table, row), images->all[image].name,
                                sk_table_line(table, (size_t)rows[image]));
        rows[image] = (ptrdiff_t)row;
        matched++;
    }
    if (stranger && matched < images->count)
        sk_add_note(notes,
                    "%s has no row for %zu of the images of %s, and has %zu rows for others, such as '%s'. Check that "
                    "the names are spelled alike.",
                    table->path, images->count - matched, images->origin, table->rows - matched, stranger);
    return matched ? sk_images_check_numbering(images, names, table->path, error)
                   : sk_bad_input(error, SK_NO_SHARED_IMAGES, table->path, images->origin, images->all->name);
}

/* A table that gives categories shows whether its names mean the same images. */
static bool check_categories(const sk_images *images, const sk_table *table, const ptrdiff_t *rows, sk_error *error)
{
    const int column = sk_table_column(table, "category");
    g_autoptr(sk_images) own = sk_images_new(table->path);
    g_autofree ptrdiff_t *places = g_new(ptrdiff_t, images->count);
    for (size_t i = 0, position = 0; i < images->count; i++) {
        const char *category = rows[i] < 0 ? "" : sk_table_cell(table, (size_t)rows[i], column);
        if (!sk_is_missing(category) && !sk_images_add(own, images->all[i].name, category, NULL, &position, error))
            return sk_fail_within(error, "%s:%u", table->path, sk_table_line(table, (size_t)rows[i]));
    }
    return !own->count || sk_images_match(images, own, places, error);
}

sk_table *sk_images_read_table(const sk_images *images, const char *path, const char *needed, ptrdiff_t **rows,
                               GPtrArray *notes, sk_error *error)
{
    int key = -1;
    g_autofree char *file = g_build_filename(path, g_file_test(path, G_FILE_TEST_IS_DIR) ? "stimuli.csv" : NULL, NULL);
    g_autoptr(sk_table) table = sk_table_of_images(file, (const char *const[]){needed, NULL}, &key, error);
    *rows = g_new(ptrdiff_t, images->count);
    return table && match_rows(images, table, key, *rows, notes, error) && check_categories(images, table, *rows, error)
               ? g_steal_pointer(&table)
               : NULL;
}

bool sk_parse_measurement(const char *cell, double *value)
{
    if (sk_parse_number(cell, value))
        return true;
    const bool negative = *cell == '-' && cell[1];
    const bool ok = !sk_read_number(cell + negative, SK_FRACTIONAL, value);
    *value = !ok ? NAN : negative ? -*value : *value;
    return ok;
}

bool sk_read_measurement(const sk_table *table, size_t row, const char *column, double *value, sk_error *error)
{
    const char *cell = sk_table_cell(table, row, sk_table_column(table, column));
    return sk_parse_measurement(cell, value) ||
           sk_bad_input(error, "%s:%u: " SK_NOT_A_MEASUREMENT, table->path, sk_table_line(table, row), column, cell);
}

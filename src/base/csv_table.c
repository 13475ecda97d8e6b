/* A table that is streamed into memory. */
#include "base/csv.h"
#include "base/csv_stream.h"
#include "base/csv_syntax.h"

enum { MAX_TABLE_BYTES = 2000000000 };

typedef struct {
    guint cell, line;
} row_start;

static bool check_file(const sk_csv_file *file, const char *const *required, sk_error *error)
{
    g_autofree char *names = g_strjoinv(", ", (char **)required);
    for (; *required; required++)
        if (sk_csv_column(file, *required) < 0)
            return sk_bad_input(error, "%s has no column '%s'. Its header row needs: %s", file->path, *required, names);
    for (guint column = 0; column < file->header->len; column++)
        if (!g_utf8_validate(file->header->pdata[column], -1, NULL))
            return sk_bad_input(error, "%s:%u: " SK_CSV_NOT_UTF8, file->path, file->first_row_line - 1);
    return file->size <= MAX_TABLE_BYTES ||
           sk_bad_input(error, "%s has %.0f MB; the limit for such a file is %d MB", file->path,
                        (double)file->size / 1e6, MAX_TABLE_BYTES / 1000000);
}

static bool keep_rows(void *context, const sk_csv_batch *batch, sk_error *error G_GNUC_UNUSED)
{
    sk_table *table = context;
    for (size_t row = 0; row < batch->rows; row++, table->rows++) {
        const sk_cell *const *cells = batch->cells + row * batch->width;
        guint first = table->cells->len, count = (guint)batch->width;
        while (!cells[count - 1]->number) /* no row is empty */
            count--;
        g_array_append_vals(table->starts, &(row_start){first, batch->lines[row]}, 1);
        for (guint i = 0; i < count; i++)
            g_ptr_array_add(table->cells, cells[i]->number ? g_string_chunk_insert(table->texts, cells[i]->text) : "");
    }
    return true;
}

sk_table *sk_table_read(const char *path, const char *const *required, sk_error *error)
{
    g_autoptr(sk_csv_file) file = sk_csv_open(path, required, error);
    if (!file || !check_file(file, required, error))
        return NULL;
    g_autoptr(sk_table) table = g_new(sk_table, 1);
    *table = (sk_table){.path = g_strdup(path),
                        .columns = file->header->len,
                        .header = (char **)file->header->pdata,
                        .names = g_ptr_array_ref(file->header),
                        .texts = g_string_chunk_new(1 << 16),
                        .cells = g_ptr_array_new(),
                        .starts = g_array_new(FALSE, FALSE, sizeof(row_start))};
    g_autofree int *columns = g_new(int, table->columns);
    for (size_t i = 0; i < table->columns; i++)
        columns[i] = (int)i;
    file->passing_column = SK_ALL_COLUMNS;
    g_autoptr(sk_csv_reader) reader = sk_csv_reader_new(1);
    if (!sk_csv_stream(reader, file, columns, table->columns, keep_rows, table, &(sk_hash){""}, error))
        return NULL;
    g_array_append_vals(table->starts, &(row_start){table->cells->len}, 1);
    return g_steal_pointer(&table);
}

void sk_table_free(sk_table *table)
{
    g_ptr_array_unref(table->names);
    g_string_chunk_free(table->texts);
    g_ptr_array_unref(table->cells);
    g_array_unref(table->starts);
    g_free(table->path);
    g_free(table);
}

int sk_table_column(const sk_table *table, const char *name)
{
    return sk_csv_find_column(table->names, name);
}

const char *sk_table_cell(const sk_table *table, size_t row, int column)
{
    const row_start *start = &g_array_index(table->starts, row_start, row);
    return column < 0 || start->cell + (guint)column >= start[1].cell ? "" : table->cells->pdata[start->cell + column];
}

void sk_table_cells(const sk_table *table, size_t row, const int *columns, size_t count, const char **cells)
{
    for (size_t i = 0; i < count; i++)
        cells[i] = sk_table_cell(table, row, columns[i]);
}

unsigned sk_table_line(const sk_table *table, size_t row)
{
    return g_array_index(table->starts, row_start, row).line;
}

/* A table must read the same whole as in small blocks, and again after we have written it. */
#include <string.h>

#include "base/csv.h"
#include "base/csv_stream.h"
#include "fuzz.h"

static const char *const required[] = {"id", "name", NULL};

typedef struct {
    const sk_table *table; /* NULL if it was refused */
    size_t rows;
} comparison;

static bool compare_rows(void *context, const sk_csv_batch *batch, sk_error *error G_GNUC_UNUSED)
{
    comparison *self = context;
    for (size_t row = 0; self->table && row < batch->rows; row++, self->rows++) {
        fuzz_require(self->rows < self->table->rows && batch->lines[row] == sk_table_line(self->table, self->rows));
        for (size_t i = 0; i < batch->width; i++)
            fuzz_require(g_str_equal(batch->cells[row * batch->width + i]->text,
                                     sk_table_cell(self->table, self->rows, (int)i)));
    }
    return true;
}

static void check_stream(sk_csv_reader *reader, const char *path, const sk_table *table, size_t block_bytes)
{
    sk_error error = {0};
    g_autoptr(sk_csv_file) file = sk_csv_open(path, required, &error);
    if (!file || !file->header->len)
        return;
    g_autofree int *columns = g_new(int, file->header->len);
    for (guint i = 0; i < file->header->len; i++)
        columns[i] = (int)i;
    file->block_bytes = block_bytes;
    file->passing_column = 1;
    comparison seen = {table};
    sk_hash hash, expected;
    if (!sk_csv_stream(reader, file, columns, table ? table->columns : 1, compare_rows, &seen, &hash, &error)) {
        fuzz_require(!table || strstr(error.message, "the row is longer than"));
        return;
    }
    fuzz_require(!table || seen.rows == table->rows);
    fuzz_require(sk_hash_file(path, &expected, &error) && g_str_equal(hash.text, expected.text));
}

static const char *write_table(const sk_table *table)
{
    g_autoptr(GString) csv = g_string_new(NULL);
    for (size_t row = 0; row <= table->rows; row++) {
        for (size_t i = 0; i < table->columns; i++)
            sk_csv_text(csv, row ? sk_table_cell(table, row - 1, (int)i) : table->header[i]);
        sk_csv_end_row(csv);
    }
    return fuzz_file("written.csv", csv->str, csv->len);
}

bool fuzz_one(const uint8_t *bytes, size_t size, sk_error *error)
{
    const char *path = fuzz_file("input.csv", bytes, size);
    g_autoptr(sk_table) table = sk_table_read(path, required, error);
    g_autoptr(sk_csv_reader) reader = sk_csv_reader_new(1);
    check_stream(reader, path, table, 40 + size % 50);
    if (!table)
        return false;
    path = write_table(table);
    g_autoptr(sk_table) again = sk_table_read(path, required, error);
    fuzz_require(again && again->rows == table->rows && again->columns == table->columns);
    for (size_t i = 0; i < table->columns; i++) {
        fuzz_require(g_str_equal(again->header[i], table->header[i]));
        for (size_t row = 0; row < table->rows; row++)
            fuzz_require(g_str_equal(sk_table_cell(again, row, (int)i), sk_table_cell(table, row, (int)i)));
    }
    check_stream(reader, path, again, SK_CSV_BLOCK_BYTES); /* with what the reader learned under another separator */
    return true;
}

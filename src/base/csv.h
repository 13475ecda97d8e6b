/* Tables as CSV.

   Text that a spreadsheet would run as a formula is written with an apostrophe before it, which the reader removes. */
#ifndef SK_BASE_CSV_H
#define SK_BASE_CSV_H

#include <stdint.h>

#include "base/error.h"

/* Each call appends one cell to a row of `csv`. NULL text and numbers that are not finite give an empty cell. */
void sk_csv_text(GString *csv, const char *text);
void sk_csv_integer(GString *csv, int64_t value);
void sk_csv_number(GString *csv, double value, int significant_digits);
/* Ends a row of at least one cell. */
void sk_csv_end_row(GString *csv);

bool sk_csv_looks_like_formula(const char *text);

typedef struct {
    char *path;
    size_t rows, columns;
    char **header;
    GPtrArray *names;    /* owns the header */
    GStringChunk *texts; /* owns the cells */
    GPtrArray *cells;    /* row by row, less the empty ones at the end of each */
    GArray *starts;      /* where each row starts among the cells and in the file */
} sk_table;

/* The header is the first row that has all the `required` names (a list that ends with NULL), in any letter case, and
   it decides the separator: comma, semicolon, tab or bar. Rows above it, empty rows and repeats of it are passed over.
   Spaces around a cell are dropped unless it is quoted. */
SK_MUST_USE sk_table *sk_table_read(const char *path, const char *const *required, sk_error *error);
void sk_table_free(sk_table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_table, sk_table_free)

/* -1 if there is no such column. */
int sk_table_column(const sk_table *table, const char *name);
/* "" for column -1. */
const char *sk_table_cell(const sk_table *table, size_t row, int column);
/* The cells of a row in each of `count` columns. */
void sk_table_cells(const sk_table *table, size_t row, const int *columns, size_t count, const char **cells);
unsigned sk_table_line(const sk_table *table, size_t row);

#endif

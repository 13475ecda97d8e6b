/* What the two readers of tables share. */
#ifndef SK_BASE_CSV_SCAN_H
#define SK_BASE_CSV_SCAN_H

#include "base/error.h"

#define SK_CSV_BAD_QUOTES "a quoted cell is not closed, or text follows its closing quote"
/* Takes the two counts. */
#define SK_CSV_TOO_WIDE "this row has %zu cells and the header %zu. Quote text that holds a separator"

typedef struct {
    char *next;
    char separator;
    unsigned line;
} sk_csv_scanner;

/* Cuts one row into `cells` in place, less any empty ones at its end. False if its quotes do not pair up. */
bool sk_csv_scan_row(sk_csv_scanner *scan, GPtrArray *cells);
/* Leaves `scan` at the first row with the most of `names`, with its separator. Gives their number, and in `missing`
   the first that it lacks, or NULL. */
size_t sk_csv_find_header(sk_csv_scanner *scan, const char *const *names, const char **missing);
SK_MUST_USE bool sk_csv_check_header(const char *path, const GPtrArray *cells, unsigned line, sk_error *error);
/* In any letter case; -1 if there is none. */
int sk_csv_find_column(char *const *names, size_t count, const char *name);

#endif

/* Where a cell or a row ends, and what a cell says. */
#ifndef SK_BASE_CSV_SYNTAX_H
#define SK_BASE_CSV_SYNTAX_H

#include <stdbool.h>
#include <stddef.h>

#define SK_BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define SK_CSV_BAD_QUOTES "a quoted cell is not closed, or text follows its closing quote"
#define SK_CSV_NOT_UTF8 "this is not UTF-8 text. Save the file with the encoding UTF-8"

static inline bool sk_csv_ends_cell(char c, char separator)
{
    return c == separator || c == '\n' || c == '\r';
}

/* Gives the separator or line break after the cell that starts at `at`, or a NUL if one comes first. Adds the line
   breaks that are within its quotes. */
const char *sk_csv_cell_end(const char *at, char separator, unsigned *line_breaks);
/* Writes a cell's text to `text`, which has room for `length` bytes and a NUL. False if its quotes do not pair up. */
bool sk_csv_decode(const char *bytes, size_t length, char *text);
/* The length of the whole rows at the start of `text`, which starts with a row and is not empty. */
size_t sk_csv_whole_rows(const char *text, size_t size, char separator);

#endif

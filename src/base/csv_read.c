#include <string.h>

#include "base/csv.h"
#include "base/csv_scan.h"
#include "base/files.h"

enum { MAX_TABLE_BYTES = 2000000000, MAX_TITLE_LINES = 50, MAX_COLUMNS = 10000 };

typedef sk_csv_scanner scanner;

static bool is_padding(const scanner *scan, char c)
{
    return (c == ' ' || c == '\t') && c != scan->separator;
}

static bool ends_cell(const scanner *scan, char c)
{
    return c == scan->separator || c == '\n' || c == '\r' || !c;
}

/* Undoes the quoting in place. Gives the end of the cell's text, or NULL if its quotes do not pair up. */
static char *scan_quoted(scanner *scan)
{
    char *end = scan->next++;
    for (; *scan->next != '"' || *++scan->next == '"'; scan->next++) {
        if (!*scan->next)
            return NULL;
        scan->line += *scan->next == '\n';
        *end++ = *scan->next;
    }
    while (is_padding(scan, *scan->next))
        scan->next++;
    return ends_cell(scan, *scan->next) ? end : NULL;
}

static char *scan_bare(scanner *scan)
{
    char *end = scan->next;
    for (; !ends_cell(scan, *scan->next); scan->next++)
        if (!is_padding(scan, *scan->next))
            end = scan->next + 1;
    return end;
}

bool sk_csv_scan_row(sk_csv_scanner *scan, GPtrArray *cells)
{
    char stop = 0;
    guint used = 0;
    g_ptr_array_set_size(cells, 0);
    do {
        while (is_padding(scan, *scan->next))
            scan->next++;
        char *cell = scan->next;
        char *end = *cell == '"' ? scan_quoted(scan) : scan_bare(scan);
        if (!end)
            return false;
        stop = *scan->next;
        scan->next += stop == '\r' && scan->next[1] == '\n' ? 2 : stop != '\0';
        *end = '\0';
        g_ptr_array_add(cells, cell + (*cell == '\'' && sk_csv_looks_like_formula(cell)));
        used = *cell ? cells->len : used;
    } while (stop == scan->separator);
    scan->line++;
    g_ptr_array_set_size(cells, (int)used);
    return true;
}

int sk_csv_find_column(char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (!g_ascii_strcasecmp(names[i], name))
            return (int)i;
    return -1;
}

static size_t count_present(const GPtrArray *cells, const char *const *required, const char **missing)
{
    size_t present = 0;
    *missing = NULL;
    for (; *required; required++) {
        bool found = sk_csv_find_column((char **)cells->pdata, cells->len, *required) >= 0;
        present += found;
        *missing = found || *missing ? *missing : *required;
    }
    return present;
}

size_t sk_csv_find_header(sk_csv_scanner *scan, const char *const *names, const char **missing)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    size_t most_present = 0;
    *missing = names[0];
    for (scanner at = *scan; *missing && *at.next && at.line <= MAX_TITLE_LINES; at.line++) {
        size_t length = strcspn(at.next, "\r\n");
        for (const char *separator = ",;\t|"; *separator; separator++) {
            g_autofree char *copy = g_strndup(at.next, length);
            const char *lacked = NULL;
            size_t present =
                sk_csv_scan_row(&(scanner){copy, *separator, 0}, cells) ? count_present(cells, names, &lacked) : 0;
            if (present > most_present) {
                most_present = present;
                *missing = lacked;
                *scan = (scanner){at.next, *separator, at.line};
            }
        }
        at.next += length;
        at.next += g_str_has_prefix(at.next, "\r\n") ? 2 : *at.next != '\0';
    }
    return most_present;
}

bool sk_csv_check_header(const char *path, const GPtrArray *cells, unsigned line, sk_error *error)
{
    char *const *names = (char *const *)cells->pdata;
    if (cells->len > MAX_COLUMNS)
        return sk_bad_input(error, "%s has %u columns; the limit is %d", path, cells->len, MAX_COLUMNS);
    for (size_t i = 0; i < cells->len; i++)
        if (*names[i] && sk_csv_find_column(names, i, names[i]) >= 0)
            return sk_bad_input(error, "%s:%u: two columns are called '%s'. Rename one", path, line, names[i]);
    return true;
}

static bool find_header(const char *path, const char *const *required, scanner *scan, sk_error *error)
{
    const char *missing = NULL;
    g_autofree char *names = g_strjoinv(", ", (char **)required);
    sk_csv_find_header(scan, required, &missing);
    return !missing || sk_bad_input(error, "%s has no column '%s'. Its header row needs: %s", path, missing, names);
}

static bool take_header(sk_table *table, const GPtrArray *cells, unsigned line, sk_error *error)
{
    table->columns = cells->len;
    table->header = g_memdup2(cells->pdata, cells->len * sizeof(char *));
    return sk_csv_check_header(table->path, cells, line, error);
}

static bool repeats_header(const sk_table *table, const GPtrArray *cells)
{
    for (guint i = 0; i < cells->len; i++)
        if (g_ascii_strcasecmp(table->header[i], cells->pdata[i]) != 0)
            return false;
    return cells->len == table->columns;
}

static bool take_row(sk_table *table, const GPtrArray *cells, unsigned line, sk_error *error)
{
    if (cells->len > table->columns)
        return sk_bad_input(error, "%s:%u: " SK_CSV_TOO_WIDE, table->path, line, (size_t)cells->len, table->columns);
    if (!cells->len || repeats_header(table, cells))
        return true;
    for (size_t i = 0; i < table->columns; i++)
        g_ptr_array_add(table->cells, i < cells->len ? cells->pdata[i] : "");
    g_array_append_val(table->lines, line);
    table->rows++;
    return true;
}

static bool scan_table(sk_table *table, const char *const *required, sk_error *error)
{
    scanner scan = {.next = table->text, .line = 1};
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    bool ok = find_header(table->path, required, &scan, error);
    while (ok && *scan.next) {
        unsigned line = scan.line;
        if (!sk_csv_scan_row(&scan, cells))
            return sk_bad_input(error, "%s:%u: " SK_CSV_BAD_QUOTES, table->path, line);
        ok = table->header ? take_row(table, cells, line, error) : take_header(table, cells, line, error);
    }
    return ok;
}

sk_table *sk_table_read(const char *path, const char *const *required, sk_error *error)
{
    g_autoptr(sk_table) table = g_new0(sk_table, 1);
    table->path = g_strdup(path);
    table->cells = g_ptr_array_new();
    table->lines = g_array_new(FALSE, FALSE, sizeof(guint));
    table->text = sk_file_read_text(path, MAX_TABLE_BYTES, error);
    return table->text && scan_table(table, required, error) ? g_steal_pointer(&table) : NULL;
}

void sk_table_free(sk_table *table)
{
    g_ptr_array_unref(table->cells);
    g_array_unref(table->lines);
    g_free(table->header);
    g_free(table->text);
    g_free(table->path);
    g_free(table);
}

int sk_table_column(const sk_table *table, const char *name)
{
    return sk_csv_find_column(table->header, table->columns, name);
}

const char *sk_table_cell(const sk_table *table, size_t row, int column)
{
    return column < 0 ? "" : table->cells->pdata[row * table->columns + (size_t)column];
}

void sk_table_cells(const sk_table *table, size_t row, const int *columns, size_t count, const char **cells)
{
    for (size_t i = 0; i < count; i++)
        cells[i] = sk_table_cell(table, row, columns[i]);
}

unsigned sk_table_line(const sk_table *table, size_t row)
{
    return g_array_index(table->lines, guint, row);
}

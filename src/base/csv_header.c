/* Opening a table: finding its header, and with that its separator. */
#include <string.h>

#include "base/csv_stream.h"
#include "base/csv_syntax.h"

enum { MAX_TITLE_LINES = 50, MAX_COLUMNS = 10000 };

/* Cuts the row at `at` into `names`, less any empty ones at its end. Gives the row's end, or NULL if it is no row. */
static const char *cut_row(const char *at, char separator, GPtrArray *names, unsigned *line_breaks)
{
    guint used = 0;
    for (const char *end = NULL; !end || *end == separator; at = end + (*end == separator)) {
        end = sk_csv_cell_end(at, separator, line_breaks);
        char *name = g_malloc((size_t)(end - at) + 1);
        g_ptr_array_add(names, name);
        if (!sk_csv_decode(at, (size_t)(end - at), name))
            return NULL;
        used = *name ? names->len : used;
    }
    g_ptr_array_set_size(names, (int)used);
    return at;
}

int sk_csv_find_column(const GPtrArray *header, const char *name)
{
    for (guint i = 0; i < header->len; i++)
        if (!g_ascii_strcasecmp(header->pdata[i], name))
            return (int)i;
    return -1;
}

static guint count_present(const GPtrArray *header, const char *const *names)
{
    guint present = 0;
    for (; *names; names++)
        present += sk_csv_find_column(header, *names) >= 0;
    return present;
}

static const char *past_line_break(const char *at)
{
    return at + (*at == '\r' && at[1] == '\n' ? 2 : *at != '\0');
}

/* Gives the header's line, or 0. */
static unsigned find_header(sk_csv_file *file, const char *opening, const char *const *names)
{
    const char *at = opening + (g_str_has_prefix(opening, SK_BYTE_ORDER_MARK) ? 3 : 0);
    unsigned found = 0, most_present = 0;
    for (unsigned line = 1; names[most_present] && *at && line <= MAX_TITLE_LINES; line++) {
        for (const char *separator = ",;\t|"; *separator; separator++) {
            g_autoptr(GPtrArray) row = g_ptr_array_new_with_free_func(g_free);
            unsigned next_line = line + 1;
            const char *end = cut_row(at, *separator, row, &next_line);
            const guint present = end ? count_present(row, names) : 0;
            if (present <= most_present)
                continue;
            most_present = present;
            found = line;
            g_ptr_array_unref(file->header);
            file->header = g_steal_pointer(&row);
            file->separator = *separator;
            file->first_row_offset = (uint64_t)(past_line_break(end) - opening);
            file->first_row_line = next_line;
        }
        at = past_line_break(at + strcspn(at, "\r\n"));
    }
    return found;
}

static bool check_header(const sk_csv_file *file, unsigned line, sk_error *error)
{
    if (file->header->len > MAX_COLUMNS)
        return sk_bad_input(error, "%s has %u columns; the limit is %d", file->path, file->header->len, MAX_COLUMNS);
    if (file->first_row_offset == SK_CSV_BLOCK_BYTES && file->size > SK_CSV_BLOCK_BYTES)
        return sk_bad_input(error, "%s:%u: the header must end within the first %d kB", file->path, line,
                            SK_CSV_BLOCK_BYTES >> 10);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < file->header->len; i++) {
        const char *name = file->header->pdata[i];
        if (*name && !g_hash_table_add(seen, g_ascii_strdown(name, -1)))
            return sk_bad_input(error, "%s:%u: two columns are called '%s'. Rename one", file->path, line, name);
    }
    return true;
}

static bool read_header(sk_csv_file *file, const char *const *names, sk_error *error)
{
    const size_t size = MIN(file->size, SK_CSV_BLOCK_BYTES);
    g_autofree char *opening = g_malloc0(size + 1);
    if (!sk_file_read_at(file->fd, file->path, 0, opening, size, error))
        return false;
    if (memchr(opening, 0, size))
        return sk_bad_input(error, "%s is not UTF-8 text. Save it as CSV with the encoding UTF-8", file->path);
    return check_header(file, find_header(file, opening, names), error);
}

sk_csv_file *sk_csv_open(const char *path, const char *const *names, sk_error *error)
{
    g_autoptr(sk_csv_file) file = g_new(sk_csv_file, 1);
    *file = (sk_csv_file){g_strdup(path), g_ptr_array_new_with_free_func(g_free), .passing_column = -1,
                          .block_bytes = SK_CSV_BLOCK_BYTES};
    file->fd = sk_file_open(path, &file->size, error);
    return file->fd >= 0 && read_header(file, names, error) ? g_steal_pointer(&file) : NULL;
}

void sk_csv_close(sk_csv_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    g_ptr_array_unref(file->header);
    g_free(file->path);
    g_free(file);
}

int sk_csv_column(const sk_csv_file *file, const char *name)
{
    return sk_csv_find_column(file->header, name);
}

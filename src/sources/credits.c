#include "sources/credits.h"

#include <string.h>

#include "base/csv.h"
#include "base/text.h"
#include "sources/coco_index.h"

enum { LICENCE, LICENCE_URL, URL, PHOTOGRAPH, COLUMNS };

struct sk_credits {
    const sk_path *file;
    const char *licence;
    sk_table *table; /* one or neither of these */
    sk_coco_index *coco;
    int columns[COLUMNS];
    GHashTable *rows;       /* by file name */
    GHashTable *base_names; /* a COCO file's rows by their names less any folders, where that tells them apart */
};

static bool read_table(sk_credits *credits, sk_error *error)
{
    static const char *const names[COLUMNS] = {"licence", "licence_url", "url", "photograph"};
    static const char *const american[COLUMNS] = {"license", "license_url", "url", "photograph"};
    sk_table *table = credits->table = sk_table_read(credits->file->actual, (const char *[]){"file", NULL}, error);
    for (int i = 0; table && i < COLUMNS; i++)
        credits->columns[i] = MAX(sk_table_column(table, names[i]), sk_table_column(table, american[i]));
    if (table && MAX(MAX(credits->columns[LICENCE], credits->columns[LICENCE_URL]),
                     MAX(credits->columns[URL], credits->columns[PHOTOGRAPH])) < 0)
        return sk_bad_input(error, "%s has none of the columns licence, licence_url, url and photograph", table->path);
    for (size_t row = 0; table && row < table->rows; row++) {
        for (int i = 0; i < COLUMNS; i++)
            if (strlen(sk_table_cell(table, row, credits->columns[i])) > SK_COCO_LONGEST_TEXT)
                return sk_bad_input(error, "%s:%u: a %s may have %d bytes", table->path, sk_table_line(table, row),
                                    names[i], SK_COCO_LONGEST_TEXT);
        char *file = g_string_chunk_insert(table->texts, sk_table_cell(table, row, sk_table_column(table, "file")));
        g_strdelimit(file, "\\", '/');
        if (sk_look_up(credits->rows, file) >= 0)
            return sk_bad_input(error, "%s:%u: '%s' is listed twice. Remove one", table->path,
                                sk_table_line(table, row), file);
        sk_index_name(credits->rows, file, row);
    }
    return table != NULL;
}

static bool read_coco(sk_credits *credits, sk_error *error)
{
    credits->coco = sk_coco_index_read(credits->file->actual, error);
    for (guint i = 0; credits->coco && i < credits->coco->images->len; i++) {
        const char *name = g_array_index(credits->coco->images, sk_coco_record, i).name;
        if (!name)
            continue;
        const char *file = g_strdelimit(g_string_chunk_insert(credits->coco->strings, name), "\\", '/');
        const char *slash = strrchr(file, '/'), *base = slash ? slash + 1 : file;
        if (sk_look_up(credits->rows, file) >= 0)
            continue;
        if (g_hash_table_contains(credits->base_names, base))
            g_hash_table_insert(credits->base_names, (char *)base, NULL);
        else
            sk_index_name(credits->base_names, base, i);
        sk_index_name(credits->rows, file, i);
    }
    return credits->coco != NULL;
}

sk_credits *sk_credits_read(const sk_path *file, const char *licence, sk_error *error)
{
    g_autoptr(sk_credits) credits = g_new(sk_credits, 1);
    *credits =
        (sk_credits){file, licence, .rows = sk_index_typed_names(NULL, 0), .base_names = sk_index_typed_names(NULL, 0)};
    g_autofree char *lower = g_ascii_strdown(file->actual ? file->actual : "", -1);
    if (!file->actual || (g_str_has_suffix(lower, ".json") ? read_coco : read_table)(credits, error))
        return g_steal_pointer(&credits);
    sk_error_prefix(error, "%s", file->place);
    return NULL;
}

void sk_credits_free(sk_credits *credits)
{
    g_hash_table_unref(credits->rows);
    g_hash_table_unref(credits->base_names);
    g_clear_pointer(&credits->table, sk_table_free);
    g_clear_pointer(&credits->coco, sk_coco_index_free);
    g_free(credits);
}

static const char *either(const char *text, const char *otherwise)
{
    return text && *text ? text : otherwise;
}

bool sk_credits_apply(const sk_credits *credits, sk_credit *credit, const char **original, sk_error *error)
{
    const char *slash = strrchr(credit->source, '/'), *cells[COLUMNS] = {0};
    ptrdiff_t row = sk_look_up(credits->rows, credit->source);
    if (row < 0)
        row = sk_look_up(credits->coco ? credits->base_names : credits->rows, slash ? slash + 1 : credit->source);
    if (row < 0 && credits->file->actual)
        return sk_bad_input(error, "%s: %s does not list the file %s. Add it", credits->file->place,
                            credits->file->actual, credit->source);
    if (credits->table)
        sk_table_cells(credits->table, (size_t)row, credits->columns, COLUMNS, cells);
    sk_credit listed = credits->coco
                           ? sk_coco_credit(credits->coco, &g_array_index(credits->coco->images, sk_coco_record, row))
                           : (sk_credit){NULL, cells[LICENCE], cells[LICENCE_URL], cells[URL]};
    *credit = (sk_credit){credit->source, either(listed.licence, either(credit->licence, credits->licence)),
                          either(listed.licence_url, credit->licence_url), either(listed.url, credit->url)};
    *original = either(cells[PHOTOGRAPH], NULL);
    return true;
}

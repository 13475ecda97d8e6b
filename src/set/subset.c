/* Tables and set.json are copied cell by cell and key by key, so that nothing that this file does not know is lost. */
#include "set/subset.h"

#include <string.h>

#include "base/safetensors.h"
#include "base/text.h"
#include "set/read.h"
#include "set/shards.h"

#define SOURCE_CONDITION "source_condition"

typedef struct {
    const sk_set *set;
    const sk_subset *subset;
    int threads;
    sk_outdir *outdir;
    sk_manifest *manifest;
    const sk_json *index;
    GPtrArray *categories;
    int64_t *labels; /* the new number of each old category */
    GHashTable *ids; /* of the stimuli and masks that are kept */
} copying;

/* The rows of one table that are kept, and their images. */
typedef struct image_list image_list;
struct image_list {
    const copying *job;
    const char *file;
    const sk_table *table;
    GArray *rows; /* of size_t */
    sk_shard_plan plan;
    bool (*read)(const image_list *list, size_t row, uint8_t *pixels, sk_error *error);
    size_t (*category)(const sk_set *set, size_t row); /* NULL for masks */
};

static bool read_stimulus(const image_list *list, size_t row, uint8_t *pixels, sk_error *error)
{
    return sk_set_read(list->job->set, row, pixels, error);
}

static bool read_mask(const image_list *list, size_t row, uint8_t *pixels, sk_error *error)
{
    return sk_set_read_mask(list->job->set, row, pixels, error);
}

static const char *cell_of(const sk_table *table, size_t row, const char *column)
{
    return sk_table_cell(table, row, sk_table_column(table, column));
}

static bool read_opacity(const image_list *list, size_t row, uint8_t *pixels, sk_error *error)
{
    const sk_set *set = list->job->set;
    const char *shard = cell_of(list->table, row, "shard");
    const size_t bytes = sk_image_bytes(&list->plan.shape);
    g_autofree char *path = g_build_filename(set->path, shard, NULL);
    g_autoptr(sk_safetensors) file = sk_set_has_file(set, shard) ? sk_safetensors_open(path, error) : NULL;
    const sk_tensor *images = file ? sk_safetensors_find(file, "images") : NULL;
    guint64 place = 0;
    if (!images || !g_ascii_string_to_unsigned(cell_of(list->table, row, "row"), 10, 0, G_MAXUINT, &place, NULL))
        return sk_bad_input(error, "%s:%u: this object's opacity is not there. Copy or make the set again",
                            list->table->path, sk_table_line(list->table, row));
    return sk_file_read_at(file->fd, path, images->offset + place * bytes, pixels, bytes, error);
}

static size_t stimulus_category(const sk_set *set, size_t row)
{
    return set->stimuli[row].category;
}

static size_t object_category(const sk_set *set, size_t row)
{
    return set->objects[row].category;
}

static bool copy_image(void *context, size_t index, int worker G_GNUC_UNUSED, uint8_t *pixels, sk_error *error)
{
    const image_list *list = context;
    return list->read(list, g_array_index(list->rows, size_t, index), pixels, error);
}

static int64_t label_of(const void *context, size_t index)
{
    const image_list *list = context;
    return list->category ? list->job->labels[list->category(list->job->set, g_array_index(list->rows, size_t, index))]
                          : -1;
}

/* A subset of a subset has the added columns already. */
static bool is_replaced(const sk_subset *subset, const char *column)
{
    for (size_t i = 0; i < subset->column_count; i++)
        if (g_str_equal(column, subset->columns[i].name))
            return true;
    return g_str_equal(column, SOURCE_CONDITION);
}

static void write_row(const image_list *list, const sk_subset *added, size_t index, GString *csv)
{
    const sk_table *table = list->table;
    const size_t row = g_array_index(list->rows, size_t, index);
    for (size_t column = 0; column < table->columns; column++) {
        const char *name = table->header[column];
        if (list->read && g_str_equal(name, "shard"))
            sk_shard_cells(csv, &list->plan, index); /* and `row`, which follows it */
        else if (added && g_str_equal(name, "condition"))
            sk_csv_text(csv, added->conditions[added->condition_of[row]]);
        else if (!(list->read && g_str_equal(name, "row")) && !(added && is_replaced(added, name)))
            sk_csv_text(csv, sk_table_cell(table, row, (int)column));
    }
    if (added)
        sk_csv_text(csv,
                    cell_of(table, row, sk_table_column(table, SOURCE_CONDITION) < 0 ? "condition" : SOURCE_CONDITION));
    for (size_t i = 0; added && i < added->column_count; i++)
        sk_csv_number(csv, added->columns[i].values[row], 9);
    sk_csv_end_row(csv);
}

static bool write_list(image_list *list, const sk_subset *added, sk_error *error)
{
    const copying *job = list->job;
    g_autoptr(GString) csv = g_string_new(NULL);
    list->plan.count = list->rows->len;
    list->plan.group = 1;
    for (size_t column = 0; column < list->table->columns; column++)
        if (!added || !is_replaced(added, list->table->header[column]))
            sk_csv_text(csv, list->table->header[column]);
    for (size_t i = 0; added && i <= added->column_count; i++)
        sk_csv_text(csv, i ? added->columns[i - 1].name : SOURCE_CONDITION);
    sk_csv_end_row(csv);
    for (size_t index = 0; index < list->rows->len; index++)
        write_row(list, added, index, csv);
    return (!list->read || sk_write_shards(&list->plan, &(sk_image_maker){"Copying", copy_image, label_of, list},
                                           job->threads, job->outdir, job->manifest, error)) &&
           sk_manifest_write(job->manifest, job->outdir, list->file, csv, error);
}

static bool write_objects(const copying *job, const GArray *stimuli, sk_error *error)
{
    const sk_set *set = job->set;
    const sk_table *table = sk_set_object_table(set);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(size_t));
    g_autofree bool *shown = g_new0(bool, set->object_count);
    for (guint i = 0; i < stimuli->len; i++)
        shown[set->stimuli[g_array_index(stimuli, size_t, i)].object] = true;
    for (size_t row = 0; row < set->object_count; row++)
        if (shown[row])
            g_array_append_val(rows, row);
    return write_list(&(image_list){job,
                                    "objects.csv",
                                    table,
                                    rows,
                                    {"objects/", {set->width, set->height, 1}},
                                    *cell_of(table, 0, "shard") ? read_opacity : NULL,
                                    object_category},
                      NULL, error);
}

static bool write_credits(const copying *job, sk_error *error)
{
    if (!sk_set_has_file(job->set, "attribution.csv"))
        return true;
    g_autofree char *path = g_build_filename(job->set->path, "attribution.csv", NULL);
    g_autoptr(sk_table) table = sk_table_read(path, (const char *const[]){"stimulus", NULL}, error);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t row = 0; table && row < table->rows; row++)
        if (g_hash_table_contains(job->ids, cell_of(table, row, "stimulus")))
            g_array_append_val(rows, row);
    return table && write_list(&(image_list){job, "attribution.csv", table, rows}, NULL, error);
}

static bool write_index(const copying *job, size_t stimuli, size_t masks, sk_error *error)
{
    static const char *const rewritten[] = {
        "kind",  "format_version", "stimkiln_version", "name",    "stimuli", "masks",
        "files", "categories",     "conditions",       "control", "subset",  NULL};
    const sk_subset *subset = job->subset;
    g_autoptr(sk_json_writer) json = sk_index_begin("set", SK_SET_FORMAT);
    sk_json_text(json, "name", subset->name);
    sk_json_integer(json, "stimuli", (int64_t)stimuli);
    sk_json_integer(json, "masks", (int64_t)masks);
    sk_json_texts(json, "categories", (const char *const *)job->categories->pdata, job->categories->len);
    sk_json_texts(json, "conditions", subset->conditions, subset->condition_count);
    sk_json_text(json, "control", subset->control < 0 ? NULL : subset->conditions[subset->control]);
    sk_json_open_object(json, "subset");
    sk_json_text(json, "of", job->set->name);
    sk_json_text(json, "set_hash", job->set->hash);
    subset->describe(json, subset->context);
    sk_json_close_object(json);
    for (size_t i = 0; i < job->index->u.object.len; i++)
        if (!g_strv_contains(rewritten, job->index->u.object.keys[i]))
            sk_json_copy(json, job->index->u.object.keys[i], job->index->u.object.values[i]);
    return sk_index_commit(json, "set", job->manifest, job->outdir, error);
}

static void number_categories(const copying *job, const GArray *stimuli)
{
    g_autofree bool *shown = g_new0(bool, job->set->category_count);
    for (guint i = 0; i < stimuli->len; i++)
        shown[job->set->stimuli[g_array_index(stimuli, size_t, i)].category] = true;
    for (size_t c = 0; c < job->set->category_count; c++) {
        job->labels[c] = job->categories->len;
        if (shown[c])
            g_ptr_array_add(job->categories, (char *)job->set->categories[c]);
    }
}

bool sk_subset_write(const sk_set *set, const sk_subset *subset, int threads, sk_outdir *outdir, sk_error *error)
{
    g_autoptr(sk_manifest) manifest = sk_manifest_new();
    g_autoptr(GPtrArray) categories = g_ptr_array_new();
    g_autofree int64_t *labels = g_new0(int64_t, set->category_count);
    g_autoptr(GHashTable) ids = sk_index_names(NULL, 0);
    const copying job = {set, subset, threads, outdir, manifest, sk_set_index(set), categories, labels, ids};
    const sk_table *mask_table = sk_set_mask_table(set);
    g_autoptr(GArray) stimuli = g_array_new(FALSE, FALSE, sizeof(size_t)),
                      masks = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t row = 0; row < set->stimulus_count; row++)
        if (subset->condition_of[row] >= 0) {
            g_array_append_val(stimuli, row);
            g_hash_table_add(ids, (char *)set->stimuli[row].id);
        }
    for (size_t row = 0; row < set->mask_count; row++) {
        const char *made_from = cell_of(mask_table, row, "stimulus");
        if (!*made_from || g_hash_table_contains(ids, made_from)) {
            g_array_append_val(masks, row);
            g_hash_table_add(ids, (char *)cell_of(mask_table, row, "id"));
        }
    }
    number_categories(&job, stimuli);
    const sk_image shape = {set->width, set->height, set->channels};
    return write_list(&(image_list){&job,
                                    "stimuli.csv",
                                    sk_set_stimulus_table(set),
                                    stimuli,
                                    {"shards/", shape},
                                    read_stimulus,
                                    stimulus_category},
                      subset, error) &&
           write_objects(&job, stimuli, error) &&
           (!masks->len || write_list(&(image_list){&job, "masks.csv", mask_table, masks, {"masks/", shape}, read_mask},
                                      NULL, error)) &&
           write_credits(&job, error) && sk_set_check_current(set, error) &&
           write_index(&job, stimuli->len, masks->len, error);
}

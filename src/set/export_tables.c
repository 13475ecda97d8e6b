/* What an export says of each image: as a row of CSV, and as JSON. */
#include <inttypes.h>

#include "base/text.h"
#include "set/export_job.h"
#include "set/export_names.h"
#include "set/read.h"

typedef void field_writer(void *output, const char *name, const char *value);

static void write_fields(const sk_export_job *job, size_t image, field_writer *write, void *output)
{
    const sk_set *set = job->set;
    bool is_mask = image >= set->stimulus_count;
    const sk_table *table = is_mask ? sk_set_mask_table(set) : sk_set_stimulus_table(set);
    write(output, "path", job->paths[image]);
    if (job->tars[image])
        write(output, "tar", job->tars[image]);
    for (size_t column = 0; column < table->columns; column++)
        write(output, table->header[column],
              sk_table_cell(table, is_mask ? image - set->stimulus_count : image, (int)column));
    if (is_mask)
        return;
    const sk_set_object *object = &set->objects[set->stimuli[image].object];
    g_autofree char *label = g_strdup_printf("%" PRId64, sk_export_label(job, image));
    write(output, "label", label);
    write(output, "source", object->source);
    write(output, "licence", object->licence);
    write(output, "source_hash", object->source_hash);
    /* Without this, packing the table would take made-up object names for known ones. */
    if (set->identity_problem)
        write(output, "identity_problem", set->identity_problem);
}

static void write_csv_name(void *csv, const char *name, const char *value G_GNUC_UNUSED)
{
    sk_csv_text(csv, name);
}

static void write_csv_value(void *csv, const char *name G_GNUC_UNUSED, const char *value)
{
    sk_csv_text(csv, value);
}

static void write_json_field(void *json, const char *name, const char *value)
{
    static const char *const numeric[] = {"row", "hidden", "mean", "sd", "clipped", "label", NULL};
    double number = 0;
    if ((g_strv_contains(numeric, name) || sk_find_name(sk_value_names, SK_VALUE_COUNT, name) >= 0) &&
        sk_parse_number(value, &number))
        sk_json_number(json, name, number);
    else
        sk_json_text(json, name, *value ? value : NULL);
}

sk_json_writer *sk_export_row_json(const sk_export_job *job, size_t image)
{
    sk_json_writer *json = sk_json_writer_new(false);
    sk_json_open_object(json, NULL);
    write_fields(job, image, write_json_field, json);
    sk_json_close_object(json);
    return json;
}

static bool write_table(const sk_export_job *job, const char *name, size_t first, size_t end, sk_error *error)
{
    g_autoptr(GString) csv = g_string_new(NULL);
    write_fields(job, first, write_csv_name, csv);
    sk_csv_end_row(csv);
    for (size_t image = first; image < end; image++) {
        write_fields(job, image, write_csv_value, csv);
        sk_csv_end_row(csv);
    }
    return sk_export_write(job, name, csv, error);
}

static bool copy_file(const sk_export_job *job, const char *name, sk_error *error)
{
    GString content = {0};
    g_autofree char *bytes = content.str =
        sk_manifest_read(sk_set_manifest(job->set), job->set->path, name, &content.len, error);
    return bytes && sk_export_write(job, name, &content, error);
}

bool sk_export_tables(const sk_export_job *job, sk_error *error)
{
    const sk_set *set = job->set;
    return write_table(job, SK_EXPORT_STIMULI, 0, set->stimulus_count, error) &&
           (!set->mask_count || write_table(job, SK_EXPORT_MASKS, set->stimulus_count, job->image_count, error)) &&
           (!sk_set_has_file(set, SK_EXPORT_ATTRIBUTION) || copy_file(job, SK_EXPORT_ATTRIBUTION, error));
}

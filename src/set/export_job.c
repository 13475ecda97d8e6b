#include "set/export_job.h"

#include "image/codec.h"
#include "set/read.h"

const char *sk_export_keep(const sk_export_job *job, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    return g_string_chunk_insert(job->strings, text);
}

const char *sk_export_id(const sk_export_job *job, size_t image)
{
    const sk_set *set = job->set;
    const sk_table *masks = sk_set_mask_table(set);
    return image < set->stimulus_count
               ? set->stimuli[image].id
               : sk_table_cell(masks, image - set->stimulus_count, sk_table_column(masks, "id"));
}

int64_t sk_export_label(const sk_export_job *job, size_t image)
{
    return image < job->set->stimulus_count ? (int64_t)job->set->stimuli[image].category : -1;
}

const char *sk_export_split(const sk_export_job *job, size_t image)
{
    return image < job->set->stimulus_count ? job->set->stimuli[image].split : "";
}

GString *sk_export_encode(const sk_export_job *job, size_t image, sk_error *error)
{
    const sk_set *set = job->set;
    g_auto(sk_image) stored = {0};
    bool ok = sk_image_alloc(&stored, set->width, set->height, set->channels, error) &&
              (image < set->stimulus_count ? sk_set_read(set, image, stored.pixels, error)
                                           : sk_set_read_mask(set, image - set->stimulus_count, stored.pixels, error));
    return ok ? sk_png_encode(&stored, error) : NULL;
}

bool sk_export_write(const sk_export_job *job, const char *name, const GString *content, sk_error *error)
{
    return sk_outdir_add(job->outdir, name, content, error);
}

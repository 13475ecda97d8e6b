#include <fcntl.h>

#include "base/manifest.h"
#include "base/marker.h"
#include "base/parallel.h"
#include "base/text.h"
#include "set/export_job.h"
#include "set/export_names.h"

static bool check_id(const sk_set *set, const char *id, sk_error *error)
{
    return sk_is_id(id, SK_LONGEST_STIMULUS_ID) ||
           sk_bad_input(error, "%s: '%s' is no name that stimkiln would write. Copy or make the set again", set->path,
                        id);
}

/* IDs become file names, and a set may come from anyone. */
static bool check_ids(const sk_export_job *job, sk_error *error)
{
    const sk_set *set = job->set;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t image = 0; image < job->image_count; image++) {
        const char *id = sk_export_id(job, image);
        if (!check_id(set, id, error))
            return false;
        if (image == set->stimulus_count)
            g_hash_table_remove_all(seen);
        if (!g_hash_table_add(seen, (char *)id))
            return sk_bad_input(error, "%s: two %s have the ID %s. Copy or make the set again", set->path,
                                image < set->stimulus_count ? "stimuli" : "masks", id);
    }
    for (size_t object = 0; object < set->object_count; object++)
        if (!check_id(set, set->objects[object].id, error))
            return false;
    return true;
}

static bool write_index(const sk_export_job *job, const char *format, sk_error *error)
{
    const sk_set *set = job->set;
    g_autoptr(sk_json_writer) index = sk_index_begin("export", SK_NEWEST_FORMAT);
    sk_json_text(index, "to", format);
    sk_json_text(index, "set", set->name);
    sk_json_text(index, "set_hash", set->hash);
    sk_json_text(index, "control", set->control < 0 ? NULL : set->conditions[set->control]);
    sk_json_close_object(index);
    return sk_export_write(job, SK_EXPORT_INDEX, sk_json_written(index), error);
}

bool sk_export_with(sk_export_writer *write_images, void *context, const sk_set *set, const char *format,
                    const char *folder, int threads, sk_error *error)
{
    g_autoptr(sk_outdir) outdir = sk_outdir_begin(folder, "export", error);
    g_autofree char *root = outdir ? sk_outdir_path(outdir, ".", error) : NULL;
    if (!root)
        return false;
    /* syncfs reports only the failures that follow the opening of its descriptor. */
    g_auto(sk_fd) root_fd = open(root, O_RDONLY | O_CLOEXEC);
    if (root_fd < 0)
        return sk_fail_errno(error, "open", root);
    size_t count = set->stimulus_count + set->mask_count;
    g_autofree const char **paths = g_new0(const char *, count), **tars = g_new0(const char *, count);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 16);
    sk_export_job job = {set, outdir, sk_thread_count(threads), count, paths, tars, .strings = strings};
    return sk_set_verify(set, threads, error) && check_ids(&job, error) && write_images(&job, context, error) &&
           sk_export_tables(&job, error) && write_index(&job, format, error) &&
           (!syncfs(root_fd) || sk_fail_errno(error, "sync", folder)) && sk_outdir_commit(outdir, error);
}

static bool write_png(sk_export_job *job, void *notes, sk_error *error)
{
    job->notes = notes;
    return sk_export_png(job, error);
}

static bool write_webdataset(sk_export_job *job, void *notes, sk_error *error)
{
    job->notes = notes;
    return sk_export_webdataset(job, error);
}

bool sk_export(const sk_set *set, const char *format, const char *folder, int threads, sk_export_notes *notes,
               sk_error *error)
{
    *notes = (sk_export_notes){0};
    const bool png = g_str_equal(format, "png");
    if (!png && !g_str_equal(format, "webdataset"))
        return sk_bad_input(error, "--to takes png, webdataset, jspsych or psychopy, not '%s'", format);
    return sk_export_with(png ? write_png : write_webdataset, notes, set, format, folder, threads, error);
}

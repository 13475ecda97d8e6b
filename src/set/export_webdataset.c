/* An export as tar files in WebDataset's layout: a sample is <id>.png, <id>.cls and <id>.json, side by side. */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <inttypes.h>

#include "base/csv.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "image/image.h"
#include "set/export_job.h"
#include "set/export_names.h"

/* A loader gives each of its workers whole files, so a training set needs many. */
enum { MOST_SAMPLES_PER_TAR = 1000, MOST_PIXEL_BYTES_PER_TAR = 256000000, BATCH_PER_THREAD = 16 };

typedef struct archive tar_writer;
typedef struct archive_entry tar_entry;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tar_writer, archive_write_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tar_entry, archive_entry_free)

static bool tar_failed(tar_writer *tar, const char *name, sk_error *error)
{
    errno = archive_errno(tar);
    return errno > 0 ? sk_fail_errno(error, "write", name)
                     : sk_fail(error, "cannot write %s: %s", name, archive_error_string(tar));
}

/* With no time and no owner, so that the bytes repeat. */
static bool add_member(tar_writer *tar, const char *id, const char *extension, const GString *content)
{
    g_autofree char *name = g_strconcat(id, extension, NULL);
    g_autoptr(tar_entry) entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)content->len);
    return archive_write_header(tar, entry) == ARCHIVE_OK &&
           archive_write_data(tar, content->str, content->len) == (la_ssize_t)content->len;
}

static bool add_sample(const sk_export_job *job, tar_writer *tar, size_t image, const GString *png, sk_error *error)
{
    const char *id = sk_export_id(job, image);
    g_autoptr(sk_json_writer) row = sk_export_row_json(job, image);
    g_autoptr(GString) label = g_string_new(NULL);
    g_string_printf(label, "%" PRId64, sk_export_label(job, image));
    return (add_member(tar, id, ".png", png) && add_member(tar, id, ".cls", label) &&
            add_member(tar, id, ".json", sk_json_written(row))) ||
           tar_failed(tar, job->tars[image], error);
}

typedef struct {
    const sk_export_job *job;
    const size_t *images;
    GString **pngs;
} batch;

static bool encode(void *context, size_t index, int worker G_GNUC_UNUSED, sk_error *error)
{
    const batch *self = context;
    self->pngs[index] = sk_export_encode(self->job, self->images[index], error);
    return self->pngs[index] != NULL;
}

/* Encodes on all threads, then writes in order. */
static bool add_batch(const sk_export_job *job, tar_writer *tar, const size_t *images, size_t count, sk_error *error)
{
    g_autofree GString **pngs = g_new0(GString *, count);
    bool ok = sk_parallel_for(NULL, count, job->threads, encode, &(batch){job, images, pngs}, error);
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GString) png = pngs[i];
        ok = ok && add_sample(job, tar, images[i], png, error);
    }
    return ok;
}

static bool write_tar(sk_export_job *job, const char *name, const size_t *images, size_t count, sk_progress *progress,
                      sk_error *error)
{
    for (size_t i = 0; i < count; i++) {
        job->tars[images[i]] = name;
        job->paths[images[i]] = sk_export_keep(job, "%s.png", sk_export_id(job, images[i]));
    }
    g_auto(sk_fd) fd = sk_outdir_create(job->outdir, name, error);
    if (fd < 0)
        return false;
    g_autoptr(tar_writer) tar = archive_write_new();
    if (archive_write_set_format_pax_restricted(tar) || archive_write_set_bytes_per_block(tar, 1 << 18) ||
        archive_write_open_fd(tar, fd))
        return tar_failed(tar, name, error);
    for (size_t done = 0, size = 0; done < count; done += size) {
        size = MIN(count - done, (size_t)job->threads * BATCH_PER_THREAD);
        if (!add_batch(job, tar, images + done, size, error))
            return false;
        sk_progress_add(progress, size);
    }
    return archive_write_close(tar) ? tar_failed(tar, name, error)
                                    : !close(g_steal_fd(&fd)) || sk_fail_errno(error, "write", name);
}

/* What the names of an image's tar files start with. Masks are apart, so that DIR's own tar files hold only stimuli. */
static const char *series_of(const sk_export_job *job, size_t image)
{
    const char *split = sk_export_split(job, image);
    return image >= job->set->stimulus_count ? SK_EXPORT_MASK_FOLDER "/masks" : *split ? split : "stimuli";
}

/* Writes the series that the image `first` begins, in files of even length. */
static bool write_series(sk_export_job *job, size_t first, sk_progress *progress, sk_error *error)
{
    const sk_set *set = job->set;
    const char *series = series_of(job, first);
    g_autofree size_t *images = g_new0(size_t, job->image_count);
    size_t count = 0;
    for (size_t image = first; image < job->image_count; image++)
        if (g_str_equal(series_of(job, image), series))
            images[count++] = image;
    size_t image_bytes = sk_image_bytes(&(sk_image){set->width, set->height, set->channels, NULL});
    size_t most = CLAMP(MOST_PIXEL_BYTES_PER_TAR / image_bytes, 1, MOST_SAMPLES_PER_TAR);
    size_t files = (count + most - 1) / most;
    for (size_t file = 0; file < files; file++) {
        size_t start = count * file / files, end = count * (file + 1) / files;
        if (!write_tar(job, sk_export_keep(job, "%s-%06zu.tar", series, file), images + start, end - start, progress,
                       error))
            return false;
    }
    return true;
}

static bool write_classes(const sk_export_job *job, sk_error *error)
{
    g_autoptr(GString) csv = g_string_new("category,label\n");
    for (size_t label = 0; label < job->set->category_count; label++) {
        sk_csv_text(csv, job->set->categories[label]);
        sk_csv_integer(csv, (int64_t)label);
        sk_csv_end_row(csv);
    }
    return sk_export_write(job, SK_EXPORT_CLASSES, csv, error);
}

bool sk_export_webdataset(sk_export_job *job, sk_error *error)
{
    g_autoptr(sk_progress) progress = sk_progress_start("Exporting", job->image_count);
    for (size_t image = 0; image < job->image_count; image++)
        if (!job->tars[image] && !write_series(job, image, progress, error))
            return false;
    return write_classes(job, error);
}

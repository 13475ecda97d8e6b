/* An export while it is being written: what its formats share. Its images are the stimuli, then the masks. */
#ifndef SK_SET_EXPORT_JOB_H
#define SK_SET_EXPORT_JOB_H

#include "base/files.h"
#include "base/json.h"
#include "base/outdir.h"
#include "stimkiln/export.h"

typedef struct {
    const sk_set *set;
    const sk_outdir *outdir;
    int threads;
    size_t image_count;
    /* A format fills in these three. */
    const char **paths; /* of each image's PNG, under the folder or in its tar file */
    const char **tars;  /* of each image; NULL where it is in none */
    sk_export_notes *notes;
    GStringChunk *strings;
} sk_export_job;

typedef bool sk_export_writer(sk_export_job *job, void *context, sk_error *error);
/* Verifies the set, lets `write_images` fill the folder, adds the tables and the index, and commits. */
SK_MUST_USE bool sk_export_with(sk_export_writer *write_images, void *context, const sk_set *set, const char *format,
                                const char *folder, int threads, sk_error *error);
/* A PNG file for each image that has a path. */
SK_MUST_USE bool sk_export_images(sk_export_job *job, sk_error *error);

/* Each writes the images, and its classes.csv. */
SK_MUST_USE bool sk_export_png(sk_export_job *job, sk_error *error);
SK_MUST_USE bool sk_export_webdataset(sk_export_job *job, sk_error *error);

/* Formatted text that lives as long as the job. */
const char *sk_export_keep(const sk_export_job *job, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *sk_export_id(const sk_export_job *job, size_t image);
/* -1 for a mask. */
int64_t sk_export_label(const sk_export_job *job, size_t image);
/* "" for a mask, and in a set without splits. */
const char *sk_export_split(const sk_export_job *job, size_t image);
/* The caller frees the result. */
SK_MUST_USE GString *sk_export_encode(const sk_export_job *job, size_t image, sk_error *error);

/* It does not sync, since the whole folder is synced at the end. */
SK_MUST_USE bool sk_export_write(const sk_export_job *job, const char *name, const GString *content, sk_error *error);

/* stimuli.csv, masks.csv and attribution.csv. */
SK_MUST_USE bool sk_export_tables(const sk_export_job *job, sk_error *error);
/* An image's row of its table, as a JSON object. The caller frees the result. */
sk_json_writer *sk_export_row_json(const sk_export_job *job, size_t image);

#endif

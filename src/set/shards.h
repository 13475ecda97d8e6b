/* Writing images as shards: safetensors files of `images` U8 [N, H, W, C] and `labels` I64 [N]. */
#ifndef SK_SET_SHARDS_H
#define SK_SET_SHARDS_H

#include "base/manifest.h"
#include "image/image.h"

typedef struct {
    const char *prefix; /* of the shards' paths inside the set */
    sk_image shape;
    size_t first, count; /* it holds the images with these indexes */
    size_t group;        /* so many images in a row are cheaper when one thread makes them all */
    /* NULL, or for each index the image to make at that point. It may differ only within a window. */
    const size_t *order;
} sk_shard_plan;

/* How many images the window that starts at `index` holds. Windows follow one another from the plan's first image. */
size_t sk_window_rows(const sk_shard_plan *plan, size_t index);
/* Appends the cells `shard` and `row` of an image. */
void sk_shard_cells(GString *csv, const sk_shard_plan *plan, size_t index);

typedef struct {
    const char *label; /* for progress */
    /* Called from several threads; `worker` is below the thread count. */
    bool (*make)(void *context, size_t index, int worker, uint8_t *pixels, sk_error *error);
    int64_t (*label_of)(const void *context, size_t index);
    void *context;
    /* Plain data that `make` leaves for each index, or NULL. It is restored for the shards that are resumed. */
    void *notes;
    size_t note_bytes;
} sk_image_maker;

/* Adds the shards to the manifest if all of them were written. Their bytes do not depend on `threads`. Those that a
   stopped command finished are kept. A part writes only those that are dealt to it, and adds none. */
SK_MUST_USE bool sk_write_shards(const sk_shard_plan *plan, const sk_image_maker *maker, int threads, sk_outdir *outdir,
                                 sk_manifest *manifest, sk_error *error);

#endif

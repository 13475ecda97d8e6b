/* Where an object is in a photograph. */
#ifndef SK_IMAGE_REGION_H
#define SK_IMAGE_REGION_H

#include "image/image.h"

/* An empty region has no opacity. */
typedef struct {
    int width, height; /* of the photograph */
    sk_box box;        /* of all pixels that are not fully transparent */
    uint64_t area;     /* pixels that are at least half opaque */
    sk_image opacity;  /* inside the box */
} sk_region;

/* From the image's last channel: its alpha, or its grey if that is all it has. */
SK_MUST_USE bool sk_region_from_opacity(const sk_image *image, sk_region *region, sk_error *error);

/* Pixels first..end-1, counted down the columns from left to right. */
typedef struct {
    uint32_t first, end;
} sk_pixel_run;

/* The union of the runs, which lie inside the photograph. */
SK_MUST_USE bool sk_region_from_runs(const sk_pixel_run *runs, size_t count, int width, int height, sk_region *region,
                                     sk_error *error);
void sk_region_clear(sk_region *region);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sk_region, sk_region_clear)

/* Pixels between the box and the nearest edge of the photograph. */
int sk_region_margin(const sk_region *region);
/* How many separate pieces the half-opaque pixels form. Those that touch at a corner are joined. */
int sk_region_fragments(const sk_region *region);

#endif

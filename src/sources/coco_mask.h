/* A COCO segmentation, in any of its three forms, as the pixels that pycocotools gives. */
#ifndef SK_SOURCES_COCO_MASK_H
#define SK_SOURCES_COCO_MASK_H

#include "base/json.h"
#include "image/region.h"

/* The photograph's size is within the limits of an image. */
SK_MUST_USE bool sk_coco_mask(const sk_json *segmentation, int width, int height, sk_region *region, sk_error *error);

#endif

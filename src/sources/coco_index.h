/* A COCO file, streamed: everything but the segmentations, of which only the places are noted. */
#ifndef SK_SOURCES_COCO_INDEX_H
#define SK_SOURCES_COCO_INDEX_H

#include <stdint.h>

#include "base/error.h"
#include "stimkiln/set.h"

/* Tools write IDs as numbers or as text. A whole number stands for itself, and any other text for a key below
   SK_COCO_NO_ID. */
typedef int64_t sk_coco_id;
#define SK_COCO_NO_ID ((sk_coco_id)-2)

enum { SK_COCO_LONGEST_TEXT = 4096 };

/* An image, a category or a licence. What it lacks is NULL, 0 or SK_COCO_NO_ID. So is text that is too long, holds a
 * NUL or is not UTF-8. */
typedef struct {
    sk_coco_id id, licence;
    const char *name, *url; /* an image's name is its file_name */
    int width, height;
    bool ambiguous; /* a record with another name has its ID too */
} sk_coco_record;

typedef struct {
    sk_coco_id id, image, category;
    uint64_t offset; /* of the segmentation in the file */
    uint32_t length; /* 0 if it has none */
    bool is_crowd;
} sk_coco_annotation;

typedef struct {
    GArray *images, *categories, *licences; /* of sk_coco_record, sorted by ID */
    GArray *annotations;
    GStringChunk *strings;
    GPtrArray *id_texts;
} sk_coco_index;

SK_MUST_USE sk_coco_index *sk_coco_index_read(const char *path, sk_error *error);
void sk_coco_index_free(sk_coco_index *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_coco_index, sk_coco_index_free)

/* The position of the record with that ID, or -1. */
ptrdiff_t sk_coco_find(const GArray *records, sk_coco_id id);
/* Free with g_free. */
char *sk_coco_id_text(const sk_coco_index *index, sk_coco_id id);
sk_credit sk_coco_credit(const sk_coco_index *index, const sk_coco_record *image);

#endif

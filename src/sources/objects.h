/* The objects of a set: chosen from the sources, scaled and equalised. */
#ifndef SK_SOURCES_OBJECTS_H
#define SK_SOURCES_OBJECTS_H

#include <stdatomic.h>

#include "base/hash.h"
#include "base/random.h"
#include "image/equalise.h"
#include "sources/catalogue.h"
#include "sources/filters.h"
#include "sources/photograph_index.h"
#include "sources/pictures.h"

typedef enum { SK_EDGES_SMOOTH, SK_EDGES_HARD } sk_edges;
typedef enum { SK_DAMAGE_REFUSE, SK_DAMAGE_SKIP } sk_damage_policy;

typedef struct {
    sk_source *sources;
    size_t source_count;
    sk_texts categories; /* empty for all */
    int per_category;    /* 0 for all */
    sk_filter_settings filters;
    sk_texts avoid;
    sk_damage_policy damaged;
    int size_px, size_tolerance_px;
    sk_edges edges;
    sk_equalisation equalise;
    double equalise_tolerance;
    sk_path equalise_to;
} sk_object_settings;

typedef struct {
    const sk_candidate *candidate;
    const char *id;
    size_t category;
    uint64_t lot; /* the lowest are taken when there are more than are wanted */
    uint64_t source_area;
    bool shares_photograph;         /* with another image that is made about the same time */
    sk_hash source_hash;            /* the same for all objects of one photograph */
    bool goes_by_name;              /* that hash is of a name, not of content */
    sk_hash file_hash, region_hash; /* change if the object does */
    sk_cutout kept;                 /* before equalisation, while memory allows */
} sk_object;

typedef struct {
    const sk_object_settings *settings;
    int channels, threads;
    int most_per_category; /* 0 for no limit; unlike per_category, fewer will do */
    bool pools_lumas;
    const sk_photograph_index *avoided;
    sk_random random;
} sk_object_request;

typedef struct {
    sk_object_request request;
    sk_catalogue *catalogue;
    GPtrArray *categories;
    GArray *all;                       /* of sk_object: by category, then by ID with numbers in numerical order */
    size_t verdicts[SK_VERDICT_COUNT]; /* they sum to less than the candidates if not all had to be looked at */
    sk_luma_pool target;               /* pooled over these objects, unless the caller puts another there */
    atomic_size_t kept_bytes;
    sk_pictures *pictures;
} sk_objects;

/* Borrows what the request points to. */
SK_MUST_USE sk_objects *sk_objects_open(sk_object_request request, sk_error *error);
void sk_objects_free(sk_objects *objects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_objects, sk_objects_free)

static inline const sk_object *sk_objects_at(const sk_objects *objects, size_t index)
{
    return &g_array_index(objects->all, sk_object, index);
}

/* How many candidates there were, and how many each filter removed. Free with g_free. */
char *sk_objects_account(const sk_objects *objects);

/* The rest is safe to call from several threads. */

/* Judges a candidate by its pixels. If it is fit, fills in the object and pools its lumas. */
SK_MUST_USE bool sk_object_examine(sk_objects *objects, sk_object *object, sk_verdict *verdict, sk_error *error);

/* Gives the caller an equalised cutout, or for 0 channels its opacity alone. If `surroundings` is not NULL, the
   photograph is drawn on that canvas, to lie behind the cutout. */
SK_MUST_USE bool sk_object_load(const sk_objects *objects, size_t index, int channels, const sk_image *surroundings,
                                sk_cutout *cutout, sk_error *error);

/* Gives the caller the whole photograph, to be shown at `size_px`, and the object's region in it. */
SK_MUST_USE sk_shared_picture *sk_object_photograph(const sk_objects *objects, size_t index, int size_px,
                                                    sk_region *region, sk_error *error);

#endif

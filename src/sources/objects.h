/* The objects of a set: chosen from the sources, scaled and equalised. */
#ifndef SK_SOURCES_OBJECTS_H
#define SK_SOURCES_OBJECTS_H

#include "base/hash.h"
#include "base/random.h"
#include "image/equalise.h"
#include "sources/source.h"

typedef enum { SK_EDGES_SMOOTH, SK_EDGES_HARD } sk_edges;

typedef struct {
    sk_source *sources;
    size_t source_count;
    sk_texts categories; /* empty for all */
    int per_category;    /* 0 for all */
    int min_area_px, size_px, size_tolerance_px;
    sk_edges edges;
    sk_equalisation equalise;
    double equalise_tolerance;
    sk_path equalise_to;
} sk_object_settings;

typedef struct {
    const sk_candidate *candidate;
    const char *id;
    size_t category;
    uint64_t lot; /* decides which are taken when there are more than are wanted */
    bool chosen;
    uint64_t source_area;
    sk_hash source_hash;
    sk_cutout kept; /* before equalisation, while memory allows */
} sk_object;

typedef struct {
    const sk_object_settings *settings;
    sk_cutout_form form;
    sk_catalogue catalogue;
    GPtrArray *categories;
    sk_object *all; /* by category, then by ID with numbers in numerical order */
    size_t count;
    size_t too_small;    /* how many were left out for their area */
    sk_luma_pool target; /* pooled over these objects, unless the caller puts another there */
} sk_objects;

/* Borrows `settings`. */
SK_MUST_USE sk_objects *sk_objects_open(const sk_object_settings *settings, int channels, sk_random random, int threads,
                                        sk_error *error);
void sk_objects_free(sk_objects *objects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_objects, sk_objects_free)

/* Gives the caller an equalised copy. Safe to call from several threads. */
SK_MUST_USE bool sk_objects_get(const sk_objects *objects, size_t index, sk_cutout *cutout, sk_error *error);

#endif

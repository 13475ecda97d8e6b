/* Image properties of a set's stimuli, as docs/properties.md defines them. */
#ifndef SK_SET_PROPERTIES_H
#define SK_SET_PROPERTIES_H

#include "image/moments.h"
#include "stimkiln/set.h"

typedef enum {
    SK_PROPERTY_CONTRAST,
    SK_PROPERTY_BLUR,
    SK_PROPERTY_FEATURE_CONGESTION,
    SK_PROPERTY_CE,
    SK_PROPERTY_SC,
    SK_PROPERTY_OBJECT_SIZE, /* pixels alone give neither this nor the next */
    SK_PROPERTY_ECCENTRICITY,
    SK_PROPERTY_COUNT
} sk_property;

/* As columns are named, with their units. */
extern const char *const sk_property_names[SK_PROPERTY_COUNT];

typedef struct {
    double of[SK_PROPERTY_COUNT]; /* NaN where undefined */
    sk_moments moments;
} sk_properties;

/* One for each stimulus, in the set's order. 0 threads means all. Free with g_free. */
SK_MUST_USE sk_properties *sk_set_properties(const sk_set *set, int threads, sk_error *error);
/* The same for image files. */
SK_MUST_USE sk_properties *sk_file_properties(const char *const *paths, size_t count, int threads, sk_error *error);

#endif

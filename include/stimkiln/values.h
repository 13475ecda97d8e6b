/* The numbers that are drawn for a stimulus or measured on its object. Each is a column of stimuli.csv. */
#ifndef STIMKILN_VALUES_H
#define STIMKILN_VALUES_H

#include <math.h>
#include <stdint.h>

#include "stimkiln/api.h"

SK_BEGIN_API

typedef enum {
    SK_OBJECT_SIZE_DEG,
    SK_ECCENTRICITY_DEG,
    SK_X_DEG,
    SK_Y_DEG,
    SK_SIZE_DEG,
    SK_ROTATION_DEG,
    SK_DEFORMATION,
    SK_BLUR_DEG,
    SK_OCCLUDER_X_DEG,
    SK_OCCLUDER_Y_DEG,
    SK_OCCLUDER_SIZE_DEG,
    SK_OCCLUDER_ROTATION_DEG,
    SK_VALUE_COUNT
} sk_value;

extern const char *const sk_value_names[SK_VALUE_COUNT];

/* Plain data. All zeros holds no value. */
typedef struct {
    uint32_t known; /* a bit for each */
    float of[SK_VALUE_COUNT];
} sk_values;

/* NaN stands for none, in both. */

static inline double sk_value_get(const sk_values *values, sk_value which)
{
    return values->known >> which & 1 ? values->of[which] : NAN;
}

static inline void sk_value_set(sk_values *values, sk_value which, double value)
{
    values->known = (values->known & ~(1U << which)) | (uint32_t)!isnan(value) << which;
    values->of[which] = (float)value;
}

SK_END_API

#endif

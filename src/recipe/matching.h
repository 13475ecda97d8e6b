/* What SHINE is asked to match, in a recipe or on the command line. */
#ifndef SK_RECIPE_MATCHING_H
#define SK_RECIPE_MATCHING_H

#include "base/error.h"
#include "ops/param.h"

typedef enum {
    SK_MATCH_LUMINANCE,
    SK_MATCH_HISTOGRAM,
    SK_MATCH_FREQUENCIES,
    SK_MATCH_SPECTRUM,
    SK_MATCH_KINDS
} sk_match_kind;
typedef enum { SK_RESCALE_EXTREMES, SK_RESCALE_AVERAGE, SK_RESCALE_NONE } sk_rescale;

typedef struct {
    sk_texts equal;
    int rounds;
    double mean, sd; /* NaN for the set's own */
    sk_rescale rescale;

    /* These follow from `equal`. */
    sk_match_kind kinds[SK_MATCH_KINDS];
    size_t kind_count;
} sk_match_settings;

extern const sk_param sk_match_params[];

/* Checks the settings, and fills in what follows from them. */
SK_MUST_USE bool sk_match_settings_finish(sk_match_settings *settings, sk_error *error);

#endif

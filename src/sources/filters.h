/* Which candidates may become objects. */
#ifndef SK_SOURCES_FILTERS_H
#define SK_SOURCES_FILTERS_H

#include "sources/source.h"

/* In the order of testing. */
typedef enum {
    SK_FIT,
    SK_NOT_INCLUDED,
    SK_EXCLUDED,
    SK_CROWD,
    SK_WRONG_LICENCE,
    SK_TOO_SMALL,
    SK_TOO_LARGE,
    SK_AT_BORDER,
    SK_FRAGMENTED,
    SK_AVOIDED,
    SK_DAMAGED,
    SK_VERDICT_COUNT
} sk_verdict;

/* The recipe key that is behind a verdict. */
const char *sk_verdict_key(sk_verdict verdict);

typedef struct {
    sk_texts include, exclude, licences;
    int min_area_px, max_area_px; /* an upper limit of 0 is none */
    int min_margin_px, max_fragments;
} sk_filter_settings;

typedef struct sk_filters sk_filters;

/* Borrows `settings`. */
sk_filters *sk_filters_new(const sk_filter_settings *settings);
void sk_filters_free(sk_filters *filters);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_filters, sk_filters_free)

/* By what the catalogue says of it. */
sk_verdict sk_judge_candidate(sk_filters *filters, const sk_candidate *candidate, const char *id);
/* Once all candidates are judged: fails if a list has a name that none of them answered to. */
SK_MUST_USE bool sk_filters_check(const sk_filters *filters, sk_error *error);

sk_verdict sk_judge_region(const sk_filter_settings *settings, const sk_region *region);
bool sk_filters_regions(const sk_filter_settings *settings);

#endif

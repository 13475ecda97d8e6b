/* Photographs with masks in image files of the same names: what the masks, voc and ade20k sources share. */
#ifndef SK_SOURCES_PAIRS_H
#define SK_SOURCES_PAIRS_H

#include "sources/catalogue.h"

enum { SK_LABEL_VALUES = 256 };

typedef struct {
    const char *images, *masks;
    const char *instances; /* may be NULL */
    /* The category of each value of a mask, or NULL for one that is not wanted. `named` says which values have a
       meaning at all. If none has, a mask shows one object, and `category` or else its folder gives the label. */
    const char *categories[SK_LABEL_VALUES];
    bool named[SK_LABEL_VALUES], labelled;
    const char *category;
    bool names_are_unique; /* so an object's name needs none of its folders */
} sk_pairs;

SK_MUST_USE bool sk_pairs_list(const sk_pairs *settings, const sk_source *source, sk_catalogue *catalogue,
                               sk_error *error);
SK_MUST_USE bool sk_pairs_locate(const sk_candidate *candidate, sk_specimen *specimen, sk_error *error);

#endif

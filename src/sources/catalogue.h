/* What the sources offer in the wanted categories. */
#ifndef SK_SOURCES_CATALOGUE_H
#define SK_SOURCES_CATALOGUE_H

#include "sources/source.h"

struct sk_catalogue {
    GArray *candidates; /* of sk_candidate */
    GPtrArray *photographs;
    GStringChunk *strings;
    GHashTable *found;  /* the set of all categories that some source has a label for */
    GHashTable *wanted; /* an index of names, as are the last two */
    bool skips_damage;
    GPtrArray *skipped; /* a message for each thing that was damaged */
    int threads;
    /* Of the source being listed: */
    GHashTable *labels; /* each one's category */
    GHashTable *allowed, *renamed;
};

/* `wanted` is empty for all categories. */
sk_catalogue *sk_catalogue_new(const sk_texts *wanted, bool skips_damage, int threads);
void sk_catalogue_free(sk_catalogue *catalogue);
SK_MUST_USE bool sk_catalogue_list(sk_catalogue *catalogue, const sk_source *source, sk_error *error);

/* For sources: */

/* The category of one of the source's labels, or NULL if it is not wanted. A recipe may also rename the label by its
   `full_name`, which may be NULL. */
const char *sk_catalogue_category(sk_catalogue *catalogue, const sk_source *source, const char *label,
                                  const char *full_name);
/* Each gives a copy that lives as long as the catalogue. */
const char *sk_catalogue_text(sk_catalogue *catalogue, const char *text);
const sk_photograph *sk_catalogue_photograph(sk_catalogue *catalogue, sk_photograph photograph);
/* Copies the name. */
void sk_catalogue_add(sk_catalogue *catalogue, sk_candidate candidate);
/* Notes what is wrong with one item, and succeeds if the recipe says to skip such, or else fails. */
SK_MUST_USE bool sk_catalogue_tolerate(sk_catalogue *catalogue, const char *damage, sk_error *error);

#endif

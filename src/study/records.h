/* Recognising finished work by content. Each product leaves a record of three hashes:

     key       its settings, and the content of the study's products that it needs
     sources   the content of the user's files that it needs
     content   its own

   No path, time or kind of processor counts, so a study can move, and be checked on one machine and run on another. */
#ifndef SK_STUDY_RECORDS_H
#define SK_STUDY_RECORDS_H

#include "study/study.h"

/* Sets the state of the product, and of those that it needs, unless they have one. Of one that is `trusted`, only the
   key is compared: a job need not read the sources and outputs of all others. */
SK_MUST_USE bool sk_product_check(const sk_study *study, sk_product *product, sk_error *error);
/* After the check: the first of its needs that is not finished, or NULL. Only then does it have a key and sources. */
sk_product *sk_product_lacks(const sk_product *product);
/* Call it once a product that was checked, and lacked nothing, has been made. */
SK_MUST_USE bool sk_product_record(const sk_study *study, sk_product *product, sk_error *error);

/* Training takes too long to be thrown away. Call it on weights that were checked, lack nothing and are not finished.
   It keeps those of other settings in earlier-weights/, and brings back any that were kept for the present ones. */
SK_MUST_USE bool sk_weights_exchange(const sk_study *study, const sk_product *weights, sk_error *error);

/* A set's parts note what they are building, so that a later submission knows whether their work still serves. */
SK_MUST_USE bool sk_product_note_begun(const sk_study *study, const sk_product *set, int part_count, sk_error *error);
bool sk_product_was_begun(const sk_study *study, const sk_product *set, int part_count);

/* "A, B and 3 more". Free both with g_free. */
char *sk_list_some(const GPtrArray *names);
/* The products that were found unfinished, though all that they need is finished. */
char *sk_list_unfinished(const sk_study *study);

#endif

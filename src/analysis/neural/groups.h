/* Challenge images, which primates solve and a network does not, and control images, on which the two agree. */
#ifndef SK_ANALYSIS_NEURAL_GROUPS_H
#define SK_ANALYSIS_NEURAL_GROUPS_H

#include "analysis/neural/images.h"

/* In units of d'. The last is the most by which the primate I1 of a balanced pair may differ. */
#define SK_CONTROL_WITHIN 0.4
#define SK_CHALLENGE_FROM 1.5
#define SK_PAIRED_WITHIN 0.25

typedef enum { SK_CONTROL, SK_CHALLENGE, SK_GROUPS, SK_NEITHER = SK_GROUPS } sk_image_group;

/* "" for neither. */
const char *sk_group_name(sk_image_group group);

/* Each image's group by the thresholds alone. Free with g_free. */
sk_image_group *sk_groups_by_threshold(size_t count, const double *primate_i1, const double *model_i1);

/* Leaves out challenge images at the limit of I1. Then pairs each control with a challenge image of like primate I1,
   nearest pairs first, and leaves out those with no partner. */
void sk_groups_balance(const sk_images *images, const double *primate_i1, uint64_t seed, sk_image_group *groups);

/* From the column `group` or `condition` of a table, or of a set's stimuli.csv. */
SK_MUST_USE sk_image_group *sk_groups_read(const sk_images *images, const char *path, GPtrArray *notes,
                                           sk_error *error);

size_t sk_group_size(const sk_image_group *groups, size_t count, sk_image_group group);
/* A copy in which the values of other groups' images are NaN. Free with g_free. */
double *sk_group_values(const sk_image_group *groups, size_t count, sk_image_group group, const double *values);

#endif

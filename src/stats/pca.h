/* Principal components, fitted on some points and applied to others. */
#ifndef SK_STATS_PCA_H
#define SK_STATS_PCA_H

#include "stats/matrix.h"

/* A point in each row: its coordinates or, if there are more of those than points, its dot product with every point. */
typedef struct {
    sk_matrix matrix;
    bool as_dots;
} sk_points;

/* Indexes of the points to learn from, and of those held out. */
typedef struct {
    size_t *train, *test;
    size_t train_count, test_count;
} sk_split;

void sk_split_clear(sk_split *split);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sk_split, sk_split_clear)

/* The strongest component comes first, and signs are arbitrary. One with no variance is left out, so there are fewer
   components than training points, and there may be none. */
typedef struct {
    sk_matrix train, test; /* scores, [points, components], about the training points' mean */
    double *squares;       /* each component's sum of squared training scores */
    double total_squares;  /* of all components, kept or not */
} sk_pca;

SK_MUST_USE bool sk_pca_fit(const sk_points *points, const sk_split *split, size_t most_components, sk_pca *pca,
                            sk_error *error);
void sk_pca_clear(sk_pca *pca);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sk_pca, sk_pca_clear)

#endif

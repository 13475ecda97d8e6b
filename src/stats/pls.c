/* PLS with one target gives the same weights as that many steps of conjugate gradients on X'X w = X'y (Wold et al.
   1984). For principal components X'X is diagonal, so a step costs a few passes over one vector, not over X. */
#include "stats/pls.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

/* Replaces X'y with the weights. `room` has 2 rows more than there are components. */
static void fit_one(double *moments, const double *squares, const sk_matrix *room)
{
    const int n = (int)room->columns;
    const size_t components = room->rows - 2, bytes = room->columns * sizeof(double);
    double *residual = sk_matrix_at(room, components), *direction = sk_matrix_at(room, components + 1);
    double *weights = moments;
    memcpy(residual, moments, bytes);
    memcpy(direction, moments, bytes);
    memset(weights, 0, bytes);
    double size = cblas_ddot(n, residual, 1, residual, 1);
    const double negligible = 1e-26 * size;
    for (size_t k = 0; k < components && size > negligible; k++) {
        double *unit = sk_matrix_at(room, k), curvature = 0;
        const double inverse_length = 1 / sqrt(size);
#pragma omp simd reduction(+ : curvature)
        for (int j = 0; j < n; j++) {
            unit[j] = residual[j] * inverse_length;
            curvature += squares[j] * direction[j] * direction[j];
        }
        const double step = size / curvature;
#pragma omp simd
        for (int j = 0; j < n; j++) {
            weights[j] += step * direction[j];
            residual[j] -= step * squares[j] * direction[j];
        }
        /* Rounding would bring back the strong directions, and waste components on them. */
        for (const double *earlier = room->values; earlier <= unit; earlier += n)
            cblas_daxpy(n, -cblas_ddot(n, earlier, 1, residual, 1), earlier, 1, residual, 1);
        const double next_size = cblas_ddot(n, residual, 1, residual, 1), carry = next_size / size;
#pragma omp simd
        for (int j = 0; j < n; j++)
            direction[j] = residual[j] + carry * direction[j];
        size = next_size;
    }
}

bool sk_pls_predict(const sk_pca *inputs, const sk_matrix *targets, size_t components, sk_matrix *predicted,
                    sk_error *error)
{
    const size_t dimensions = inputs->train.columns;
    g_auto(sk_matrix) by_component = {0}, weights = {0}, room = {0};
    if (!sk_matrix_transpose(&inputs->train, &by_component, error) ||
        !sk_matrix_dots(targets, &by_component, &weights, error) ||
        !sk_matrix_zeros(&room, MIN(components, dimensions) + 2, dimensions, error))
        return false;
    for (size_t i = 0; i < weights.rows; i++)
        fit_one(sk_matrix_at(&weights, i), inputs->squares, &room);
    return sk_matrix_dots(&weights, &inputs->test, predicted, error);
}

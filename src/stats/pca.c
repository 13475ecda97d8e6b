#include "stats/pca.h"

#include <float.h>
#include <math.h>

void sk_split_clear(sk_split *split)
{
    g_free(split->train);
    g_free(split->test);
}

void sk_pca_clear(sk_pca *pca)
{
    sk_matrix_clear(&pca->train);
    sk_matrix_clear(&pca->test);
    g_clear_pointer(&pca->squares, g_free);
}

/* Dot products are taken with the training points only. */
static bool gather(const sk_points *points, const sk_split *split, const size_t *rows, size_t count, sk_matrix *to,
                   sk_error *error)
{
    if (!sk_matrix_zeros(to, count, points->as_dots ? split->train_count : points->matrix.columns, error))
        return false;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < to->columns; j++)
            sk_matrix_at(to, i)[j] = sk_matrix_at(&points->matrix, rows[i])[points->as_dots ? split->train[j] : j];
    return true;
}

static void subtract_means(sk_matrix *matrix, const double *column_means, bool of_rows_too)
{
    for (size_t i = 0; i < matrix->rows; i++) {
        double *row = sk_matrix_at(matrix, i), sum = 0;
        for (size_t j = 0; j < matrix->columns; j++) {
            row[j] -= column_means[j];
            sum += row[j];
        }
        for (size_t j = 0; of_rows_too && j < matrix->columns; j++)
            row[j] -= sum / (double)matrix->columns;
    }
}

/* Gives the training points' sum of squares before centring, which is what rounding errors grow with. */
static double centre(sk_matrix *train, sk_matrix *test, bool as_dots)
{
    g_autofree double *means = g_new0(double, train->columns);
    double squares = 0;
    for (size_t i = 0; i < train->rows; i++)
        for (size_t j = 0; j < train->columns; j++) {
            const double value = sk_matrix_at(train, i)[j];
            means[j] += value / (double)train->rows;
            squares += !as_dots ? value * value : i == j ? value : 0;
        }
    subtract_means(train, means, as_dots);
    subtract_means(test, means, as_dots);
    return squares;
}

/* Makes `axes`, whose dot products with a centred row are its scores. */
static bool find_axes(const sk_matrix *moments, bool as_dots, double least_squares, size_t most, sk_pca *pca,
                      sk_matrix *axes, sk_error *error)
{
    const size_t order = moments->rows;
    g_auto(sk_matrix) vectors = {0};
    g_autofree double *values = g_new(double, order);
    if (!sk_matrix_eigen(moments, &vectors, values, error))
        return false;
    size_t count = 0;
    while (count < MIN(most, order) && values[order - 1 - count] > least_squares)
        count++;
    for (size_t i = 0; i < order; i++)
        pca->total_squares += sk_matrix_at(moments, i)[i];
    if (!sk_matrix_zeros(axes, count, order, error))
        return false;
    pca->squares = g_new(double, count);
    for (size_t k = 0; k < count; k++) {
        pca->squares[k] = values[order - 1 - k];
        const double gain = as_dots ? 1 / sqrt(pca->squares[k]) : 1;
        for (size_t j = 0; j < order; j++)
            sk_matrix_at(axes, k)[j] = gain * sk_matrix_at(&vectors, order - 1 - k)[j];
    }
    return true;
}

/* An eigenvector of the dot products already is the training points' scores, but for its length. */
static bool scores_from_axes(const sk_matrix *axes, sk_pca *pca, sk_error *error)
{
    if (!sk_matrix_transpose(axes, &pca->train, error))
        return false;
    for (size_t i = 0; i < pca->train.rows; i++)
        for (size_t k = 0; k < pca->train.columns; k++)
            sk_matrix_at(&pca->train, i)[k] *= pca->squares[k];
    return true;
}

bool sk_pca_fit(const sk_points *points, const sk_split *split, size_t most_components, sk_pca *pca, sk_error *error)
{
    g_auto(sk_matrix) train = {0}, test = {0}, by_column = {0}, scatter = {0}, axes = {0};
    const bool as_dots = points->as_dots;
    *pca = (sk_pca){0};
    if (!gather(points, split, split->train, split->train_count, &train, error) ||
        !gather(points, split, split->test, split->test_count, &test, error))
        return false;
    const double least_squares = centre(&train, &test, as_dots) * 64 * DBL_EPSILON;
    if (!as_dots &&
        !(sk_matrix_transpose(&train, &by_column, error) && sk_matrix_dots(&by_column, &by_column, &scatter, error)))
        return false;
    return find_axes(as_dots ? &train : &scatter, as_dots, least_squares, MIN(most_components, train.rows - 1), pca,
                     &axes, error) &&
           (as_dots ? scores_from_axes(&axes, pca, error) : sk_matrix_dots(&train, &axes, &pca->train, error)) &&
           sk_matrix_dots(&test, &axes, &pca->test, error);
}

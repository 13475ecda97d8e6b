/* The ridge classifier against its definition, solved with GSL and left out one row at a time. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_statistics_float.h>
#include <lapacke.h>

#include "base/random.h"
#include "stats/ridge.h"

enum { CLASSES = 3, MOST_ROWS = 600, MOST_DIMENSIONS = 24 };

/* One more row than is trained on, to be scored. */
static float features[MOST_ROWS + 1][MOST_DIMENSIONS];
static const float *rows[MOST_ROWS + 1];
static size_t labels[MOST_ROWS + 1];
static double eigenvalue_fault = 1;

/* Stands between the classifier and the library, to play one that computes wrongly. */
lapack_int LAPACKE_dsyevd(int matrix_layout, char jobz, char uplo, lapack_int n, double *a, lapack_int lda, double *w)
{
    double *work = g_new(double, 1 + 6 * n + 2 * n * n);
    lapack_int *integers = g_new(lapack_int, 3 + 5 * n);
    lapack_int status =
        LAPACKE_dsyevd_work(matrix_layout, jobz, uplo, n, a, lda, w, work, 1 + 6 * n + 2 * n * n, integers, 3 + 5 * n);
    w[n - 1] *= eigenvalue_fault;
    g_free(work);
    g_free(integers);
    return status;
}

/* Unequal classes, and features of very different sizes around a large mean. */
static sk_examples draw_examples(size_t count, size_t dimensions)
{
    sk_random random = {count};
    for (size_t i = 0; i <= count; i++) {
        labels[i] = MIN(i % 5, CLASSES - 1);
        rows[i] = features[i];
        for (size_t j = 0; j < dimensions; j++) {
            double noise = (double)(sk_random_next(&random) >> 40) / (1 << 24);
            features[i][j] = (float)((50 + noise + 0.4 * (j % CLASSES == labels[i])) * (1 + (double)(j % 4)));
        }
    }
    return (sk_examples){rows, labels, count, dimensions, CLASSES};
}

typedef struct {
    double z[MOST_ROWS + 1][MOST_DIMENSIONS + 1]; /* the last column is the intercept's */
    double weights[MOST_ROWS];
    size_t count, unknowns;
} definition;

static definition *define(const sk_examples *examples)
{
    definition *problem = g_new0(definition, 1);
    size_t counts[CLASSES] = {0};
    problem->count = examples->count;
    problem->unknowns = examples->dimensions + 1;
    for (size_t j = 0; j < examples->dimensions; j++) {
        double mean = gsl_stats_float_mean(&features[0][j], MOST_DIMENSIONS, examples->count);
        double sd = gsl_stats_float_sd_with_fixed_mean(&features[0][j], MOST_DIMENSIONS, examples->count, mean);
        for (size_t i = 0; i <= examples->count; i++) {
            problem->z[i][j] = (features[i][j] - mean) / sd;
            problem->z[i][examples->dimensions] = 1;
        }
    }
    for (size_t i = 0; i < examples->count; i++)
        counts[labels[i]]++;
    for (size_t i = 0; i < examples->count; i++)
        problem->weights[i] = (double)examples->count / (double)(CLASSES * counts[labels[i]]);
    return problem;
}

typedef struct {
    double gram[MOST_DIMENSIONS + 1][MOST_DIMENSIONS + 1], moments[CLASSES][MOST_DIMENSIONS + 1];
} equations;

static double target(size_t row, size_t k)
{
    return labels[row] == k ? 1 : -1;
}

static void add_row(equations *sums, const definition *problem, size_t row, double sign)
{
    for (size_t a = 0; a < problem->unknowns; a++) {
        double weighted = sign * problem->weights[row] * problem->z[row][a];
        for (size_t b = 0; b < problem->unknowns; b++)
            sums->gram[a][b] += weighted * problem->z[row][b];
        for (size_t k = 0; k < CLASSES; k++)
            sums->moments[k][a] += weighted * target(row, k);
    }
}

/* The scores of `row` from a fit to all other training rows. */
static void predict(const definition *problem, equations sums, double penalty, size_t row, double scores[CLASSES])
{
    if (row < problem->count)
        add_row(&sums, problem, row, -1);
    for (size_t j = 0; j + 1 < problem->unknowns; j++)
        sums.gram[j][j] += penalty;
    gsl_matrix_view gram =
        gsl_matrix_view_array_with_tda(sums.gram[0], problem->unknowns, problem->unknowns, MOST_DIMENSIONS + 1);
    gsl_linalg_cholesky_decomp1(&gram.matrix);
    for (size_t k = 0; k < CLASSES; k++) {
        gsl_vector_view solution = gsl_vector_view_array(sums.moments[k], problem->unknowns);
        gsl_linalg_cholesky_svx(&gram.matrix, &solution.vector);
        scores[k] = 0;
        for (size_t j = 0; j < problem->unknowns; j++)
            scores[k] += sums.moments[k][j] * problem->z[row][j];
    }
}

static void check_against_definition(size_t count, size_t dimensions)
{
    sk_examples examples = draw_examples(count, dimensions);
    g_autofree definition *problem = define(&examples);
    equations sums = {0};
    double least = INFINITY, best = 0, expected[CLASSES];
    for (size_t i = 0; i < count; i++)
        add_row(&sums, problem, i, 1);
    for (int p = 0; p < SK_RIDGE_PENALTIES; p++) {
        double total = 0;
        for (size_t i = 0; i < count; i++) {
            predict(problem, sums, sk_ridge_penalty(p), i, expected);
            for (size_t k = 0; k < CLASSES; k++)
                total += problem->weights[i] * pow(expected[k] - target(i, k), 2);
        }
        best = total < least ? sk_ridge_penalty(p) : best;
        least = fmin(least, total);
    }
    assert_true(best > sk_ridge_penalty(0) && best < sk_ridge_penalty(SK_RIDGE_PENALTIES - 1));
    predict(problem, sums, best, count, expected);

    sk_error error;
    float scores[CLASSES];
    g_autoptr(sk_ridge) ridge = sk_ridge_fit(&examples, &error);
    assert_non_null(ridge);
    assert_true(ridge->penalty == best);
    sk_ridge_score(ridge, features[count], scores);
    for (size_t k = 0; k < CLASSES; k++)
        assert_float_equal(scores[k], expected[k], 1e-6);
}

static void matches_the_definition_with_few_rows(G_GNUC_UNUSED void **state)
{
    check_against_definition(16, 24);
    check_against_definition(23, 24);
}

static void matches_the_definition_with_many_rows(G_GNUC_UNUSED void **state)
{
    check_against_definition(24, 24);
    check_against_definition(MOST_ROWS, 9);
}

static void ignores_a_feature_that_never_varied(G_GNUC_UNUSED void **state)
{
    sk_examples examples = draw_examples(17, 6);
    sk_error error;
    float before[CLASSES], after[CLASSES];
    for (size_t i = 0; i <= examples.count; i++)
        features[i][2] = 0.1F;
    g_autoptr(sk_ridge) ridge = sk_ridge_fit(&examples, &error);
    assert_non_null(ridge);
    sk_ridge_score(ridge, features[0], before);
    features[0][2] = 1000;
    sk_ridge_score(ridge, features[0], after);
    assert_true(isfinite(before[0]));
    assert_memory_equal(before, after, sizeof before);
}

static void a_feature_that_barely_varied_does_not_decide(G_GNUC_UNUSED void **state)
{
    sk_examples examples = draw_examples(17, 6);
    sk_error error;
    float silent[CLASSES], firing[CLASSES];
    for (size_t i = 0; i <= examples.count; i++)
        features[i][2] = i == 3 ? 1e-7F : 0;
    g_autoptr(sk_ridge) ridge = sk_ridge_fit(&examples, &error);
    assert_non_null(ridge);
    sk_ridge_score(ridge, features[0], silent);
    features[0][2] = 1;
    sk_ridge_score(ridge, features[0], firing);
    for (size_t k = 0; k < CLASSES; k++)
        assert_float_equal(firing[k], silent[k], 1e-4);
}

static void notices_a_library_that_computes_wrongly(G_GNUC_UNUSED void **state)
{
    for (size_t count = 16; count <= 100; count += 84) {
        sk_examples examples = draw_examples(count, 24);
        sk_error error;
        eigenvalue_fault = 1.001;
        g_autoptr(sk_ridge) ridge = sk_ridge_fit(&examples, &error);
        eigenvalue_fault = 1;
        assert_null(ridge);
        assert_int_equal(error.status, SK_FAILURE);
        assert_non_null(strstr(error.message, "OPENBLAS_CORETYPE"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(matches_the_definition_with_few_rows),
                                       cmocka_unit_test(matches_the_definition_with_many_rows),
                                       cmocka_unit_test(ignores_a_feature_that_never_varied),
                                       cmocka_unit_test(a_feature_that_barely_varied_does_not_decide),
                                       cmocka_unit_test(notices_a_library_that_computes_wrongly)};
    return cmocka_run_group_tests_name("ridge", tests, NULL, NULL);
}

#include "stats/matrix.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

void sk_blas_use_one_thread(void)
{
    static gsize is_serial;
    if (g_once_init_enter(&is_serial)) { /* NOLINT(performance-no-int-to-ptr): inside GLib's macro */
        openblas_set_num_threads(1);
        g_once_init_leave(&is_serial, 1);
    }
}

bool sk_blas_was_wrong(sk_error *error)
{
    return sk_fail(error,
                   "the linear algebra library gave a wrong result (%s). Upgrade OpenBLAS, or choose other kernels, "
                   "for example with OPENBLAS_CORETYPE=Haswell",
                   openblas_get_config());
}

bool sk_matrix_zeros(sk_matrix *matrix, size_t rows, size_t columns, sk_error *error)
{
    *matrix = (sk_matrix){sk_alloc(rows, columns * sizeof(double), error), rows, columns};
    if (matrix->values)
        memset(matrix->values, 0, rows * columns * sizeof(double));
    return matrix->values;
}

void sk_matrix_clear(sk_matrix *matrix)
{
    g_clear_pointer(&matrix->values, g_free);
}

bool sk_matrix_transpose(const sk_matrix *matrix, sk_matrix *transposed, sk_error *error)
{
    if (!sk_matrix_zeros(transposed, matrix->columns, matrix->rows, error))
        return false;
    for (size_t i = 0; i < matrix->rows; i++)
        for (size_t j = 0; j < matrix->columns; j++)
            sk_matrix_at(transposed, j)[i] = sk_matrix_at(matrix, i)[j];
    return true;
}

static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static double norm(const sk_matrix *matrix)
{
    return sqrt(dot(matrix->values, matrix->values, matrix->rows * matrix->columns));
}

static double *make_mixture(size_t count)
{
    double *weights = g_new0(double, count);
    for (size_t i = 0; i < count; i++)
        weights[i] = sin((double)i + 1);
    return weights;
}

static double *mix_rows(const sk_matrix *matrix, const double *weights)
{
    double *mixed = g_new0(double, matrix->columns);
    for (size_t i = 0; i < matrix->rows; i++) {
        const double *row = sk_matrix_at(matrix, i), weight = weights[i];
#pragma omp simd
        for (size_t j = 0; j < matrix->columns; j++)
            mixed[j] += weight * row[j];
    }
    return mixed;
}

static bool are_dots(const sk_matrix *a, const sk_matrix *b, const sk_matrix *dots)
{
    g_autofree double *weights = make_mixture(b->rows), *mixed = mix_rows(b, weights);
    double miss = 0;
    for (size_t i = 0; i < a->rows; i++)
        miss += pow(dot(sk_matrix_at(a, i), mixed, a->columns) - dot(sk_matrix_at(dots, i), weights, b->rows), 2);
    return sqrt(miss) <= 1e-10 * norm(a) * norm(b);
}

bool sk_matrix_dots(const sk_matrix *a, const sk_matrix *b, sk_matrix *dots, sk_error *error)
{
    const int rows = (int)a->rows, columns = (int)b->rows, inner = (int)a->columns;
    g_assert(a->columns == b->columns);
    if (!sk_matrix_zeros(dots, a->rows, b->rows, error))
        return false;
    if (!rows || !columns || !inner)
        return true;
    sk_blas_use_one_thread();
    if (a != b) {
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, rows, columns, inner, 1, a->values, inner, b->values,
                    inner, 1, dots->values, columns);
    } else {
        cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, rows, inner, 1, a->values, inner, 1, dots->values, rows);
        for (size_t i = 0; i < dots->rows; i++)
            for (size_t j = 0; j < i; j++)
                sk_matrix_at(dots, j)[i] = sk_matrix_at(dots, i)[j];
    }
    return are_dots(a, b, dots) || sk_blas_was_wrong(error);
}

static bool are_eigenvectors(const sk_matrix *symmetric, const sk_matrix *vectors, const double *values)
{
    const size_t order = symmetric->rows;
    g_autofree double *weights = make_mixture(order), *mixed = mix_rows(vectors, weights);
    for (size_t i = 0; i < order; i++)
        weights[i] *= values[i];
    g_autofree double *stretched = mix_rows(vectors, weights);
    double miss = 0;
    for (size_t i = 0; i < order; i++)
        miss += pow(dot(sk_matrix_at(symmetric, i), mixed, order) - stretched[i], 2);
    return sqrt(miss) <= 1e-9 * norm(symmetric);
}

bool sk_matrix_eigen(const sk_matrix *symmetric, sk_matrix *vectors, double *values, sk_error *error)
{
    const size_t order = symmetric->rows;
    if (!sk_matrix_zeros(vectors, order, order, error))
        return false;
    memcpy(vectors->values, symmetric->values, order * order * sizeof(double));
    sk_blas_use_one_thread();
    lapack_int status = LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', (int)order, vectors->values, (int)order, values);
    if (status == LAPACK_WORK_MEMORY_ERROR)
        return sk_fail(error, "out of memory while finding principal components. Try fewer --threads");
    return (!status && are_eigenvectors(symmetric, vectors, values)) || sk_blas_was_wrong(error);
}

/* Dense matrices stored by rows, on OpenBLAS. Some of its builds compute wrongly on some processors, so each result is
   checked without it, on one mixture of its columns. Every function works on the calling thread alone. */
#ifndef SK_STATS_MATRIX_H
#define SK_STATS_MATRIX_H

#include "base/error.h"

typedef struct {
    double *values;
    size_t rows, columns;
} sk_matrix;

SK_MUST_USE bool sk_matrix_zeros(sk_matrix *matrix, size_t rows, size_t columns, sk_error *error);
void sk_matrix_clear(sk_matrix *matrix);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sk_matrix, sk_matrix_clear)

static inline double *sk_matrix_at(const sk_matrix *matrix, size_t row)
{
    return matrix->values + row * matrix->columns;
}

/* Some of the rows, which are borrowed. */
static inline sk_matrix sk_matrix_rows(const sk_matrix *matrix, size_t first, size_t count)
{
    return (sk_matrix){sk_matrix_at(matrix, first), count, matrix->columns};
}

SK_MUST_USE bool sk_matrix_transpose(const sk_matrix *matrix, sk_matrix *transposed, sk_error *error);
/* Makes the matrix a b', which holds the dot product of each row of `a` with each row of `b`. */
SK_MUST_USE bool sk_matrix_dots(const sk_matrix *a, const sk_matrix *b, sk_matrix *dots, sk_error *error);
/* Makes the eigenvectors of a symmetric matrix, one in each row, and fills their values, which ascend. */
SK_MUST_USE bool sk_matrix_eigen(const sk_matrix *symmetric, sk_matrix *vectors, double *values, sk_error *error);

/* Sets OpenBLAS to one thread for the whole process: its sums depend on its thread count. */
void sk_blas_use_one_thread(void);
/* Gives false. */
bool sk_blas_was_wrong(sk_error *error);

#endif

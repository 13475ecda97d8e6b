/* X and Y are the centred features and targets, each row times the root of its weight. One eigendecomposition, of
   X'X (primal) or XX' (dual), whichever is smaller, gives the fit and its leave-one-out error for every penalty. */
#include "stats/ridge.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "stats/matrix.h"

/* The primal form takes X a block at a time, so its memory does not grow with the rows. */
enum { BLOCK_ROWS = 512 };
/* As a share of the features' mean SD. One that barely fires in training would otherwise decide every response in which
   it does fire, by a weight that is mostly rounding. */
static const double LEAST_SD = 0.1;

typedef struct {
    const sk_examples *examples;
    sk_ridge *ridge;
    bool dual;
    size_t order, block_rows;
    double *root_weights; /* by class; the weights of all rows sum to their count */
    double *x, *y;        /* a block: [block_rows, dimensions] and [block_rows, classes] */
    double *vectors;      /* [order, order]: the Gram matrix, then an eigenvector in each row */
    double *values;       /* [order] */
    double *moments;      /* [order, classes]: X'Y or Y */
    double *rotated;      /* [order, classes]: the moments in the eigenbasis */
    double *shrunk;       /* [order, classes] */
    double *gains;        /* [order] */
    double *projected;    /* [block_rows, order] */
    double *fitted;       /* [block_rows, classes] */
} solver;

static void solver_clear(solver *s)
{
    double *owned[] = {s->root_weights, s->x,      s->y,     s->vectors,   s->values, s->moments,
                       s->rotated,      s->shrunk, s->gains, s->projected, s->fitted};
    for (size_t i = 0; i < G_N_ELEMENTS(owned); i++)
        g_free(owned[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(solver, solver_clear)

double sk_ridge_penalty(int index)
{
    return pow(10, index / 2.0 - 1);
}

/* With equal class weights, every target column has this mean. */
static double mean_target(size_t classes)
{
    return 2.0 / (double)classes - 1;
}

static bool zeros(double **matrix, size_t rows, size_t columns, sk_error *error)
{
    *matrix = sk_alloc(rows, columns * sizeof(double), error);
    if (*matrix)
        memset(*matrix, 0, rows * columns * sizeof(double));
    return *matrix;
}

static bool allocate(solver *s, sk_error *error)
{
    size_t dimensions = s->examples->dimensions, classes = s->examples->classes;
    return zeros(&s->ridge->centre, 1, dimensions, error) && zeros(&s->ridge->gain, 1, dimensions, error) &&
           zeros(&s->ridge->weights, classes, dimensions, error) && zeros(&s->root_weights, 1, classes, error) &&
           zeros(&s->x, s->block_rows, dimensions, error) && zeros(&s->y, s->block_rows, classes, error) &&
           zeros(&s->vectors, s->order, s->order, error) && zeros(&s->values, 1, s->order, error) &&
           zeros(&s->moments, s->order, classes, error) && zeros(&s->rotated, s->order, classes, error) &&
           zeros(&s->shrunk, s->order, classes, error) && zeros(&s->gains, 1, s->order, error) &&
           zeros(&s->projected, s->block_rows, s->order, error) && zeros(&s->fitted, s->block_rows, classes, error);
}

static bool weigh_classes(solver *s, sk_error *error)
{
    const sk_examples *examples = s->examples;
    for (size_t i = 0; i < examples->count; i++)
        s->root_weights[examples->labels[i]]++;
    for (size_t k = 0; k < examples->classes; k++) {
        if (!s->root_weights[k])
            return sk_bad_input(error, "class %zu has no example to learn from", k);
        s->root_weights[k] = sqrt((double)examples->count / ((double)examples->classes * s->root_weights[k]));
    }
    return true;
}

/* The SD is that of the rows as they are. The centre is their weighted mean, which stands for the intercept. */
static void standardise(solver *s)
{
    const sk_examples *examples = s->examples;
    double count = (double)examples->count, *centre = s->ridge->centre, *gain = s->ridge->gain;
    g_autofree double *sums = g_new0(double, examples->dimensions);
    for (size_t i = 0; i < examples->count; i++) {
        double weight = pow(s->root_weights[examples->labels[i]], 2);
        for (size_t j = 0; j < examples->dimensions; j++) {
            sums[j] += examples->features[i][j];
            centre[j] += weight * examples->features[i][j];
        }
    }
    for (size_t i = 0; i < examples->count; i++)
        for (size_t j = 0; j < examples->dimensions; j++)
            gain[j] += pow(examples->features[i][j] - sums[j] / count, 2);
    double mean_sd = 0;
    for (size_t j = 0; j < examples->dimensions; j++)
        mean_sd += sqrt(gain[j] / count) / (double)examples->dimensions;
    for (size_t j = 0; j < examples->dimensions; j++) {
        centre[j] /= count;
        gain[j] = gain[j] > 0 ? 1 / fmax(sqrt(gain[j] / count), LEAST_SD * mean_sd) : 0;
    }
}

/* Fills x and y from row `first` on, and gives the number of rows. */
static size_t load_block(solver *s, size_t first)
{
    const sk_examples *examples = s->examples;
    size_t rows = MIN(s->block_rows, examples->count - first);
    for (size_t i = 0; i < rows; i++) {
        const float *features = examples->features[first + i];
        size_t label = examples->labels[first + i];
        double root = s->root_weights[label];
        for (size_t j = 0; j < examples->dimensions; j++)
            s->x[i * examples->dimensions + j] = root * (features[j] - s->ridge->centre[j]) * s->ridge->gain[j];
        for (size_t k = 0; k < examples->classes; k++)
            s->y[i * examples->classes + k] = root * ((k == label ? 1 : -1) - mean_target(examples->classes));
    }
    return rows;
}

/* c[rows, columns] = a b + keep * c, for dense matrices stored by rows. */
static void multiply(const double *a, CBLAS_TRANSPOSE turn_a, const double *b, CBLAS_TRANSPOSE turn_b, double *c,
                     double keep, size_t rows, size_t columns, size_t inner)
{
    cblas_dgemm(CblasRowMajor, turn_a, turn_b, (int)rows, (int)columns, (int)inner, 1, a,
                (int)(turn_a == CblasTrans ? rows : inner), b, (int)(turn_b == CblasTrans ? inner : columns), keep, c,
                (int)columns);
}

static bool decompose(solver *s, sk_error *error)
{
    size_t dimensions = s->examples->dimensions, classes = s->examples->classes;
    int order = (int)s->order;
    for (size_t first = 0; first < s->examples->count; first += s->block_rows) {
        size_t rows = load_block(s, first);
        cblas_dsyrk(CblasRowMajor, CblasUpper, s->dual ? CblasNoTrans : CblasTrans, order,
                    (int)(s->dual ? dimensions : rows), 1, s->x, (int)dimensions, 1, s->vectors, order);
        if (s->dual)
            memcpy(s->moments, s->y, rows * classes * sizeof(double));
        else
            multiply(s->x, CblasTrans, s->y, CblasNoTrans, s->moments, 1, dimensions, classes, rows);
    }
    lapack_int status = LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', order, s->vectors, order, s->values);
    if (status == LAPACK_WORK_MEMORY_ERROR)
        return sk_fail(error, "out of memory while fitting the readout. Try fewer --threads");
    multiply(s->vectors, CblasNoTrans, s->moments, CblasNoTrans, s->rotated, 0, s->order, classes, s->order);
    return status == 0 || sk_blas_was_wrong(error);
}

/* Divides each eigendirection by its value plus the penalty. The dual's fitted values need the value as a factor. */
static void shrink(solver *s, double penalty, bool times_value)
{
    size_t classes = s->examples->classes;
    for (size_t j = 0; j < s->order; j++) {
        s->gains[j] = (times_value ? s->values[j] : 1) / (s->values[j] + penalty);
        for (size_t k = 0; k < classes; k++)
            s->shrunk[j * classes + k] = s->gains[j] * s->rotated[j * classes + k];
    }
}

static void project_block(solver *s, size_t rows)
{
    if (!s->dual) {
        multiply(s->x, CblasNoTrans, s->vectors, CblasTrans, s->projected, 0, rows, s->order, s->order);
        return;
    }
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < s->order; j++)
            s->projected[i * s->order + j] = s->vectors[j * s->order + i];
}

/* Leaving a row out divides its residual by one minus its leverage. */
static double left_out_error(solver *s, size_t first, size_t rows, double penalty)
{
    size_t classes = s->examples->classes;
    double total = 0;
    shrink(s, penalty, s->dual);
    multiply(s->projected, CblasNoTrans, s->shrunk, CblasNoTrans, s->fitted, 0, rows, classes, s->order);
    for (size_t i = 0; i < rows; i++) {
        const double *projected = s->projected + i * s->order;
        double leverage = pow(s->root_weights[s->examples->labels[first + i]], 2) / (double)s->examples->count;
#pragma omp simd reduction(+ : leverage)
        for (size_t j = 0; j < s->order; j++)
            leverage += s->gains[j] * projected[j] * projected[j];
        for (size_t k = 0; k < classes; k++)
            total += pow((s->y[i * classes + k] - s->fitted[i * classes + k]) / (1 - leverage), 2);
    }
    return total;
}

static bool choose_penalty(solver *s, sk_error *error)
{
    double errors[SK_RIDGE_PENALTIES] = {0};
    for (size_t first = 0; first < s->examples->count; first += s->block_rows) {
        size_t rows = load_block(s, first);
        project_block(s, rows);
        for (int p = 0; p < SK_RIDGE_PENALTIES; p++)
            errors[p] += left_out_error(s, first, rows, sk_ridge_penalty(p));
        if (!sk_keep_going(error))
            return false;
    }
    int best = 0;
    for (int p = 1; p < SK_RIDGE_PENALTIES; p++)
        if (errors[p] < errors[best] * (1 - 1e-9)) /* so that rounding does not decide between equals */
            best = p;
    s->ridge->penalty = sk_ridge_penalty(best);
    return true;
}

static void solve(solver *s)
{
    size_t classes = s->examples->classes;
    double *solution = s->dual ? s->moments : s->ridge->weights;
    shrink(s, s->ridge->penalty, false);
    multiply(s->shrunk, CblasTrans, s->vectors, CblasNoTrans, solution, 0, classes, s->order, s->order);
    if (s->dual) /* its one block is all of X */
        multiply(solution, CblasNoTrans, s->x, CblasNoTrans, s->ridge->weights, 0, classes, s->examples->dimensions,
                 s->order);
}

/* Some builds of OpenBLAS compute wrongly on some processors. This checks X'(Y - XW) = penalty W without it, on one
   mixture of the classes. */
static bool satisfies_normal_equations(solver *s)
{
    size_t dimensions = s->examples->dimensions, classes = s->examples->classes;
    g_autofree double *mixed = g_new0(double, dimensions), *gradient = g_new0(double, dimensions);
    double size = 0, miss = 0;
    for (size_t k = 0; k < classes; k++)
        for (size_t j = 0; j < dimensions; j++)
            mixed[j] += sqrt((double)k + 1) * s->ridge->weights[k * dimensions + j];
    for (size_t first = 0; first < s->examples->count; first += s->block_rows) {
        size_t rows = load_block(s, first);
        for (size_t i = 0; i < rows; i++) {
            const double *x = s->x + i * dimensions;
            double target = 0, fitted = 0;
            for (size_t k = 0; k < classes; k++)
                target += sqrt((double)k + 1) * s->y[i * classes + k];
            for (size_t j = 0; j < dimensions; j++)
                fitted += x[j] * mixed[j];
            for (size_t j = 0; j < dimensions; j++) {
                gradient[j] += x[j] * (target - fitted);
                size += pow(x[j] * target, 2);
            }
        }
    }
    for (size_t j = 0; j < dimensions; j++)
        miss += pow(gradient[j] - s->ridge->penalty * mixed[j], 2);
    return sqrt(miss) <= 1e-6 * sqrt(size);
}

size_t sk_ridge_fit_bytes(size_t count, size_t dimensions, size_t classes)
{
    size_t order = MIN(count, dimensions), block_rows = count < dimensions ? count : BLOCK_ROWS;
    /* The eigensolver takes two more matrices. */
    return sizeof(double) * (3 * order * (order + classes) + block_rows * (dimensions + order + 2 * classes));
}

sk_ridge *sk_ridge_fit(const sk_examples *examples, sk_error *error)
{
    sk_blas_use_one_thread();
    g_autoptr(sk_ridge) ridge = g_new(sk_ridge, 1);
    *ridge = (sk_ridge){.dimensions = examples->dimensions, .classes = examples->classes};
    bool dual = examples->count < examples->dimensions;
    g_auto(solver) s = {.examples = examples,
                        .ridge = ridge,
                        .dual = dual,
                        .order = dual ? examples->count : examples->dimensions,
                        .block_rows = dual ? examples->count : BLOCK_ROWS};
    if (!allocate(&s, error) || !weigh_classes(&s, error))
        return NULL;
    standardise(&s);
    if (!decompose(&s, error) || !choose_penalty(&s, error))
        return NULL;
    solve(&s);
    return satisfies_normal_equations(&s) || sk_blas_was_wrong(error) ? g_steal_pointer(&ridge) : NULL;
}

void sk_ridge_score(const sk_ridge *ridge, const float *features, float *scores)
{
    g_autofree double *scaled = g_new(double, ridge->dimensions);
    for (size_t j = 0; j < ridge->dimensions; j++)
        scaled[j] = (features[j] - ridge->centre[j]) * ridge->gain[j];
    for (size_t k = 0; k < ridge->classes; k++) {
        const double *weights = ridge->weights + k * ridge->dimensions;
        double score = mean_target(ridge->classes);
#pragma omp simd reduction(+ : score)
        for (size_t j = 0; j < ridge->dimensions; j++)
            score += scaled[j] * weights[j];
        scores[k] = (float)score;
    }
}

void sk_ridge_free(sk_ridge *ridge)
{
    g_free(ridge->centre);
    g_free(ridge->gain);
    g_free(ridge->weights);
    g_free(ridge);
}

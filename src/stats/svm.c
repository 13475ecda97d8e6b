/* The dual is solved in rounds. Each takes the points whose weights could still move, copies their dot products into a
   small matrix of floats that stays in the cache, and climbs there. Slopes are kept in double precision between rounds,
   so the floats cost no accuracy. A weight is the usual alpha times the point's target of +1 or -1. */
#include "stats/svm.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

#include "stats/svm_kernels.h"

enum { MOST_ROUNDS = 2000, MOVES_PER_POINT = 100, GAIN_PER_ROUND = 10 };
/* A round with over 1 in so many of the points takes them all, since their copy would cost more than it saves. */
enum { WORTH_COPYING = 4 };

typedef struct {
    size_t count;
    double cost;
    sk_matrix dots;
    double *weights, *floors, *slopes; /* a slope is the target less the score without its bias */
    size_t *chosen;
    double *part_weights, *part_floors;
    float *all_dots, *part_dots, *part_vectors;
} solver;

static void solver_clear(solver *s)
{
    void *owned[] = {s->dots.values, s->floors,   s->slopes,    s->chosen,      s->part_weights,
                     s->part_floors, s->all_dots, s->part_dots, s->part_vectors};
    for (size_t i = 0; i < G_N_ELEMENTS(owned); i++)
        g_free(owned[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(solver, solver_clear)

static size_t padded(size_t count)
{
    return (count + SK_SVM_PADDING - 1) / SK_SVM_PADDING * SK_SVM_PADDING;
}

static bool can_rise(const solver *s, size_t i)
{
    return s->weights[i] < s->floors[i] + s->cost;
}

static bool can_fall(const solver *s, size_t i)
{
    return s->weights[i] > s->floors[i];
}

/* At the optimum `rising` is at most `falling`, and the bias lies between them. */
typedef struct {
    double rising, falling;
} extremes;

static extremes find_extremes(const solver *s)
{
    extremes found = {-INFINITY, INFINITY};
    for (size_t i = 0; i < s->count; i++) {
        found.rising = can_rise(s, i) ? MAX(found.rising, s->slopes[i]) : found.rising;
        found.falling = can_fall(s, i) ? MIN(found.falling, s->slopes[i]) : found.falling;
    }
    return found;
}

static const float *copy_dots(const solver *s, size_t count)
{
    const size_t pitch = padded(count);
    for (size_t k = 0; k < count; k++) {
        const float *from = s->all_dots + s->chosen[k] * padded(s->count);
        float *to = s->part_dots + k * pitch;
        for (size_t j = 0; j < count; j++)
            to[j] = from[s->chosen[j]];
        memset(to + count, 0, (pitch - count) * sizeof *to);
    }
    return s->part_dots;
}

static sk_svm_part copy_part(solver *s, size_t count, double middle)
{
    const size_t pitch = padded(count);
    const float *dots = count == s->count ? s->all_dots : copy_dots(s, count);
    float *squares = s->part_vectors, *slopes = squares + pitch, *no_rise = slopes + pitch, *no_fall = no_rise + pitch;
    for (size_t k = count; k < pitch; k++) {
        squares[k] = slopes[k] = 0;
        no_rise[k] = no_fall[k] = INFINITY;
    }
    for (size_t k = 0; k < count; k++) {
        const size_t i = s->chosen[k];
        squares[k] = dots[k * pitch + k];
        slopes[k] = (float)(s->slopes[i] - middle);
        no_rise[k] = can_rise(s, i) ? 0 : INFINITY;
        no_fall[k] = can_fall(s, i) ? 0 : INFINITY;
        s->part_weights[k] = s->weights[i];
        s->part_floors[k] = s->floors[i];
    }
    return (sk_svm_part){pitch, dots, squares, slopes, no_rise, no_fall, s->part_weights, s->part_floors, s->cost};
}

static void run_round(solver *s, extremes now)
{
    size_t count = 0;
    for (size_t i = 0; i < s->count; i++)
        if ((can_rise(s, i) && s->slopes[i] >= now.falling) || (can_fall(s, i) && s->slopes[i] <= now.rising))
            s->chosen[count++] = i;
    if (count > s->count / WORTH_COPYING)
        for (count = 0; count < s->count; count++)
            s->chosen[count] = count;
    const sk_svm_part part = copy_part(s, count, (now.rising + now.falling) / 2);
    const double gap = MAX((now.rising - now.falling) / GAIN_PER_ROUND, SK_SVM_TOLERANCE / 2);
    SK_ISA_PICK(sk_svm_loops)->climb(&part, (float)gap, MOVES_PER_POINT * s->count);
    for (size_t k = 0; k < count; k++) {
        const size_t i = s->chosen[k];
        if (part.weights[k] != s->weights[i])
            cblas_daxpy((int)s->count, s->weights[i] - part.weights[k], sk_matrix_at(&s->dots, i), 1, s->slopes, 1);
        s->weights[i] = part.weights[k];
    }
}

static bool solve(solver *s, const size_t *labels, size_t label, double *bias, sk_error *error)
{
    for (size_t i = 0; i < s->count; i++) {
        s->floors[i] = labels[i] == label ? 0 : -s->cost;
        s->slopes[i] = labels[i] == label ? 1 : -1;
    }
    for (int round = 0; round < MOST_ROUNDS; round++) {
        const extremes now = find_extremes(s);
        *bias = (now.rising + now.falling) / 2;
        if (now.rising - now.falling <= SK_SVM_TOLERANCE)
            return true;
        if (!sk_keep_going(error))
            return false;
        run_round(s, now);
    }
    return sk_fail(error, "a support vector machine did not converge. Try a smaller --cost");
}

static bool find_dots(solver *s, const sk_matrix *points, sk_error *error)
{
    const size_t pitch = padded(s->count), part = padded(s->count / WORTH_COPYING + 1);
    if (!(s->all_dots = sk_alloc(s->count, pitch * sizeof(float), error)) ||
        !(s->part_dots = sk_alloc(part, part * sizeof(float), error)) ||
        !(s->part_vectors = sk_alloc(4 * pitch, sizeof(float), error)) ||
        !sk_matrix_dots(points, points, &s->dots, error))
        return false;
    for (size_t i = 0; i < s->count; i++)
        for (size_t j = 0; j < pitch; j++)
            s->all_dots[i * pitch + j] = j < s->count ? (float)sk_matrix_at(&s->dots, i)[j] : 0;
    return true;
}

bool sk_svm_scores(const sk_svm_training *training, double *cost, const sk_matrix *test, sk_matrix *scores,
                   sk_error *error)
{
    const sk_matrix *train = training->points;
    const size_t count = train->rows, classes = training->classes;
    g_auto(sk_matrix) weights = {0}, by_dimension = {0}, normals = {0};
    g_autofree double *biases = g_new(double, classes);
    g_auto(solver) s = {.count = count,
                        .floors = g_new(double, count),
                        .slopes = g_new(double, count),
                        .chosen = g_new(size_t, count),
                        .part_weights = g_new(double, count),
                        .part_floors = g_new(double, count)};
    if (!find_dots(&s, train, error) || !sk_matrix_zeros(&weights, classes, count, error) ||
        (training->tuning_folds && !sk_svm_tune(training, s.all_dots, padded(count), cost, error)))
        return false;
    s.cost = *cost;
    for (size_t label = 0; label < classes; label++) {
        s.weights = sk_matrix_at(&weights, label);
        if (!solve(&s, training->labels, label, &biases[label], error))
            return false;
    }
    if (!sk_matrix_transpose(train, &by_dimension, error) ||
        !sk_matrix_dots(&weights, &by_dimension, &normals, error) || !sk_matrix_dots(test, &normals, scores, error))
        return false;
    for (size_t i = 0; i < scores->rows; i++)
        for (size_t label = 0; label < classes; label++)
            sk_matrix_at(scores, i)[label] += biases[label];
    return true;
}

/* Climbs the grid of costs, each machine starting from its last solution. Held-out points stay in the problem with a
   weight that cannot move, so their scores come with the slopes for nothing. */
#include <math.h>

#include "stats/svm.h"
#include "stats/svm_kernels.h"

/* A choice between costs needs no exact solutions. */
#define GAP 0.003F
/* In nats for each point: a gain that is worth a higher cost, and a loss that ends the search. */
#define BETTER 0.001
#define WORSE 0.01

/* Where classes overlap wholly, no cost gains anything, and the high ones are slow to solve. So the search ends after
   so many costs in a row without a gain. Those below 1 / points are too low to show one, and do not count. */
enum { PATIENCE = 2 };

enum { MOVES_PER_POINT = 100 };

typedef struct {
    const sk_svm_training *training;
    sk_svm_part part;
    double *floors;
    sk_matrix weights, scores; /* [folds x classes, points] and [points, classes] */
    float *slopes;             /* [folds x classes, pitch] */
    bool cost_matters;         /* some weight is held back by it */
} tuning;

/* The grid: 0.00001 to 1, in half decades. It suits values of about unit variance. */
static double grid_cost(int index)
{
    return pow(10, (index - (SK_SVM_COSTS - 1)) / 2.0);
}

static double target_of(const tuning *self, size_t point, size_t label)
{
    return self->training->labels[point] == label ? 1 : -1;
}

/* Scales the last solution by the factor, up to `most`, that raises the dual objective furthest. */
static void stretch(const tuning *self, size_t label, double most)
{
    const sk_svm_part *part = &self->part;
    double linear = 0, quadratic = 0;
    for (size_t i = 0; i < self->scores.rows; i++) {
        linear += fabs(part->weights[i]);
        quadratic += part->weights[i] * (target_of(self, i, label) - part->slopes[i]);
    }
    const double factor = linear >= most * quadratic ? most : MAX(linear / quadratic, 1);
    for (size_t i = 0; i < self->scores.rows; i++) {
        const double target = target_of(self, i, label), weight = factor * part->weights[i];
        part->weights[i] = fabs(weight) > part->cost * (1 - 1e-9) ? copysign(part->cost, weight) : weight;
        part->slopes[i] = (float)(linear ? target - factor * (target - part->slopes[i]) : target);
    }
}

static void score_fold(tuning *self, size_t fold, size_t label, double growth)
{
    const size_t count = self->scores.rows, machine = fold * self->training->classes + label;
    const size_t *folds = self->training->tuning_folds;
    sk_svm_part *part = &self->part;
    part->weights = sk_matrix_at(&self->weights, machine);
    part->slopes = self->slopes + machine * part->pitch;
    stretch(self, label, growth);
    for (size_t i = 0; i < count; i++) {
        self->floors[i] = target_of(self, i, label) > 0 ? 0 : -part->cost;
        part->no_rise[i] = folds[i] != fold && part->weights[i] < self->floors[i] + part->cost ? 0 : INFINITY;
        part->no_fall[i] = folds[i] != fold && part->weights[i] > self->floors[i] ? 0 : INFINITY;
    }
    SK_ISA_PICK(sk_svm_loops)->climb(part, GAP, MOVES_PER_POINT * count);
    float rising = -INFINITY, falling = INFINITY;
    for (size_t i = 0; i < count; i++) {
        rising = MAX(rising, part->slopes[i] - part->no_rise[i]);
        falling = MIN(falling, part->slopes[i] + part->no_fall[i]);
        self->cost_matters |= fabs(part->weights[i]) == part->cost;
    }
    for (size_t i = 0; i < count; i++)
        if (folds[i] == fold)
            sk_matrix_at(&self->scores, i)[label] =
                target_of(self, i, label) - part->slopes[i] + (rising + falling) / 2;
}

static double log_loss(const sk_matrix *scores, const size_t *labels)
{
    double loss = 0;
    for (size_t i = 0; i < scores->rows; i++) {
        const double *own = sk_matrix_at(scores, i);
        double odds = 0;
        for (size_t label = 0; label < scores->columns; label++)
            odds += exp(own[label] - own[labels[i]]);
        loss += log(odds);
    }
    return loss / (double)scores->rows;
}

static bool climb_grid(tuning *self, double *cost, sk_error *error)
{
    double least = INFINITY;
    self->cost_matters = true;
    for (int index = 0, fruitless = 0; index < SK_SVM_COSTS && fruitless < PATIENCE && self->cost_matters; index++) {
        self->part.cost = grid_cost(index);
        self->cost_matters = false;
        for (size_t fold = 0; fold < SK_TUNING_FOLDS; fold++)
            for (size_t label = 0; label < self->training->classes; label++)
                score_fold(self, fold, label, self->part.cost / grid_cost(index - 1));
        const double loss = log_loss(&self->scores, self->training->labels);
        if (!sk_keep_going(error))
            return false;
        if (loss > least + WORSE)
            break;
        fruitless += self->part.cost * (double)self->scores.rows >= 1;
        if (!index || loss < least - BETTER) {
            fruitless = 0;
            least = loss;
            *cost = self->part.cost;
        }
    }
    return true;
}

bool sk_svm_tune(const sk_svm_training *training, const float *dots, size_t pitch, double *cost, sk_error *error)
{
    const size_t count = training->points->rows, machines = SK_TUNING_FOLDS * training->classes;
    g_auto(sk_matrix) weights = {0}, scores = {0};
    if (!sk_matrix_zeros(&weights, machines, count, error) ||
        !sk_matrix_zeros(&scores, count, training->classes, error))
        return false;
    g_autofree float *vectors = g_new0(float, (3 + machines) * pitch);
    g_autofree double *floors = g_new(double, count);
    float *squares = vectors, *no_rise = squares + pitch, *no_fall = no_rise + pitch;
    for (size_t i = 0; i < pitch; i++) {
        squares[i] = i < count ? dots[i * pitch + i] : 0;
        no_rise[i] = no_fall[i] = INFINITY;
    }
    tuning self = {training, {pitch, dots, squares, NULL, no_rise, no_fall, NULL, floors},
                   floors,   weights,
                   scores,   no_fall + pitch};
    return climb_grid(&self, cost, error);
}

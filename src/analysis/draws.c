#include "analysis/draws.h"

#include <math.h>
#include <string.h>

#include "stats/resample.h"

/* Each takes a row of weights. */
enum { MOST_OBJECTS = 250000 };

void sk_draw_weights(sk_random random, bool halves, const guint *members, size_t count, uint8_t *weights)
{
    enum { AT_ONCE = 64 }; /* a cache line of each row */
    g_autofree double *drawn = g_new0(double, AT_ONCE *count + 1);
    for (size_t first = 0; first < SK_DRAW_COLUMNS; first += AT_ONCE) {
        for (size_t draw = 0; draw < AT_ONCE; draw++)
            (halves ? sk_draw_half : sk_draw_with_replacement)(&random, count, drawn + draw * count);
        for (size_t i = 0; i < count; i++) {
            uint8_t *row = weights + (members ? members[i] : i) * SK_DRAW_COLUMNS;
            for (size_t draw = 0; draw < AT_ONCE; draw++)
                row[first + draw] = (uint8_t)MIN(drawn[draw * count + i], SK_MAX_WEIGHT);
            row[0] = !halves || i % 2 == 0;
        }
    }
}

/* Within each category, since a design fixes their sizes. */
static void draw_objects(sk_draws *draws)
{
    const sk_section *section = draws->section;
    g_autoptr(sk_names) categories = sk_names_new();
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autofree bool *listed = g_new0(bool, section->objects->texts->len);
    for (guint stimulus = 1; stimulus < section->stimulus_objects->len; stimulus++) {
        guint object = g_array_index(section->stimulus_objects, guint, stimulus);
        if (listed[object])
            continue;
        listed[object] = true;
        guint category = sk_names_number(categories, strchr(section->objects->texts->pdata[object], '\xff'));
        if (category == members->len)
            g_ptr_array_add(members, g_array_new(FALSE, FALSE, sizeof(guint)));
        g_array_append_val(members->pdata[category], object);
    }
    memcpy(draws->object_weights, draws->ones, SK_DRAW_COLUMNS);
    for (guint i = 0; i < members->len; i++) {
        const GArray *objects = members->pdata[i];
        sk_draw_weights(sk_random_child((sk_random){0}, categories->texts->pdata[i]), false,
                        (const guint *)(const void *)objects->data, objects->len, draws->object_weights);
    }
}

static void find_categories(sk_draws *draws)
{
    const sk_section *section = draws->section;
    g_autofree guint8 *seen = g_new0(guint8, section->labels->texts->len);
    for (guint i = 0; i <= section->observers->len; i++) {
        bool people = i == section->observers->len;
        const GArray *confusions =
            people ? section->people->confusions[SK_ALL] : ((sk_observer *)section->observers->pdata[i])->confusions;
        for (guint j = 0; j < confusions->len; j++)
            seen[g_array_index(confusions, sk_confusion, j).category] |= people ? 1 : 2;
    }
    guint8 needed = memchr(seen, 3, section->labels->texts->len) ? 3 : 1;
    for (guint label = 0; label < section->labels->texts->len; label++)
        draws->places[label] = seen[label] == needed ? (int)draws->categories++ : -1;
}

bool sk_draws_init(sk_draws *draws, sk_results *results, const sk_section *section, sk_error *error)
{
    guint conditions = sk_condition_count(section), objects = section->objects->texts->len;
    *draws =
        (sk_draws){section, SK_ISA_PICK(sk_analysis), g_new(bool, conditions), g_new(int, section->labels->texts->len)};
    memset(draws->ones, 1, sizeof draws->ones);
    for (guint condition = 0; condition < conditions; condition++)
        draws->compared[condition] =
            !condition || ((!section->people->has_scores[SK_ALL] || sk_people_saw(section->people, condition)) &&
                           sk_is_tested(section, condition));
    find_categories(draws);
    if (draws->categories > SK_MAX_COMPARED_CATEGORIES) {
        sk_results_note(results, "Confusions are not correlated: there are %u categories, and the limit is %d.",
                        draws->categories, SK_MAX_COMPARED_CATEGORIES);
        memset(draws->places, -1, section->labels->texts->len * sizeof *draws->places);
        draws->categories = 0;
    }
    draws->lengths[SK_CONSISTENCY] = conditions;
    draws->lengths[SK_CONFUSION_R] = draws->categories * (size_t)(draws->categories - 1);
    draws->rows = 2 * (size_t)conditions + draws->lengths[SK_CONFUSION_R];
    if (objects > MOST_OBJECTS)
        sk_results_note(results, "The bootstrap does not resample objects: there are over %d.", MOST_OBJECTS);
    if (objects == 1 || objects > MOST_OBJECTS)
        return true;
    if ((draws->object_weights = sk_alloc(objects, SK_DRAW_COLUMNS, error)))
        draw_objects(draws);
    return draws->object_weights;
}

void sk_draws_clear(sk_draws *draws)
{
    g_free(draws->object_weights);
    g_free(draws->places);
    g_free(draws->compared);
}

/* The rows are the trials of each condition, the errors of each, and the confusions. They are a little longer than
   they need be, so that a column does not fall into one set of the cache. */
enum { ROW_FLOATS = SK_DRAW_COLUMNS + 16 };

float *sk_sums_new(const sk_draws *draws, sk_error *error)
{
    float *sums = sk_alloc(draws->rows, ROW_FLOATS * sizeof *sums, error);
    return sums ? memset(sums, 0, draws->rows * ROW_FLOATS * sizeof *sums) : NULL;
}

static size_t errors_row(const sk_draws *draws, guint condition)
{
    return draws->lengths[SK_CONSISTENCY] + condition;
}

static size_t confusion_row(const sk_draws *draws, size_t cell)
{
    return 2 * draws->lengths[SK_CONSISTENCY] + cell;
}

/* Its place in a pattern, or -1. */
static int cell_of(const sk_draws *draws, guint category, guint response)
{
    int row = draws->places[category], column = draws->places[response];
    return row < 0 || column < 0 || row == column ? -1 : row * ((int)draws->categories - 1) + column - (column > row);
}

typedef enum { TRIALS = 1, ERRORS = 2, CONFUSIONS = 4 } parts;

/* The rows of objects' weights that wait to be added to one row of sums. */
typedef struct {
    size_t count;
    const uint8_t *rows[SK_ROWS_AT_ONCE];
} queue;

/* For one participant or seed. */
typedef struct {
    const sk_draws *draws;
    float *sums;
    const uint8_t *weights;
    queue *queues; /* NULL if objects are not resampled */
    bool resampled;
} adder;

static adder adder_new(const sk_draws *draws, float *sums, const uint8_t *weights, bool by_object)
{
    return (adder){draws, sums, weights, by_object && draws->object_weights ? g_new0(queue, draws->rows) : NULL};
}

static void flush(const adder *to, size_t row)
{
    queue *waiting = &to->queues[row];
    to->draws->kernels->add_rows(to->sums + row * ROW_FLOATS, waiting->rows, waiting->count, to->weights, 1);
    waiting->count = 0;
}

/* Gives whether objects were resampled. */
static bool adder_finish(const adder *to)
{
    for (size_t row = 0; to->queues && row < to->draws->rows; row++)
        if (to->queues[row].count)
            flush(to, row);
    g_free(to->queues);
    return to->resampled;
}

/* Takes no branch on `wanted`, which is as hard to foresee as an error. */
static inline void add_object(const adder *to, size_t row, const uint8_t *weights, bool wanted)
{
    queue *waiting = &to->queues[row];
    waiting->rows[waiting->count] = weights;
    waiting->count += wanted;
    if (waiting->count == SK_ROWS_AT_ONCE)
        flush(to, row);
}

static void add_count(const adder *to, size_t row, double count)
{
    if (count)
        to->draws->kernels->add_rows(to->sums + row * ROW_FLOATS, (const uint8_t *[]){to->draws->ones}, 1, to->weights,
                                     (float)count);
}

static void add_counts(const adder *to, const sk_block *block, unsigned wanted)
{
    guint condition = sk_block_condition(to->draws->section, block);
    add_count(to, condition, wanted & TRIALS ? block->tally.trials : 0);
    add_count(to, errors_row(to->draws, condition), wanted & ERRORS ? block->tally.trials - block->tally.correct : 0);
    for (guint i = 0; wanted & CONFUSIONS && i < block->confusions->len; i++) {
        const sk_confusion *confusion = &g_array_index(block->confusions, sk_confusion, i);
        int cell = cell_of(to->draws, confusion->category, confusion->response);
        if (cell >= 0)
            add_count(to, confusion_row(to->draws, (size_t)cell), (double)confusion->count);
    }
}

static void add_block(adder *to, const sk_block *block, unsigned wanted)
{
    const sk_draws *draws = to->draws;
    guint condition = sk_block_condition(draws->section, block);
    wanted &= draws->compared[condition] ? ~0U : ~(unsigned)CONFUSIONS;
    if (!to->queues || !block->names_stimuli) {
        add_counts(to, block, wanted);
        return;
    }
    to->resampled = true;
    for (guint i = 0; i < block->trials->len; i++) {
        const sk_trial *trial = &g_array_index(block->trials, sk_trial, i);
        size_t object = g_array_index(draws->section->stimulus_objects, guint, trial->stimulus);
        const uint8_t *drawn = draws->object_weights + object * SK_DRAW_COLUMNS;
        int cell = wanted & CONFUSIONS ? cell_of(draws, trial->category, trial->response) : -1;
        if (wanted & TRIALS)
            add_object(to, condition, drawn, true);
        if (wanted & ERRORS)
            add_object(to, errors_row(draws, condition), drawn, !trial->correct);
        if (cell >= 0)
            add_object(to, confusion_row(draws, (size_t)cell), drawn, true);
    }
}

bool sk_add_blocks(const sk_draws *draws, float *sums, const GPtrArray *blocks, sk_measure measure,
                   const uint8_t *weights, bool by_object)
{
    adder to = adder_new(draws, sums, weights, by_object);
    for (guint i = 0; i < blocks->len; i++)
        add_block(&to, blocks->pdata[i], measure == SK_CONSISTENCY ? TRIALS | ERRORS : CONFUSIONS);
    return adder_finish(&to);
}

static bool have_same_stimuli(const sk_block *a, const sk_block *b)
{
    bool same = a && b && a->trials && b->trials && a->trials->len == b->trials->len;
    for (guint i = 0; same && i < a->trials->len; i++)
        same = g_array_index(a->trials, sk_trial, i).stimulus == g_array_index(b->trials, sk_trial, i).stimulus;
    return same;
}

/* Seeds mostly see the same stimuli, and then only their errors need adding. */
bool sk_sum_seed(const sk_draws *draws, float *sums, const sk_observer *observer, const sk_seed *seed,
                 const sk_seed *earlier)
{
    size_t conditions = draws->lengths[SK_CONSISTENCY];
    adder to = adder_new(draws, sums, draws->ones, true);
    memset(sums + conditions * ROW_FLOATS, 0, (draws->rows - conditions) * ROW_FLOATS * sizeof *sums);
    for (guint condition = 1; condition < conditions; condition++) {
        const sk_block *block = sk_block_of(seed, observer->main[condition]);
        bool same = earlier && have_same_stimuli(block, sk_block_of(earlier, observer->main[condition]));
        if (!same)
            memset(sums + condition * (size_t)ROW_FLOATS, 0, ROW_FLOATS * sizeof *sums);
        if (block)
            add_block(&to, block, same ? ERRORS : TRIALS | ERRORS);
    }
    g_autoptr(GPtrArray) answered = sk_select_blocks(observer, seed, SK_ALL, SK_CONFUSION_R);
    if (observer->shows_confusions)
        sk_add_blocks(draws, sums, answered, SK_CONFUSION_R, draws->ones, true);
    return adder_finish(&to);
}

double sk_drawn_accuracy(const sk_draws *draws, const float *sums, guint condition, size_t draw)
{
    double trials = sums[condition * (size_t)ROW_FLOATS + draw];
    return (trials - sums[errors_row(draws, condition) * ROW_FLOATS + draw]) / trials;
}

void sk_drawn_pattern(const sk_draws *draws, const float *sums, sk_measure measure, size_t draw, double *pattern)
{
    for (guint i = 0; measure == SK_CONSISTENCY && i < draws->lengths[measure]; i++)
        pattern[i] = draws->compared[i] ? sk_drawn_accuracy(draws, sums, i, draw) : NAN;
    for (size_t i = 0; measure == SK_CONFUSION_R && i < draws->lengths[measure]; i++)
        pattern[i] = sums[confusion_row(draws, i) * ROW_FLOATS + draw];
}

void sk_confusion_pattern(const sk_draws *draws, const GPtrArray *blocks, double *pattern)
{
    memset(pattern, 0, draws->lengths[SK_CONFUSION_R] * sizeof *pattern);
    for (guint i = 0; i < blocks->len; i++) {
        const sk_block *block = blocks->pdata[i];
        for (guint j = 0; draws->compared[sk_block_condition(draws->section, block)] && j < block->confusions->len;
             j++) {
            const sk_confusion *confusion = &g_array_index(block->confusions, sk_confusion, j);
            int cell = cell_of(draws, confusion->category, confusion->response);
            if (cell >= 0)
                pattern[cell] += (double)confusion->count;
        }
    }
}

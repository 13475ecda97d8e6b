#include "analysis/draws.h"

#include <math.h>
#include <string.h>

#include "stats/resample.h"

/* Each takes a row of weights. */
enum { MOST_OBJECTS = 250000, MOST_KINDS_OF_ERROR = 100000 };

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

static void find_categories(sk_draws *draws, sk_results *results)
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
    const GArray *confusions = section->people->confusions[SK_ALL];
    double categories = 0, kinds = 0;
    for (guint i = 0; i < confusions->len; i++) {
        const sk_confusion *confusion = &g_array_index(confusions, sk_confusion, i);
        kinds += confusion->count && confusion->category != confusion->response;
    }
    if (kinds > MOST_KINDS_OF_ERROR) {
        sk_results_note(results,
                        "Confusions are not correlated: people made over %d kinds of error, which is the limit.",
                        MOST_KINDS_OF_ERROR);
        return;
    }
    for (guint label = 0; label < section->labels->texts->len; label++)
        categories += draws->compared_labels[label] = seen[label] == needed;
    draws->confusion_cells = categories * (categories - 1);
}

bool sk_draws_init(sk_draws *draws, sk_results *results, const sk_section *section, sk_error *error)
{
    guint conditions = sk_condition_count(section), objects = section->objects->texts->len;
    *draws = (sk_draws){section, SK_ISA_PICK(sk_analysis), g_new(bool, conditions),
                        g_new0(bool, section->labels->texts->len)};
    memset(draws->ones, 1, sizeof draws->ones);
    for (guint condition = 0; condition < conditions; condition++)
        draws->compared[condition] =
            !condition || ((!section->people->has_scores[SK_ALL] || sk_people_saw(section->people, condition)) &&
                           sk_is_tested(section, condition));
    find_categories(draws, results);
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
    g_free(draws->compared_labels);
    g_free(draws->compared);
}

void sk_adder_flush(sk_adder *to)
{
    if (to->waiting)
        to->draws->kernels->add_rows(to->sums, to->objects, to->waiting, to->weights, 1);
    to->waiting = 0;
}

void sk_add_count(const sk_adder *to, double count)
{
    if (count)
        to->draws->kernels->add_rows(to->sums, (const uint8_t *[]){to->draws->ones}, 1, to->weights, (float)count);
}

double sk_variation(double count, double sum, double squares)
{
    const double variation = squares - sum * sum / count;
    return variation > 1e-12 * squares ? variation : NAN;
}

void sk_correlate_draws(const sk_pair_sums *moments, double r[SK_DRAWS])
{
    for (size_t draw = 0; draw < SK_DRAWS; draw++) {
        const double n = moments->n[draw], x = moments->x[draw], y = moments->y[draw];
        const double own = (moments->xy[draw] - x * y / n) /
                           sqrt(sk_variation(n, x, moments->xx[draw]) * sk_variation(n, y, moments->yy[draw]));
        r[draw] = n < 3 ? NAN : CLAMP(own, -1, 1);
    }
}

#include "analysis/neural/behaviour.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/neural/choices.h"
#include "analysis/neural/i1.h"
#include "analysis/neural/image_table.h"
#include "stats/correlation.h"
#include "stats/resample.h"

static void performance_free(void *item)
{
    sk_performance *performance = item;
    g_free(performance->masking);
    g_free(performance->trials);
    g_free(performance->hit_rates);
    g_free(performance->i1);
    g_free(performance);
}

static sk_performance *add_performance(sk_behaviour *behaviour, const char *masking, bool masked, size_t images)
{
    sk_performance *added = g_new(sk_performance, 1);
    *added = (sk_performance){g_strdup(masking),
                              masked,
                              .trials = sk_missing_values(images),
                              .hit_rates = sk_missing_values(images),
                              .i1 = sk_missing_values(images),
                              .reliability = {NAN, {NAN, NAN}}};
    g_ptr_array_add(behaviour->maskings, added);
    return added;
}

/* Those of one masking, by image. */
typedef struct {
    const sk_images *images;
    const sk_choice *trials;
    size_t *first; /* for each image, and one past the last */
} trial_list;

/* The mean over distractors of the share correct, among the trials whose `side` is `wanted`, or among all. */
static double hit_rate(const sk_choice *trials, size_t count, const double *side, double wanted)
{
    double sum = 0, distractors = 0, correct = 0, taken = 0;
    for (size_t i = 0; i < count; i++) {
        const bool is_taken = !side || side[i] == wanted;
        taken += is_taken;
        correct += is_taken && trials[i].correct;
        if (taken && (i + 1 == count || trials[i + 1].distractor != trials[i].distractor)) {
            sum += correct / taken;
            distractors++;
            correct = taken = 0;
        }
    }
    return sum / distractors;
}

static sk_median reliability(const trial_list *list, sk_random random)
{
    const size_t images = list->images->count;
    g_autofree double *sides = g_new(double, list->first[images]), *hits = g_new(double, 2 * images);
    g_autofree double *i1 = g_new(double, 2 * images);
    g_autofree sk_random *streams = g_new(sk_random, images);
    double splits[SK_RELIABILITY_SPLITS];
    size_t divisible = 0;
    for (size_t i = 0; i < images; i++) {
        streams[i] = sk_random_child(random, list->images->all[i].name);
        divisible += list->first[i + 1] - list->first[i] > 1;
    }
    for (size_t split = 0; split < SK_RELIABILITY_SPLITS; split++) {
        for (size_t i = 0; i < images; i++) {
            const size_t count = list->first[i + 1] - list->first[i];
            sk_draw_half(&streams[i], count, sides);
            hits[i] = hit_rate(list->trials + list->first[i], count, sides, 0);
            hits[images + i] = hit_rate(list->trials + list->first[i], count, sides, 1);
        }
        sk_i1(list->images, hits, i1);
        sk_i1(list->images, hits + images, i1 + images);
        splits[split] = sk_spearman_brown(sk_pearson(i1, i1 + images, images));
    }
    return (sk_median){sk_quantile(splits, SK_RELIABILITY_SPLITS, 0.5),
                       sk_percentile_interval(splits, SK_RELIABILITY_SPLITS), divisible};
}

/* False alarms come from all the table's images, whichever of them the analysis has. */
static void score_masking(const trial_list *list, const ptrdiff_t *places, uint64_t seed, sk_performance *performance)
{
    const size_t images = list->images->count;
    g_autofree double *hits = g_new(double, images), *i1 = g_new(double, images);
    for (size_t i = 0; i < images; i++)
        hits[i] = hit_rate(list->trials + list->first[i], list->first[i + 1] - list->first[i], NULL, 0);
    sk_i1(list->images, hits, i1);
    for (size_t i = 0; i < images; i++)
        if (places[i] >= 0) {
            performance->trials[places[i]] = (double)(list->first[i + 1] - list->first[i]);
            performance->hit_rates[places[i]] = hits[i];
            performance->i1[places[i]] = i1[i];
        }
    performance->trial_count = list->first[images] - list->first[0];
    performance->reliability = reliability(list, sk_random_child((sk_random){seed}, "reliability"));
}

static double first_number(const char *text)
{
    const char *digits = strpbrk(text, G_CSET_DIGITS);
    return !*text ? -1 : digits ? g_ascii_strtod(digits, NULL) : INFINITY;
}

static int compare_maskings(const void *a, const void *b)
{
    const sk_performance *one = *(sk_performance *const *)a, *other = *(sk_performance *const *)b;
    const char *first = one->masking, *second = other->masking;
    if (one->masked != other->masked)
        return one->masked - other->masked;
    return first_number(first) == first_number(second)  ? strcmp(first, second)
           : first_number(first) < first_number(second) ? -1
                                                        : 1;
}

static bool read_trials(sk_behaviour *self, sk_images **images, const sk_neural_options *options, GPtrArray *notes,
                        sk_error *error)
{
    g_auto(sk_choices) choices = {0};
    if (!sk_choices_read(options, &choices, notes, error))
        return false;
    const sk_images *own = choices.images;
    *images = *images ? *images : g_steal_pointer(&choices.images);
    g_autofree ptrdiff_t *places = g_new(ptrdiff_t, own->count);
    g_autofree size_t *first = g_new(size_t, own->count + 1);
    if (!sk_images_match(*images, own, places, error))
        return false;
    const sk_choice *trials = (const sk_choice *)choices.trials->data;
    for (size_t masking = 0, next = 0; masking < choices.maskings->texts->len; masking++) {
        for (size_t image = 0; image <= own->count; image++) {
            first[image] = next;
            while (next < choices.trials->len && trials[next].masking == masking && trials[next].image == image)
                next++;
        }
        score_masking(
            &(trial_list){own, trials, first}, places, (uint64_t)options->seed,
            add_performance(self, choices.maskings->texts->pdata[masking], choices.masked[masking], (*images)->count));
    }
    self->trials = choices.trials->len;
    self->observers = choices.observers->texts->len;
    g_ptr_array_sort(self->maskings, compare_maskings);
    return true;
}

static bool read_given_i1(sk_behaviour *self, const sk_images *images, GPtrArray *notes, sk_error *error)
{
    g_autofree ptrdiff_t *rows = NULL;
    g_autoptr(sk_table) table = sk_images_read_table(images, self->path, "i1", &rows, notes, error);
    double *i1 = add_performance(self, "", false, images->count)->i1;
    for (size_t i = 0; table && i < images->count; i++)
        if (rows[i] >= 0 && !sk_read_measurement(table, (size_t)rows[i], "i1", &i1[i], error))
            return false;
    return table;
}

/* Durations are never pooled: images would then differ by their mix of them. A rare one, as a dropped frame makes in a
   measured time, is passed over. */
static const sk_performance *choose_main(const sk_behaviour *self, GPtrArray *notes)
{
    sk_performance *const *all = (sk_performance *const *)self->maskings->pdata;
    size_t unmasked = 0, most_trials = 0;
    for (; unmasked < self->maskings->len && !all[unmasked]->masked; unmasked++)
        most_trials = MAX(most_trials, all[unmasked]->trial_count);
    if (!unmasked) {
        sk_add_note(notes, "%s has no unmasked trials, so those of the masking '%s' stand for the primates' I1.",
                    self->path, all[self->maskings->len - 1]->masking);
        return all[self->maskings->len - 1];
    }
    sk_performance *chosen = all[0];
    for (size_t i = 1; i < unmasked; i++)
        chosen = 2 * all[i]->trial_count >= most_trials ? all[i] : chosen;
    if (unmasked == 1)
        *chosen->masking = '\0';
    else
        sk_add_note(notes,
                    "%s has unmasked trials of %zu target durations, which are scored apart. The %zu trials of '%s' "
                    "stand for the primates' I1.",
                    self->path, unmasked, chosen->trial_count,
                    *chosen->masking ? chosen->masking : "no given duration");
    return chosen;
}

static void note_coverage(const sk_behaviour *self, const sk_images *images, GPtrArray *notes)
{
    enum { FEW_TRIALS = 20 };
    const size_t known = sk_summarise(self->main->i1, images->count).count;
    const double trials = sk_quantile(self->main->trials, images->count, 0.5);
    if (known < images->count)
        sk_add_note(notes,
                    "%s gives no I1 for %zu of the %zu images. They are in neither group, and have no solution "
                    "time unless --level is given.",
                    self->path, images->count - known, images->count);
    if (trials < FEW_TRIALS)
        sk_add_note(notes,
                    "%s has a median of %g trials for each image, and the paper 80. With so few, I1 is coarse, "
                    "and chance decides many images' groups.",
                    self->path, trials);
}

sk_behaviour *sk_behaviour_read(const sk_neural_options *options, sk_images **images, GPtrArray *notes, sk_error *error)
{
    const char *path = options->behaviour;
    g_autoptr(sk_behaviour) self = g_new(sk_behaviour, 1);
    *self = (sk_behaviour){path, .maskings = g_ptr_array_new_with_free_func(performance_free)};
    const bool is_given = *images && sk_table_has_column(path, "i1") && !sk_table_has_column(path, "distractor");
    if (!(is_given ? read_given_i1(self, *images, notes, error) : read_trials(self, images, options, notes, error)))
        return NULL;
    self->main = choose_main(self, notes);
    note_coverage(self, *images, notes);
    return g_steal_pointer(&self);
}

void sk_behaviour_free(sk_behaviour *behaviour)
{
    g_ptr_array_unref(behaviour->maskings);
    g_free(behaviour);
}

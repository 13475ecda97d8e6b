#include "analysis/neural/findings.h"

#include <math.h>

#include "analysis/neural/i1.h"
#include "base/parallel.h"

/* Four folds train on 99 of the paper's 132 images of a category, where it takes 100. */
enum { USUAL_FOLDS = 4, USUAL_SPLITS = 50, USUAL_PRINCIPAL_COMPONENTS = 1000, USUAL_PLS_COMPONENTS = 20 };

static sk_neural_options with_defaults(sk_neural_options options)
{
    options.folds = options.folds ? options.folds : USUAL_FOLDS;
    options.splits = options.splits ? options.splits : USUAL_SPLITS;
    options.principal_components =
        options.principal_components ? options.principal_components : USUAL_PRINCIPAL_COMPONENTS;
    options.pls_components = options.pls_components ? options.pls_components : USUAL_PLS_COMPONENTS;
    options.threads = sk_thread_count(options.threads);
    return options;
}

char *sk_step_label(const sk_layer_findings *layer, size_t step)
{
    return layer->saved->steps->len > 1 ? g_strdup_printf("%s, step %d", layer->label, sk_step_number(layer, step))
                                        : g_strdup(layer->label);
}

static sk_decoder decoder_of(const sk_findings *self)
{
    return (sk_decoder){self->images, self->options.cost, self->options.threads};
}

static void choose_levels(sk_findings *self)
{
    self->levels = g_new(double, self->images->count);
    for (size_t i = 0; i < self->images->count; i++)
        self->levels[i] = self->options.level ? *self->options.level
                          : self->behaviour   ? self->behaviour->main->i1[i]
                                              : SK_USUAL_LEVEL;
}

static double *solution_times(const sk_findings *self, const sk_decoding *decoding, const double *times)
{
    const size_t count = self->images->count;
    double *solved = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        solved[i] = sk_solution_time(times, decoding->i1.values + i, count, decoding->i1.rows, self->levels[i]);
    return solved;
}

/* A level that is low for the population shrinks every lag, and one that is too high leaves images unsolved. These are
   the I1 of the paper's monkeys, from their false-alarm rate of 0.11, and the paper's two levels for small populations.
 */
static void solve_at_a_fitting_level(sk_findings *self, const double *times_ms)
{
    static const double levels[] = {2.45, 1.8, SK_USUAL_LEVEL};
    const size_t count = self->images->count;
    for (size_t tried = 0, solved = 0; tried < G_N_ELEMENTS(levels) && 4 * solved < 3 * count; tried++) {
        for (size_t i = 0; i < count; i++)
            self->levels[i] = levels[tried];
        g_free(self->ost_ms);
        self->ost_ms = solution_times(self, &self->decoding, times_ms);
        solved = sk_summarise(self->ost_ms, count).count;
    }
    sk_add_note(
        self->notes,
        "With neither --behaviour nor --level, an image counts as solved at an I1 of %g. That is 2.45 or 1.8 if "
        "three quarters of the images reach it, and otherwise 1. Give one --level to recordings that you compare.",
        self->levels[0]);
}

static void note_doubtful_solutions(const sk_findings *self, const double *times_ms)
{
    const double near_chance = 0.6;
    const size_t count = self->images->count;
    size_t early = 0, carried = 0;
    for (size_t i = 0; i < count; i++) {
        size_t bin = 0;
        while (times_ms[bin] < self->ost_ms[i] && bin + 1 < self->decoding.i1.rows)
            bin++;
        early += self->ost_ms[i] == times_ms[0];
        carried += self->ost_ms[i] > times_ms[0] && sk_matrix_at(&self->decoding.hit_rates, bin)[i] < near_chance;
    }
    if (early && self->decoding.i1.rows > 1)
        sk_add_note(self->notes,
                    "%zu of the %zu images are at their level in the first bin, at %g ms. Either noise "
                    "reaches a level that low, or they were solved before that bin.",
                    early, count, times_ms[0]);
    if (50 * carried > count)
        sk_add_note(self->notes,
                    "%zu of the %zu images reach their level with a hit rate under %g, because false alarms "
                    "fall as other images are solved. Their times are too early, which shrinks any lag. A higher level "
                    "avoids that.",
                    carried, count, near_chance);
}

static bool decode_recordings(sk_findings *self, sk_error *error)
{
    const sk_responses *responses = self->responses =
        sk_responses_read(self->recordings, &self->options, self->notes, error);
    const sk_decoder decoder = decoder_of(self);
    if (!responses || !sk_decoding_start(&self->decoding, self->images, responses->evoked.count, error) ||
        !sk_decode(&decoder, sk_population_input, responses, 0, responses->evoked.count, &self->decoding, error))
        return false;
    if (!self->options.level && !self->behaviour)
        solve_at_a_fitting_level(self, responses->times_ms + responses->evoked.first);
    else
        self->ost_ms = solution_times(self, &self->decoding, responses->times_ms + responses->evoked.first);
    note_doubtful_solutions(self, responses->times_ms + responses->evoked.first);
    return true;
}

typedef struct {
    const sk_points *points;
    size_t components;
} layer_input;

static void scale(const sk_matrix *matrix, double gain)
{
    for (size_t i = 0; i < matrix->rows * matrix->columns; i++)
        matrix->values[i] *= gain;
}

/* One factor brings the components' mean variance to 1, as that of z-scored sites is. A factor for each would make the
   weakest as loud as the strongest. */
static bool principal_input(const void *context, size_t moment G_GNUC_UNUSED, const sk_split *split, sk_matrix *train,
                            sk_matrix *test, sk_error *error)
{
    const layer_input *input = context;
    g_auto(sk_pca) pca = {0};
    if (!sk_pca_fit(input->points, split, input->components, &pca, error))
        return false;
    const double gain = sqrt((double)pca.train.rows / sk_summarise(pca.squares, pca.train.columns).mean);
    *train = pca.train;
    *test = pca.test;
    pca.train.values = pca.test.values = NULL;
    scale(train, gain);
    scale(test, gain);
    return true;
}

static bool analyse_step(const sk_findings *self, const sk_layer_findings *layer, size_t step, sk_error *error)
{
    const sk_decoder decoder = decoder_of(self);
    sk_points points = {0};
    const layer_input input = {&points, (size_t)self->options.principal_components};
    bool ok = sk_layer_points(layer->saved, step, self->images, self->options.threads, &points, error) &&
              sk_decode(&decoder, principal_input, &input, step, 1, &layer->decoding, error) &&
              (!self->responses || sk_predictivity_measure(self->responses, &points, self->ost_ms, &self->options,
                                                           &layer->predictivity[step], error));
    sk_matrix_clear(&points.matrix);
    return ok;
}

static bool analyse_layer(const sk_findings *self, sk_layer_findings *layer, bool groups_only, sk_error *error)
{
    const size_t steps = layer->saved->steps->len;
    layer->predictivity = self->responses ? g_new0(sk_predictivity, steps) : NULL;
    if (!sk_decoding_start(&layer->decoding, self->images, steps, error))
        return false;
    if (groups_only)
        return analyse_step(self, layer, self->reference_step, error);
    g_autofree double *numbers = g_new(double, steps);
    for (size_t step = 0; step < steps; step++) {
        numbers[step] = sk_step_number(layer, step);
        if (!analyse_step(self, layer, step, error))
            return false;
    }
    layer->solution_steps = steps > 1 ? solution_times(self, &layer->decoding, numbers) : NULL;
    if (self->behaviour)
        layer->by_threshold = sk_groups_by_threshold(self->images->count, self->behaviour->main->i1,
                                                     sk_matrix_at(&layer->decoding.i1, steps - 1));
    return true;
}

static void form_groups(sk_findings *self)
{
    const size_t count = self->images->count;
    self->reference_i1 = self->reference ? sk_matrix_at(&self->reference->decoding.i1, self->reference_step) : NULL;
    if (!self->behaviour || !self->reference)
        return;
    self->by_threshold = sk_groups_by_threshold(count, self->behaviour->main->i1, self->reference_i1);
    if (self->groups)
        return;
    self->groups = g_memdup2(self->by_threshold, count * sizeof *self->groups);
    if (!self->options.unbalanced)
        sk_groups_balance(self->images, self->behaviour->main->i1, (uint64_t)self->options.seed, self->groups);
}

static void form_cohorts(sk_findings *self)
{
    const size_t count = self->images->count;
    const bool grouped = self->groups && sk_group_size(self->groups, count, SK_CONTROL) &&
                         sk_group_size(self->groups, count, SK_CHALLENGE);
    if (self->groups && !grouped)
        sk_add_note(self->notes, "There are %zu control and %zu challenge images, so the two cannot be compared.",
                    sk_group_size(self->groups, count, SK_CONTROL), sk_group_size(self->groups, count, SK_CHALLENGE));
    self->cohort_count = grouped ? SK_GROUPS : 1;
    for (sk_image_group group = 0; group < self->cohort_count; group++) {
        sk_cohort *cohort = &self->cohorts[group];
        *cohort = (sk_cohort){grouped ? sk_group_name(group) : "all", g_new(bool, count)};
        for (size_t i = 0; i < count; i++) {
            cohort->members[i] = !grouped || self->groups[i] == group;
            cohort->size += cohort->members[i];
        }
    }
}

double *sk_cohort_values(const sk_findings *findings, const sk_cohort *cohort, const double *values)
{
    double *chosen = g_new(double, findings->images->count);
    for (size_t i = 0; i < findings->images->count; i++)
        chosen[i] = cohort->members[i] ? values[i] : NAN;
    return chosen;
}

static bool test_predictors(sk_findings *self, sk_error *error)
{
    const size_t count = self->images->count;
    if (!sk_predictors_combine(self->predictors, self->images, self->ost_ms, error))
        return false;
    if (self->by_threshold) {
        double *gaps = g_new(double, count);
        for (size_t i = 0; i < count; i++)
            gaps[i] = self->behaviour->main->i1[i] - self->reference_i1[i];
        sk_predictors_add(self->predictors, SK_I1_GAP, gaps);
    }
    sk_predictors_test(self->predictors, self->ost_ms, count, (uint64_t)self->options.seed);
    return true;
}

static bool analyse(sk_findings *self, bool groups_only, sk_error *error)
{
    choose_levels(self);
    if (self->recordings && !decode_recordings(self, error))
        return false;
    for (size_t i = 0; i < self->layer_count; i++)
        if (!analyse_layer(self, &self->layers[i], groups_only, error))
            return false;
    form_groups(self);
    if (groups_only)
        return true;
    form_cohorts(self);
    if (self->responses)
        sk_findings_time_cohorts(self);
    sk_findings_compare(self);
    return !self->ost_ms || test_predictors(self, error);
}

static void finding_clear(void *finding)
{
    g_free(((sk_neural_finding *)finding)->measure);
    g_free(((sk_neural_finding *)finding)->subject);
}

static void masking_effect_clear(void *effect)
{
    g_free(((sk_masked_gap *)effect)->by_category);
}

sk_findings *sk_findings_make(const sk_neural_options *options, bool groups_only, sk_error *error)
{
    g_autoptr(sk_findings) self = g_new(sk_findings, 1);
    *self = (sk_findings){with_defaults(*options),
                          g_ptr_array_new_with_free_func(g_free),
                          .saved_layers = g_ptr_array_new_with_free_func(sk_saved_layer_free),
                          .masking_effects = g_array_new(FALSE, FALSE, sizeof(sk_masked_gap)),
                          .predictors = sk_predictors_new(),
                          .results = g_array_new(FALSE, FALSE, sizeof(sk_neural_finding))};
    g_array_set_clear_func(self->masking_effects, masking_effect_clear);
    g_array_set_clear_func(self->results, finding_clear);
    return sk_findings_read(self, groups_only, error) && analyse(self, groups_only, error) ? g_steal_pointer(&self)
                                                                                           : NULL;
}

static void layer_findings_clear(sk_layer_findings *layer)
{
    for (size_t step = 0; layer->predictivity && step < layer->saved->steps->len; step++)
        sk_predictivity_clear(&layer->predictivity[step]);
    sk_decoding_clear(&layer->decoding);
    g_free(layer->label);
    g_free(layer->predictivity);
    g_free(layer->solution_steps);
    g_free(layer->by_threshold);
}

void sk_findings_free(sk_findings *self)
{
    for (size_t i = 0; i < self->layer_count; i++)
        layer_findings_clear(&self->layers[i]);
    for (const sk_cohort *cohort = self->cohorts; cohort < self->cohorts + self->cohort_count; cohort++) {
        g_free(cohort->members);
        g_free(cohort->rates);
        g_free(cohort->onsets_ms);
        g_free(cohort->peaks_ms);
    }
    sk_decoding_clear(&self->decoding);
    g_clear_pointer(&self->responses, sk_responses_free);
    g_clear_pointer(&self->recordings, sk_recordings_close);
    g_clear_pointer(&self->behaviour, sk_behaviour_free);
    g_clear_pointer(&self->images, sk_images_free);
    sk_set_close(self->set);
    g_ptr_array_unref(self->notes);
    g_ptr_array_unref(self->saved_layers);
    g_ptr_array_unref(self->predictors);
    g_array_unref(self->masking_effects);
    g_array_unref(self->results);
    void *owned[] = {self->layers, self->by_threshold, self->groups,   self->levels,
                     self->ost_ms, self->onsets_ms,    self->peaks_ms, self->population_onsets_ms,
                     self};
    for (size_t i = 0; i < G_N_ELEMENTS(owned); i++)
        g_free(owned[i]);
}

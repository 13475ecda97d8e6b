#include "analysis/fit.h"

#include <math.h>
#include <string.h>

#include "analysis/draws.h"
#include "base/parallel.h"
#include "stats/correlation.h"
#include "stats/resample.h"

typedef struct {
    sk_draws draws;
    uint8_t *participant_weights;
    double *patterns[SK_VIEWS][SK_MEASURES]; /* the people's in each draw; NULL if they lack that */
    double *mean_participant;                /* of their confusions, each scaled so that a dot product gives r */
    bool *coverage[SK_VIEWS];
    bool objects_resampled[SK_VIEWS], only_totals[SK_VIEWS][SK_MEASURES];
} fitting;

static void fitting_clear(fitting *job)
{
    for (sk_view view = 0; view < SK_VIEWS; view++)
        for (sk_measure measure = 0; measure < SK_MEASURES; measure++)
            g_free(job->patterns[view][measure]);
    for (sk_view view = 0; view < SK_VIEWS; view++)
        g_free(job->coverage[view]);
    g_free(job->mean_participant);
    g_free(job->participant_weights);
    sk_draws_clear(&job->draws);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fitting, fitting_clear)

static GPtrArray *blocks_of(const sk_observer *person, sk_view view, sk_measure measure)
{
    return measure == SK_CONFUSION_R && !person->shows_confusions
               ? g_ptr_array_new()
               : sk_select_blocks(person, person->seeds->pdata[0], view, measure);
}

static bool find_ceiling(const sk_draws *draws, sk_view view, sk_measure measure, sk_error *error)
{
    sk_people *people = draws->section->people;
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < people->kept->len; i++) {
        g_ptr_array_add(members, blocks_of(people->kept->pdata[i], view, measure));
        g_ptr_array_set_size(members, (int)members->len - !((GPtrArray *)members->pdata[members->len - 1])->len);
    }
    size_t length = draws->lengths[measure];
    g_autofree uint8_t *halves = g_malloc0((members->len + (size_t)1) * SK_DRAW_COLUMNS);
    g_autofree float *first = sk_sums_new(draws, error), *second = sk_sums_new(draws, error);
    g_autofree double *patterns = g_new0(double, 2 * length + 1);
    if (!first || !second)
        return false;
    sk_draw_weights(sk_random_child((sk_random){0}, "halves"), true, NULL, members->len, halves);
    for (guint i = 0; i < members->len; i++) {
        uint8_t *weights = halves + (size_t)i * SK_DRAW_COLUMNS;
        sk_add_blocks(draws, first, members->pdata[i], measure, weights, false);
        for (int draw = 0; draw < SK_DRAW_COLUMNS; draw++)
            weights[draw] = !weights[draw];
        sk_add_blocks(draws, second, members->pdata[i], measure, weights, false);
    }
    double r[SK_DRAWS], corrected[SK_DRAWS];
    for (size_t draw = 0; draw < SK_DRAWS; draw++) {
        sk_drawn_pattern(draws, first, measure, draw, patterns);
        sk_drawn_pattern(draws, second, measure, draw, patterns + length);
        r[draw] = sk_pearson(patterns, patterns + length, length);
        corrected[draw] = sk_spearman_brown(r[draw]);
    }
    sk_summary splits = sk_summarise(r + 1, SK_RESAMPLES);
    people->ceilings[view][measure] =
        (sk_ceiling){members->len, splits.mean, splits.sd,
                     splits.mean > 0 ? sk_summarise(corrected + 1, SK_RESAMPLES).mean : NAN, r[0]};
    return true;
}

/* Never narrower than Wilson's, which still has a width when everyone is right. */
static void widen_accuracy_intervals(const sk_draws *draws, const float *sums, sk_view view)
{
    for (guint condition = 1; condition < draws->lengths[SK_CONSISTENCY]; condition++) {
        sk_accuracy *score = &draws->section->people->scores[view][condition].score;
        double drawn[SK_DRAWS];
        if (score->seeds < 2)
            continue;
        for (size_t draw = 0; draw < SK_DRAWS; draw++)
            drawn[draw] = sk_drawn_accuracy(draws, sums, condition, draw);
        sk_interval spread = sk_percentile_interval(drawn + 1, SK_RESAMPLES);
        double shift = score->accuracy - drawn[0]; /* 0 unless a table of totals gave the accuracy */
        score->interval = (sk_interval){fmin(score->interval.low, fmax(spread.low + shift, 0)),
                                        fmax(score->interval.high, fmin(spread.high + shift, 1))};
        score->method = "bootstrap";
    }
}

/* Draw 0 is what is reported of the people. The others resample the participants, where those are known. */
static bool find_patterns(fitting *job, sk_view view, sk_measure measure, sk_error *error)
{
    const sk_draws *draws = &job->draws;
    const sk_people *people = draws->section->people;
    size_t length = draws->lengths[measure];
    if (!length || !(measure == SK_CONSISTENCY ? people->has_scores[view] : people->sources[view]->len > 0))
        return true;
    g_autofree float *sums = sk_sums_new(draws, error);
    double *patterns = job->patterns[view][measure] = sk_alloc(SK_DRAWS, length * sizeof *patterns, error);
    if (!sums || !patterns)
        return false;
    bool resampled = false;
    for (guint i = 0; i < people->kept->len; i++) {
        g_autoptr(GPtrArray) blocks = blocks_of(people->kept->pdata[i], view, measure);
        bool by_object =
            sk_add_blocks(draws, sums, blocks, measure, job->participant_weights + (size_t)i * SK_DRAW_COLUMNS, true);
        if (measure == SK_CONSISTENCY)
            job->objects_resampled[view] |= by_object;
        resampled |= blocks->len > 0;
    }
    job->only_totals[view][measure] = !resampled;
    if (measure == SK_CONFUSION_R)
        sk_confusion_pattern(draws, people->sources[view], patterns);
    for (guint i = 0; measure == SK_CONSISTENCY && i < length; i++)
        patterns[i] = draws->compared[i] ? people->scores[view][i].score.accuracy : NAN;
    for (size_t draw = 1; draw < SK_DRAWS; draw++)
        if (resampled)
            sk_drawn_pattern(draws, sums, measure, draw, patterns + draw * length);
        else
            memcpy(patterns + draw * length, patterns, length * sizeof *patterns);
    if (measure == SK_CONSISTENCY)
        widen_accuracy_intervals(draws, sums, view);
    return true;
}

static bool prepare_people(void *context, size_t index, int worker G_GNUC_UNUSED, sk_error *error)
{
    fitting *job = context;
    sk_view view = (sk_view)(index / SK_MEASURES);
    sk_measure measure = (sk_measure)(index % SK_MEASURES);
    return find_patterns(job, view, measure, error) && find_ceiling(&job->draws, view, measure, error);
}

/* The mean of many correlations is the dot product of two mean standardised patterns. False without variance. */
static bool add_standardised(const double *pattern, size_t length, double *sum)
{
    sk_summary summary = sk_summarise(pattern, length);
    for (size_t i = 0; summary.sd > 0 && i < length; i++)
        sum[i] += (pattern[i] - summary.mean) / (summary.sd * sqrt((double)length - 1));
    return summary.sd > 0;
}

static void find_mean_participant(fitting *job)
{
    const GPtrArray *kept = job->draws.section->people->kept;
    size_t length = job->draws.lengths[SK_CONFUSION_R];
    g_autofree double *pattern = g_new0(double, length + 1);
    double count = 0;
    job->mean_participant = g_new0(double, length + 1);
    for (guint i = 0; i < kept->len; i++) {
        g_autoptr(GPtrArray) blocks = blocks_of(kept->pdata[i], SK_ALL, SK_CONFUSION_R);
        sk_confusion_pattern(&job->draws, blocks, pattern);
        count += add_standardised(pattern, length, job->mean_participant);
    }
    for (size_t i = 0; i < length; i++)
        job->mean_participant[i] /= count;
}

static double fit_to_participants(const fitting *job, const double *pattern)
{
    size_t length = job->draws.lengths[SK_CONFUSION_R];
    g_autofree double *standardised = g_new0(double, length + 1);
    double r = length > 2 && add_standardised(pattern, length, standardised) ? 0 : NAN;
    for (size_t i = 0; i < length; i++)
        r += standardised[i] * job->mean_participant[i];
    return r;
}

/* One correlation's weighted mean over the seeds, in each draw. */
typedef struct {
    double sums[SK_DRAWS], weights[SK_DRAWS];
} running_mean;

static sk_estimate estimate_from(running_mean *mean, const double *by_seed, size_t seeds)
{
    for (size_t draw = 0; draw < SK_DRAWS; draw++)
        mean->sums[draw] /= mean->weights[draw];
    return (sk_estimate){mean->sums[0], sk_correlation_interval(mean->sums[0], mean->sums + 1, SK_RESAMPLES),
                         SK_NORMAL_95 * sk_summarise(by_seed, seeds).sem};
}

static bool fit_observer(void *context, size_t index, int worker G_GNUC_UNUSED, sk_error *error)
{
    enum { FITS = SK_VIEWS * SK_MEASURES };
    const fitting *job = context;
    const sk_draws *draws = &job->draws;
    sk_standing *standing = &draws->section->comparison->standings[index];
    const sk_observer *observer = standing->observer;
    size_t seeds = observer->seeds->len;
    g_autofree float *sums = sk_sums_new(draws, error);
    g_autofree uint8_t *weights = g_malloc(seeds * SK_DRAW_COLUMNS);
    g_autofree double *pattern = g_new0(double, draws->rows), *by_seed = g_new0(double, FITS *seeds);
    g_autofree double *all_seeds = g_new0(double, draws->rows);
    g_autofree running_mean *means = g_new0(running_mean, FITS);
    if (!sums)
        return false;
    sk_draw_weights(sk_random_child((sk_random){0}, "seeds"), false, NULL, seeds, weights);
    for (size_t seed = 0; seed < seeds; seed++) {
        standing->objects_resampled |= sk_sum_seed(draws, sums, observer, observer->seeds->pdata[seed],
                                                   seed ? observer->seeds->pdata[seed - 1] : NULL);
        bool alike[SK_VIEWS];
        for (sk_view view = 0; view < SK_VIEWS; view++) {
            alike[view] = sk_covers_the_same(draws, observer, observer->seeds->pdata[seed], job->coverage[view]);
            standing->pools_other_conditions |= !alike[view] && job->patterns[view][SK_CONFUSION_R];
        }
        for (size_t i = 0; i < (size_t)SK_DRAWS * SK_MEASURES; i++) {
            sk_measure measure = (sk_measure)(i / SK_DRAWS);
            size_t draw = i % SK_DRAWS, length = draws->lengths[measure];
            double weight = weights[seed * SK_DRAW_COLUMNS + draw];
            if (!weight)
                continue;
            sk_drawn_pattern(draws, sums, measure, draw, pattern);
            for (sk_view view = 0; view < SK_VIEWS; view++) {
                const double *theirs = measure == SK_CONSISTENCY || alike[view] ? job->patterns[view][measure] : NULL;
                double r = theirs ? sk_pearson(pattern, theirs + draw * length, length) : NAN;
                size_t fit = view * (size_t)SK_MEASURES + measure;
                means[fit].sums[draw] += isnan(r) ? 0 : weight * r;
                means[fit].weights[draw] += isnan(r) ? 0 : weight;
                if (!draw)
                    by_seed[fit * seeds + seed] = r;
            }
            for (size_t cell = 0; !draw && measure == SK_CONFUSION_R && alike[SK_ALL] && cell < length; cell++)
                all_seeds[cell] += pattern[cell];
        }
    }
    for (size_t fit = 0; fit < FITS; fit++)
        standing->fits[fit / SK_MEASURES][fit % SK_MEASURES] = estimate_from(&means[fit], by_seed + fit * seeds, seeds);
    standing->participant_confusion_r = fit_to_participants(job, all_seeds);
    for (guint condition = 1; condition < draws->lengths[SK_CONSISTENCY]; condition++)
        standing->conditions +=
            sk_people_saw(draws->section->people, condition) && observer->main[condition] != SK_NONE;
    return true;
}

static void note_limits(sk_results *results, const fitting *job)
{
    enum { MOST_NAMED = 8 };
    const sk_comparison *comparison = job->draws.section->comparison;
    g_autoptr(sk_names) unlike = sk_names_new(), totals = sk_names_new();
    for (guint i = 0; i < comparison->count; i++)
        if (comparison->standings[i].pools_other_conditions)
            sk_names_number(unlike, comparison->standings[i].observer->title);
    for (sk_view view = 0; comparison->count && view < SK_VIEWS; view++)
        if (job->only_totals[view][SK_CONSISTENCY] || job->only_totals[view][SK_CONFUSION_R])
            sk_names_number(totals, sk_view_name(view));
    g_autofree char *observers = sk_names_list(unlike, MOST_NAMED), *views = sk_names_list(totals, MOST_NAMED);
    if (*observers)
        sk_results_note(results,
                        "The confusions of %s pool other conditions than those of the people, or of their masked or "
                        "unmasked trials. Where that is so, a seed has no confusion correlation. Give both sides the "
                        "same conditions.",
                        observers);
    if (*views)
        sk_results_note(results,
                        "For these trials of the people, accuracies or confusions are known only as totals: %s. Fits "
                        "to totals have no ceiling, and their intervals leave out the choice of participants.",
                        views);
}

bool sk_fit_people(sk_results *results, sk_section *section, sk_error *error)
{
    int threads = sk_thread_count(results->options->threads);
    guint participants = section->people->kept->len;
    g_auto(fitting) job = {.participant_weights = g_malloc0((participants + (size_t)1) * SK_DRAW_COLUMNS)};
    if (!sk_draws_init(&job.draws, results, section, error))
        return false;
    sk_draw_weights(sk_random_child((sk_random){0}, "participants"), false, NULL, participants,
                    job.participant_weights);
    find_mean_participant(&job);
    for (sk_view view = 0; view < SK_VIEWS; view++)
        job.coverage[view] = sk_people_coverage(&job.draws, view);
    if (!sk_parallel_for(NULL, (size_t)SK_VIEWS * SK_MEASURES, threads, prepare_people, &job, error))
        return false;
    section->comparison->people_objects_resampled = job.objects_resampled[SK_ALL];
    if (!sk_parallel_for("Resampling", section->comparison->count, threads, fit_observer, &job, error))
        return false;
    note_limits(results, &job);
    return true;
}

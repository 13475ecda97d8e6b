#include "analysis/fit.h"

#include <math.h>

#include "analysis/coverage.h"
#include "analysis/fit_conditions.h"
#include "analysis/fit_confusions.h"
#include "base/parallel.h"
#include "stats/correlation.h"
#include "stats/resample.h"

typedef struct {
    sk_draws draws;
    uint8_t *participant_weights;
    /* The people's patterns; NULL if they lack that. */
    GPtrArray *errors[SK_MAX_VIEWS];
    sk_people_confusions *confusions[SK_MAX_VIEWS];
    bool *coverage[SK_MAX_VIEWS];
    bool only_totals[SK_MAX_VIEWS][SK_MEASURES];
} fitting;

static void fitting_clear(fitting *job)
{
    for (sk_view view = 0; view < SK_MAX_VIEWS; view++) {
        g_clear_pointer(&job->errors[view], g_ptr_array_unref);
        g_clear_pointer(&job->confusions[view], sk_people_confusions_free);
        g_free(job->coverage[view]);
    }
    g_free(job->participant_weights);
    sk_draws_clear(&job->draws);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fitting, fitting_clear)

static void member_clear(void *member)
{
    g_ptr_array_unref(((sk_member *)member)->blocks);
}

/* The participants who have that measure, as yet in no half. */
static GArray *find_members(const fitting *job, sk_view view, sk_measure measure)
{
    const GPtrArray *kept = job->draws.section->people->kept;
    GArray *members = g_array_new(FALSE, FALSE, sizeof(sk_member));
    g_array_set_clear_func(members, member_clear);
    for (size_t i = 0; i < kept->len; i++) {
        const sk_observer *person = kept->pdata[i];
        g_autoptr(GPtrArray) blocks = sk_select_blocks(person, person->seeds->pdata[0], view, measure);
        if (blocks->len && (measure == SK_CONSISTENCY || person->shows_confusions))
            g_array_append_vals(
                members, &(sk_member){g_steal_pointer(&blocks), job->participant_weights + i * SK_DRAW_COLUMNS}, 1);
    }
    return members;
}

static sk_ceiling ceiling_from(const double r[SK_DRAWS], size_t participants)
{
    double corrected[SK_RESAMPLES];
    for (size_t draw = 1; draw < SK_DRAWS; draw++)
        corrected[draw - 1] = sk_spearman_brown(r[draw]);
    const sk_summary splits = sk_summarise(r + 1, SK_RESAMPLES);
    return (sk_ceiling){participants, splits.mean, splits.sd,
                        splits.mean > 0 ? sk_summarise(corrected, SK_RESAMPLES).mean : NAN, r[0]};
}

static bool prepare_people(void *context, size_t index, int worker G_GNUC_UNUSED, sk_error *error)
{
    fitting *job = context;
    const sk_view view = (sk_view)(index / SK_MEASURES);
    const sk_measure measure = (sk_measure)(index % SK_MEASURES);
    sk_people *people = job->draws.section->people;
    people->ceilings[view][measure] = (sk_ceiling){0, NAN, NAN, NAN, NAN};
    if (measure == SK_CONSISTENCY ? !people->has_scores[view]
                                  : !people->sources[view]->len || !job->draws.confusion_cells)
        return true;
    g_autoptr(GArray) members = find_members(job, view, measure);
    g_autofree uint8_t *halves = g_malloc0((members->len + (size_t)1) * SK_DRAW_COLUMNS);
    sk_draw_weights(sk_random_child((sk_random){0}, "halves"), true, NULL, members->len, halves);
    for (size_t i = 0; i < members->len; i++)
        g_array_index(members, sk_member, i).half = halves + i * SK_DRAW_COLUMNS;
    job->only_totals[view][measure] = !members->len;
    double r[SK_DRAWS];
    if (measure == SK_CONSISTENCY)
        job->errors[view] = sk_people_errors(&job->draws, view, members, r);
    else if (!(job->confusions[view] = sk_people_confusions_new(&job->draws, view, members, r, error)))
        return false;
    people->ceilings[view][measure] = ceiling_from(r, members->len);
    return true;
}

/* One correlation's weighted mean over the seeds, in each draw. */
typedef struct {
    double sums[SK_DRAWS], weights[SK_DRAWS];
} running_mean;

static void add_seed(running_mean *mean, const double r[SK_DRAWS], const uint8_t *weights)
{
    for (size_t draw = 0; draw < SK_DRAWS; draw++)
        if (!isnan(r[draw])) {
            mean->sums[draw] += weights[draw] * r[draw];
            mean->weights[draw] += weights[draw];
        }
}

static sk_estimate estimate_from(running_mean *mean, const double *by_seed, size_t seeds)
{
    for (size_t draw = 0; draw < SK_DRAWS; draw++)
        mean->sums[draw] /= mean->weights[draw];
    return (sk_estimate){mean->sums[0], sk_correlation_interval(mean->sums[0], mean->sums + 1, SK_RESAMPLES),
                         SK_NORMAL_95 * sk_summarise(by_seed, seeds).sem};
}

/* Adds the seed's blocks to `pooled`, if they compare with all the people's trials. */
static void fit_confusions(const fitting *job, sk_standing *standing, const sk_seed *seed, GPtrArray *pooled,
                           double (*r)[SK_DRAWS])
{
    const sk_draws *draws = &job->draws;
    g_autoptr(GPtrArray) blocks = sk_select_blocks(standing->observer, seed, SK_ALL, SK_CONFUSION_R);
    g_autofree bool *covered = sk_seed_coverage(draws, standing->observer, seed, blocks);
    sk_people_confusions *alike[SK_MAX_VIEWS] = {NULL};
    for (sk_view view = 0; view < draws->section->people->views; view++) {
        alike[view] = sk_covers_the_same(draws, covered, job->coverage[view]) ? job->confusions[view] : NULL;
        standing->pools_other_conditions |= alike[view] != job->confusions[view];
    }
    if (!standing->observer->shows_confusions)
        g_ptr_array_set_size(blocks, 0);
    if (alike[SK_ALL])
        g_ptr_array_extend(pooled, blocks, NULL, NULL);
    sk_correlate_confusions(draws, blocks, alike, r);
}

static bool resamples_objects(const sk_draws *draws, const sk_observer *observer)
{
    for (guint seed = 0; seed < observer->seeds->len; seed++)
        for (guint treatment = 0; treatment < draws->section->treatments->len; treatment++) {
            const sk_block *block = sk_block_of(observer->seeds->pdata[seed], treatment);
            if (block && sk_resamples_objects(draws, block))
                return true;
        }
    return false;
}

static bool fit_observer(void *context, size_t index, int worker G_GNUC_UNUSED, sk_error *error G_GNUC_UNUSED)
{
    const fitting *job = context;
    const sk_section *section = job->draws.section;
    sk_standing *standing = &section->comparison->standings[index];
    const sk_observer *observer = standing->observer;
    const size_t seeds = observer->seeds->len, views = section->people->views, fits = SK_MEASURES * views;
    g_autoptr(sk_seed_errors) errors = sk_seed_errors_new(&job->draws, observer);
    g_autoptr(GPtrArray) pooled = g_ptr_array_new();
    g_autofree uint8_t *weights = g_malloc(seeds * SK_DRAW_COLUMNS);
    g_autofree double *by_seed = g_new0(double, fits *seeds);
    g_autofree running_mean *means = g_new0(running_mean, fits);
    g_autofree double(*r)[SK_DRAWS] = g_malloc0_n(fits, sizeof *r); /* by measure, then by view */
    sk_draw_weights(sk_random_child((sk_random){0}, "seeds"), false, NULL, seeds, weights);
    for (size_t seed = 0; seed < seeds; seed++) {
        sk_correlate_errors(errors, observer->seeds->pdata[seed], job->errors, r + SK_CONSISTENCY * views);
        fit_confusions(job, standing, observer->seeds->pdata[seed], pooled, r + SK_CONFUSION_R * views);
        for (size_t fit = 0; fit < fits; fit++) {
            add_seed(&means[fit], r[fit], weights + seed * SK_DRAW_COLUMNS);
            by_seed[fit * seeds + seed] = r[fit][0];
        }
    }
    for (size_t fit = 0; fit < fits; fit++)
        standing->fits[fit % views][fit / views] = estimate_from(&means[fit], by_seed + fit * seeds, seeds);
    if (job->confusions[SK_ALL])
        standing->participant_confusion_r = sk_correlate_with_members(&job->draws, pooled, job->confusions[SK_ALL]);
    standing->objects_resampled = resamples_objects(&job->draws, observer);
    for (guint condition = 1; condition < sk_condition_count(section); condition++)
        standing->conditions += sk_people_saw(section->people, condition) && observer->main[condition] != SK_NONE;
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
    for (sk_view view = 0; comparison->count && view < job->draws.section->people->views; view++)
        if (job->only_totals[view][SK_CONSISTENCY] || job->only_totals[view][SK_CONFUSION_R])
            sk_names_number(totals, sk_people_view_name(job->draws.section->people, view));
    g_autofree char *observers = sk_names_list(unlike, MOST_NAMED), *views = sk_names_list(totals, MOST_NAMED);
    if (*observers)
        sk_results_note(results,
                        "The confusions of %s pool other conditions than those of the people, or of their trials "
                        "under one masking. Where that is so, a seed has no confusion correlation. Give both sides the "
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
    for (size_t i = 0; i < participants; i++) {
        job.participant_weights[i * SK_DRAW_COLUMNS] = 0; /* what is reported may come from a table of totals */
        section->comparison->people_objects_resampled |= resamples_objects(&job.draws, section->people->kept->pdata[i]);
    }
    for (sk_view view = 0; view < section->people->views; view++)
        job.coverage[view] = sk_people_coverage(&job.draws, view);
    if (!sk_parallel_for(NULL, section->people->views * (size_t)SK_MEASURES, threads, prepare_people, &job, error))
        return false;
    if (!sk_parallel_for("Resampling", section->comparison->count, threads, fit_observer, &job, error))
        return false;
    note_limits(results, &job);
    return true;
}

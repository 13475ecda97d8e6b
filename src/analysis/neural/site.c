/* One site's means, visual drive, reliability, selectivity and latency. */
#include <math.h>
#include <string.h>

#include "analysis/neural/responses.h"
#include "base/random.h"
#include "stats/correlation.h"

/* The trials that have a rate in the response window. Each value is a sum over that many bins, so that whole counts
   stay whole, and equal means tie exactly. */
typedef struct {
    double *evoked, *spontaneous;
    size_t *first; /* for each image, and one past the last */
} window_sums;

static void window_sums_clear(window_sums *sums)
{
    g_free(sums->evoked);
    g_free(sums->spontaneous);
    g_free(sums->first);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(window_sums, window_sums_clear)

static double sum_over(const float *rates, sk_bins bins, size_t as_many_as, bool complete)
{
    double sum = 0;
    size_t present = complete ? bins.count : 0;
    if (complete)
        for (const float *rate = rates + bins.first; rate < rates + bins.first + bins.count; rate++)
            sum += *rate;
    else
        for (const float *rate = rates + bins.first; rate < rates + bins.first + bins.count; rate++)
            if (!isnan(*rate)) {
                sum += *rate;
                present++;
            }
    return present == as_many_as ? sum : sum * (double)as_many_as / (double)present;
}

/* Gives the number of bins that the trial has. */
static size_t add_trial(const float *restrict rates, size_t bins, float *restrict sums, int *restrict counts)
{
    int present = 0;
#pragma omp simd reduction(+ : present)
    for (size_t bin = 0; bin < bins; bin++) {
        int32_t bits;
        float rate;
        memcpy(&bits, rates + bin, sizeof bits);
        const int is_number = (bits & INT32_MAX) <= 0x7F800000; /* as isnan would stop this being vectorised */
        bits &= -is_number;
        memcpy(&rate, &bits, sizeof rate);
        sums[bin] += rate;
        counts[bin] += is_number;
        present += is_number;
    }
    return (size_t)present;
}

static bool store_means(const sk_responses *responses, size_t image, const float *sums, const int *counts,
                        const sk_site *site, sk_error *error)
{
    const size_t bins = responses->bin_count;
    for (size_t bin = 0; bin < bins; bin++) {
        const double odd = sums[bin], even = sums[bins + bin];
        if (!isfinite(odd + even))
            return sk_bad_input(error,
                                "%s: site '%s' has an infinite rate for image '%s' at %g ms. Write NaN for a "
                                "missing one",
                                responses->recordings->images->origin, site->name,
                                responses->recordings->images->all[image].name, responses->times_ms[bin]);
        sk_site_means(responses, site, SK_ALL_TRIALS, bin)[image] =
            (float)((odd + even) / (counts[bin] + counts[bins + bin]));
        sk_site_means(responses, site, SK_ODD_TRIALS, bin)[image] = (float)(odd / counts[bin]);
        sk_site_means(responses, site, SK_EVEN_TRIALS, bin)[image] = (float)(even / counts[bins + bin]);
    }
    return true;
}

static bool average(const sk_responses *responses, const sk_site_trials *trials, sk_site *site, window_sums *windows,
                    sk_error *error)
{
    const size_t bins = responses->bin_count, width = responses->response.count;
    g_autofree float *sums = g_new(float, 2 * bins);
    g_autofree int *counts = g_new(int, 2 * bins);
    size_t kept = windows->first[0] = 0;
    for (size_t image = 0; image < responses->image_count; image++) {
        size_t taken = 0;
        memset(sums, 0, 2 * bins * sizeof *sums);
        memset(counts, 0, 2 * bins * sizeof *counts);
        for (size_t trial = trials->first[image]; trial < trials->first[image + 1]; trial++) {
            const float *rates = trials->rates + trial * bins;
            const size_t present = add_trial(rates, bins, sums + taken % 2 * bins, counts + taken % 2 * bins);
            taken += present > 0;
            windows->evoked[kept] = sum_over(rates, responses->response, width, present == bins);
            windows->spontaneous[kept] = sum_over(rates, responses->baseline, width, present == bins);
            kept += !isnan(windows->evoked[kept]);
        }
        windows->first[image + 1] = kept;
        site->trials += taken;
        site->images += taken > 0;
        if (!store_means(responses, image, sums, counts, site, error))
            return false;
    }
    return true;
}

static double separation(sk_summary a, sk_summary b)
{
    const double d = (a.mean - b.mean) / sqrt((a.sd * a.sd + b.sd * b.sd) / 2);
    return isfinite(d) ? d : NAN;
}

static void measure_drive(const sk_responses *responses, const window_sums *windows, sk_site *site)
{
    const size_t count = windows->first[responses->image_count];
    const sk_summary spontaneous = sk_summarise(windows->spontaneous, count);
    site->baseline = spontaneous.count ? spontaneous.mean / (double)responses->response.count : 0;
    site->drive = separation(sk_summarise(windows->evoked, count), spontaneous);
    site->drive_p = sk_paired_t(windows->evoked, windows->spontaneous, count).p;
}

static void measure_reliability(size_t images, const window_sums *windows, sk_site *site)
{
    g_autofree double *halves = g_new0(double, 2 * images);
    for (size_t image = 0; image < images; image++) {
        const size_t count = windows->first[image + 1] - windows->first[image], even = count / 2;
        for (size_t k = 0; k < count; k++)
            halves[k % 2 * images + image] += windows->evoked[windows->first[image] + k];
        halves[image] /= (double)(count - even);
        halves[images + image] /= (double)even;
    }
    site->split_spearman = sk_spearman(halves, halves + images, images);
    site->reliability = sk_spearman_brown(site->split_spearman);
}

/* Each split picks on one trial of every successive pair, and on a last one that has no partner. This gives, for each
   pair and split, 1 if it is the second. The first split takes the odd trials. */
static double *draw_sides(size_t pairs, const sk_neural_options *options)
{
    const size_t splits = (size_t)options->splits;
    double *sides = g_new0(double, pairs *splits + 1);
    sk_random random = sk_random_child((sk_random){(uint64_t)options->seed}, "selectivity");
    for (size_t i = 0; i < pairs * splits; i++)
        sides[i] = i % splits && sk_random_next(&random) >> 63;
    return sides;
}

static sk_summary held_out(const window_sums *windows, size_t image, const double *sides, size_t splits)
{
    const size_t pairs = (windows->first[image + 1] - windows->first[image]) / 2;
    g_autofree double *values = g_new(double, pairs + 1);
    for (size_t pair = 0; pair < pairs; pair++)
        values[pair] = windows->evoked[windows->first[image] + 2 * pair + !sides[pair * splits]];
    return sk_summarise(values, pairs);
}

static void sum_picking_trials(const double *values, size_t count, const double *sides, size_t splits, double *sums)
{
    double odd = 0;
    for (size_t k = 0; k < count; k += 2)
        odd += values[k];
    for (size_t split = 0; split < splits; split++)
        sums[split] = odd;
    for (size_t pair = 0; pair < count / 2; pair++) {
        const double change = values[2 * pair + 1] - values[2 * pair], *own = sides + pair * splits;
#pragma omp simd
        for (size_t split = 0; split < splits; split++)
            sums[split] += own[split] * change;
    }
}

static double selectivity(size_t images, const window_sums *windows, const sk_neural_options *options)
{
    enum { LEAST_TRIALS = 4 }; /* to leave two for a variance */
    const size_t splits = (size_t)options->splits;
    size_t most = 0;
    for (size_t image = 0; image < images; image++)
        most = MAX(most, windows->first[image + 1] - windows->first[image]);
    if (most < LEAST_TRIALS)
        return NAN;
    g_autofree double *sides = draw_sides(most / 2, options), *sums = g_new(double, splits);
    g_autofree struct {
        double highest, lowest;
        size_t best, worst;
    } *picks = g_malloc0_n(splits, sizeof *picks);
    for (size_t image = 0, seen = 0; image < images; image++) {
        const size_t count = windows->first[image + 1] - windows->first[image], picking = count - count / 2;
        if (count < LEAST_TRIALS)
            continue;
        sum_picking_trials(windows->evoked + windows->first[image], count, sides, splits, sums);
        for (size_t split = 0; split < splits; split++) {
            const double mean = sums[split] / (double)picking;
            if (!seen || mean > picks[split].highest) {
                picks[split].highest = mean;
                picks[split].best = image;
            }
            if (!seen || mean < picks[split].lowest) {
                picks[split].lowest = mean;
                picks[split].worst = image;
            }
        }
        seen++;
    }
    g_autofree double *values = g_new(double, splits);
    for (size_t split = 0; split < splits; split++)
        values[split] = separation(held_out(windows, picks[split].best, sides + split, splits),
                                   held_out(windows, picks[split].worst, sides + split, splits));
    return sk_summarise(values, splits).mean;
}

void sk_site_time_course(const sk_responses *responses, const sk_site *site, const bool *chosen, double *rates)
{
    for (size_t bin = 0; bin < responses->bin_count; bin++) {
        const float *means = sk_site_means(responses, site, SK_ALL_TRIALS, bin);
        double sum = 0, count = 0;
        for (size_t image = 0; image < responses->image_count; image++)
            if ((!chosen || chosen[image]) && !isnan(means[image])) {
                sum += means[image];
                count++;
            }
        rates[bin] = sum / count - site->baseline;
    }
}

sk_latency sk_latency_of(const sk_responses *responses, const double *rates)
{
    /* Means of counts often tie, and must not be told apart by their rounding. */
    const double clearly = 1 + 1e-5;
    sk_latency latency = {NAN, NAN};
    double peak = 0;
    for (size_t bin = responses->evoked.first; bin < responses->bin_count; bin++)
        if (rates[bin] > peak * clearly) {
            peak = rates[bin];
            latency.peak_ms = responses->times_ms[bin];
        }
    for (size_t bin = responses->evoked.first; bin < responses->bin_count && isnan(latency.onset_ms); bin++)
        latency.onset_ms = rates[bin] > peak / 10 * clearly ? responses->times_ms[bin] : NAN;
    return latency;
}

bool sk_site_measure(const sk_responses *responses, const sk_site_trials *trials, const sk_neural_options *options,
                     sk_site *site, sk_error *error)
{
    const size_t images = responses->image_count, room = trials->first[images] + 1;
    g_auto(window_sums) windows = {sk_alloc(room, sizeof(double), error), sk_alloc(room, sizeof(double), error),
                                   g_new(size_t, images + 1)};
    if (!windows.evoked || !windows.spontaneous || !average(responses, trials, site, &windows, error))
        return false;
    measure_drive(responses, &windows, site);
    measure_reliability(images, &windows, site);
    site->selectivity = selectivity(images, &windows, options);
    site->included = (!responses->baseline.count || site->drive_p < SK_DRIVE_ALPHA) &&
                     site->reliability > SK_LEAST_RELIABILITY && site->selectivity > SK_LEAST_SELECTIVITY;
    g_autofree double *rates = g_new(double, responses->bin_count);
    sk_site_time_course(responses, site, NULL, rates);
    site->latency = sk_latency_of(responses, rates);
    return true;
}

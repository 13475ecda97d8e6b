#include "analysis/neural/responses.h"

#include <math.h>

#include "analysis/neural/decoder.h"
#include "base/parallel.h"
#include "stats/describe.h"

static const sk_time_window USUAL_RESPONSE = {100, 200};
/* For recordings that start at the onset. Cortex beyond V1 has not responded by then. */
static const sk_time_window EARLY_BASELINE = {-INFINITY, 50};

static sk_bins bins_in(const sk_responses *self, sk_time_window window)
{
    sk_bins bins = {0, 0};
    for (size_t bin = 0; bin < self->bin_count; bin++) {
        bins.first += self->times_ms[bin] < window.from_ms;
        bins.count += self->times_ms[bin] >= window.from_ms && self->times_ms[bin] < window.to_ms;
    }
    return bins;
}

static bool take_window(const sk_responses *self, const char *option, sk_time_window window, sk_bins *bins,
                        sk_error *error)
{
    *bins = bins_in(self, window);
    return bins->count || sk_bad_input(error, "--%s %g:%g holds no bin of %s, whose centres are from %g to %g ms",
                                       option, window.from_ms, window.to_ms, self->recordings->images->origin,
                                       self->times_ms[0], self->times_ms[self->bin_count - 1]);
}

static bool choose_windows(sk_responses *self, const sk_neural_options *options, GPtrArray *notes, sk_error *error)
{
    const char *path = self->recordings->images->origin;
    const double last_ms = self->times_ms[self->bin_count - 1];
    self->evoked = bins_in(self, (sk_time_window){0, INFINITY});
    self->response = bins_in(self, USUAL_RESPONSE);
    self->baseline = bins_in(self, (sk_time_window){-INFINITY, 0});
    if (!self->evoked.count)
        return sk_bad_input(error, "%s has no bin after the image's onset, which is 0 ms", path);
    if (self->times_ms[self->evoked.first] == 0 && self->evoked.count > 1)
        sk_add_note(notes,
                    "%s has a bin at 0 ms, and time_ms is taken as each bin's centre. If it is the start, every time "
                    "here is %g ms early: add that to time_ms.",
                    path, self->times_ms[self->evoked.first + 1] / 2);
    if ((options->response && !take_window(self, "response", *options->response, &self->response, error)) ||
        (options->baseline && !take_window(self, "baseline", *options->baseline, &self->baseline, error)))
        return false;
    if (!self->response.count) {
        self->response = self->evoked;
        sk_add_note(notes,
                    "%s has no bin from %g to %g ms, so sites are judged on all bins from the onset to %g ms. "
                    "Check that time_ms is in milliseconds, or give --response.",
                    path, USUAL_RESPONSE.from_ms, USUAL_RESPONSE.to_ms, last_ms);
    }
    if (self->baseline.count)
        return true;
    self->baseline = bins_in(self, EARLY_BASELINE);
    self->baseline.count = MIN(self->baseline.count, self->response.first);
    if (self->baseline.count)
        sk_add_note(notes,
                    "%s has no bin before the onset, so those up to %g ms are the baseline for visual drive and "
                    "latencies. If its sites respond that early, give --baseline.",
                    path, self->times_ms[self->baseline.count - 1]);
    else
        sk_add_note(notes,
                    "%s has no bin to take a baseline from. Visual drive is not tested, and latencies are those "
                    "of the rates as they are.",
                    path);
    return true;
}

typedef struct {
    sk_responses *responses;
    const sk_neural_options *options;
    sk_site_trials *rooms; /* one for each worker */
} job;

static bool measure_site(void *context, size_t index, int worker, sk_error *error)
{
    const job *self = context;
    const sk_responses *responses = self->responses;
    const sk_recordings *recordings = responses->recordings;
    sk_site_trials *trials = &self->rooms[worker];
    sk_site *site = &responses->sites[index];
    site->name = recordings->sites->texts->pdata[index];
    if (!trials->rates) {
        trials->first = g_new(size_t, responses->image_count + 1);
        trials->rates = sk_alloc(recordings->most_trials, responses->bin_count * sizeof(float), error);
    }
    site->means = sk_alloc(SK_TRIAL_PARTS * responses->bin_count, responses->image_count * sizeof(float), error);
    return trials->rates && site->means && recordings->read_site(recordings, index, trials, error) &&
           sk_site_measure(responses, trials, self->options, site, error);
}

static bool measure_sites(sk_responses *self, const sk_neural_options *options, sk_error *error)
{
    const double site_bytes = (double)self->recordings->most_trials * (double)self->bin_count * sizeof(float);
    const int threads = sk_threads_that_fit(options->threads, 4 * site_bytes);
    g_autofree sk_site_trials *rooms = g_new0(sk_site_trials, threads);
    bool ok =
        sk_parallel_for("Reading sites", self->site_count, threads, measure_site, &(job){self, options, rooms}, error);
    for (int worker = 0; worker < threads; worker++) {
        g_free(rooms[worker].rates);
        g_free(rooms[worker].first);
    }
    return ok;
}

static bool check_coverage(const sk_responses *self, GPtrArray *notes, sk_error *error)
{
    const sk_images *images = self->recordings->images;
    size_t gaps = 0;
    for (size_t bin = self->evoked.first; bin < self->bin_count; bin++)
        for (size_t image = 0; image < images->count; image++) {
            size_t missing = 0;
            for (size_t s = 0; s < self->used_count; s++)
                missing += isnan(sk_site_means(self, self->used[s], SK_ALL_TRIALS, bin)[image]);
            if (missing == self->used_count)
                return sk_bad_input(error,
                                    "%s: no site in use has a trial of image '%s' at %g ms. Leave that image or "
                                    "that bin out",
                                    images->origin, images->all[image].name, self->times_ms[bin]);
            gaps += missing;
        }
    if (gaps)
        sk_add_note(notes,
                    "For %.2g%% of the sites, images and bins there is no trial. The site's mean over the "
                    "training images stands in, which weakens the decoding of those images.",
                    100.0 * (double)gaps / (double)(self->used_count * self->evoked.count * images->count));
    return true;
}

static bool choose_sites(sk_responses *self, const sk_neural_options *options, GPtrArray *notes, sk_error *error)
{
    for (const sk_site *site = self->sites; site < self->sites + self->site_count; site++) {
        self->included_count += site->included;
        if (site->included || !options->included_sites_only)
            self->used[self->used_count++] = site;
    }
    if (!self->used_count)
        return sk_bad_input(error, "no site of %s meets the paper's three criteria. Use --sites all, and see sites.csv",
                            self->recordings->images->origin);
    if (self->used_count > self->included_count)
        sk_add_note(notes,
                    "All %zu sites are used, of which %zu meet the paper's three criteria. --sites included "
                    "uses those alone.",
                    self->used_count, self->included_count);
    return check_coverage(self, notes, error);
}

sk_responses *sk_responses_read(const sk_recordings *recordings, const sk_neural_options *options, GPtrArray *notes,
                                sk_error *error)
{
    const size_t sites = recordings->sites->texts->len;
    g_autoptr(sk_responses) self = g_new(sk_responses, 1);
    *self = (sk_responses){recordings,
                           (const double *)recordings->times_ms->data,
                           recordings->images->count,
                           recordings->times_ms->len,
                           .sites = g_new0(sk_site, sites),
                           .used = g_new(const sk_site *, sites),
                           .site_count = sites};
    return choose_windows(self, options, notes, error) && measure_sites(self, options, error) &&
                   choose_sites(self, options, notes, error)
               ? g_steal_pointer(&self)
               : NULL;
}

void sk_responses_free(sk_responses *responses)
{
    for (size_t i = 0; i < responses->site_count; i++)
        g_free(responses->sites[i].means);
    g_free(responses->sites);
    g_free(responses->used);
    g_free(responses);
}

static void put_z_scores(const float *means, const size_t *images, double centre, double gain, const sk_matrix *to,
                         size_t column)
{
    for (size_t i = 0; i < to->rows; i++)
        sk_matrix_at(to, i)[column] = isnan(means[images[i]]) ? 0 : (means[images[i]] - centre) * gain;
}

bool sk_population_input(const void *responses, size_t moment, const sk_split *split, sk_matrix *train, sk_matrix *test,
                         sk_error *error)
{
    const sk_responses *self = responses;
    g_autofree double *values = g_new(double, split->train_count);
    if (!sk_matrix_zeros(train, split->train_count, self->used_count, error) ||
        !sk_matrix_zeros(test, split->test_count, self->used_count, error))
        return false;
    for (size_t s = 0; s < self->used_count; s++) {
        const float *means = sk_site_means(self, self->used[s], SK_ALL_TRIALS, self->evoked.first + moment);
        for (size_t i = 0; i < split->train_count; i++)
            values[i] = means[split->train[i]];
        const sk_summary training = sk_summarise(values, split->train_count);
        if (!(training.sd > 0))
            continue;
        const double gain = 1 / (training.sd * sqrt(1 - 1 / (double)training.count)); /* the SD that divides by n */
        put_z_scores(means, split->train, training.mean, gain, train, s);
        put_z_scores(means, split->test, training.mean, gain, test, s);
    }
    return true;
}

#include "set/matcher.h"

#include <string.h>

#include "base/parallel.h"
#include "base/progress.h"
#include "image/shine.h"
#include "image/shine_kernels.h"

enum { KEPT_BYTES = 1000000000 }; /* pixels first, then spectra; what does not fit is made again in every pass */

typedef struct {
    sk_match_kind kind;
    sk_moments moments;
    uint8_t *greys_by_rank;
    sk_spectrum_target spectrum;
    double gain, offset; /* from an inverted spectrum to greys */
} step;

typedef enum { NO_SPECTRUM, OWN_SPECTRUM, MATCHED_AND_INVERTED } spectrum_state;

/* A stimulus on its way through the steps. Only its luma changes until the end. */
typedef struct {
    sk_stimulus made;
    sk_image image, luma; /* one and the same, if it is grey */
    float *spectrum;
    bool is_made;
    size_t steps_done;
    spectrum_state state; /* in the next step */
} item;

typedef struct {
    item own; /* for stimuli that are not kept */
    uint8_t *scratch;
    uint64_t histogram[SK_GREYS];
    double *amplitudes;
    float *spectrum, *transforming; /* scratch memory */
} desk;

struct sk_matcher {
    sk_match_request request;
    size_t pixels, step_count;
    size_t kept_count, spectra_kept; /* the first so many stimuli */
    step *steps;
    sk_spectra *spectra; /* NULL if no step needs them */
    item *kept;
    desk *desks;
    uint8_t *memory;
    double (*pairs)[2]; /* what a pass finds for each stimulus */
};

static bool is_spectral(sk_match_kind kind)
{
    return kind == SK_MATCH_FREQUENCIES || kind == SK_MATCH_SPECTRUM;
}

static void bring_spectrum(const sk_matcher *self, item *one, const desk *own, spectrum_state wanted)
{
    if (one->state == NO_SPECTRUM)
        sk_spectrum_of(self->spectra, one->luma.pixels, own->transforming, one->spectrum);
    if (wanted == MATCHED_AND_INVERTED && one->state != wanted) {
        sk_match_spectrum(self->spectra, &self->steps[one->steps_done].spectrum, one->spectrum);
        sk_spectrum_invert(self->spectra, own->transforming, one->spectrum);
    }
    one->state = wanted;
}

static void take_step(const sk_matcher *self, item *one, const desk *own)
{
    const step *next = &self->steps[one->steps_done];
    size_t clipped = 0;
    if (next->kind == SK_MATCH_LUMINANCE) {
        clipped = sk_match_moments(&one->luma, next->moments);
    } else if (next->kind == SK_MATCH_HISTOGRAM) {
        const sk_random ties = {sk_random_child((sk_random){self->request.seed}, "matching").state + one->steps_done};
        sk_match_histogram(&one->luma, next->greys_by_rank, sk_random_child(ties, one->made.id), own->scratch);
    } else {
        bring_spectrum(self, one, own, MATCHED_AND_INVERTED);
        clipped = SK_ISA_PICK(sk_shining)
                      ->round(one->spectrum, self->pixels, (float)next->gain, (float)next->offset, one->luma.pixels);
    }
    one->made.clipped = fmax(one->made.clipped, 0) + (double)clipped / (double)self->pixels;
    one->state = NO_SPECTRUM;
    one->steps_done++;
}

/* Lends the stimulus as it is after so many steps. */
static item *bring(const sk_matcher *self, size_t index, const sk_stimulus *stimulus, size_t steps, int worker,
                   sk_error *error)
{
    desk *own = &self->desks[worker];
    item *one = index < self->kept_count ? &self->kept[index] : &own->own;
    if (one == &own->own || !one->is_made) {
        *one = (item){*stimulus, one->image, one->luma, one->spectrum};
        if (!self->request.make(self->request.context, index, &one->made, worker, one->image.pixels, error))
            return NULL;
        if (one->image.channels == 3)
            sk_image_convert_into(&one->image, 1, one->luma.pixels);
        one->is_made = true;
    }
    if (index >= self->spectra_kept) {
        one->spectrum = own->spectrum;
        one->state = NO_SPECTRUM;
    }
    while (one->steps_done < steps)
        take_step(self, one, own);
    return one;
}

typedef struct {
    const sk_matcher *matcher;
    size_t step;
    bool finds_ranges; /* of the step's results; or else it pools the step's target */
    sk_progress *progress;
} pass;

static void survey(const pass *job, item *one, desk *own, double pair[2])
{
    const sk_matcher *self = job->matcher;
    const sk_match_kind kind = self->steps[job->step].kind;
    if (job->finds_ranges) {
        float range[2];
        bring_spectrum(self, one, own, MATCHED_AND_INVERTED);
        SK_ISA_PICK(sk_shining)->find_range(one->spectrum, self->pixels, range);
        pair[0] = range[0];
        pair[1] = range[1];
    } else if (is_spectral(kind)) {
        bring_spectrum(self, one, own, OWN_SPECTRUM);
        sk_add_amplitudes(self->spectra, one->spectrum, self->request.count, own->amplitudes);
    } else if (kind == SK_MATCH_HISTOGRAM) {
        sk_add_histogram(&one->luma, own->histogram);
    } else {
        const sk_moments moments = sk_sample_moments(&one->luma);
        pair[0] = moments.mean;
        pair[1] = moments.sd;
    }
}

static size_t task_size(const sk_match_request *request)
{
    return CLAMP(request->count / (8 * (size_t)request->threads), 1, request->group);
}

static bool survey_group(void *context, size_t number, int worker, sk_error *error)
{
    const pass *job = context;
    const sk_match_request *request = &job->matcher->request;
    const size_t first = number * task_size(request), end = MIN(first + task_size(request), request->count);
    for (size_t index = first; index < end; index++) {
        item *one = sk_keep_going(error)
                        ? bring(job->matcher, index, &request->stimuli[index], job->step, worker, error)
                        : NULL;
        if (!one)
            return false;
        survey(job, one, &job->matcher->desks[worker], job->matcher->pairs[index]);
    }
    sk_progress_add(job->progress, end - first);
    return true;
}

static bool run_pass(const sk_matcher *self, size_t number, bool finds_ranges, sk_error *error)
{
    const sk_match_request *request = &self->request;
    g_autoptr(sk_progress) progress = sk_progress_start("Matching", request->count);
    return sk_parallel_for(NULL, (request->count + task_size(request) - 1) / task_size(request), request->threads,
                           survey_group, &(pass){self, number, finds_ranges, progress}, error);
}

static double mean_of_pairs(const sk_matcher *self, int which)
{
    double sum = 0;
    for (size_t i = 0; i < self->request.count; i++)
        sum += self->pairs[i][which];
    return sum / (double)self->request.count;
}

static bool pool_histograms(const sk_matcher *self, step *own, sk_error *error)
{
    uint64_t counts[SK_GREYS] = {0};
    for (desk *one = self->desks; one < self->desks + self->request.threads; one++)
        for (int level = 0; level < SK_GREYS; level++) {
            counts[level] += one->histogram[level];
            one->histogram[level] = 0;
        }
    return (own->greys_by_rank = sk_alloc(self->pixels, 1, error)) &&
           sk_greys_by_rank(counts, self->request.count, self->pixels, own->greys_by_rank, error);
}

static bool pool_spectra(const sk_matcher *self, step *own, sk_error *error)
{
    double *sums = self->desks->amplitudes;
    const size_t count = self->spectra->floats / 2;
    for (desk *one = self->desks + 1; one < self->desks + self->request.threads; one++)
        for (size_t i = 0; i < count; i++) {
            sums[i] += one->amplitudes[i];
            one->amplitudes[i] = 0;
        }
    const bool ok = sk_spectrum_target_init(&own->spectrum, self->spectra, sums, self->request.count,
                                            own->kind == SK_MATCH_FREQUENCIES, error);
    memset(sums, 0, count * sizeof *sums);
    return ok;
}

static bool choose_scale(const sk_matcher *self, size_t number, sk_error *error)
{
    step *own = &self->steps[number];
    const sk_rescale rescale = self->request.settings->rescale;
    own->gain = 1 / (double)self->pixels;
    if (rescale == SK_RESCALE_NONE)
        return true;
    if (!run_pass(self, number, true, error))
        return false;
    double least = mean_of_pairs(self, 0), most = mean_of_pairs(self, 1);
    for (size_t i = 0; rescale == SK_RESCALE_EXTREMES && i < self->request.count; i++) {
        least = fmin(least, self->pairs[i][0]);
        most = fmax(most, self->pairs[i][1]);
    }
    if ((most - least) * own->gain > 1e-3) { /* even images have no range to fill */
        own->gain = 255 / (most - least);
        own->offset = -least * own->gain;
    }
    return true;
}

static bool find_target(const sk_matcher *self, size_t number, sk_error *error)
{
    const sk_match_settings *settings = self->request.settings;
    step *own = &self->steps[number];
    if (!run_pass(self, number, false, error))
        return false;
    if (own->kind == SK_MATCH_HISTOGRAM)
        return pool_histograms(self, own, error);
    if (is_spectral(own->kind))
        return pool_spectra(self, own, error) && choose_scale(self, number, error);
    own->moments = (sk_moments){isnan(settings->mean) ? mean_of_pairs(self, 0) : settings->mean,
                                isnan(settings->sd) ? mean_of_pairs(self, 1) : settings->sd};
    return true;
}

static item item_at(const sk_matcher *self, uint8_t *pixels)
{
    const sk_image shape = self->request.shape;
    return (item){.image = {shape.width, shape.height, shape.channels, pixels},
                  .luma = {shape.width, shape.height, 1, pixels + (shape.channels == 3 ? sk_image_bytes(&shape) : 0)}};
}

static bool make_room(sk_matcher *self, sk_error *error)
{
    const sk_match_request *request = &self->request;
    const size_t spectrum_bytes = self->spectra ? self->spectra->floats * sizeof(float) : 0;
    const size_t item_bytes = self->pixels * (request->shape.channels == 3 ? 4 : 1);
    const size_t room = !request->makes_cheaply || self->spectra || self->step_count > 1 ? KEPT_BYTES : 0;
    self->kept_count = MIN(request->count, room / (item_bytes + sizeof(item)));
    const size_t left = room - self->kept_count * (item_bytes + sizeof(item));
    self->spectra_kept = self->spectra ? MIN(self->kept_count, left / spectrum_bytes) : 0;
    self->kept = g_new(item, self->kept_count);
    const size_t spectra_bytes = self->spectra_kept * spectrum_bytes;
    if (!(self->pairs = sk_alloc(request->count, sizeof *self->pairs, error)) ||
        !(self->memory =
              sk_alloc(spectra_bytes + (self->kept_count + (size_t)request->threads) * item_bytes, 1, error)))
        return false;
    uint8_t *pixels = self->memory + spectra_bytes;
    for (size_t i = 0; i < self->kept_count; i++, pixels += item_bytes) {
        self->kept[i] = item_at(self, pixels);
        self->kept[i].spectrum = i < self->spectra_kept ? (float *)(self->memory + i * spectrum_bytes) : NULL;
    }
    for (desk *own = self->desks; own < self->desks + request->threads; own++, pixels += item_bytes) {
        own->own = item_at(self, pixels);
        if (!(own->scratch = sk_alloc(self->pixels, 1, error)) ||
            !(own->amplitudes = sk_alloc(spectrum_bytes, 1, error)) ||
            !(own->spectrum = sk_alloc(spectrum_bytes, 1, error)) ||
            !(own->transforming = sk_alloc(self->spectra ? self->spectra->scratch_floats : 0, sizeof(float), error)))
            return false;
        memset(own->amplitudes, 0, spectrum_bytes);
    }
    return true;
}

sk_matcher *sk_matcher_new(sk_match_request request, sk_error *error)
{
    const sk_match_settings *settings = request.settings;
    const size_t step_count = settings->kind_count * (size_t)settings->rounds;
    g_autoptr(sk_matcher) self = g_new(sk_matcher, 1);
    *self = (sk_matcher){request, (size_t)request.shape.width * (size_t)request.shape.height, step_count,
                         .steps = g_new0(step, step_count), .desks = g_new0(desk, request.threads)};
    for (size_t i = 0; i < step_count; i++) {
        self->steps[i].kind = settings->kinds[i % settings->kind_count];
        if (is_spectral(self->steps[i].kind) && !self->spectra &&
            !(self->spectra = sk_spectra_new(request.shape.width, request.shape.height, error)))
            return NULL;
    }
    bool ok = make_room(self, error);
    for (size_t i = 0; ok && i < step_count; i++)
        ok = find_target(self, i, error);
    return ok ? g_steal_pointer(&self) : NULL;
}

void sk_matcher_free(sk_matcher *matcher)
{
    for (size_t i = 0; i < matcher->step_count; i++) {
        g_free(matcher->steps[i].greys_by_rank);
        sk_spectrum_target_clear(&matcher->steps[i].spectrum);
    }
    for (int i = 0; i < matcher->request.threads; i++) {
        g_free(matcher->desks[i].scratch);
        g_free(matcher->desks[i].amplitudes);
        g_free(matcher->desks[i].spectrum);
        g_free(matcher->desks[i].transforming);
    }
    g_clear_pointer(&matcher->spectra, sk_spectra_free);
    void *owned[] = {matcher->steps, matcher->kept, matcher->desks, matcher->memory, matcher->pairs, matcher};
    for (size_t i = 0; i < G_N_ELEMENTS(owned); i++)
        g_free(owned[i]);
}

bool sk_matcher_make(void *matcher, size_t index, sk_stimulus *stimulus, int worker, uint8_t *pixels, sk_error *error)
{
    const sk_matcher *self = matcher;
    const item *one = bring(self, index, stimulus, self->step_count, worker, error);
    if (!one)
        return false;
    *stimulus = one->made;
    sk_image image = one->image;
    image.pixels = memcpy(pixels, one->image.pixels, sk_image_bytes(&image));
    if (image.channels == 3)
        sk_image_set_lumas(&image, one->luma.pixels, self->desks[worker].scratch);
    return true;
}

/* FFTW is up to 19 times slower at a prime length than at its round neighbour. Such lengths go by Bluestein's method,
   in which a transform is a convolution with a chirp. */
#include "image/transform.h"

#include <fftw3.h>
#include <math.h>

#include "image/fourier_kernels.h"

static GMutex planner_lock; /* FFTW's planner is not thread-safe */

/* It has code for the factors up to 13, and fills its vectors only at even lengths. */
static bool suits_fftw(int length)
{
    int rest = length;
    for (int factor = 2; factor <= 13; factor++)
        while (rest % factor == 0)
            rest /= factor;
    return length < SK_SHORTEST_CHIRP || (length % 2 == 0 && rest == 1);
}

static bool plan_with_fftw(sk_transform *self, sk_error *error)
{
    const size_t pitch = (size_t)sk_fourier_pitch(self->length);
    g_autofree fftwf_complex *model = sk_alloc(2 * pitch, sizeof *model, error);
    if (!model)
        return false;
    /* FFTW_MEASURE would choose by timing, and so change pixels from run to run. */
    const unsigned flags = FFTW_ESTIMATE | (self->length % 2 ? FFTW_UNALIGNED : 0);
    g_mutex_lock(&planner_lock);
    self->plans[SK_FORWARD] = fftwf_plan_dft_1d(self->length, model, model + pitch, FFTW_FORWARD, flags);
    self->plans[SK_BACKWARD] = fftwf_plan_dft_1d(self->length, model, model + pitch, FFTW_BACKWARD, flags);
    g_mutex_unlock(&planner_lock);
    return true;
}

static bool plan_with_chirp(sk_transform *self, sk_error *error)
{
    const int length = self->length;
    sk_convolver_init(&self->convolver, 2 * length - 2); /* the chirp is even, so its two ends can share a point */
    const int padded = self->convolver.length;
    g_autofree float *bundle = sk_alloc(self->convolver.bundle_floats, sizeof *bundle, error);
    if (!bundle)
        return false;
    self->batch = self->convolver.kernels->lanes;
    self->scratch_values = self->convolver.bundle_floats / 2;
    self->chirp = g_new(sk_complex, length);
    self->filter = g_new0(sk_complex, padded);
    for (int i = 0; i < length; i++) {
        const double angle = G_PI * (double)((int64_t)i * i % (2 * length)) / length;
        self->chirp[i] = (sk_complex){(float)cos(angle), (float)-sin(angle)};
        self->filter[i] = self->filter[(padded - i) % padded] = (sk_complex){self->chirp[i].re, -self->chirp[i].im};
    }
    sk_convolver_prepare(&self->convolver, self->filter, bundle);
    return true;
}

bool sk_transform_init(sk_transform *transform, int length, sk_error *error)
{
    *transform = (sk_transform){length, SK_BLOCK_PAIRS};
    return (suits_fftw(length) ? plan_with_fftw : plan_with_chirp)(transform, error);
}

void sk_transform_clear(sk_transform *transform)
{
    g_mutex_lock(&planner_lock);
    g_clear_pointer(&transform->plans[SK_FORWARD], fftwf_destroy_plan);
    g_clear_pointer(&transform->plans[SK_BACKWARD], fftwf_destroy_plan);
    g_mutex_unlock(&planner_lock);
    sk_convolver_clear(&transform->convolver);
    g_free(transform->chirp);
    g_free(transform->filter);
}

void sk_transform_lines(const sk_transform *transform, sk_direction direction, sk_lines from, sk_lines to, int count,
                        sk_complex *scratch)
{
    for (int i = 0; i < count; i += transform->chirp ? transform->batch : 1)
        if (transform->chirp)
            SK_ISA_PICK(sk_fourier_passes)
                ->by_chirp(transform, direction, sk_lines_from(from, i), sk_lines_from(to, i), count - i, scratch);
        else
            fftwf_execute_dft(transform->plans[direction], (void *)sk_line(from, i), (void *)sk_line(to, i));
}

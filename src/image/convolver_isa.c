/* The forward transform splits by frequency, and the backward one undoes its passes in reverse, so neither sorts. */
#include "image/bundle.h"

enum { MOST_RADIX = 5, CACHED_POINTS = 24000 / sizeof(sk_point) }; /* longer blocks are split before going on */

SK_INLINE sk_point plus(sk_point a, sk_point b)
{
    return (sk_point){a.re + b.re, a.im + b.im};
}

SK_INLINE sk_point minus(sk_point a, sk_point b)
{
    return (sk_point){a.re - b.re, a.im - b.im};
}

/* a + scale x b */
SK_INLINE sk_point plus_scaled(sk_point a, float scale, sk_point b)
{
    return (sk_point){sk_fma(b.re, sk_splat(scale), a.re), sk_fma(b.im, sk_splat(scale), a.im)};
}

/* a - i x scale x b, and a + i x scale x b */
SK_INLINE void cross(sk_point a, float scale, sk_point b, sk_point *less, sk_point *more)
{
    const sk_vec up = sk_splat(scale);
    *less =
        scale == 1 ? (sk_point){a.re + b.im, a.im - b.re} : (sk_point){sk_fma(b.im, up, a.re), sk_fma(-b.re, up, a.im)};
    *more =
        scale == 1 ? (sk_point){a.re - b.im, a.im + b.re} : (sk_point){sk_fma(-b.im, up, a.re), sk_fma(b.re, up, a.im)};
}

/* The forward transform of `radix` points. */
SK_INLINE void butterfly(sk_point z[MOST_RADIX], const int radix)
{
    const float sin_60 = 0.866025404F, cos_72 = 0.309016994F, cos_144 = -0.809016994F, sin_72 = 0.951056516F,
                sin_ratio = 0.618033989F; /* sin 144 / sin 72 */
    const sk_point first = z[0], sum = plus(z[1], z[radix - 1]), difference = minus(z[1], z[radix - 1]);
    if (radix == 2) {
        z[0] = plus(first, z[1]);
        z[1] = minus(first, z[1]);
    } else if (radix == 3) {
        z[0] = plus(first, sum);
        cross(plus_scaled(first, -0.5F, sum), sin_60, difference, &z[1], &z[2]);
    } else if (radix == 4) {
        const sk_point even = plus(first, z[2]);
        cross(minus(first, z[2]), 1, difference, &z[1], &z[3]);
        z[0] = plus(even, sum);
        z[2] = minus(even, sum);
    } else {
        const sk_point far_sum = plus(z[2], z[3]), far_difference = minus(z[2], z[3]);
        z[0] = plus(first, plus(sum, far_sum));
        cross(plus_scaled(plus_scaled(first, cos_72, sum), cos_144, far_sum), sin_72,
              plus_scaled(difference, sin_ratio, far_difference), &z[1], &z[4]);
        cross(plus_scaled(plus_scaled(first, cos_144, sum), cos_72, far_sum), sin_72,
              plus_scaled(far_difference, -sin_ratio, difference), &z[3], &z[2]);
    }
}

/* Going backward, it fetches a point at `ahead` for each butterfly, and moves that on. */
SK_INLINE void pass_by(const sk_fourier_pass *pass, sk_point *points, int count, const char **ahead, const int radix,
                       const bool backward)
{
    const char *next = backward ? *ahead : NULL;
    const ptrdiff_t span = pass->span;
    for (sk_point *block = points; block < points + count; block += radix * span) {
        const sk_complex *twiddles = pass->twiddles;
        for (sk_point *at = block; at < block + span; at++, twiddles += radix - 1) {
            sk_point z[MOST_RADIX];
#pragma GCC unroll 5
            for (int i = 0; i < radix; i++) {
                z[i] = sk_point_swapped(at[i * span], backward);
                z[i] = backward && i ? sk_point_times(z[i], twiddles[i - 1]) : z[i];
            }
            for (size_t byte = 0; backward && byte < sizeof *at; byte += 64, next += 64)
                __builtin_prefetch(next, 0, 2);
            butterfly(z, radix);
#pragma GCC unroll 5
            for (int i = 0; i < radix; i++)
                at[i * span] =
                    sk_point_swapped(!backward && i ? sk_point_times(z[i], twiddles[i - 1]) : z[i], backward);
        }
    }
    if (backward)
        *ahead = next;
}

SK_INLINE void run_pass(const sk_fourier_pass *pass, sk_point *points, int count, const char **ahead,
                        const bool backward)
{
    if (pass->radix == 2)
        pass_by(pass, points, count, ahead, 2, backward);
    else if (pass->radix == 3)
        pass_by(pass, points, count, ahead, 3, backward);
    else if (pass->radix == 4)
        pass_by(pass, points, count, ahead, 4, backward);
    else
        pass_by(pass, points, count, ahead, 5, backward);
}

/* Blocks of four need no twiddles. Going backward, the spectrum is filtered as it is read. */
SK_INLINE void run_fours(const sk_point *from, const sk_complex *filter, sk_point *to, int count, const bool backward)
{
    for (int at = 0; at < count; at += 4) {
        sk_point z[MOST_RADIX];
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            z[i] = sk_point_swapped(backward ? sk_point_times(from[at + i], filter[at + i]) : from[at + i], backward);
        butterfly(z, 4);
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            to[at + i] = sk_point_swapped(z[i], backward);
    }
}

static void go_forward(const sk_convolver *self, int pass, sk_point *points, int count)
{
    if (pass == self->pass_count) {
        run_fours(points, NULL, points, count, false);
        return;
    }
    const int part = count > CACHED_POINTS ? self->passes[pass].span : count;
    run_pass(&self->passes[pass], points, count, NULL, false);
    for (int at = 0; at < count; at += part)
        go_forward(self, pass + 1, points + at, part);
}

static void go_backward(const sk_convolver *self, int pass, const sk_point *spectrum, const sk_complex *filter,
                        sk_point *points, int count, const char **ahead)
{
    if (pass == self->pass_count) {
        run_fours(spectrum, filter, points, count, true);
        return;
    }
    const int part = count > CACHED_POINTS ? self->passes[pass].span : count;
    for (int at = 0; at < count; at += part)
        go_backward(self, pass + 1, spectrum + at, filter + at, points + at, part, ahead);
    run_pass(&self->passes[pass], points, count, ahead, true);
}

static void analyse(const sk_convolver *self, float *bundle)
{
    go_forward(self, 0, (sk_point *)bundle, self->length);
}

static void filter(const sk_convolver *self, const float *spectrum, const sk_complex *by, float *bundle)
{
    const char *ahead = (const char *)(spectrum + self->bundle_floats); /* where the next spectrum tends to lie */
    go_backward(self, 0, (const sk_point *)spectrum, by, (sk_point *)bundle, self->length, &ahead);
}

const sk_convolver_kernels SK_ISA_NAME(sk_convolving) = {SK_LANES, analyse, filter};

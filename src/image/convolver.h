/* Circular convolution of as many complex lines as a vector has lanes, by Fourier transforms that give each line a
   lane. They shuffle nothing and leave spectra in an order of their own, which makes them quicker than FFTW's. */
#ifndef SK_IMAGE_CONVOLVER_H
#define SK_IMAGE_CONVOLVER_H

#include "base/isa.h"

typedef struct {
    float re, im;
} sk_complex;

/* Each block of `radix` x `span` points becomes `radix` blocks of `span`. */
typedef struct {
    int radix, span;
    sk_complex *twiddles; /* radix - 1 for each point of a span */
} sk_fourier_pass;

/* Any thread may use it. A bundle is `length` points, each a vector of real parts and one of imaginary parts, in
   memory from sk_alloc. */
typedef struct {
    const struct sk_convolver_kernels *kernels;
    int length, pass_count;
    size_t bundle_floats;
    sk_fourier_pass passes[16];
} sk_convolver;

/* Its length is the first quick one from `least_length` up. */
void sk_convolver_init(sk_convolver *convolver, int least_length);
void sk_convolver_clear(sk_convolver *convolver);
/* Turns `length` weights into the filter that convolves with them. `bundle` is scratch memory. */
void sk_convolver_prepare(const sk_convolver *convolver, sk_complex *weights, float *bundle);

typedef struct sk_convolver_kernels {
    int lanes;
    /* Turns a bundle into its spectrum. */
    void (*analyse)(const sk_convolver *convolver, float *bundle);
    /* Gives the convolved lines. `bundle` may be the spectrum's own memory. */
    void (*filter)(const sk_convolver *convolver, const float *spectrum, const sk_complex *filter, float *bundle);
} sk_convolver_kernels;

SK_ISA_DECLARE(sk_convolver_kernels, sk_convolving);

#endif

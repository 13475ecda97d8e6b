/* The paper's readout: cross-validated linear SVMs, and from their scores each image's hit rate and I1. */
#ifndef SK_ANALYSIS_NEURAL_DECODER_H
#define SK_ANALYSIS_NEURAL_DECODER_H

#include "analysis/neural/images.h"

/* Makes what the decoder of one moment sees of a split's images. It must learn nothing from the test images. */
typedef bool sk_decoder_input(const void *context, size_t moment, const sk_split *split, sk_matrix *train,
                              sk_matrix *test, sk_error *error);

/* A moment is a time bin or a step. */
typedef struct {
    sk_matrix scores;        /* [moments x images, categories] */
    sk_matrix hit_rates, i1; /* [moments, images] */
    sk_matrix costs;         /* [moments, folds] */
} sk_decoding;

typedef struct {
    const sk_images *images;
    double cost; /* 0 to tune it for each training set */
    int threads;
} sk_decoder;

SK_MUST_USE bool sk_decoding_start(sk_decoding *decoding, const sk_images *images, size_t moments, sk_error *error);
/* Fills `count` moments from `first` on. */
SK_MUST_USE bool sk_decode(const sk_decoder *decoder, sk_decoder_input *input, const void *context, size_t first,
                           size_t count, const sk_decoding *decoding, sk_error *error);
void sk_decoding_clear(sk_decoding *decoding);

#endif

/* Networks computed the plain way, in double and from their definitions: the reference for the fast code. */
#ifndef SK_TESTS_PLAIN_NETWORK_H
#define SK_TESTS_PLAIN_NETWORK_H

#include <stdint.h>

#include "models/graph.h"

/* Maps are [row, column, channel], and weights [out, layer_inputs, rows, columns]. Free the results with g_free. */
double *plain_conv(const double *input, sk_shape shape, const float *weights, int layer_inputs, int out_channels,
                   sk_window window);
/* Doubles the side, with weights [in, out, 5, 5]. */
double *plain_transposed_conv(const double *input, sk_shape shape, const float *weights, int out_channels);

/* One output of a graph that has not been fused, for an image of 1 or 3 `channels`. */
double *plain_output(const sk_graph *graph, sk_output output, const uint8_t *pixels, int channels);

/* The largest difference over the largest wanted magnitude; NaN if any value is. */
double plain_error(const float *got, const double *wanted, size_t count);

#endif

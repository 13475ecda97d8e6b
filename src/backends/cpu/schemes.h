/* Winograd's minimal filtering along one axis: output * ((filter * taps) . (input * pixels)).
   A tile applies it along both. The kernels are compiled from these tables, and skip their zeros. */
#ifndef SK_BACKENDS_CPU_SCHEMES_H
#define SK_BACKENDS_CPU_SCHEMES_H

#include "backends/cpu/kernels.h"

enum { SK_MAX_POINTS = 9 };

typedef struct {
    int kernel, stride;
    int outputs, points; /* a tile reads as many pixels as it has points */
    int filters, filter_of_point[SK_MAX_POINTS];
    float input[SK_MAX_POINTS][SK_MAX_POINTS], filter[SK_MAX_POINTS][SK_MAX_POINTS];
    float output[SK_MAX_POINTS][SK_MAX_POINTS];
} sk_scheme;

/* clang-format off */
#define A 0.625
#define B 1.5
#define FILTER_AT(p, q) {1 / (2 * (p) * (p) * ((p) * (p) - (q) * (q))), 1 / (2 * (p) * ((p) * (p) - (q) * (q))), \
                         1 / (2 * ((p) * (p) - (q) * (q)))}

static const sk_scheme SK_SCHEMES[SK_SCHEME_COUNT] = {
    /* F(4, 3) on 0, +-A, +-B and infinity, which rounds less than the usual 0, +-1, +-2. */
    [SK_SCHEME_3X3] = {
        .kernel = 3, .stride = 1, .outputs = 4, .points = 6, .filters = 6, .filter_of_point = {0, 1, 2, 3, 4, 5},
        .input = {{A * A * B * B, 0,             -A * A - B * B, 0,              1, 0},
                  {0,             -A * B * B,    -B * B,         A,              1, 0},
                  {0,             A * B * B,     -B * B,         -A,             1, 0},
                  {0,             -B * A * A,    -A * A,         B,              1, 0},
                  {0,             B * A * A,     -A * A,         -B,             1, 0},
                  {0,             A * A * B * B, 0,              -A * A - B * B, 0, 1}},
        .filter = {{1 / (A * A * B * B)}, FILTER_AT(A, B), FILTER_AT(-A, B), FILTER_AT(B, A), FILTER_AT(-B, A),
                   {0, 0, 1}},
        .output = {{1, 1,         1,          1,         1,          0},
                   {0, A,         -A,         B,         -B,         0},
                   {0, A * A,     A * A,      B * B,     B * B,      0},
                   {0, A * A * A, -A * A * A, B * B * B, -B * B * B, 1}}},
    /* The outer taps meet only even pixels: F(4, 2) on 0, +-1, 1/2 and infinity. The middle tap meets the odd ones. */
    [SK_SCHEME_3X3_STRIDE_2] = {
        .kernel = 3, .stride = 2, .outputs = 4, .points = 9, .filters = 6,
        .filter_of_point = {0, 1, 2, 3, 4, 5, 5, 5, 5},
        .input = {{0.5, 0, -1,   0, -0.5, 0, 1,    0, 0},
                  {0,   0, -0.5, 0, 0.5,  0, 1,    0, 0},
                  {0,   0, 0.5,  0, -1.5, 0, 1,    0, 0},
                  {0,   0, -1,   0, 0,    0, 1,    0, 0},
                  {0,   0, 0.5,  0, -1,   0, -0.5, 0, 1},
                  {[1] = 1}, {[3] = 1}, {[5] = 1}, {[7] = 1}},
        .filter = {{2, 0, 0}, {1, 0, 1}, {-1. / 3, 0, 1. / 3}, {-8. / 3, 0, -4. / 3}, {0, 0, 1}, {0, 1, 0}},
        .output = {{1, 1, 1,  1,     0, 1, 0, 0, 0},
                   {0, 1, -1, 0.5,   0, 0, 1, 0, 0},
                   {0, 1, 1,  0.25,  0, 0, 0, 1, 0},
                   {0, 1, -1, 0.125, 1, 0, 0, 0, 1}}},
};
/* clang-format on */

#undef A
#undef B
#undef FILTER_AT

#endif

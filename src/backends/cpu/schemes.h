/* The tables of Winograd's method. winograd_isa.c is compiled from them, and the CUDA module reads them. */
#ifndef SK_BACKENDS_CPU_SCHEMES_H
#define SK_BACKENDS_CPU_SCHEMES_H

#include "backends/cpu/kernels.h"

/* clang-format off */
/* Rows for the point p, in a scheme of 6, 8 or 9 points. Its other finite points are -p and: 0, +-q; or 0, +-q, +-r;
   or +-q, +-r, +-s. A scheme reads as many entries of a filter's row as it has taps. */
#define SQ(p) ((p) * (p))
#define POWER_0(p) 1
#define POWER_1(p) (p)
#define POWER_3(p) ((p) * SQ(p))
#define POWER_4(p) SQ(SQ(p))
#define POWER_5(p) ((p) * POWER_4(p))
#define POWER_6(p) SQ(POWER_3(p))
#define FILTER(p, d) {1 / (d), (p) / (d), SQ(p) / (d), POWER_3(p) / (d), POWER_4(p) / (d), POWER_5(p) / (d), \
                      POWER_6(p) / (d)}
#define SUM_1(q, r, s) (SQ(q) + SQ(r) + SQ(s))
#define SUM_2(q, r, s) (SQ((q) * (r)) + SQ((q) * (s)) + SQ((r) * (s)))
#define SUM_3(q, r, s) SQ((q) * (r) * (s))
#define ROW_6(p, q) {0, -(p) * SQ(q), -SQ(q), p, 1, 0}
#define FILTER_6(p, q) FILTER(p, 2 * SQ(p) * (SQ(p) - SQ(q)))
#define ROW_8(p, q, r) {0, (p) * SQ((q) * (r)), SQ((q) * (r)), -(p) * (SQ(q) + SQ(r)), -SQ(q) - SQ(r), p, 1, 0}
#define FILTER_8(p, q, r) FILTER(p, 2 * SQ(p) * (SQ(p) - SQ(q)) * (SQ(p) - SQ(r)))
#define ROW_9(p, ...) {-(p) * SUM_3(__VA_ARGS__), -SUM_3(__VA_ARGS__), (p) * SUM_2(__VA_ARGS__), SUM_2(__VA_ARGS__), \
                       -(p) * SUM_1(__VA_ARGS__), -SUM_1(__VA_ARGS__), p, 1, 0}
#define FILTER_9(p, q, r, s) FILTER(p, 2 * (p) * (SQ(p) - SQ(q)) * (SQ(p) - SQ(r)) * (SQ(p) - SQ(s)))
#define BOTH_SIGNS(ROW, p, ...) ROW(p, __VA_ARGS__), ROW(-(p), __VA_ARGS__)

/* Fm_k gives m outputs of a kernel of k taps. Points are chosen for the least rounding error, among those whose input
   and output tables are exact in float. */
static const sk_scheme F1_1 = {
    .kernel = 1, .stride = 1, .inputs = 1, .points = 1, .outputs = 1, .filters = 1,
    .input = {{1}}, .filter = {{1}}, .output = {{1}}};

/* Six points: 0, +-A, +-B and infinity. */
#define A 0.625
#define B 1.5
#define ROWS_6(ROW) BOTH_SIGNS(ROW, A, B), BOTH_SIGNS(ROW, B, A)
#define INPUTS_6 {SQ(A * B), 0, -SQ(A) - SQ(B), 0, 1, 0}, ROWS_6(ROW_6), {0, SQ(A * B), 0, -SQ(A) - SQ(B), 0, 1}
#define OUTPUT_6(POWER) POWER(A), POWER(-A), POWER(B), POWER(-B)

static const sk_scheme F4_3 = {
    .kernel = 3, .stride = 1, .inputs = 6, .points = 6, .outputs = 4, .filters = 6,
    .filter_of_point = {0, 1, 2, 3, 4, 5},
    .input = {INPUTS_6},
    .filter = {{1 / SQ(A * B)}, ROWS_6(FILTER_6), {0, 0, 1}},
    .output = {{1, OUTPUT_6(POWER_0)}, {0, OUTPUT_6(POWER_1)}, {0, OUTPUT_6(SQ)}, {0, OUTPUT_6(POWER_3), 1}}};

/* Eight points: 0, +-U, +-V, +-W and infinity. */
#define U 0.5
#define V 1.0
#define W 2.0
#define ROWS_8(ROW) BOTH_SIGNS(ROW, U, V, W), BOTH_SIGNS(ROW, V, U, W), BOTH_SIGNS(ROW, W, U, V)
#define PRODUCT_8 -SUM_3(U, V, W), 0, SUM_2(U, V, W), 0, -SUM_1(U, V, W), 0, 1
#define OUTPUT_8(POWER) POWER(U), POWER(-U), POWER(V), POWER(-V), POWER(W), POWER(-W)

static const sk_scheme F4_5 = {
    .kernel = 5, .stride = 1, .inputs = 8, .points = 8, .outputs = 4, .filters = 8,
    .filter_of_point = {0, 1, 2, 3, 4, 5, 6, 7},
    .input = {{PRODUCT_8}, ROWS_8(ROW_8), {0, PRODUCT_8}},
    .filter = {{-1 / SUM_3(U, V, W)}, ROWS_8(FILTER_8), {[4] = 1}},
    .output = {{1, OUTPUT_8(POWER_0)}, {0, OUTPUT_8(POWER_1)}, {0, OUTPUT_8(SQ)}, {0, OUTPUT_8(POWER_3), 1}}};

/* Nine points: +-P, +-Q, +-R, +-S and infinity. */
#define P 0.25
#define Q 0.625
#define R 1.125
#define S 2.25
#define ROWS_9(ROW) BOTH_SIGNS(ROW, P, Q, R, S), BOTH_SIGNS(ROW, Q, P, R, S), BOTH_SIGNS(ROW, R, P, Q, S), \
                    BOTH_SIGNS(ROW, S, P, Q, R)
#define OUTPUT_9(POWER) POWER(P), POWER(-P), POWER(Q), POWER(-Q), POWER(R), POWER(-R), POWER(S), POWER(-S)
#define NINE_POINTS(taps) \
    .kernel = (taps), .stride = 1, .inputs = 9, .points = 9, .outputs = 10 - (taps), .filters = 9, \
    .filter_of_point = {0, 1, 2, 3, 4, 5, 6, 7, 8}, \
    .input = {ROWS_9(ROW_9), \
              {SQ(P) * SUM_3(Q, R, S), 0, -SQ(P) * SUM_2(Q, R, S) - SUM_3(Q, R, S), 0, \
               SQ(P) * SUM_1(Q, R, S) + SUM_2(Q, R, S), 0, -SQ(P) - SUM_1(Q, R, S), 0, 1}}, \
    .filter = {ROWS_9(FILTER_9), {[(taps) - 1] = 1}}

/* Its tiles fit the maps of a 224-pixel image exactly. */
static const sk_scheme F7_3 = {
    NINE_POINTS(3),
    .output = {{OUTPUT_9(POWER_0)}, {OUTPUT_9(POWER_1)}, {OUTPUT_9(SQ)}, {OUTPUT_9(POWER_3)}, {OUTPUT_9(POWER_4)},
               {OUTPUT_9(POWER_5)}, {OUTPUT_9(POWER_6), 1}}};
static const sk_scheme F5_5 = {
    NINE_POINTS(5),
    .output = {{OUTPUT_9(POWER_0)}, {OUTPUT_9(POWER_1)}, {OUTPUT_9(SQ)}, {OUTPUT_9(POWER_3)}, {OUTPUT_9(POWER_4), 1}}};
static const sk_scheme F3_7 = {NINE_POINTS(7), .output = {{OUTPUT_9(POWER_0)}, {OUTPUT_9(POWER_1)}, {OUTPUT_9(SQ), 1}}};

/* The outer taps meet only even pixels: F(4, 2) on 0, +-1, 1/2 and infinity. The middle tap meets the odd ones. */
static const sk_scheme F4_3_STRIDE_2 = {
    .kernel = 3, .stride = 2, .inputs = 9, .points = 9, .outputs = 4, .filters = 6,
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
               {0, 1, -1, 0.125, 1, 0, 0, 0, 1}}};

/* Even outputs come from taps 4, 2 and 0, by F4_3. Odd ones come from taps 3 and 1, by the F(4, 2) above. */
#define EVEN_TAPS(p, d) {SQ(p) / (d), 0, (p) / (d), 0, 1 / (d)}
#define EVEN_FILTER(p, q) EVEN_TAPS(p, 2 * SQ(p) * (SQ(p) - SQ(q)))
static const sk_scheme F8_5_TRANSPOSED = {
    .kernel = 5, .stride = 2, .transposed = true, .inputs = 6, .points = 11, .outputs = 8, .filters = 11,
    .filter_of_point = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10},
    .input = {INPUTS_6, {0, 0.5, -1, -0.5, 1, 0}, {0, 0, -0.5, 0.5, 1, 0}, {0, 0, 0.5, -1.5, 1, 0},
              {0, 0, -1, 0, 1, 0}, {0, 0, 0.5, -1, -0.5, 1}},
    .filter = {{[4] = 1 / SQ(A * B)}, ROWS_6(EVEN_FILTER), {1},
               {0, 0, 0, 2}, {0, 1, 0, 1}, {0, 1. / 3, 0, -1. / 3}, {0, -4. / 3, 0, -8. / 3}, {0, 1}},
    .output = {{1, OUTPUT_6(POWER_0)},    {[6] = 1, 1, 1,  1},
               {0, OUTPUT_6(POWER_1)},    {[6] = 0, 1, -1, 0.5},
               {0, OUTPUT_6(SQ)},         {[6] = 0, 1, 1,  0.25},
               {0, OUTPUT_6(POWER_3), 1}, {[6] = 0, 1, -1, 0.125, 1}}};
/* clang-format on */

#endif

/* The tables of Winograd's method. Only winograd_isa.c includes this, and is compiled from them. */
#ifndef SK_BACKENDS_CPU_SCHEMES_H
#define SK_BACKENDS_CPU_SCHEMES_H

#include "backends/cpu/kernels.h"

/* clang-format off */
/* Rows for the point p, when the other finite points are -p and 0, +-q; or -p and +-q, +-r, +-s. */
#define SQ(p) ((p) * (p))
#define FILTER(p, divisor) {1 / (divisor), (p) / (divisor), SQ(p) / (divisor)}
#define INPUT_4(p, q) {0, -(p) * SQ(q), -SQ(q), p, 1, 0}
#define FILTER_4(p, q) FILTER(p, 2 * SQ(p) * (SQ(p) - SQ(q)))
#define SUM_1(q, r, s) (SQ(q) + SQ(r) + SQ(s))
#define SUM_2(q, r, s) (SQ((q) * (r)) + SQ((q) * (s)) + SQ((r) * (s)))
#define SUM_3(q, r, s) SQ((q) * (r) * (s))
#define INPUT_7(p, ...) {-(p) * SUM_3(__VA_ARGS__), -SUM_3(__VA_ARGS__), (p) * SUM_2(__VA_ARGS__), SUM_2(__VA_ARGS__), \
                         -(p) * SUM_1(__VA_ARGS__), -SUM_1(__VA_ARGS__), p, 1, 0}
#define FILTER_7(p, q, r, s) FILTER(p, 2 * (p) * (SQ(p) - SQ(q)) * (SQ(p) - SQ(r)) * (SQ(p) - SQ(s)))
#define BOTH_SIGNS(ROW, p, ...) ROW(p, __VA_ARGS__), ROW(-(p), __VA_ARGS__)

/* Points chosen for the least rounding error, among those whose input and output tables are exact in float. */
#define A 0.625
#define B 1.5
#define P 0.25
#define Q 0.625
#define R 1.125
#define S 2.25
#define ROWS_7(ROW) BOTH_SIGNS(ROW, P, Q, R, S), BOTH_SIGNS(ROW, Q, P, R, S), BOTH_SIGNS(ROW, R, P, Q, S), \
                    BOTH_SIGNS(ROW, S, P, Q, R)
#define OUTPUT_7(POWER) POWER(P), POWER(-P), POWER(Q), POWER(-Q), POWER(R), POWER(-R), POWER(S), POWER(-S)
#define POWER_1(p) (p)
#define POWER_3(p) ((p) * SQ(p))
#define POWER_4(p) SQ(SQ(p))
#define POWER_5(p) ((p) * POWER_4(p))
#define POWER_6(p) SQ(POWER_3(p))

static const sk_scheme SK_SCHEMES[SK_SCHEME_COUNT] = {
    /* F(4, 3) on 0, +-A, +-B and infinity. */
    [SK_SCHEME_F4] = {
        .kernel = 3, .stride = 1, .outputs = 4, .points = 6, .filters = 6, .filter_of_point = {0, 1, 2, 3, 4, 5},
        .input = {{SQ(A * B), 0, -SQ(A) - SQ(B), 0, 1, 0}, BOTH_SIGNS(INPUT_4, A, B), BOTH_SIGNS(INPUT_4, B, A),
                  {0, SQ(A * B), 0, -SQ(A) - SQ(B), 0, 1}},
        .filter = {{1 / SQ(A * B)}, BOTH_SIGNS(FILTER_4, A, B), BOTH_SIGNS(FILTER_4, B, A), {0, 0, 1}},
        .output = {{1, 1,          1,           1,          1,           0},
                   {0, A,          -A,          B,          -B,          0},
                   {0, SQ(A),      SQ(A),       SQ(B),      SQ(B),       0},
                   {0, POWER_3(A), -POWER_3(A), POWER_3(B), -POWER_3(B), 1}}},
    /* F(7, 3) on +-P, +-Q, +-R, +-S and infinity. Its tiles fit the maps of a 224-pixel image exactly. */
    [SK_SCHEME_F7] = {
        .kernel = 3, .stride = 1, .outputs = 7, .points = 9, .filters = 9,
        .filter_of_point = {0, 1, 2, 3, 4, 5, 6, 7, 8},
        .input = {ROWS_7(INPUT_7),
                  {SQ(P) * SUM_3(Q, R, S), 0, -SQ(P) * SUM_2(Q, R, S) - SUM_3(Q, R, S), 0,
                   SQ(P) * SUM_1(Q, R, S) + SUM_2(Q, R, S), 0, -SQ(P) - SUM_1(Q, R, S), 0, 1}},
        .filter = {ROWS_7(FILTER_7), {0, 0, 1}},
        .output = {{1, 1, 1, 1, 1, 1, 1, 1}, {OUTPUT_7(POWER_1)}, {OUTPUT_7(SQ)}, {OUTPUT_7(POWER_3)},
                   {OUTPUT_7(POWER_4)}, {OUTPUT_7(POWER_5)}, {OUTPUT_7(POWER_6), 1}}},
    /* The outer taps meet only even pixels: F(4, 2) on 0, +-1, 1/2 and infinity. The middle tap meets the odd ones. */
    [SK_SCHEME_F4_STRIDE_2] = {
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

#endif

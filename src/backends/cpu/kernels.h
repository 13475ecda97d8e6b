/* The inner loops of the CPU back end, compiled once for each instruction set.

   Maps are [image, row, column, channel]. A pixel's channels are padded to sk_pitch, so that loops run on whole
   vectors; the padding is written, but no real channel depends on it. */
#ifndef SK_BACKENDS_CPU_KERNELS_H
#define SK_BACKENDS_CPU_KERNELS_H

#include <stdint.h>

#include "base/counts.h"
#include "base/isa.h"
#include "models/graph.h"

enum { SK_WIDEST_VECTOR = 16 };

static inline size_t sk_pitch(int channels)
{
    return sk_ceil_div((size_t)channels, SK_WIDEST_VECTOR) * SK_WIDEST_VECTOR;
}

/* A node's tail, applied to each value before it is stored: scale, shift, ReLU, addend, ReLU. */
typedef struct {
    const float *scale, *shift; /* by channel */
    bool relu_before_add, relu;
} sk_finish;

typedef struct {
    const float *input;
    const float *start;  /* what the sums start from; NULL for zero */
    const float *addend; /* may be NULL */
    float *output;
} sk_matrix_row;

/* Rows of inputs times a matrix of weights. Each sum runs in the order of depth, whatever the other rows are. */
typedef struct {
    const sk_matrix_row *rows;
    size_t row_count, depth;
    size_t first_column, end_column; /* of the outputs that the weights give; whole vectors */
    const int32_t *offsets;          /* of a row's inputs; NULL if they are adjacent */
    const float *weights;            /* [panel, depth, panel_width] */
    const sk_finish *finish;         /* may be NULL */
    size_t first_depth;              /* that the weights start at; the outputs hold the sums up to there */
    /* Which inputs are worth multiplying, from find_nonzero; NULL with `offsets`. A ReLU leaves many at zero in all of
       a tile's rows, and passing over them changes no sum. */
    uint16_t *nonzero;
} sk_matrix_product;

enum { SK_TILE_ROWS = 6 };

/* The entries that `nonzero` needs: for each tile a list of depths, with a count for each block and a little slack. */
static inline size_t sk_nonzero_room(size_t rows, size_t depth)
{
    return (rows / SK_TILE_ROWS + 2) * (depth + depth / 64 + 2);
}

typedef struct {
    size_t panel_width;
    /* Fills `nonzero`, which then serves every product of the same rows and depths. */
    void (*find_nonzero)(const sk_matrix_product *product);
    void (*multiply)(const sk_matrix_product *product);
    /* Weights [outputs, step] as they are, times inputs [depth, SK_WIDEST_VECTOR], to sums [outputs, SK_WIDEST_VECTOR].
     */
    void (*multiply_lanes)(const float *weights, size_t step, size_t outputs, size_t depth, const float *inputs,
                           float *sums);
} sk_matrix_kernels;

enum { SK_MAX_POINTS = 11 };

/* Winograd's minimal filtering along one axis: output * ((filter * taps) . (input * pixels)). */
typedef struct {
    int kernel, stride;
    int inputs, points, outputs; /* of a tile */
    int filters, filter_of_point[SK_MAX_POINTS];
    bool transposed;
    float input[SK_MAX_POINTS][SK_MAX_POINTS], filter[SK_MAX_POINTS][SK_MAX_POINTS];
    float output[SK_MAX_POINTS][SK_MAX_POINTS];
} sk_scheme;

/* A scheme for each axis of a tile, which is given as pointers to its pixels and to its points, row by row. */
typedef struct {
    const sk_scheme *down, *across;
    void (*to_points)(const float *const *pixels, float *const *points, size_t pitch);
    /* `addends` may be NULL. */
    void (*to_pixels)(float *const *points, float *const *pixels, const float *const *addends, size_t pitch,
                      const sk_finish *finish);
    /* From taps [channel, tap, width] to one matrix [channel, width] for each pair of filters. */
    void (*to_filters)(const float *taps, size_t channels, size_t width, float *matrices, size_t matrix_size);
} sk_tile_kernels;

typedef struct {
    const sk_tile_kernels *tiles;
    size_t count;
} sk_winograd_kernels;

/* Each works on one image. */
typedef struct {
    void (*finish)(const float *input, const float *addend, float *output, sk_shape shape, const sk_finish *finish);
    void (*max_pool)(const float *input, sk_shape shape, sk_window window, float *output);
    void (*average_pool)(const float *input, sk_shape shape, sk_window window, sk_padding_rule rule, float *output);
    /* Takes (input - mean) * inverse_sd through a tail whose scale and shift are whole maps. */
    void (*standardise)(const float *input, const float *addend, float *output, sk_shape shape, float mean,
                        float inverse_sd, const sk_finish *finish);
    /* to[column * to_step + row] = from[row * from_step + column] */
    void (*transpose)(const float *from, size_t from_step, size_t rows, size_t columns, float *to, size_t to_step);
    /* By channel, over all pixels. Both have a pitch of entries. */
    void (*moments)(const float *input, sk_shape shape, double *means, double *variances);
} sk_map_kernels;

SK_ISA_DECLARE(sk_matrix_kernels, sk_matrix);
SK_ISA_DECLARE(sk_winograd_kernels, sk_winograd);
SK_ISA_DECLARE(sk_map_kernels, sk_maps);

/* One image's map as [channel, row, column], without padding. */
static inline void sk_channels_first(const float *map, sk_shape shape, float *to)
{
    size_t pixels = sk_shape_pixels(shape);
    SK_ISA_PICK(sk_maps)->transpose(map, sk_pitch(shape.channels), pixels, shape.channels, to, pixels);
}

#endif

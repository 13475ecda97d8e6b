/* The matrix product behind every convolution. A tile of sums stays in registers while a panel of weights goes by. */
#include "backends/cpu/finish.h"

enum {
    TILE_ROWS = 6,
    TILE_VECTORS = SK_REGISTERS / 8,
    PANEL_WIDTH = TILE_VECTORS * SK_LANES,
    BLOCK_DEPTH = 16384 / PANEL_WIDTH, /* deep blocks spare the storing and loading of unfinished sums */
    CACHE_LINE = 64,
};

/* The part of one panel that all rows pass over before the next is touched. */
typedef struct {
    const sk_matrix_product *product;
    const float *weights;
    size_t column, vectors, begin, end;
    /* Weights are one stream, mostly from beyond the cache. Each tile fetches its share of the next block. */
    uintptr_t fetch, fetch_step;
} block;

typedef sk_vec tile[TILE_ROWS][TILE_VECTORS];

SK_INLINE void start_sums(tile sums, const block *b, const sk_matrix_row *rows, int height, size_t vectors)
{
    SK_UNROLL
    for (int r = 0; r < height; r++) {
        const float *start = b->begin ? rows[r].output : rows[r].start;
        SK_UNROLL
        for (size_t v = 0; v < vectors; v++)
            sums[r][v] = start && v < b->vectors ? sk_load(start + b->column + v * SK_LANES) : sk_splat(0);
    }
}

SK_INLINE void store_sums(tile sums, const block *b, const sk_matrix_row *rows, int height, size_t vectors,
                          const sk_finish *finish)
{
    SK_UNROLL
    for (size_t v = 0; v < vectors; v++) {
        if (v >= b->vectors)
            break;
        size_t column = b->column + v * SK_LANES;
        sk_vector_finish tail = finish ? sk_finish_at(finish, column) : (sk_vector_finish){0};
        SK_UNROLL
        for (int r = 0; r < height; r++)
            sk_store(rows[r].output + column,
                     finish ? sk_finished(sums[r][v], tail, rows[r].addend, column) : sums[r][v]);
    }
}

/* Large maps come from beyond the cache. A tile fetches the addends that it ends with, and the sums that the next one
   starts from or overwrites. */
SK_INLINE void fetch_ahead(const block *b, const sk_matrix_row *rows, int height, int vectors)
{
    const sk_matrix_product *product = b->product;
    if (!product->finish && !product->first_depth)
        return;
    const sk_matrix_row *last = product->rows + product->row_count - 1;
    SK_UNROLL
    for (int r = 0; r < height; r++) {
        const float *output = MIN(rows + height + r, last)->output, *addend = rows[r].addend ? rows[r].addend : output;
        SK_UNROLL
        for (int v = 0; v < vectors * SK_LANES; v += CACHE_LINE / sizeof(float)) {
            __builtin_prefetch(output + b->column + v);
            __builtin_prefetch(addend + b->column + v);
        }
    }
}

SK_INLINE void multiply_tile(block *b, const sk_matrix_row *rows, int height, int vectors, const int32_t *offsets)
{
    tile sums;
    const float *weights = b->weights;
    uintptr_t fetch = b->fetch;
    start_sums(sums, b, rows, height, vectors);
    fetch_ahead(b, rows, height, vectors);
    for (size_t k = b->begin; k < b->end; k++, weights += PANEL_WIDTH, fetch += b->fetch_step) {
        size_t offset = offsets ? (size_t)offsets[k] : k;
        __builtin_prefetch((const void *)fetch, 0, 2); /* NOLINT(performance-no-int-to-ptr): it may pass the end */
        SK_UNROLL
        for (int r = 0; r < height; r++) {
            sk_vec input = sk_splat(rows[r].input[offset]);
            SK_UNROLL
            for (int v = 0; v < vectors; v++)
                sums[r][v] = sk_fma(input, sk_load(weights + v * SK_LANES), sums[r][v]);
        }
    }
    b->fetch = fetch;
    if (b->end == b->product->depth && b->product->finish)
        store_sums(sums, b, rows, height, vectors, b->product->finish);
    else
        store_sums(sums, b, rows, height, vectors, NULL);
}

SK_INLINE void multiply_block(block b, int vectors, const int32_t *offsets)
{
    const sk_matrix_row *rows = b.product->rows;
    size_t left = b.product->row_count;
    /* Tiles of 4 rows keep the multipliers as busy as those of 6, so 8 rows end as 4 and 4. */
    for (; left >= TILE_ROWS && left != 8; left -= TILE_ROWS, rows += TILE_ROWS)
        multiply_tile(&b, rows, TILE_ROWS, vectors, offsets);
    for (; left >= 4; left -= 4, rows += 4)
        multiply_tile(&b, rows, 4, vectors, offsets);
    if (left == 3)
        multiply_tile(&b, rows, 3, vectors, offsets);
    else if (left == 2)
        multiply_tile(&b, rows, 2, vectors, offsets);
    else if (left == 1)
        multiply_tile(&b, rows, 1, vectors, offsets);
}

static void multiply(const sk_matrix_product *product)
{
    size_t tiles = MAX(product->row_count / TILE_ROWS, 1);
    block b = {.product = product,
               .weights = product->weights,
               .column = product->first_column,
               .fetch_step = MIN(sk_ceil_div(PANEL_WIDTH * sizeof(float), tiles), CACHE_LINE)};
    for (; b.column < product->end_column; b.column += PANEL_WIDTH) {
        b.vectors = MIN((product->end_column - b.column) / SK_LANES, TILE_VECTORS);
        for (b.begin = product->first_depth; b.begin < product->depth; b.begin = b.end) {
            b.end = MIN(b.begin + BLOCK_DEPTH, product->depth);
            const float *next = b.weights + (b.end - b.begin) * PANEL_WIDTH;
            b.fetch = (uintptr_t)next;
            if (product->offsets)
                multiply_block(b, TILE_VECTORS, product->offsets);
            else if (b.vectors > TILE_VECTORS / 2)
                multiply_block(b, TILE_VECTORS, NULL);
            else
                multiply_block(b, TILE_VECTORS / 2, NULL);
            b.weights = next;
        }
    }
}

static void multiply_lanes(const float *weights, size_t step, size_t outputs, size_t depth, const float *inputs,
                           float *sums)
{
    enum { VECTORS = SK_WIDEST_VECTOR / SK_LANES, ROWS = 8 / VECTORS };
    for (size_t first = 0; first < outputs; first += ROWS) {
        const float *rows[ROWS];
        sk_vec totals[ROWS][VECTORS] = {0};
        for (size_t r = 0; r < ROWS; r++)
            rows[r] = weights + MIN(first + r, outputs - 1) * step;
        for (size_t k = 0; k < depth; k++) {
            SK_UNROLL
            for (int i = 0; i < ROWS * VECTORS; i++)
                totals[i / VECTORS][i % VECTORS] = sk_fma(
                    sk_splat(rows[i / VECTORS][k]), sk_load(inputs + k * SK_WIDEST_VECTOR + i % VECTORS * SK_LANES),
                    totals[i / VECTORS][i % VECTORS]);
        }
        SK_UNROLL
        for (size_t i = 0; i < (size_t)ROWS * VECTORS; i++)
            if (first + i / VECTORS < outputs)
                sk_store(sums + first * SK_WIDEST_VECTOR + i * SK_LANES, totals[i / VECTORS][i % VECTORS]);
    }
}

const sk_matrix_kernels SK_ISA_NAME(sk_matrix) = {PANEL_WIDTH, multiply, multiply_lanes};

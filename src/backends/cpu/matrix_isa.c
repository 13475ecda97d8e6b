/* The matrix product behind every convolution. A tile of sums stays in registers while a panel of weights goes by. */
#include "backends/cpu/finish.h"

enum {
    TILE_ROWS = 6,
    TILE_VECTORS = SK_REGISTERS / 8,
    PANEL_WIDTH = TILE_VECTORS * SK_LANES,
    BLOCK_DEPTH = 256,
    CACHE_LINE = 64,
};

/* The part of one panel that all rows pass over before the next is touched. */
typedef struct {
    const sk_product *product;
    const float *weights;
    size_t column, vectors, begin, end;
    /* Weights are one stream, mostly from beyond the cache. Each tile fetches its share of the next block. */
    uintptr_t fetch, fetch_step;
} block;

typedef sk_vec tile[TILE_ROWS][TILE_VECTORS];

SK_INLINE void start_sums(tile sums, const block *b, const sk_matrix_row *rows, int height)
{
    SK_UNROLL
    for (int r = 0; r < height; r++) {
        const float *start = b->begin ? rows[r].output : rows[r].start;
        SK_UNROLL
        for (size_t v = 0; v < TILE_VECTORS; v++)
            sums[r][v] = start && v < b->vectors ? sk_load(start + b->column + v * SK_LANES) : sk_splat(0);
    }
}

SK_INLINE void store_sums(tile sums, const block *b, const sk_matrix_row *rows, int height, const sk_finish *finish)
{
    SK_UNROLL
    for (size_t v = 0; v < TILE_VECTORS; v++) {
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

SK_INLINE void multiply_tile(block *b, const sk_matrix_row *rows, int height, const int32_t *offsets)
{
    tile sums;
    const float *weights = b->weights;
    uintptr_t fetch = b->fetch;
    start_sums(sums, b, rows, height);
    for (size_t k = b->begin; k < b->end; k++, weights += PANEL_WIDTH, fetch += b->fetch_step) {
        size_t offset = offsets ? (size_t)offsets[k] : k;
        __builtin_prefetch((const void *)fetch, 0, 2); /* NOLINT(performance-no-int-to-ptr): it may pass the end */
        SK_UNROLL
        for (int r = 0; r < height; r++) {
            sk_vec input = sk_splat(rows[r].input[offset]);
            SK_UNROLL
            for (int v = 0; v < TILE_VECTORS; v++)
                sums[r][v] = sk_fma(input, sk_load(weights + v * SK_LANES), sums[r][v]);
        }
    }
    b->fetch = fetch;
    if (b->end == b->product->depth && b->product->finish)
        store_sums(sums, b, rows, height, b->product->finish);
    else
        store_sums(sums, b, rows, height, NULL);
}

SK_INLINE void multiply_block(block b, const int32_t *offsets)
{
    const sk_matrix_row *rows = b.product->rows;
    size_t left = b.product->row_count;
    /* Tiles of 4 rows keep the multipliers as busy as those of 6, so 8 rows end as 4 and 4. */
    for (; left >= TILE_ROWS && left != 8; left -= TILE_ROWS, rows += TILE_ROWS)
        multiply_tile(&b, rows, TILE_ROWS, offsets);
    for (; left >= 4; left -= 4, rows += 4)
        multiply_tile(&b, rows, 4, offsets);
    if (left == 3)
        multiply_tile(&b, rows, 3, offsets);
    else if (left == 2)
        multiply_tile(&b, rows, 2, offsets);
    else if (left == 1)
        multiply_tile(&b, rows, 1, offsets);
}

static void multiply(const sk_product *product)
{
    size_t tiles = MAX(product->row_count / TILE_ROWS, 1);
    block b = {.product = product,
               .weights = product->weights,
               .column = product->first_column,
               .fetch_step = MIN(sk_ceil_div(PANEL_WIDTH * sizeof(float), tiles), CACHE_LINE)};
    for (; b.column < product->end_column; b.column += PANEL_WIDTH) {
        b.vectors = MIN((product->end_column - b.column) / SK_LANES, TILE_VECTORS);
        for (b.begin = 0; b.begin < product->depth; b.begin = b.end) {
            b.end = MIN(b.begin + BLOCK_DEPTH, product->depth);
            const float *next = b.weights + (b.end - b.begin) * PANEL_WIDTH;
            b.fetch = (uintptr_t)next;
            if (product->offsets)
                multiply_block(b, product->offsets);
            else
                multiply_block(b, NULL);
            b.weights = next;
        }
    }
}

const sk_matrix_kernels SK_ISA_NAME(sk_matrix) = {PANEL_WIDTH, multiply};

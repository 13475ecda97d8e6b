/* The matrix product behind every convolution. A tile of sums stays in registers while a panel of weights goes by. */
#include "backends/cpu/finish.h"

enum {
    TILE_ROWS = SK_TILE_ROWS,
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
    const uint16_t *nonzero; /* the next tile's count, and then its depths from `begin` */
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

SK_INLINE void add_products(tile sums, const sk_matrix_row *rows, int height, size_t offset, const float *weights,
                            int vectors)
{
    SK_UNROLL
    for (int r = 0; r < height; r++) {
        sk_vec input = sk_splat(rows[r].input[offset]);
        SK_UNROLL
        for (int v = 0; v < vectors; v++)
            sums[r][v] = sk_fma(input, sk_load(weights + v * SK_LANES), sums[r][v]);
    }
}

SK_INLINE uintptr_t fetch_weights(uintptr_t fetch, uintptr_t step)
{
    __builtin_prefetch((const void *)fetch, 0, 2); /* NOLINT(performance-no-int-to-ptr): it may pass the end */
    return fetch + step;
}

SK_INLINE void multiply_tile(block *b, const sk_matrix_row *rows, int height, int vectors, const int32_t *offsets)
{
    tile sums;
    uintptr_t fetch = b->fetch;
    start_sums(sums, b, rows, height, vectors);
    fetch_ahead(b, rows, height, vectors);
    for (size_t k = b->begin; offsets && k < b->end; k++, fetch = fetch_weights(fetch, b->fetch_step))
        add_products(sums, rows, height, (size_t)offsets[k], b->weights + (k - b->begin) * PANEL_WIDTH, vectors);
    if (!offsets) {
        sk_matrix_row shifted[TILE_ROWS];
        SK_UNROLL
        for (int r = 0; r < height; r++)
            shifted[r].input = rows[r].input + b->begin;
        const uint16_t *k = b->nonzero + 1, *end = k + *b->nonzero;
        for (; k < end; k++, fetch = fetch_weights(fetch, b->fetch_step))
            add_products(sums, shifted, height, *k, b->weights + (size_t)*k * PANEL_WIDTH, vectors);
        b->nonzero = end;
    }
    b->fetch = fetch;
    if (b->end == b->product->depth && b->product->finish)
        store_sums(sums, b, rows, height, vectors, b->product->finish);
    else
        store_sums(sums, b, rows, height, vectors, NULL);
}

/* Tiles of 4 rows keep the multipliers as busy as those of 6, so 8 rows end as 4 and 4. */
SK_INLINE size_t tile_height(size_t rows_left)
{
    return rows_left >= TILE_ROWS && rows_left != 8 ? TILE_ROWS : MIN(rows_left, 4);
}

/* Gives the end of the block's lists. */
SK_INLINE const uint16_t *multiply_block(block b, int vectors, const int32_t *offsets)
{
    const sk_matrix_row *rows = b.product->rows;
    for (size_t left = b.product->row_count, height; left; left -= height, rows += height) {
        height = tile_height(left);
        if (height == TILE_ROWS)
            multiply_tile(&b, rows, TILE_ROWS, vectors, offsets);
        else if (height == 4)
            multiply_tile(&b, rows, 4, vectors, offsets);
        else if (height == 3)
            multiply_tile(&b, rows, 3, vectors, offsets);
        else if (height == 2)
            multiply_tile(&b, rows, 2, vectors, offsets);
        else
            multiply_tile(&b, rows, 1, vectors, offsets);
    }
    return b.nonzero;
}

/* A bit for each lane that is not zero, as NaN is not. */
SK_INLINE unsigned nonzero_lanes(sk_vec values)
{
#if SK_LANES == 16
    return _mm512_cmp_ps_mask(values, sk_splat(0), _CMP_NEQ_UQ);
#elif SK_LANES == 8
    return (unsigned)_mm256_movemask_ps((sk_vec)(values != 0));
#else
    sk_ivec bits = (values != 0) & (sk_ivec){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

/* Gives the end of the list. Inputs that do not fill a vector are listed unseen. */
SK_INLINE uint16_t *list_nonzero(const sk_matrix_row *rows, size_t height, size_t begin, size_t count, uint16_t *to)
{
    typedef uint16_t four __attribute__((vector_size(8)));
    static const four set_bits[16] = {{0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
                                      {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    size_t k = 0;
    for (four first = {0}; k + SK_LANES <= count; k += SK_LANES) {
        sk_ivec any = {0};
        SK_UNROLL
        for (size_t r = 0; r < TILE_ROWS; r++)
            any |= (sk_ivec)sk_load(rows[MIN(r, height - 1)].input + begin + k);
        unsigned lanes = nonzero_lanes((sk_vec)any);
        SK_UNROLL
        for (int lane = 0; lane < SK_LANES; lane += 4, lanes >>= 4, first += 4) {
            four depths = first + set_bits[lanes & 15];
            memcpy(to, &depths, sizeof depths);
            to += __builtin_popcount(lanes & 15);
        }
    }
    while (k < count)
        *to++ = (uint16_t)k++;
    return to;
}

/* Lists follow one another in the order of their use: block by block, and tile by tile. */
static void find_nonzero(const sk_matrix_product *product)
{
    uint16_t *list = product->nonzero;
    for (size_t begin = product->first_depth; begin < product->depth; begin += BLOCK_DEPTH)
        for (size_t row = 0, height; row < product->row_count; row += height, list += 1 + *list) {
            height = tile_height(product->row_count - row);
            size_t count = MIN(product->depth - begin, BLOCK_DEPTH);
            *list = (uint16_t)(list_nonzero(product->rows + row, height, begin, count, list + 1) - (list + 1));
        }
}

static void multiply(const sk_matrix_product *product)
{
    /* Tiles pass over about a quarter of the depths, and must fetch the next block in the rest. */
    size_t tiles = MAX(product->row_count / TILE_ROWS * 3 / 4, 1);
    block b = {.product = product,
               .weights = product->weights,
               .column = product->first_column,
               .fetch_step = MIN(sk_ceil_div(PANEL_WIDTH * sizeof(float), tiles), CACHE_LINE)};
    for (; b.column < product->end_column; b.column += PANEL_WIDTH) {
        b.vectors = MIN((product->end_column - b.column) / SK_LANES, TILE_VECTORS);
        b.nonzero = product->nonzero;
        for (b.begin = product->first_depth; b.begin < product->depth; b.begin = b.end) {
            b.end = MIN(b.begin + BLOCK_DEPTH, product->depth);
            const float *next = b.weights + (b.end - b.begin) * PANEL_WIDTH;
            b.fetch = (uintptr_t)next;
            b.nonzero = product->offsets               ? multiply_block(b, TILE_VECTORS, product->offsets)
                        : b.vectors > TILE_VECTORS / 2 ? multiply_block(b, TILE_VECTORS, NULL)
                                                       : multiply_block(b, TILE_VECTORS / 2, NULL);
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

const sk_matrix_kernels SK_ISA_NAME(sk_matrix) = {PANEL_WIDTH, find_nonzero, multiply, multiply_lanes};

/* Cutting blocks of whole rows into cells. A cell's bytes are decoded only the first time that they are met. */
#ifndef SK_BASE_CSV_CELLS_H
#define SK_BASE_CSV_CELLS_H

#include "base/csv_stream.h"

/* The cells of all threads, by text. */
typedef struct {
    GMutex lock;
    GHashTable *by_text;
    const sk_cell *empty;
} sk_cell_pool;

void sk_cell_pool_init(sk_cell_pool *pool);
void sk_cell_pool_clear(sk_cell_pool *pool);
const sk_cell *sk_cell_pool_intern(sk_cell_pool *pool, const char *text);

/* One thread's. */
typedef struct sk_cell_cutter sk_cell_cutter;

sk_cell_cutter *sk_cell_cutter_new(sk_cell_pool *pool);
void sk_cell_cutter_free(sk_cell_cutter *cutter);

typedef struct {
    sk_csv_batch batch; /* lent until the next call; its lines count from 0 */
    unsigned lines;     /* in the block, or before its fault */
    char fault[160];    /* empty, or what is wrong with the row after the batch */
} sk_cut_block;

/* `text` ends with a line break and then a NUL. `places` has each column's place in a batch's row, or -1. */
sk_cut_block sk_cut_cells(sk_cell_cutter *cutter, const sk_csv_file *file, const int *places, size_t width,
                          const char *text, size_t size);

#endif

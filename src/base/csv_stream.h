/* Tables of any length, read on several threads and handed over in order, a batch of rows at a time.
   The syntax is that of csv.h. Only the columns that are asked for must be UTF-8. */
#ifndef SK_BASE_CSV_STREAM_H
#define SK_BASE_CSV_STREAM_H

#include "base/files.h"
#include "base/hash.h"

/* Equal texts are one cell, in all the tables of a reader, so that each need be interpreted only once. */
typedef struct {
    guint number; /* 0 for the empty text. The others are dense, but their order depends on the threads */
    char text[];
} sk_cell;

/* The number of a cell that lasts only as long as its batch. */
#define SK_PASSING_CELL G_MAXUINT

enum { SK_ALL_COLUMNS = -2 };
/* A block and its cells stay in the processor's cache. */
enum { SK_CSV_BLOCK_BYTES = 256 << 10 };

typedef struct sk_csv_reader sk_csv_reader;

/* The reader owns the cells. */
sk_csv_reader *sk_csv_reader_new(int threads);
void sk_csv_reader_free(sk_csv_reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_csv_reader, sk_csv_reader_free)
/* The cell of a text that no table need have. Any thread may ask. */
const sk_cell *sk_csv_cell(sk_csv_reader *reader, const char *text);

typedef struct {
    char *path;
    GPtrArray *header; /* empty if no row has any of the names */
    char separator;
    sk_fd fd;
    uint64_t size, first_row_offset;
    unsigned first_row_line;
    /* The caller may name a column of measurements, whose long numbers rarely repeat: those become passing cells.
       SK_ALL_COLUMNS makes one of every cell that is not empty. */
    int passing_column;
    size_t block_bytes; /* the caller may lower it. No row may be longer */
} sk_csv_file;

/* The header is the first row that has the most of `names`, a list that ends with NULL. */
SK_MUST_USE sk_csv_file *sk_csv_open(const char *path, const char *const *names, sk_error *error);
void sk_csv_close(sk_csv_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_csv_file, sk_csv_close)
/* In any letter case; -1 if there is none. */
int sk_csv_column(const sk_csv_file *file, const char *name);
int sk_csv_find_column(const GPtrArray *header, const char *name);

typedef struct {
    size_t rows, width;
    const sk_cell **cells; /* row by row */
    unsigned *lines;
} sk_csv_batch;

/* Called for one batch at a time, on any thread. */
typedef bool sk_csv_consumer(void *context, const sk_csv_batch *batch, sk_error *error);

/* A batch has the `count` distinct columns given. `hash` gets that of the whole file. */
SK_MUST_USE bool sk_csv_stream(sk_csv_reader *reader, const sk_csv_file *file, const int *columns, size_t count,
                               sk_csv_consumer *consumer, void *context, sk_hash *hash, sk_error *error);

#endif

/* Each thread takes the next block of rows, cuts it up, and waits for its turn to hand it over. */
#include "base/csv_stream.h"

#include "base/csv_cells.h"
#include "base/csv_syntax.h"
#include "base/parallel.h"

enum { MOST_THREADS = 6 }; /* more would only wait for the consumer */

struct sk_csv_reader {
    sk_cell_pool pool;
    int threads;
    sk_cell_cutter *cutters[MOST_THREADS];
    char *blocks[MOST_THREADS];
};

sk_csv_reader *sk_csv_reader_new(int threads)
{
    sk_csv_reader *reader = g_new0(sk_csv_reader, 1);
    sk_cell_pool_init(&reader->pool);
    reader->threads = MIN(threads, MOST_THREADS);
    for (int i = 0; i < reader->threads; i++) {
        reader->cutters[i] = sk_cell_cutter_new(&reader->pool);
        reader->blocks[i] = g_malloc(SK_CSV_BLOCK_BYTES + 2);
    }
    return reader;
}

const sk_cell *sk_csv_cell(sk_csv_reader *reader, const char *text)
{
    return sk_cell_pool_intern(&reader->pool, text);
}

void sk_csv_reader_free(sk_csv_reader *reader)
{
    for (int i = 0; i < reader->threads; i++) {
        sk_cell_cutter_free(reader->cutters[i]);
        g_free(reader->blocks[i]);
    }
    sk_cell_pool_clear(&reader->pool);
    g_free(reader);
}

typedef struct {
    sk_csv_reader *reader;
    const sk_csv_file *file;
    const int *places;
    size_t width;
    sk_csv_consumer *consumer;
    void *context;
    GMutex reading; /* guards the next three */
    uint64_t offset, taken;
    sk_hasher *hasher;
    GMutex handing; /* guards the rest */
    GCond turn_over;
    uint64_t handed;
    unsigned line;
    bool failed;
    sk_error *error;
} stream;

/* Leaves `size` at 0 if no row ends within the block. */
static bool take_block(stream *job, char *block, size_t *size, sk_error *error)
{
    const uint64_t left = job->file->size - job->offset, most = job->file->block_bytes;
    bool ok = sk_keep_going(error) &&
              sk_file_read_at(job->file->fd, job->file->path, job->offset, block, MIN(left, most), error);
    *size = !ok ? 0 : left > most ? sk_csv_whole_rows(block, most, job->file->separator) : left;
    job->offset = *size ? job->offset + *size : job->file->size;
    sk_hasher_add(job->hasher, block, *size);
    if (*size && left <= most)
        block[(*size)++] = '\n';
    block[*size] = '\0';
    return ok;
}

static bool hand_over(stream *job, sk_cut_block *cut, sk_error *error)
{
    for (size_t row = 0; row < cut->batch.rows; row++)
        cut->batch.lines[row] += job->line;
    job->line += cut->lines;
    return (!cut->batch.rows || job->consumer(job->context, &cut->batch, error)) &&
           (!*cut->fault || sk_bad_input(error, "%s:%u: %s", job->file->path, job->line, cut->fault));
}

/* Errors go to the stream, so that the first in the file is the one reported. */
static bool work(void *context, size_t index, int worker G_GNUC_UNUSED, sk_error *error)
{
    stream *job = context;
    char *block = job->reader->blocks[index];
    for (bool going = true; going;) {
        size_t size = 0;
        g_mutex_lock(&job->reading);
        going = job->offset < job->file->size;
        uint64_t turn = job->taken;
        job->taken += going;
        bool ok = going && take_block(job, block, &size, error);
        g_mutex_unlock(&job->reading);
        if (!going)
            break;
        sk_cut_block cut = sk_cut_cells(job->reader->cutters[index], job->file, job->places, job->width, block, size);
        if (!size)
            g_snprintf(cut.fault, sizeof cut.fault, "a quoted cell is not closed, or the row is longer than %zu kB",
                       job->file->block_bytes >> 10);
        g_mutex_lock(&job->handing);
        while (job->handed != turn)
            g_cond_wait(&job->turn_over, &job->handing);
        if (!job->failed && !(ok && hand_over(job, &cut, error))) {
            job->failed = true;
            *job->error = *error;
        }
        going = !job->failed;
        job->handed++;
        g_cond_broadcast(&job->turn_over);
        g_mutex_unlock(&job->handing);
    }
    return true;
}

bool sk_csv_stream(sk_csv_reader *reader, const sk_csv_file *file, const int *columns, size_t count,
                   sk_csv_consumer *consumer, void *context, sk_hash *hash, sk_error *error)
{
    g_autofree int *places = g_new(int, file->header->len);
    for (guint column = 0; column < file->header->len; column++)
        places[column] = -1;
    for (size_t place = 0; place < count; place++)
        places[columns[place]] = (int)place;
    g_autoptr(sk_hasher) hasher = sk_hasher_new();
    if (!sk_file_read_at(file->fd, file->path, 0, reader->blocks[0], file->first_row_offset, error))
        return false;
    sk_hasher_add(hasher, reader->blocks[0], file->first_row_offset);
    stream job = {reader,
                  file,
                  places,
                  count,
                  consumer,
                  context,
                  .offset = file->first_row_offset,
                  .hasher = hasher,
                  .line = file->first_row_line,
                  .error = error};
    int threads = (int)MIN((uint64_t)reader->threads, file->size / file->block_bytes + 1);
    bool ok = sk_parallel_for(NULL, (size_t)threads, threads, work, &job, error) && !job.failed;
    *hash = sk_hasher_result(hasher);
    return ok;
}

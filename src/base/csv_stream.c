/* Each thread takes the next block of rows, cuts it up, and waits for its turn to hand it over. */
#include "base/csv_stream.h"

#include <string.h>

#include "base/csv_cells.h"
#include "base/csv_scan.h"
#include "base/parallel.h"

/* A block and its cells stay in the processor's cache. More threads would only wait for the consumer. */
enum { BLOCK_BYTES = 256 << 10, MOST_THREADS = 6 };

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
        reader->blocks[i] = g_malloc(BLOCK_BYTES + 2);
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

static bool read_header(sk_csv_file *file, const char *const *names, sk_error *error)
{
    size_t size = MIN(file->size, BLOCK_BYTES);
    file->opening = g_malloc0(size + 1);
    if (!sk_file_read_at(file->fd, file->path, 0, file->opening, size, error))
        return false;
    if (memchr(file->opening, 0, size))
        return sk_bad_input(error, "%s is not UTF-8 text. Save it as CSV with the encoding UTF-8", file->path);
    sk_csv_scanner scan = {file->opening + (g_str_has_prefix(file->opening, "\xEF\xBB\xBF") ? 3 : 0), .line = 1};
    const char *missing = NULL;
    if (!sk_csv_find_header(&scan, names, &missing) || !sk_csv_scan_row(&scan, file->header))
        return true;
    file->separator = scan.separator;
    file->first_row_offset = (uint64_t)(scan.next - file->opening);
    file->first_row_line = scan.line;
    return sk_csv_check_header(file->path, file->header, scan.line - 1, error);
}

sk_csv_file *sk_csv_open(const char *path, const char *const *names, sk_error *error)
{
    g_autoptr(sk_csv_file) file = g_new(sk_csv_file, 1);
    *file = (sk_csv_file){g_strdup(path), g_ptr_array_new(), .passing_column = -1};
    file->fd = sk_file_open(path, &file->size, error);
    return file->fd >= 0 && read_header(file, names, error) ? g_steal_pointer(&file) : NULL;
}

void sk_csv_close(sk_csv_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    g_ptr_array_unref(file->header);
    g_free(file->opening);
    g_free(file->path);
    g_free(file);
}

int sk_csv_column(const sk_csv_file *file, const char *name)
{
    return sk_csv_find_column((char *const *)file->header->pdata, file->header->len, name);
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

static bool opens_cell(const char *text, const char *quote, char separator)
{
    while (quote > text && quote[-1] != separator && (quote[-1] == ' ' || quote[-1] == '\t'))
        quote--;
    return quote == text || quote[-1] == separator || quote[-1] == '\n' || quote[-1] == '\r';
}

/* The length of the whole rows at the start of `text`. A line break within quotes ends no row. */
static size_t whole_rows(const char *text, size_t size, char separator)
{
    /* The last byte might be half of a CR LF. */
    const char *end = text + size - 1, *cut = text, *closed = NULL;
    for (const char *at = text; at;) {
        const char *quote = memchr(at, '"', (size_t)(end - at));
        size_t unquoted = (size_t)((quote ? quote : end) - at);
        const char *last = memrchr(at, '\n', unquoted);
        last = last ? last : memrchr(at, '\r', unquoted);
        cut = last ? last + 1 + (*last == '\r' && last[1] == '\n') : cut;
        if (quote && (quote == closed || opens_cell(text, quote, separator))) {
            quote = memchr(quote + 1, '"', (size_t)(end - quote - 1));
            closed = quote ? quote + 1 : NULL;
        }
        at = quote ? quote + 1 : NULL;
    }
    return (size_t)(cut - text);
}

/* Leaves `size` at 0 if no row ends within the block. */
static bool take_block(stream *job, char *block, size_t *size, sk_error *error)
{
    uint64_t left = job->file->size - job->offset;
    bool ok = sk_keep_going(error) &&
              sk_file_read_at(job->file->fd, job->file->path, job->offset, block, MIN(left, BLOCK_BYTES), error);
    *size = !ok ? 0 : left > BLOCK_BYTES ? whole_rows(block, BLOCK_BYTES, job->file->separator) : left;
    job->offset = *size ? job->offset + *size : job->file->size;
    sk_hasher_add(job->hasher, block, *size);
    if (*size && left <= BLOCK_BYTES)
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
            g_snprintf(cut.fault, sizeof cut.fault, "a quoted cell is not closed, or the row is longer than %d kB",
                       BLOCK_BYTES >> 10);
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
    int threads = (int)MIN((uint64_t)reader->threads, file->size / BLOCK_BYTES + 1);
    bool ok = sk_parallel_for(NULL, (size_t)threads, threads, work, &job, error) && !job.failed;
    *hash = sk_hasher_result(hasher);
    return ok;
}

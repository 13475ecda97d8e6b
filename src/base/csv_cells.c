#include "base/csv_cells.h"

#include <string.h>
#include <xxhash.h>

#include "base/csv_syntax.h"

/* Short rows are filled up with empty cells. This allows a block 16 for each of its bytes. */
enum { MOST_BATCH_CELLS = 16 * SK_CSV_BLOCK_BYTES };

/* A cell as a file has it, with any quotes and padding. */
typedef struct spelling {
    const sk_cell *cell;
    struct spelling *follower; /* what came below it the last time */
    uint64_t hash;
    unsigned length, line_breaks;
    char bytes[];
} spelling;

struct sk_cell_cutter {
    sk_cell_pool *pool;
    char separator;   /* of the table that the spellings are from */
    spelling **slots; /* open addressing, at most half full */
    size_t slot_count, used;
    sk_csv_batch batch;
    size_t room_for_rows, room_for_cells;
    GByteArray *passing; /* the batch's passing cells */
};

const sk_cell *sk_cell_pool_intern(sk_cell_pool *pool, const char *text)
{
    g_mutex_lock(&pool->lock);
    sk_cell *cell = g_hash_table_lookup(pool->by_text, text);
    if (!cell) {
        size_t size = strlen(text) + 1;
        cell = g_malloc(sizeof *cell + size);
        cell->number = g_hash_table_size(pool->by_text);
        g_hash_table_insert(pool->by_text, memcpy(cell->text, text, size), cell);
    }
    g_mutex_unlock(&pool->lock);
    return cell;
}

void sk_cell_pool_init(sk_cell_pool *pool)
{
    g_mutex_init(&pool->lock);
    pool->by_text = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    pool->empty = sk_cell_pool_intern(pool, "");
}

void sk_cell_pool_clear(sk_cell_pool *pool)
{
    g_hash_table_unref(pool->by_text);
    g_mutex_clear(&pool->lock);
}

sk_cell_cutter *sk_cell_cutter_new(sk_cell_pool *pool)
{
    enum { FIRST_SLOTS = 1024 };
    sk_cell_cutter *cutter = g_new(sk_cell_cutter, 1);
    *cutter = (sk_cell_cutter){pool, 0, g_new0(spelling *, FIRST_SLOTS), FIRST_SLOTS, .passing = g_byte_array_new()};
    return cutter;
}

static void forget_spellings(sk_cell_cutter *cutter)
{
    for (size_t i = 0; i < cutter->slot_count; i++)
        g_clear_pointer(&cutter->slots[i], g_free);
    cutter->used = 0;
}

void sk_cell_cutter_free(sk_cell_cutter *cutter)
{
    forget_spellings(cutter);
    g_free(cutter->slots);
    g_free(cutter->batch.cells);
    g_free(cutter->batch.lines);
    g_byte_array_unref(cutter->passing);
    g_free(cutter);
}

static spelling **slot_of(const sk_cell_cutter *cutter, uint64_t hash, const char *bytes, size_t length)
{
    for (size_t i = hash;; i++) {
        spelling **slot = &cutter->slots[i & (cutter->slot_count - 1)];
        if (!*slot || ((*slot)->hash == hash && (*slot)->length == length && !memcmp((*slot)->bytes, bytes, length)))
            return slot;
    }
}

static void grow_slots(sk_cell_cutter *cutter)
{
    g_autofree spelling **old = cutter->slots;
    cutter->slot_count *= 2;
    cutter->slots = g_new0(spelling *, cutter->slot_count);
    for (size_t i = 0; i < cutter->slot_count / 2; i++)
        if (old[i])
            *slot_of(cutter, old[i]->hash, old[i]->bytes, old[i]->length) = old[i];
}

/* Gives what is wrong with the bytes, or NULL. */
static const char *decode(const char *bytes, size_t length, char *text)
{
    return !g_utf8_validate_len(bytes, length, NULL) ? SK_CSV_NOT_UTF8
           : !sk_csv_decode(bytes, length, text)     ? SK_CSV_BAD_QUOTES
                                                     : NULL;
}

/* NULL, with a `fault`, if the bytes are no cell. */
static spelling *spelling_of(sk_cell_cutter *cutter, const char *bytes, size_t length, unsigned line_breaks,
                             const char **fault)
{
    uint64_t hash = XXH3_64bits(bytes, length);
    spelling **slot = slot_of(cutter, hash, bytes, length);
    if (*slot)
        return *slot;
    g_autofree char *text = g_malloc(length + 1);
    *fault = decode(bytes, length, text);
    if (*fault)
        return NULL;
    spelling *added = *slot = g_malloc(sizeof *added + length);
    *added = (spelling){sk_cell_pool_intern(cutter->pool, text), added, hash, (unsigned)length, line_breaks};
    memcpy(added->bytes, bytes, length);
    if (2 * ++cutter->used > cutter->slot_count)
        grow_slots(cutter);
    return added;
}

static inline bool comes_next(const spelling *guess, const char *at, const char *end, char separator)
{
    return guess->length < (size_t)(end - at) && sk_csv_ends_cell(at[guess->length], separator) &&
           (!guess->length || (*at == *guess->bytes && !memcmp(at, guess->bytes, guess->length)));
}

static const sk_cell *finish_passing(const char **at, size_t length, guint8 **room)
{
    sk_cell *cell = (sk_cell *)*room;
    cell->number = SK_PASSING_CELL;
    *room += sizeof *cell * (length / sizeof *cell + 2);
    *at += length;
    return cell;
}

/* Takes a bare number that has too many digits to be worth keeping, or gives NULL. */
static const sk_cell *pass_number(const char **at, char separator, guint8 **room)
{
    enum { LONGEST_KEPT = 5 };
    const size_t length = strspn(*at, separator == ',' ? "0123456789.eE+-" : "0123456789.eE+-,");
    if (length <= LONGEST_KEPT || !sk_csv_ends_cell((*at)[length], separator))
        return NULL;
    *(char *)mempcpy(((sk_cell *)*room)->text, *at, length) = '\0';
    return finish_passing(at, length, room);
}

/* Takes any sound cell of one line that is not empty, or gives NULL. */
static const sk_cell *pass_text(const char **at, char separator, guint8 **room)
{
    unsigned line_breaks = 0;
    char *text = ((sk_cell *)*room)->text;
    const size_t length = (size_t)(sk_csv_cell_end(*at, separator, &line_breaks) - *at);
    return (*at)[length] && !line_breaks && !decode(*at, length, text) && *text ? finish_passing(at, length, room)
                                                                                : NULL;
}

static void make_room(sk_cell_cutter *cutter)
{
    sk_csv_batch *batch = &cutter->batch;
    if (batch->rows == cutter->room_for_rows) {
        cutter->room_for_rows = 2 * batch->rows + 16;
        batch->lines = g_renew(unsigned, batch->lines, cutter->room_for_rows);
    }
    if (cutter->room_for_cells < (batch->rows + 1) * batch->width) {
        cutter->room_for_cells = (2 * batch->rows + 16) * batch->width;
        batch->cells = g_renew(const sk_cell *, batch->cells, cutter->room_for_cells);
    }
}

static bool repeats_header(const sk_csv_file *file, const int *places, const sk_cell **row)
{
    for (guint column = 0; column < file->header->len; column++) {
        const char *name = file->header->pdata[column], *text = places[column] < 0 ? name : row[places[column]]->text;
        if ((*text | 0x20) != (*name | 0x20) || (text != name && g_ascii_strcasecmp(text, name) != 0))
            return false;
    }
    return true;
}

sk_cut_block sk_cut_cells(sk_cell_cutter *cutter, const sk_csv_file *file, const int *places, size_t width,
                          const char *text, size_t size)
{
    const char separator = file->separator, *end = text + size, *fault = NULL;
    const size_t columns = file->header->len;
    g_autofree spelling **above = g_new(spelling *, width);
    sk_cut_block cut = {0};
    sk_csv_batch *batch = &cutter->batch;
    *batch = (sk_csv_batch){0, width, batch->cells, batch->lines};
    const int passing = file->passing_column;
    /* A passing cell of one byte takes 8, and has a separator after it. */
    guint8 *room = g_byte_array_set_size(cutter->passing, passing == -1 ? 0 : 4 * (guint)size + 8)->data;
    if (cutter->separator != separator) /* 1,5 may have been one cell, and now is two */
        forget_spellings(cutter);
    cutter->separator = separator;
    for (size_t place = 0; place < width; place++)
        above[place] = spelling_of(cutter, "", 0, 0, &fault);
    for (const char *at = text; at < end && !fault;) {
        make_room(cutter);
        const sk_cell **row = batch->cells + batch->rows * width;
        unsigned line_breaks = 1, filled = 0;
        size_t column = 0, used = 0;
        do {
            int place = column < columns ? places[column] : -1;
            if (place >= 0 && passing != -1 &&
                (row[place] = passing == SK_ALL_COLUMNS ? pass_text(&at, separator, &room)
                              : passing == (int)column  ? pass_number(&at, separator, &room)
                                                        : NULL)) {
                used = ++column;
                filled = true;
                continue;
            }
            /* Most cells repeat the one above, or follow it as they did before: a guess spares the search. */
            spelling *found = place < 0 ? NULL : above[place];
            if (found &&
                (comes_next(found, at, end, separator) || comes_next(found = found->follower, at, end, separator))) {
                at += found->length;
                line_breaks += found->line_breaks;
            } else {
                const char *start = at;
                unsigned within = 0;
                at = sk_csv_cell_end(at, separator, &within);
                line_breaks += within;
                fault = at == end ? SK_CSV_BAD_QUOTES : !*at ? "this is not text: it holds a NUL byte" : NULL;
                found = !fault && (place >= 0 || column >= columns)
                            ? spelling_of(cutter, start, (size_t)(at - start), within, &fault)
                            : NULL;
                if (found && place >= 0)
                    above[place]->follower = found;
            }
            column++;
            used = found && found->cell->number ? column : used;
            if (found && place >= 0)
                filled |= (row[place] = (above[place] = found)->cell)->number;
        } while (!fault && *at++ == separator);
        if (fault || used > columns) {
            g_snprintf(cut.fault, sizeof cut.fault,
                       "this row has %zu cells and the header %zu. Quote text that holds a separator", used, columns);
            break;
        }
        at += at[-1] == '\r' && *at == '\n';
        for (; filled && column < columns; column++)
            if (places[column] >= 0)
                row[places[column]] = cutter->pool->empty;
        batch->lines[batch->rows] = cut.lines;
        batch->rows += filled && !repeats_header(file, places, row);
        cut.lines += line_breaks;
        if (batch->rows * width > MOST_BATCH_CELLS)
            fault =
                "the rows above have far fewer cells than the header. Check its separator, or remove unused columns";
    }
    if (fault)
        g_strlcpy(cut.fault, fault, sizeof cut.fault);
    cut.batch = *batch;
    return cut;
}

/* Recordings as a tidy table, with its rows in any order. Each rate takes 4 bytes of memory, and each trial 8 more. */
#include <math.h>
#include <string.h>

#include "analysis/columns.h"
#include "analysis/neural/image_table.h"
#include "analysis/neural/recordings.h"
#include "analysis/values.h"
#include "base/csv_stream.h"
#include "base/text.h"

enum { SITE, IMAGE, CATEGORY, REPETITION, TIME, RATE, FOLD, COLUMNS };
static const char *const required[] = {"site", "image", "category", "repetition", "time_ms", "rate", NULL};

/* For a rate that no row gives, as opposed to one whose cell is empty. */
#define NO_ROW INFINITY

typedef struct {
    guint repetition, trial;
} repeat;

/* The trials of one site and image, by repetition. */
typedef struct {
    repeat *repeats;
    guint count;
} trial_list;

typedef struct {
    double time_ms;
    float *rates; /* by trial */
} bin_column;

typedef struct {
    GPtrArray *sites; /* of GArray of trial_list, by image */
    GArray *bins;     /* of bin_column */
    size_t trials, room;
} store;

/* What a cell stood for when it was first met in each column. Places count from 1. */
typedef struct {
    guint site, image, bin;
    guint category_cell, fold_cell; /* that came with the image */
    bool is_parsed;
    double number;
} meaning;

typedef struct {
    sk_recordings *recordings;
    store *store;
    const sk_csv_file *file;
    GArray *meanings; /* by a cell's number */
    size_t rows;
    bool has_zero, has_fraction;
} reading;

static void trial_list_clear(void *list)
{
    g_free(((trial_list *)list)->repeats);
}

static void bin_column_clear(void *column)
{
    g_free(((bin_column *)column)->rates);
}

static void store_free(void *item)
{
    store *self = item;
    g_ptr_array_unref(self->sites);
    g_array_unref(self->bins);
    g_free(self);
}

static meaning *meaning_of(const reading *self, const sk_cell *cell)
{
    if (cell->number >= self->meanings->len)
        g_array_set_size(self->meanings, cell->number + 1);
    return &g_array_index(self->meanings, meaning, cell->number);
}

static bool number_of(const reading *self, const sk_cell *const *row, int column, double *number, sk_error *error)
{
    meaning *known = row[column]->number == SK_PASSING_CELL ? &(meaning){0} : meaning_of(self, row[column]);
    known->is_parsed = known->is_parsed || sk_parse_measurement(row[column]->text, &known->number);
    *number = known->number;
    return (known->is_parsed && (column == RATE || !isnan(*number))) ||
           sk_bad_input(error, "'%s' is '%s'. Write a number", required[column], row[column]->text);
}

static bool make_room(const reading *self, size_t trials, size_t bins, sk_error *error)
{
    store *kept = self->store;
    /* A row has over 12 bytes, so a file that passes this is more than 90% gaps. */
    if (trials * bins > self->file->size + 1000000)
        return sk_bad_input(error,
                            "there are %zu values of time_ms by now, and most trials lack most of them. Count "
                            "all trials in the same bins, with a row for each bin",
                            bins);
    if (kept->sites->len * self->recordings->images->count * bins > self->file->size + 1000000)
        return sk_bad_input(
            error,
            "there are %u sites, %zu images and %zu bins by now, and most of their combinations have no row. "
            "Keep the sites that saw the same images",
            kept->sites->len, self->recordings->images->count, bins);
    if (trials >= G_MAXUINT)
        return sk_bad_input(error, "there are over 4 billion trials. Save the recordings as safetensors");
    const bool grows = trials > kept->room;
    kept->room = grows ? trials + trials / 2 : kept->room;
    for (size_t bin = grows ? 0 : bins - 1; bin < bins; bin++) {
        bin_column *column = &g_array_index(kept->bins, bin_column, bin);
        float *grown =
            column->rates && !grows ? column->rates : g_try_realloc_n(column->rates, kept->room + 1, sizeof *grown);
        if (!grown)
            return sk_fail(error, "out of memory. Save the recordings as safetensors, which are read a site at a time");
        column->rates = grown;
    }
    return true;
}

static bool find_bin(const reading *self, const sk_cell *const *row, guint *bin, sk_error *error)
{
    GArray *bins = self->store->bins;
    double time_ms = 0;
    if (!meaning_of(self, row[TIME])->bin) {
        if (!number_of(self, row, TIME, &time_ms, error) || !sk_settle_time(&time_ms, error))
            return false;
        guint place = 0;
        while (place < bins->len && g_array_index(bins, bin_column, place).time_ms != time_ms)
            place++;
        if (place == SK_MAX_BINS)
            return sk_bad_input(error, "there are over %d values of time_ms, the limit. Count the spikes in wider bins",
                                SK_MAX_BINS);
        if (place == bins->len) {
            g_array_append_vals(bins, &(bin_column){time_ms}, 1);
            if (!make_room(self, self->store->trials, bins->len, error))
                return false;
            float *rates = g_array_index(bins, bin_column, place).rates;
            for (size_t trial = 0; trial < self->store->trials; trial++)
                rates[trial] = NO_ROW;
        }
        meaning_of(self, row[TIME])->bin = place + 1;
    }
    *bin = meaning_of(self, row[TIME])->bin - 1;
    return true;
}

static bool find_list(const reading *self, const sk_cell *const *row, bool has_folds, trial_list **list,
                      sk_error *error)
{
    GPtrArray *sites = self->store->sites;
    meaning *known = meaning_of(self, row[SITE]);
    if (!known->site && sk_is_missing_name(row[SITE]->text))
        return sk_bad_input(error, "the site is %s. Fill it in", row[SITE]->number ? row[SITE]->text : "empty");
    if (!known->site && sites->len == SK_MAX_SITES)
        return sk_bad_input(error, "there are over %d sites, the limit. Take fewer", SK_MAX_SITES);
    known->site = known->site ? known->site : sk_names_number(self->recordings->sites, row[SITE]->text) + 1;
    if (known->site > sites->len) {
        g_ptr_array_add(sites, g_array_new(FALSE, TRUE, sizeof(trial_list)));
        g_array_set_clear_func(sites->pdata[sites->len - 1], trial_list_clear);
    }
    GArray *by_image = sites->pdata[known->site - 1];
    const guint fold_cell = has_folds ? row[FOLD]->number : 0;
    known = meaning_of(self, row[IMAGE]);
    if (!known->image || known->category_cell != row[CATEGORY]->number || known->fold_cell != fold_cell) {
        size_t image = 0;
        if (!sk_images_add(self->recordings->images, row[IMAGE]->text, row[CATEGORY]->text,
                           has_folds ? row[FOLD]->text : NULL, &image, error))
            return false;
        known->image = (guint)image + 1;
        known->category_cell = row[CATEGORY]->number;
        known->fold_cell = fold_cell;
    }
    if (known->image > by_image->len)
        g_array_set_size(by_image, known->image);
    *list = &g_array_index(by_image, trial_list, known->image - 1);
    return true;
}

static bool find_trial(const reading *self, trial_list *list, guint repetition, guint *trial, sk_error *error)
{
    store *kept = self->store;
    guint low = list->count && list->repeats[list->count - 1].repetition <= repetition ? list->count - 1 : 0;
    for (guint high = list->count; low < high;) {
        const guint middle = (low + high) / 2;
        if (list->repeats[middle].repetition < repetition)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == list->count || list->repeats[low].repetition != repetition) {
        if (!make_room(self, kept->trials + 1, kept->bins->len, error))
            return false;
        for (guint bin = 0; bin < kept->bins->len; bin++)
            g_array_index(kept->bins, bin_column, bin).rates[kept->trials] = NO_ROW;
        if (!(list->count & (list->count - 1))) /* full at each power of two */
            list->repeats = g_renew(repeat, list->repeats, MAX(2 * list->count, 1));
        memmove(list->repeats + low + 1, list->repeats + low, (list->count++ - low) * sizeof(repeat));
        list->repeats[low] = (repeat){repetition, (guint)kept->trials++};
    }
    *trial = list->repeats[low].trial;
    return true;
}

static bool add_row(reading *self, const sk_cell *const *row, bool has_folds, sk_error *error)
{
    trial_list *list = NULL;
    guint bin = 0, trial = 0;
    double repetition = 0, rate = 0;
    if (!number_of(self, row, REPETITION, &repetition, error) || !number_of(self, row, RATE, &rate, error))
        return false;
    if (repetition < 0 || repetition > G_MAXUINT || repetition != (guint)repetition)
        return sk_bad_input(error, "'repetition' is '%s'. Write a whole number", row[REPETITION]->text);
    if (isinf((float)rate))
        return sk_bad_input(error, "'rate' is '%s', which is too large", row[RATE]->text);
    if (!find_bin(self, row, &bin, error) || !find_list(self, row, has_folds, &list, error) ||
        !find_trial(self, list, (guint)repetition, &trial, error))
        return false;
    float *place = &g_array_index(self->store->bins, bin_column, bin).rates[trial];
    if (*place != NO_ROW)
        return sk_bad_input(error,
                            "site '%s', image '%s' and repetition %s have a rate at %s ms already. Number the "
                            "repetitions across sessions, and give each site its own name",
                            row[SITE]->text, row[IMAGE]->text, row[REPETITION]->text, row[TIME]->text);
    *place = (float)rate;
    self->rows++;
    self->has_zero |= rate == 0;
    self->has_fraction = self->has_fraction || rate < 0 || rate > floor(rate);
    return true;
}

static bool add_batch(void *context, const sk_csv_batch *batch, sk_error *error)
{
    reading *self = context;
    for (size_t row = 0; row < batch->rows; row++)
        if (!add_row(self, batch->cells + row * batch->width, batch->width > FOLD, error))
            return sk_fail_within(error, "%s:%u", self->file->path, batch->lines[row]);
    return true;
}

static bool read_site(const sk_recordings *self, size_t site, const sk_site_trials *trials,
                      sk_error *error G_GNUC_UNUSED)
{
    const store *kept = self->source;
    const GArray *by_image = kept->sites->pdata[site];
    float *next = trials->rates;
    trials->first[0] = 0;
    for (size_t image = 0; image < self->images->count; image++) {
        const trial_list list = image < by_image->len ? g_array_index(by_image, trial_list, image) : (trial_list){0};
        trials->first[image + 1] = trials->first[image] + list.count;
        for (guint i = 0; i < list.count; i++)
            for (guint bin = 0; bin < kept->bins->len; bin++) {
                const float rate = g_array_index(kept->bins, bin_column, bin).rates[list.repeats[i].trial];
                *next++ = rate == NO_ROW ? NAN : rate;
            }
    }
    return true;
}

static int compare_bins(const void *a, const void *b)
{
    return ((const bin_column *)a)->time_ms < ((const bin_column *)b)->time_ms ? -1 : 1;
}

static void note_alike(const char *path, const char *what, GHashTable *seen, const char *name, bool *noted,
                       GPtrArray *notes)
{
    char *folded = sk_fold_name(name);
    const char *twin = g_hash_table_lookup(seen, folded);
    if (twin && !*noted)
        sk_add_note(notes, "%s: the %s '%s' and '%s' look alike, and are counted as two.", path, what, twin, name);
    *noted |= twin != NULL;
    g_hash_table_insert(seen, folded, (char *)name);
}

static void note_lookalikes(const sk_recordings *recordings, GPtrArray *notes)
{
    const sk_images *images = recordings->images;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool noted[2] = {false, false};
    for (size_t i = 0; i < images->count; i++)
        note_alike(images->origin, "images", seen, images->all[i].name, &noted[0], notes);
    g_hash_table_remove_all(seen);
    for (guint i = 0; i < recordings->sites->texts->len; i++)
        note_alike(images->origin, "sites", seen, recordings->sites->texts->pdata[i], &noted[1], notes);
}

static bool finish(const reading *self, GPtrArray *notes, sk_error *error)
{
    sk_recordings *recordings = self->recordings;
    const store *kept = self->store;
    const size_t absent = kept->trials * kept->bins->len - self->rows;
    if (!self->rows)
        return sk_bad_input(error, "%s has no rows below its header", self->file->path);
    if (absent && !self->has_zero && !self->has_fraction)
        return sk_bad_input(error,
                            "%s has no rate of 0, and its trials lack %zu of their bins. If those had no spikes, "
                            "add rows with 0. If they were not recorded, add rows with an empty rate",
                            self->file->path, absent);
    if (absent)
        sk_add_note(notes, "%s: trials lack %zu of their bins. These count as not recorded, and not as 0.",
                    self->file->path, absent);
    note_lookalikes(recordings, notes);
    g_array_sort(kept->bins, compare_bins);
    for (guint bin = 0; bin < kept->bins->len; bin++)
        g_array_append_val(recordings->times_ms, g_array_index(kept->bins, bin_column, bin).time_ms);
    for (guint site = 0; site < kept->sites->len; site++) {
        const GArray *by_image = kept->sites->pdata[site];
        size_t trials = 0;
        for (guint image = 0; image < by_image->len; image++)
            trials += g_array_index(by_image, trial_list, image).count;
        recordings->most_trials = MAX(recordings->most_trials, trials);
    }
    return true;
}

bool sk_recordings_from_csv(sk_recordings *recordings, int threads, GPtrArray *notes, sk_error *error)
{
    g_autoptr(sk_csv_file) file = sk_csv_open(recordings->images->origin, required, error);
    if (!file)
        return false;
    int columns[COLUMNS] = {[FOLD] = sk_csv_column(file, "fold")};
    const char *image = sk_csv_column(file, required[IMAGE]) < 0 ? sk_image_column(file->path) : required[IMAGE];
    for (int column = 0; required[column]; column++)
        if ((columns[column] = sk_find_column(file, column == IMAGE ? image : required[column])) < 0)
            return sk_bad_input(error,
                                "%s has no column '%s'. Recordings need site, image, category, repetition, "
                                "time_ms and rate",
                                file->path, required[column]);
    file->passing_column = columns[RATE];
    store *kept = recordings->source = g_new(store, 1);
    *kept = (store){g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                    g_array_new(FALSE, FALSE, sizeof(bin_column))};
    g_array_set_clear_func(kept->bins, bin_column_clear);
    recordings->free_source = store_free;
    recordings->read_site = read_site;
    g_autoptr(sk_csv_reader) reader = sk_csv_reader_new(threads);
    g_autoptr(GArray) meanings = g_array_new(FALSE, TRUE, sizeof(meaning));
    reading self = {recordings, kept, file, meanings};
    sk_hash hash;
    return sk_csv_stream(reader, file, columns, COLUMNS - (columns[FOLD] < 0), add_batch, &self, &hash, error) &&
           finish(&self, notes, error);
}

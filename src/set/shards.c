/* Workers draw runs of images straight into slots, while one more thread writes the finished slots in order. */
#include "set/shards.h"

#include <string.h>

#include "base/counts.h"
#include "base/csv.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/safetensors.h"
#include "base/stream.h"

enum { SHARD_BYTES = 256000000, RUN_BYTES = 9000000, SPARE_SLOTS = 3, WINDOWS_PER_SHARD = 2 };

static size_t whole_groups(size_t rows, size_t group)
{
    return rows >= group ? rows - rows % group : MAX(rows, 1);
}

static size_t rows_per_shard(const sk_shard_plan *plan)
{
    return whole_groups(SHARD_BYTES / sk_image_bytes(&plan->shape), plan->group);
}

size_t sk_window_rows(const sk_shard_plan *plan, size_t index)
{
    const size_t per_shard = rows_per_shard(plan), per_window = sk_ceil_div(per_shard, WINDOWS_PER_SHARD);
    const size_t left = MIN(per_shard - (index - plan->first) % per_shard, plan->first + plan->count - index);
    return MIN(per_window, left);
}

/* Free with g_free. */
static char *shard_name(const sk_shard_plan *plan, size_t shard)
{
    return g_strdup_printf("%s%05zu.safetensors", plan->prefix, shard);
}

void sk_shard_cells(GString *csv, const sk_shard_plan *plan, size_t index)
{
    index -= plan->first;
    g_autofree char *name = shard_name(plan, index / rows_per_shard(plan));
    sk_csv_text(csv, name);
    sk_csv_integer(csv, (int64_t)(index % rows_per_shard(plan)));
}

typedef struct {
    bool dealt, resumed;
    uint64_t opening_bytes;
    sk_hash hash;
} shard_state;

/* What is written at one go. */
typedef struct {
    size_t shard, first, count;
    uint64_t offset; /* in the shard's file */
    size_t made;
} run;

/* What one worker makes at one go: a run, or part of one that is a window. */
typedef struct {
    size_t run, first, count;
} task;

typedef struct {
    const sk_shard_plan *plan;
    const sk_image_maker *maker;
    const sk_outdir *outdir;
    size_t image_bytes;
    GArray *runs, *tasks;
    uint8_t *slots;
    size_t slot_count, slot_bytes;
    sk_progress *progress;
    shard_state *shards;
    size_t shard_count;

    GMutex lock; /* guards the runs' `made` and what follows */
    GCond changed;
    size_t runs_written;
    bool stopped;
    sk_error write_error;
} pipeline;

static size_t first_of(const pipeline *self, size_t shard)
{
    return self->plan->first + shard * rows_per_shard(self->plan);
}

static size_t rows_of(const pipeline *self, size_t shard)
{
    return MIN(rows_per_shard(self->plan), self->plan->first + self->plan->count - first_of(self, shard));
}

/* The header and the labels. */
static GString *shard_opening(const pipeline *self, size_t shard)
{
    const sk_image *shape = &self->plan->shape;
    const size_t first = first_of(self, shard), rows = rows_of(self, shard);
    const sk_tensor tensors[] = {
        {"labels", "I64", 1, {rows}},
        {"images", "U8", 4, {rows, shape->height, shape->width, shape->channels}},
    };
    GString *opening = sk_safetensors_header(tensors, G_N_ELEMENTS(tensors));
    for (size_t index = first; index < first + rows; index++) {
        int64_t label = self->maker->label_of(self->maker->context, index);
        g_string_append_len(opening, (const char *)&label, sizeof label);
    }
    return opening;
}

/* What is kept of a finished shard: its hash, the maker's notes, and a hash of both. */
static GString *shard_note(const pipeline *self, size_t shard, sk_hash hash)
{
    const sk_image_maker *maker = self->maker;
    GString *note = g_string_new_len(hash.text, sizeof hash.text);
    if (maker->notes)
        g_string_append_len(note, (char *)maker->notes + first_of(self, shard) * maker->note_bytes,
                            (gssize)(rows_of(self, shard) * maker->note_bytes));
    return g_string_append(note, sk_hash_bytes(note->str, note->len).text);
}

static bool resume_shard(const pipeline *self, size_t shard)
{
    const sk_image_maker *maker = self->maker;
    const size_t note_bytes = rows_of(self, shard) * maker->note_bytes;
    sk_error ignored;
    sk_hash hash;
    size_t size = 0;
    g_autofree char *name = shard_name(self->plan, shard), *note_path = sk_outdir_note_path(self->outdir, name);
    g_autofree char *stored = note_path ? sk_file_read(note_path, G_MAXINT, &size, &ignored) : NULL;
    g_autofree char *path = stored ? sk_outdir_path(self->outdir, name, &ignored) : NULL;
    if (!path || size < sizeof hash + note_bytes || !sk_hash_file(path, &hash, &ignored))
        return false;
    if (maker->notes)
        memcpy((char *)maker->notes + first_of(self, shard) * maker->note_bytes, stored + sizeof hash, note_bytes);
    g_autoptr(GString) expected = shard_note(self, shard, hash);
    self->shards[shard].hash = hash;
    return expected->len == size && memcmp(expected->str, stored, size) == 0;
}

static bool survey_shard(void *context, size_t shard, int worker G_GNUC_UNUSED, sk_error *error G_GNUC_UNUSED)
{
    const pipeline *self = context;
    g_autoptr(GString) opening = shard_opening(self, shard);
    self->shards[shard].opening_bytes = opening->len;
    self->shards[shard].resumed = self->shards[shard].dealt && resume_shard(self, shard);
    return true;
}

static void plan_runs(pipeline *self, int threads)
{
    const sk_shard_plan *plan = self->plan;
    size_t fair_share = MAX(plan->count / (8 * (size_t)threads), plan->group);
    size_t per_task = whole_groups(MIN(RUN_BYTES / self->image_bytes, fair_share), plan->group);
    for (size_t shard = 0; shard < self->shard_count; shard++) {
        const shard_state *state = &self->shards[shard];
        const size_t rows = rows_of(self, shard);
        if (!state->dealt || state->resumed) {
            sk_progress_skip(self->progress, rows);
            continue;
        }
        for (size_t row = 0, count; row < rows; row += count) {
            const size_t first = first_of(self, shard) + row;
            count = plan->order ? sk_window_rows(plan, first) : MIN(per_task, rows - row);
            for (size_t done = 0; done < count; done += per_task)
                g_array_append_vals(self->tasks, &(task){self->runs->len, first + done, MIN(per_task, count - done)},
                                    1);
            g_array_append_vals(self->runs,
                                &(run){shard, first, count, state->opening_bytes + row * self->image_bytes, 0}, 1);
            self->slot_bytes = MAX(self->slot_bytes, sk_stream_room(count * self->image_bytes));
        }
    }
    self->slot_count = MIN(plan->order ? 2 : (size_t)threads + SPARE_SLOTS, self->runs->len);
}

static run *run_at(const pipeline *self, size_t index)
{
    return &g_array_index(self->runs, run, index);
}

static uint8_t *pixels_of(const pipeline *self, size_t index)
{
    return sk_stream_place(self->slots + index % self->slot_count * self->slot_bytes, run_at(self, index)->offset);
}

static bool write_run(pipeline *self, size_t index, sk_stream **stream, sk_error *error)
{
    const run *next = run_at(self, index);
    g_autofree char *name = shard_name(self->plan, next->shard);
    if (!*stream) {
        g_autofree char *path = sk_outdir_path(self->outdir, name, error);
        g_autoptr(GString) opening = shard_opening(self, next->shard);
        size_t rows = rows_of(self, next->shard);
        if (!path || !(*stream = sk_stream_open(path, opening, opening->len + rows * self->image_bytes, error)))
            return false;
    }
    if (!sk_stream_write(*stream, pixels_of(self, index), next->count * self->image_bytes, error))
        return false;
    if (index + 1 < self->runs->len && run_at(self, index + 1)->shard == next->shard)
        return true;
    g_autoptr(sk_stream) full = g_steal_pointer(stream);
    sk_hash *hash = &self->shards[next->shard].hash;
    if (!sk_stream_finish(full, hash, error))
        return false;
    g_autofree char *note_path = sk_outdir_note_path(self->outdir, name);
    g_autoptr(GString) note = shard_note(self, next->shard, *hash);
    return !note_path || sk_file_write(note_path, note->str, note->len, error);
}

static void *write_runs(void *context)
{
    pipeline *self = context;
    g_autoptr(sk_stream) stream = NULL;
    g_mutex_lock(&self->lock);
    while (!self->stopped && self->runs_written < self->runs->len) {
        if (run_at(self, self->runs_written)->made < run_at(self, self->runs_written)->count) {
            g_cond_wait(&self->changed, &self->lock);
            continue;
        }
        g_mutex_unlock(&self->lock);
        bool ok = write_run(self, self->runs_written, &stream, &self->write_error);
        g_mutex_lock(&self->lock);
        self->runs_written += ok;
        self->stopped |= !ok;
        g_cond_broadcast(&self->changed);
    }
    g_mutex_unlock(&self->lock);
    return NULL;
}

/* Adds to what is made of a run, or with NULL stops the work. */
static void announce(pipeline *self, run *progressed, size_t made)
{
    g_mutex_lock(&self->lock);
    if (progressed)
        progressed->made += made;
    self->stopped |= !progressed;
    g_cond_broadcast(&self->changed);
    g_mutex_unlock(&self->lock);
}

/* The wait is timed because an interruption can leave an earlier run unstarted, and wakes nobody. */
static bool await_slot(pipeline *self, size_t index, sk_error *error)
{
    g_mutex_lock(&self->lock);
    while (index >= self->runs_written + self->slot_count && !self->stopped && sk_keep_going(error))
        g_cond_wait_until(&self->changed, &self->lock, g_get_monotonic_time() + G_TIME_SPAN_SECOND / 10);
    bool free = index < self->runs_written + self->slot_count;
    g_mutex_unlock(&self->lock);
    return free;
}

/* A task that is given up for another's failure succeeds, so that the error reported is the real one. */
static bool do_task(void *context, size_t number, int worker, sk_error *error)
{
    pipeline *self = context;
    const task *own = &g_array_index(self->tasks, task, number);
    run *within = run_at(self, own->run);
    if (!await_slot(self, own->run, error))
        return sk_keep_going(error);
    for (size_t i = own->first; i < own->first + own->count; i++) {
        const size_t index = self->plan->order ? self->plan->order[i] : i;
        uint8_t *pixels = pixels_of(self, own->run) + (index - within->first) * self->image_bytes;
        if (!sk_keep_going(error) || !self->maker->make(self->maker->context, index, worker, pixels, error)) {
            announce(self, NULL, 0);
            return false;
        }
    }
    announce(self, within, own->count);
    sk_progress_add(self->progress, own->count);
    return true;
}

bool sk_write_shards(const sk_shard_plan *plan, const sk_image_maker *maker, int threads, sk_outdir *outdir,
                     sk_manifest *manifest, sk_error *error)
{
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(run)), tasks = g_array_new(FALSE, FALSE, sizeof(task));
    g_autoptr(sk_progress) progress = sk_progress_start(maker->label, plan->count);
    const size_t shard_count = sk_ceil_div(plan->count, rows_per_shard(plan));
    g_autofree shard_state *shards = g_new0(shard_state, shard_count);
    for (size_t shard = 0; shard < shard_count; shard++)
        shards[shard].dealt = sk_outdir_deal(outdir);
    pipeline self = {plan,
                     maker,
                     outdir,
                     sk_image_bytes(&plan->shape),
                     runs,
                     tasks,
                     .progress = progress,
                     .shards = shards,
                     .shard_count = shard_count};
    if (!sk_parallel_for(NULL, shard_count, threads, survey_shard, &self, error))
        return false;
    plan_runs(&self, threads);
    g_autofree uint8_t *slots = self.slots = sk_alloc(self.slot_count, self.slot_bytes, error);
    if (!slots)
        return false;
    g_mutex_init(&self.lock);
    g_cond_init(&self.changed);
    GThread *writer = g_thread_new("writer", write_runs, &self);
    bool ok = sk_parallel_for(NULL, tasks->len, threads, do_task, &self, error);
    if (!ok)
        announce(&self, NULL, 0);
    g_thread_join(writer);
    g_cond_clear(&self.changed);
    g_mutex_clear(&self.lock);
    if (ok && self.runs_written < runs->len) {
        *error = self.write_error;
        ok = false;
    }
    for (size_t shard = 0; ok && !sk_outdir_is_part(outdir) && shard < shard_count; shard++) {
        g_autofree char *name = shard_name(plan, shard);
        sk_manifest_add(manifest, name, shards[shard].opening_bytes + rows_of(&self, shard) * self.image_bytes,
                        shards[shard].hash);
    }
    return ok;
}

/* A part leaves a note on each batch of scenes that it measures, and measures none that has one. No part waits for
   another: each starts at its own place, so those that run together seldom meet. */
#include "set/ranking.h"

#include <string.h>

#include "base/counts.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/parallel.h"

enum { NOTED_SCENES = 8 };

typedef struct {
    sk_contrast contrasts[NOTED_SCENES];
    sk_hash hash;
} note;

typedef struct {
    sk_scenes *scenes;
    const sk_outdir *outdir; /* NULL unless the work is shared */
    size_t per_batch, batches, first_batch;
    sk_contrast_meter *meters[SK_MAX_THREADS];
} ranking;

static sk_hash hash_of(const note *own)
{
    return sk_hash_bytes(own->contrasts, sizeof own->contrasts);
}

static bool read_note(const char *path, note *own)
{
    size_t size = 0;
    g_autofree note *stored = (note *)sk_file_read(path, sizeof *stored, &size, &(sk_error){0});
    const bool sound =
        stored && size == sizeof *stored && !memcmp(hash_of(stored).text, stored->hash.text, sizeof stored->hash.text);
    if (sound)
        *own = *stored;
    return sound;
}

static bool measure_batch(void *context, size_t index, int worker, sk_error *error)
{
    ranking *job = context;
    const size_t first = (job->first_batch + index) % job->batches * job->per_batch;
    g_autofree char *name = g_strdup_printf("scenes %zu", first);
    g_autofree char *path = job->outdir ? sk_outdir_note_path(job->outdir, name) : NULL;
    note own = {0};
    const bool is_noted = path && read_note(path, &own);
    for (size_t i = 0; i < job->per_batch && first + i < job->scenes->count; i++) {
        sk_scene *scene = &job->scenes->all[first + i];
        if (is_noted)
            scene->contrast = own.contrasts[i];
        else if (!sk_scene_measure(job->scenes, scene, &job->meters[worker], error))
            return false;
        own.contrasts[i] = scene->contrast;
    }
    own.hash = hash_of(&own);
    return !path || is_noted || sk_file_write(path, &own, sizeof own, error);
}

bool sk_rank_scenes(sk_scenes *scenes, const sk_outdir *outdir, sk_part part, int threads, sk_error *error)
{
    ranking job = {scenes, part.count > 1 ? outdir : NULL, part.count > 1 ? NOTED_SCENES : 1};
    job.batches = sk_ceil_div(scenes->count, job.per_batch);
    job.first_batch = job.batches * (size_t)part.index / (size_t)MAX(part.count, 1);
    const bool ok = sk_parallel_for("Ranking scenes", job.batches, threads, measure_batch, &job, error);
    for (int worker = 0; worker < threads; worker++)
        g_clear_pointer(&job.meters[worker], sk_contrast_meter_free);
    if (ok)
        sk_scenes_rank(scenes);
    return ok;
}

#include <sys/statvfs.h>

#include "base/csv.h"
#include "base/parallel.h"
#include "set/contents.h"
#include "set/fingerprint.h"

typedef struct {
    sk_studio *studio;
    const sk_draft *draft;
} masking;

static bool make_mask(void *context, size_t index, sk_stimulus *mask, int worker, uint8_t *pixels, sk_error *error)
{
    const masking *job = context;
    return job->draft->set.own_masks
               ? sk_studio_own_mask(job->studio, index, g_array_index(job->draft->stimuli, sk_stimulus, index), worker,
                                    mask, pixels, error)
               : sk_studio_mask(job->studio, worker, index, mask, pixels, error);
}

static bool make_opacity(void *studio, size_t index, int worker, uint8_t *pixels, sk_error *error)
{
    return sk_studio_opacity(studio, worker, index, pixels, error);
}

static int64_t category_of_object(const void *studio, size_t index)
{
    return (int64_t)sk_objects_at(((const sk_studio *)studio)->objects, index)->category;
}

static bool write_opacities(sk_draft *draft, sk_studio *studio, sk_error *error)
{
    draft->opacity_shards =
        (sk_shard_plan){"objects/", {studio->shape.width, studio->shape.height, 1}, 0, draft->objects->len, 1};
    sk_image_maker maker = {"Writing opacities", make_opacity, category_of_object, studio};
    return sk_write_shards(&draft->opacity_shards, &maker, studio->threads, draft->outdir, draft->manifest, error);
}

static bool write_ranking(sk_draft *draft, const sk_scenes *scenes, sk_error *error)
{
    g_autoptr(GString) csv = g_string_new("scene,ce,sc,score,level\n");
    for (size_t i = 0; i < scenes->count; i++) {
        const sk_scene *scene = scenes->ranked[i];
        sk_csv_text(csv, scene->credit.source);
        sk_csv_number(csv, scene->contrast.energy, 7);
        sk_csv_number(csv, scene->contrast.coherence, 7);
        sk_csv_number(csv, scene->score, 7);
        sk_csv_text(csv, scene->level);
        sk_csv_end_row(csv);
    }
    return sk_manifest_write(draft->manifest, draft->outdir, "scenes.csv", csv, error);
}

static uint64_t expected_bytes(const sk_draft *draft)
{
    const uint64_t area = (uint64_t)draft->set.width * (uint64_t)draft->set.height, table_bytes_per_image = 400;
    return (draft->stimuli->len + draft->set.mask_count) *
               (area * (uint64_t)draft->set.channels + table_bytes_per_image) +
           draft->objects->len * (area + table_bytes_per_image);
}

/* An earlier set at `folder` stays until the new one is whole, so its space does not count. */
static bool check_room(const char *folder, uint64_t bytes, sk_error *error)
{
    g_autofree char *existing = g_canonicalize_filename(folder, NULL);
    struct statvfs disk;
    while (statvfs(existing, &disk)) {
        g_autofree char *missing = existing;
        existing = g_path_get_dirname(missing);
        if (g_str_equal(existing, missing))
            return sk_fail_errno(error, "find the free space at", folder);
    }
    double available = (double)disk.f_bavail * (double)disk.f_frsize;
    return !disk.f_blocks || (double)bytes <= available ||
           sk_fail(error,
                   "the set needs %.0f MB, and the disk of %s has %.0f MB free. Free some space, write to another "
                   "disk, or lower "
                   "output.size",
                   (double)bytes / 1e6, folder, available / 1e6);
}

static bool is_up_to_date(const sk_outdir *outdir, const char *fingerprint, const sk_build_options *options)
{
    sk_error ignored;
    sk_set *set = sk_outdir_matches(outdir, fingerprint) ? sk_set_open(options->folder, &ignored) : NULL;
    bool whole = set && sk_set_verify(set, options->threads, &ignored);
    sk_set_close(set);
    return whole;
}

static bool write_shards(sk_draft *draft, sk_studio *studio, sk_error *error)
{
    const sk_recipe *recipe = studio->recipe;
    return sk_draft_write_stimuli(draft, sk_stimuli_per_object(recipe), sk_studio_stimulus, studio, studio->threads,
                                  error) &&
           write_opacities(draft, studio, error) &&
           (!draft->set.mask_count ||
            sk_draft_write_masks(draft, make_mask, &(masking){studio, draft}, studio->threads, error));
}

static bool write_part(sk_draft *draft, sk_studio *studio, const sk_build_options *options, sk_part part,
                       const char *fingerprint, sk_error *error)
{
    g_autoptr(GString) others = g_string_new(NULL);
    if (!write_shards(draft, studio, error) || !sk_outdir_finish_part(draft->outdir, fingerprint, others, error))
        return false;
    if (others->len && options->log)
        fprintf(options->log, "Part %d/%d is done. %s waits for part %s; run again any that was lost.\n", part.index,
                part.count, options->folder, others->str);
    return true;
}

static bool write_set(sk_draft *draft, sk_studio *studio, const sk_build_options *options, sk_part part, bool *whole,
                      sk_error *error)
{
    const sk_recipe *recipe = studio->recipe;
    sk_hash fingerprint;
    if (!sk_fingerprint(studio, &fingerprint, error))
        return false;
    if (is_up_to_date(draft->outdir, fingerprint.text, options)) {
        if (options->log)
            fprintf(options->log, "Nothing has changed since %s was built, so it is kept.\n", options->folder);
        sk_outdir_accept(draft->outdir, fingerprint.text);
        *whole = true;
        return true;
    }
    if (!sk_outdir_start(draft->outdir, fingerprint.text, error))
        return false;
    const uint64_t resumed = sk_outdir_resumed_bytes(draft->outdir),
                   bytes = expected_bytes(draft) / (uint64_t)MAX(part.count, 1);
    if (resumed && options->log)
        fprintf(options->log, "Resuming after %.0f MB.\n", (double)resumed / 1e6);
    if (!check_room(options->folder, bytes - MIN(resumed, bytes), error) ||
        !sk_studio_prepare(studio, draft->stimuli, draft->outdir, part, error))
        return false;
    if (recipe->scene_levels && studio->scenes->per_level < 3 && options->log)
        fprintf(options->log,
                "Each level of clutter draws on only %zu of the %zu scenes, so its effect may be theirs alone.\n",
                studio->scenes->per_level, studio->scenes->count);

    if (sk_outdir_is_part(draft->outdir) && !write_part(draft, studio, options, part, fingerprint.text, error))
        return false;
    *whole = !sk_outdir_is_part(draft->outdir);
    return !*whole || (write_shards(draft, studio, error) &&
                       (!recipe->scene_levels || write_ranking(draft, studio->scenes, error)) &&
                       sk_draft_commit(draft, sk_studio_describe, studio, error));
}

bool sk_build_part(const sk_recipe *recipe, const sk_build_options *options, sk_part part, bool *whole, sk_error *error)
{
    sk_outdir *outdir = sk_outdir_claim_part(options->folder, "set", part.count > 1 ? part : (sk_part){0}, error);
    g_autoptr(sk_draft) draft = outdir ? sk_draft_new(outdir) : NULL;
    g_autoptr(sk_studio) studio = draft ? sk_studio_open(recipe, true, options->threads, options->log, error) : NULL;
    if (!studio || !sk_list_contents(studio, draft, error))
        return false;
    if (write_set(draft, studio, options, part, whole, error))
        return true;
    /* Mending bad input changes the set, so only after other failures can its shards be used again. */
    const char *kept = error->status == SK_FAILURE ? sk_outdir_keep(outdir) : NULL;
    if (kept && options->log)
        fprintf(options->log, "The finished shards are kept in %s, and the same command resumes from them.\n", kept);
    return false;
}

bool sk_build(const sk_recipe *recipe, const sk_build_options *options, sk_error *error)
{
    return sk_build_part(recipe, options, (sk_part){0}, &(bool){false}, error);
}

bool sk_build_dry_run(const sk_recipe *recipe, const sk_build_options *options, sk_plan_reader *reader, sk_error *error)
{
    g_autoptr(sk_draft) draft = sk_draft_new(NULL);
    g_autoptr(sk_studio) studio = sk_studio_open(recipe, false, options->threads, options->log, error);
    if (!studio || !sk_list_contents(studio, draft, error))
        return false;
    sk_set plan = draft->set;
    plan.path = options->folder ? options->folder : plan.name;
    plan.objects = (const sk_set_object *)draft->objects->data;
    plan.object_count = draft->objects->len;
    plan.stimuli = (const sk_stimulus *)draft->stimuli->data;
    plan.stimulus_count = draft->stimuli->len;
    plan.bytes = expected_bytes(draft);
    reader(&plan);
    return !options->folder || check_room(options->folder, plan.bytes, error);
}

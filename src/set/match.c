#include "set/match.h"

#include "base/parallel.h"
#include "image/moments.h"
#include "recipe/values.h"
#include "set/matcher.h"
#include "set/read.h"

enum { BYTES_PER_PIXEL = 20 }; /* that a thread needs at most */

typedef struct {
    const sk_set *set;
    sk_matcher *matcher;
    sk_stimulus *made;
    sk_shard_plan plan;
    sk_outdir *outdir;
    sk_manifest *manifest;
} matching;

static bool read_stimulus(void *set, size_t index, sk_stimulus *stimulus G_GNUC_UNUSED, int worker G_GNUC_UNUSED,
                          uint8_t *pixels, sk_error *error)
{
    return sk_set_read(set, index, pixels, error);
}

static bool make_stimulus(void *context, size_t index, int worker, uint8_t *pixels, sk_error *error)
{
    const matching *job = context;
    sk_stimulus *made = &job->made[index];
    *made = job->set->stimuli[index];
    if (!sk_matcher_make(job->matcher, index, made, worker, pixels, error))
        return false;
    const sk_moments moments =
        sk_image_moments(&(sk_image){job->set->width, job->set->height, job->set->channels, pixels});
    made->mean = moments.mean;
    made->sd = moments.sd;
    return true;
}

static int64_t label_of(const void *job, size_t index)
{
    return (int64_t)((const matching *)job)->set->stimuli[index].category;
}

static bool write_table(const matching *job, sk_error *error)
{
    const sk_table *table = sk_set_stimulus_table(job->set);
    g_autoptr(GString) csv = g_string_new(NULL);
    for (size_t column = 0; column < table->columns; column++)
        sk_csv_text(csv, table->header[column]);
    sk_csv_end_row(csv);
    for (size_t row = 0; row < table->rows; row++) {
        for (size_t column = 0; column < table->columns; column++) {
            const char *name = table->header[column];
            if (g_str_equal(name, "shard"))
                sk_shard_cells(csv, &job->plan, row); /* and `row`, which follows it */
            else if (g_str_equal(name, "mean") || g_str_equal(name, "sd"))
                sk_csv_number(csv, g_str_equal(name, "sd") ? job->made[row].sd : job->made[row].mean, 8);
            else if (g_str_equal(name, "clipped"))
                sk_csv_number(csv, job->made[row].clipped, 6);
            else if (!g_str_equal(name, "row"))
                sk_csv_text(csv, sk_table_cell(table, row, (int)column));
        }
        sk_csv_end_row(csv);
    }
    return sk_manifest_write(job->manifest, job->outdir, "stimuli.csv", csv, error);
}

static bool copy_other_files(const matching *job, const sk_manifest *listed, sk_error *error)
{
    for (guint i = 0; i < listed->records->len; i++) {
        const sk_file_record *record = listed->records->pdata[i];
        if (g_str_has_prefix(record->name, job->plan.prefix) || g_str_equal(record->name, "stimuli.csv"))
            continue;
        GString content = {0};
        g_autofree char *bytes = content.str =
            sk_manifest_read(listed, job->set->path, record->name, &content.len, error);
        if (!bytes || !sk_manifest_write(job->manifest, job->outdir, record->name, &content, error))
            return false;
    }
    return true;
}

/* `matched` lists what was done to the set since it was made. */
static bool write_index(const matching *job, const sk_json *old, const sk_match_settings *settings, uint64_t seed,
                        sk_error *error)
{
    static const char *const rewritten[] = {"kind", "format_version", "stimkiln_version", "name", "matched", "files",
                                            NULL};
    const sk_json *earlier = sk_json_get(old, "matched", yajl_t_array);
    g_autofree char *name = g_strconcat(job->set->name, ", matched", NULL);
    g_autoptr(sk_json_writer) index = sk_index_begin("set", SK_SET_FORMAT);
    sk_json_text(index, "name", earlier ? job->set->name : name);
    for (size_t i = 0; i < old->u.object.len; i++)
        if (!g_strv_contains(rewritten, old->u.object.keys[i]))
            sk_json_copy(index, old->u.object.keys[i], old->u.object.values[i]);
    sk_json_open_array(index, "matched");
    for (size_t i = 0; earlier && i < earlier->u.array.len; i++)
        sk_json_copy(index, NULL, earlier->u.array.values[i]);
    sk_json_open_object(index, NULL);
    sk_json_text(index, "set_hash", job->set->hash);
    sk_json_integer(index, "seed", (int64_t)seed);
    sk_write_values(index, "match", sk_match_params, settings, NULL, NULL);
    sk_json_close_object(index);
    sk_json_close_array(index);
    return sk_index_commit(index, "set", job->manifest, job->outdir, error);
}

bool sk_set_match(const sk_set *set, const sk_match_settings *settings, uint64_t seed, const char *folder, int threads,
                  sk_error *error)
{
    const sk_image shape = {set->width, set->height, set->channels};
    const size_t count = set->stimulus_count;
    threads = sk_threads_within_memory(threads, (size_t)set->width * (size_t)set->height * BYTES_PER_PIXEL);
    g_autoptr(sk_outdir) outdir =
        sk_set_check_elsewhere(set, folder, error) ? sk_outdir_begin(folder, "set", error) : NULL;
    g_autoptr(sk_manifest) manifest = sk_manifest_new();
    g_autofree sk_stimulus *made = outdir ? sk_alloc(count, sizeof *made, error) : NULL;
    if (!made || !sk_set_verify(set, threads, error))
        return false;
    g_autoptr(sk_matcher) matcher = sk_matcher_new(
        (sk_match_request){settings, shape, set->stimuli, count, 1, read_stimulus, (void *)set, seed, threads, true},
        error);
    matching job = {set, matcher, made, {"shards/", shape, 0, count, 1}, outdir, manifest};
    return matcher &&
           sk_write_shards(&job.plan, &(sk_image_maker){"Writing", make_stimulus, label_of, &job}, threads, outdir,
                           manifest, error) &&
           write_table(&job, error) && copy_other_files(&job, sk_set_manifest(set), error) &&
           write_index(&job, sk_set_index(set), settings, seed, error);
}

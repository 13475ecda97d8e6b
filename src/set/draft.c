#include "set/draft.h"

#include <fftw3.h>
#include <math.h>

#include "base/csv.h"
#include "base/isa.h"
#include "base/text.h"
#include "image/codec.h"
#include "image/moments.h"

sk_draft *sk_draft_begin(const char *folder, sk_error *error)
{
    sk_outdir *outdir = sk_outdir_begin(folder, "set", error);
    if (!outdir)
        return NULL;
    sk_draft *draft = g_new(sk_draft, 1);
    *draft = (sk_draft){.set.control = -1,
                        .objects = g_array_new(FALSE, FALSE, sizeof(sk_set_object)),
                        .stimuli = g_array_new(FALSE, FALSE, sizeof(sk_stimulus)),
                        .strings = g_string_chunk_new(1 << 16),
                        .stimulus_ids = g_hash_table_new(g_str_hash, g_str_equal),
                        .outdir = outdir,
                        .manifest = sk_manifest_new()};
    return draft;
}

void sk_draft_free(sk_draft *draft)
{
    g_array_unref(draft->objects);
    g_array_unref(draft->stimuli);
    g_hash_table_unref(draft->stimulus_ids);
    g_string_chunk_free(draft->strings);
    sk_manifest_free(draft->manifest);
    sk_outdir_free(draft->outdir);
    g_free(draft);
}

const char *sk_draft_keep(sk_draft *draft, const char *text)
{
    return g_string_chunk_insert(draft->strings, text);
}

static sk_set_object *object_at(const sk_draft *draft, size_t index)
{
    return &g_array_index(draft->objects, sk_set_object, index);
}

static sk_stimulus *stimulus_at(const sk_draft *draft, size_t index)
{
    return &g_array_index(draft->stimuli, sk_stimulus, index);
}

/* `taken` holds, for each ID, the last number that was put after it. */
const char *sk_draft_unique_id(sk_draft *draft, GHashTable *taken, const char *wanted)
{
    const char *first_choice = sk_draft_keep(draft, wanted), *id = first_choice;
    for (ptrdiff_t number = sk_look_up(taken, wanted); g_hash_table_contains(taken, id);) {
        g_autofree char *numbered = g_strdup_printf("%s_%td", wanted, ++number);
        id = sk_draft_keep(draft, numbered);
        sk_index_name(taken, first_choice, (size_t)number);
    }
    sk_index_name(taken, id, 1);
    return id;
}

void sk_draft_add_stimulus(sk_draft *draft, size_t object, size_t condition)
{
    g_autofree char *condition_id = sk_make_id(draft->set.conditions[condition]);
    g_autofree char *id = g_strconcat(object_at(draft, object)->id, "__", condition_id, NULL);
    sk_stimulus stimulus = {sk_draft_unique_id(draft, draft->stimulus_ids, id),
                            object,
                            object_at(draft, object)->category,
                            condition,
                            .hidden = NAN,
                            .clipped = NAN};
    g_array_append_val(draft->stimuli, stimulus);
}

void sk_stimulus_measure(sk_stimulus *stimulus, const sk_image *image)
{
    sk_moments moments = sk_image_moments(image);
    stimulus->mean = moments.mean;
    stimulus->sd = moments.sd;
}

void sk_measure_cells(GString *csv, const sk_stimulus *stimulus)
{
    sk_csv_number(csv, stimulus->mean, 8);
    sk_csv_number(csv, stimulus->sd, 8);
    sk_csv_number(csv, stimulus->clipped, 6);
    sk_csv_text(csv, stimulus->scene);
}

typedef struct {
    sk_draft *draft;
    sk_stimulus_maker *make;
    void *context;
    size_t *portraits; /* for each object, the stimulus whose pixels stand for it */
    sk_hash *hashes;
} making;

static bool make_and_measure(void *context, size_t index, int worker, uint8_t *pixels, sk_error *error)
{
    const making *job = context;
    sk_stimulus *stimulus = stimulus_at(job->draft, index);
    sk_image image = job->draft->stimulus_shards.shape;
    image.pixels = pixels;
    if (!job->make(job->context, index, stimulus, worker, pixels, error))
        return false;
    sk_stimulus_measure(stimulus, &image);
    if (job->portraits[stimulus->object] == index)
        job->hashes[stimulus->object] = sk_hash_bytes(pixels, sk_image_bytes(&image));
    return true;
}

static int64_t category_of(const void *context, size_t index)
{
    return (int64_t)stimulus_at(((const making *)context)->draft, index)->category;
}

bool sk_draft_write_stimuli(sk_draft *draft, size_t group, sk_stimulus_maker *make, void *context, int threads,
                            sk_error *error)
{
    const sk_set *set = &draft->set;
    g_autofree size_t *portraits = g_new(size_t, draft->objects->len);
    g_autofree sk_hash *hashes = g_new(sk_hash, draft->objects->len);
    /* The first control, or else the first of any condition. */
    for (int only_control = 0; only_control <= 1; only_control++)
        for (size_t i = draft->stimuli->len; i-- > 0;)
            if (!only_control || stimulus_at(draft, i)->condition == (size_t)set->control)
                portraits[stimulus_at(draft, i)->object] = i;
    draft->stimulus_shards =
        (sk_shard_plan){"shards", {set->width, set->height, set->channels}, draft->stimuli->len, group};
    making job = {draft, make, context, portraits, hashes};
    sk_image_maker maker = {"Making stimuli", make_and_measure, category_of, &job};
    if (!sk_write_shards(&draft->stimulus_shards, &maker, threads, draft->outdir, draft->manifest, error))
        return false;
    for (guint i = 0; i < draft->objects->len; i++) {
        sk_set_object *object = object_at(draft, i);
        object->pixel_hash = sk_draft_keep(draft, hashes[i].text);
        object->source_hash = object->source_hash ? object->source_hash : object->pixel_hash;
    }
    return true;
}

static GString *stimulus_table(const sk_draft *draft)
{
    GString *csv =
        g_string_new("id,object,category,condition,shard,row,hidden," SK_MEASURE_COLUMNS ",split,background,colour\n");
    for (guint i = 0; i < draft->stimuli->len; i++) {
        const sk_stimulus *stimulus = stimulus_at(draft, i);
        sk_csv_text(csv, stimulus->id);
        sk_csv_text(csv, object_at(draft, stimulus->object)->id);
        sk_csv_text(csv, draft->set.categories[stimulus->category]);
        sk_csv_text(csv, draft->set.conditions[stimulus->condition]);
        sk_shard_cells(csv, &draft->stimulus_shards, i);
        sk_csv_number(csv, stimulus->hidden, 8);
        sk_measure_cells(csv, stimulus);
        sk_csv_text(csv, stimulus->split);
        sk_csv_text(csv, stimulus->background);
        sk_csv_text(csv, stimulus->colour);
        sk_csv_end_row(csv);
    }
    return csv;
}

static GString *object_table(const sk_draft *draft)
{
    GString *csv =
        g_string_new("object,category,source,source_id,source_area,licence,shard,row,source_hash,pixel_hash\n");
    for (guint i = 0; i < draft->objects->len; i++) {
        const sk_set_object *object = object_at(draft, i);
        sk_csv_text(csv, object->id);
        sk_csv_text(csv, draft->set.categories[object->category]);
        sk_csv_text(csv, object->source);
        sk_csv_text(csv, object->source_id);
        sk_csv_number(csv, object->source_area, 15);
        sk_csv_text(csv, object->licence);
        if (draft->opacity_shards.count)
            sk_shard_cells(csv, &draft->opacity_shards, i);
        else
            g_string_append(csv, ",,");
        sk_csv_text(csv, object->source_hash);
        sk_csv_text(csv, object->pixel_hash);
        sk_csv_end_row(csv);
    }
    return csv;
}

bool sk_draft_commit(sk_draft *draft, void (*describe)(sk_json_writer *, const void *), const void *context,
                     sk_error *error)
{
    const sk_set *set = &draft->set;
    g_autoptr(GString) stimuli = stimulus_table(draft);
    g_autoptr(GString) objects = object_table(draft);
    g_autoptr(sk_json_writer) index = sk_index_begin("set", SK_SET_FORMAT);
    sk_json_open_object(index, "libraries");
    sk_json_text(index, "fftw", fftwf_version);
    sk_json_text(index, "libjpeg-turbo", sk_jpeg_version());
    sk_json_text(index, "libpng", sk_png_version());
    sk_json_close_object(index);
    sk_json_text(index, "instruction_set", sk_isa_name(sk_isa_current()));
    sk_json_text(index, "name", set->name);
    sk_json_integer(index, "width", set->width);
    sk_json_integer(index, "height", set->height);
    sk_json_integer(index, "channels", set->channels);
    sk_json_integer(index, "stimuli", draft->stimuli->len);
    sk_json_integer(index, "masks", (int64_t)set->mask_count);
    sk_json_texts(index, "categories", set->categories, set->category_count);
    sk_json_texts(index, "conditions", set->conditions, set->condition_count);
    sk_json_text(index, "control", set->control < 0 ? NULL : set->conditions[set->control]);
    sk_json_text(index, "identity_problem", set->identity_problem);
    if (describe)
        describe(index, context);
    return sk_manifest_write(draft->manifest, draft->outdir, "stimuli.csv", stimuli, error) &&
           sk_manifest_write(draft->manifest, draft->outdir, "objects.csv", objects, error) &&
           sk_index_commit(index, "set", draft->manifest, draft->outdir, error);
}

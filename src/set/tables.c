#include "set/tables.h"

#include "base/csv.h"
#include "base/text.h"

static const sk_set_object *object_of(const sk_draft *draft, const sk_stimulus *stimulus)
{
    return &g_array_index(draft->objects, sk_set_object, stimulus->object);
}

static void text_cells(GString *csv, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sk_csv_text(csv, texts[i]);
}

#define TEXT_CELLS(csv, ...)                                                                                           \
    text_cells(csv, (const char *[]){__VA_ARGS__}, G_N_ELEMENTS(((const char *[]){__VA_ARGS__})))

static void measure_cells(GString *csv, const sk_stimulus *stimulus)
{
    sk_csv_number(csv, stimulus->mean, 8);
    sk_csv_number(csv, stimulus->sd, 8);
    sk_csv_number(csv, stimulus->clipped, 6);
    sk_csv_text(csv, stimulus->scene);
}

static bool has_occluder(const sk_stimulus *stimulus)
{
    return stimulus->occluder && *stimulus->occluder;
}

/* The occluder and each value have a column only if some stimulus has one. */
static void stimulus_rows(const sk_draft *draft, GString *csv)
{
    uint32_t known = 0;
    bool occluded = false;
    for (guint i = 0; i < draft->stimuli->len; i++) {
        known |= g_array_index(draft->stimuli, sk_stimulus, i).values.known;
        occluded |= has_occluder(&g_array_index(draft->stimuli, sk_stimulus, i));
    }
    g_string_append(csv,
                    "id,object,category,condition,shard,row,hidden,mean,sd,clipped,scene,split,background,colour,");
    for (sk_value which = 0; which < SK_VALUE_COUNT; which++)
        if (known >> which & 1)
            sk_csv_text(csv, sk_value_names[which]);
    if (occluded)
        sk_csv_text(csv, "occluder");
    sk_csv_end_row(csv);
    for (guint i = 0; i < draft->stimuli->len; i++) {
        const sk_stimulus *stimulus = &g_array_index(draft->stimuli, sk_stimulus, i);
        TEXT_CELLS(csv, stimulus->id, object_of(draft, stimulus)->id, draft->set.categories[stimulus->category],
                   draft->set.conditions[stimulus->condition]);
        sk_shard_cells(csv, &draft->stimulus_shards[i >= draft->stimulus_shards[0].count], i);
        sk_csv_number(csv, stimulus->hidden, 8);
        measure_cells(csv, stimulus);
        TEXT_CELLS(csv, stimulus->split, stimulus->background, stimulus->colour);
        for (sk_value which = 0; which < SK_VALUE_COUNT; which++)
            if (known >> which & 1)
                sk_csv_number(csv, sk_value_get(&stimulus->values, which), 6);
        if (occluded)
            sk_csv_text(csv, stimulus->occluder);
        sk_csv_end_row(csv);
    }
}

static void object_rows(const sk_draft *draft, GString *csv)
{
    g_string_append(
        csv, "object,category,source,source_id,source_area,licence,shard,row,source_hash,pixel_hash,file_hash\n");
    for (guint i = 0; i < draft->objects->len; i++) {
        const sk_set_object *object = &g_array_index(draft->objects, sk_set_object, i);
        TEXT_CELLS(csv, object->id, draft->set.categories[object->category], object->source, object->source_id);
        sk_csv_number(csv, object->source_area, 15);
        sk_csv_text(csv, object->licence);
        if (draft->opacity_shards.count)
            sk_shard_cells(csv, &draft->opacity_shards, i);
        else
            TEXT_CELLS(csv, NULL, NULL);
        TEXT_CELLS(csv, object->source_hash, object->pixel_hash, object->file_hash);
        sk_csv_end_row(csv);
    }
}

static void mask_rows(const sk_draft *draft, GString *csv)
{
    g_string_append(csv, "id,shard,row,mean,sd,clipped,scene,stimulus\n");
    for (guint i = 0; i < draft->masks->len; i++) {
        const sk_stimulus *mask = &g_array_index(draft->masks, sk_stimulus, i);
        sk_csv_text(csv, mask->id);
        sk_shard_cells(csv, &draft->mask_shards, i);
        measure_cells(csv, mask);
        sk_csv_text(csv, draft->set.own_masks ? g_array_index(draft->stimuli, sk_stimulus, i).id : NULL);
        sk_csv_end_row(csv);
    }
}

static void credit_row(const char *id, const char *role, const sk_set_object *object, GString *csv)
{
    TEXT_CELLS(csv, id, role, object->source, object->source_id, object->licence, object->licence_url, object->url);
    sk_csv_end_row(csv);
}

static void scene_row(const sk_draft *draft, const char *id, const sk_stimulus *stimulus, GString *csv)
{
    if (!stimulus->scene)
        return;
    const sk_credit *scene = &g_array_index(draft->scenes, sk_credit, sk_look_up(draft->scene_index, stimulus->scene));
    TEXT_CELLS(csv, id, "scene", scene->source, NULL, scene->licence, scene->licence_url, scene->url);
    sk_csv_end_row(csv);
}

/* Credits all that is in a stimulus to the image called `id`. */
static void credit_rows(const sk_draft *draft, const char *id, const sk_stimulus *stimulus, GString *csv)
{
    const ptrdiff_t occluder = has_occluder(stimulus) ? sk_look_up(draft->occluder_index, stimulus->occluder) : -1;
    credit_row(id, "object", object_of(draft, stimulus), csv);
    scene_row(draft, id, stimulus, csv);
    if (occluder >= 0)
        credit_row(id, "occluder", &g_array_index(draft->occluders, sk_set_object, occluder), csv);
}

static void attribution_rows(const sk_draft *draft, GString *csv)
{
    const sk_stimulus *stimuli = (const sk_stimulus *)draft->stimuli->data;
    const sk_stimulus *masks = (const sk_stimulus *)draft->masks->data;
    g_string_append(csv, "stimulus,role,source,source_id,licence,licence_url,url\n");
    for (guint i = 0; i < draft->stimuli->len; i++)
        credit_rows(draft, stimuli[i].id, &stimuli[i], csv);
    for (guint i = 0; i < draft->masks->len; i++)
        if (draft->set.own_masks)
            credit_rows(draft, masks[i].id, &stimuli[i], csv);
        else
            scene_row(draft, masks[i].id, &masks[i], csv);
}

static bool write_table(sk_draft *draft, const char *name, void (*rows)(const sk_draft *, GString *), sk_error *error)
{
    g_autoptr(GString) csv = g_string_new(NULL);
    rows(draft, csv);
    return sk_manifest_write(draft->manifest, draft->outdir, name, csv, error);
}

bool sk_write_tables(sk_draft *draft, sk_error *error)
{
    return write_table(draft, "stimuli.csv", stimulus_rows, error) &&
           write_table(draft, "objects.csv", object_rows, error) &&
           write_table(draft, "attribution.csv", attribution_rows, error) &&
           (!draft->masks->len || write_table(draft, "masks.csv", mask_rows, error));
}

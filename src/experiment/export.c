/* A set and an `experiment` block to a folder of images and lists. */
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "experiment/kit.h"
#include "set/read.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_tree, sk_tree_free)

static const sk_yaml *recipe_of(sk_tree *tree, const sk_set *set, sk_error *error)
{
    const char *path = sk_tree_keep(tree, g_build_filename(set->path, "set.json", NULL));
    const sk_json *recipe = sk_json_get(sk_set_index(set), "recipe", yajl_t_object);
    if (!recipe)
        return sk_yaml_new(tree, SK_YAML_MAP, path, path);
    g_autoptr(sk_json_writer) json = sk_json_writer_new(true);
    sk_json_copy(json, NULL, recipe);
    return sk_tree_parse(tree, sk_json_written(json)->str, path,
                         sk_tree_keep(tree, g_strconcat(path, ", recipe", NULL)), error);
}

static double canvas_value(const sk_yaml *recipe, const char *key, double if_packed)
{
    const sk_yaml *node = sk_yaml_child(sk_yaml_child(recipe, "canvas"), key);
    double value = 0;
    return node && sk_parse_number(node->text, &value) ? value : if_packed;
}

static sk_experiment *read_settings(sk_tree *tree, const sk_yaml *recipe, const sk_experiment_options *options,
                                    sk_error *error)
{
    sk_yaml *root = options->design ? sk_tree_load(tree, options->design, NULL, 0, error) : (sk_yaml *)recipe;
    if (!root || (options->design && !sk_yaml_child(root, "experiment") &&
                  !sk_bad_input(error, "%s has no experiment block. Put its keys under experiment:", options->design)))
        return NULL;
    for (size_t i = 0; i < options->override_count; i++) {
        const char *override = options->overrides[i];
        if (!g_str_has_prefix(override, "experiment.") && !g_str_has_prefix(override, "experiment=")) {
            sk_error_set(error, SK_BAD_INPUT, "here --set takes keys such as experiment.lists=40, not '%s'", override);
            return NULL;
        }
        if (!sk_tree_override(tree, &root, override, error))
            return NULL;
    }
    sk_experiment *settings = sk_experiment_read(tree, sk_yaml_child(root, "experiment"), root, error);
    if (settings && isnan(settings->size_deg))
        settings->size_deg = canvas_value(recipe, "degrees", 10);
    if (settings && isnan(settings->background))
        settings->background = canvas_value(recipe, "background", 128);
    return settings;
}

/* A name tells nothing of the answer, and differs between sets, so that no browser shows an old image from its cache.
 */
static void name_image(sk_export_job *job, size_t image)
{
    if (job->paths[image])
        return;
    g_autofree char *secret = g_strdup_printf("%s %zu", job->set->hash, image);
    job->paths[image] = sk_export_keep(job, "images/i%.16s.png", sk_hash_bytes(secret, strlen(secret)).text);
}

static void name_images(sk_export_job *job, const sk_design *design)
{
    for (guint i = 0; i < design->lists->len; i++) {
        const GArray *showings = g_array_index(design->lists, sk_list, i).showings;
        for (guint j = 0; j < showings->len; j++) {
            const sk_showing *showing = &g_array_index(showings, sk_showing, j);
            name_image(job, showing->stimulus);
            if (showing->mask >= 0)
                name_image(job, job->set->stimulus_count + (size_t)showing->mask);
        }
    }
    for (size_t i = 0; design->settings->response == SK_TWO_PICTURES && i < job->set->category_count; i++)
        name_image(job, design->pictures[i]);
}

static void warn_of_duration(const sk_kit *kit, const char *key, double ms)
{
    const double refresh_hz = kit->design->settings->refresh_hz, frames = sk_frames(ms, refresh_hz);
    if (fabs(1000 * frames / refresh_hz - ms) > 1)
        g_string_append_printf(kit->summary, "Warning: %g Hz cannot give %s of %g. It lasts %g %s, which is %.1f ms.\n",
                               refresh_hz, key, ms, frames, frames == 1 ? "frame" : "frames",
                               1000 * frames / refresh_hz);
}

static bool check_frames(const sk_kit *kit, sk_error *error)
{
    const sk_experiment *settings = kit->design->settings;
    const sk_timeline *times = &settings->timeline;
    g_string_append_printf(kit->summary,
                           "Frames are counted for a monitor of %g Hz. Show the images %g degrees wide.\n",
                           settings->refresh_hz, settings->size_deg);
    warn_of_duration(kit, "fixation_ms", times->fixation_ms);
    for (const double *ms = times->target_ms; ms < times->target_ms + times->target_count; ms++) {
        warn_of_duration(kit, "target_ms", *ms);
        for (const double *earlier = times->target_ms; earlier < ms; earlier++)
            if (sk_frames(*earlier, settings->refresh_hz) == sk_frames(*ms, settings->refresh_hz))
                return sk_bad_input(error,
                                    "at %g Hz, targets of %g and %g ms last equally long. Change one, or the rate",
                                    settings->refresh_hz, *earlier, *ms);
    }
    if (kit->design->set->mask_count)
        warn_of_duration(kit, "mask_ms", times->mask_ms);
    warn_of_duration(kit, "blank_ms", times->blank_ms);
    return true;
}

static bool write_settings(const sk_kit *kit, sk_error *error)
{
    g_autoptr(sk_json_writer) json = sk_json_writer_new(true);
    sk_json_open_object(json, NULL);
    sk_experiment_write(kit->design->settings, json, "experiment");
    sk_json_close_object(json);
    return sk_export_write(kit->job, "experiment.json", sk_json_written(json), error);
}

static void add_notes(const sk_kit *kit)
{
    const sk_design *design = kit->design;
    if (design->set_aside)
        g_string_append_printf(kit->summary, "Objects of each category that are set aside, and in no list: %zu.\n",
                               design->set_aside);
    if (design->set->identity_problem)
        g_string_append_printf(kit->summary, "Warning: a person may see one object several times: %s\n",
                               design->set->identity_problem);
}

static bool write_kit(sk_export_job *job, void *context, sk_error *error)
{
    sk_kit *kit = context;
    kit->job = job;
    name_images(job, kit->design);
    bool ok = sk_write_balance(kit, error) && (kit->in_frames ? check_frames : sk_write_jspsych)(kit, error) &&
              sk_write_lists(kit, error) && write_settings(kit, error) && sk_export_images(job, error);
    add_notes(kit);
    return ok;
}

bool sk_export_experiment(const sk_set *set, const sk_experiment_options *options, sk_error *error)
{
    const bool in_frames = g_str_equal(options->format, "psychopy");
    if (!in_frames && !g_str_equal(options->format, "jspsych"))
        return sk_bad_input(error, "an experiment is for jspsych or psychopy, not '%s'", options->format);
    g_autoptr(sk_tree) tree = sk_tree_new();
    const sk_yaml *recipe = recipe_of(tree, set, error), *seed = sk_yaml_child(recipe, "seed");
    const sk_experiment *settings = recipe ? read_settings(tree, recipe, options, error) : NULL;
    if (!settings)
        return false;
    const sk_random random = sk_random_child((sk_random){settings->seed}, seed ? seed->text : "");
    g_autoptr(sk_design) design = sk_design_new(set, settings, random, error);
    g_autoptr(GString) summary = g_string_new(NULL);
    sk_kit kit = {options, design, in_frames, .summary = summary};
    if (!design || !sk_export_with(write_kit, &kit, set, options->format, options->folder, options->threads, error))
        return false;
    if (options->log)
        fputs(summary->str, options->log);
    return true;
}

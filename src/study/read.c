/* A study's file, with its overrides, to a checked study. */
#include "study/reading.h"

static const sk_param study_keys[] = {
    {"extends", SK_CUSTOM, .preset = "none"},
    {"format_version", SK_CUSTOM, .preset = "1"},
    {"sets", SK_CUSTOM, .summary = "Name each set and its recipe, such as {test: RECIPE.yaml}."},
    {"models", SK_CUSTOM, .summary = "Name the networks, such as [resnet18, cornet_rt]."},
    {"experiment", SK_CUSTOM, .preset = "none"},
    {"report", SK_CUSTOM, .preset = "none"},
};

static bool check_keys(const sk_study *study, const sk_yaml *root, sk_error *error)
{
    if (sk_yaml_child(root, "conditions"))
        return sk_bad_input(error, "%s is a recipe, not a study. Use `stimkiln build`, or name it under a study's sets",
                            root->place);
    if (sk_yaml_child(root, "extends"))
        return sk_bad_input(error, "%s: extends can be given only in a study's file",
                            sk_yaml_child(root, "extends")->place);
    g_autoptr(GArray) keys = g_array_new(TRUE, FALSE, sizeof(sk_param));
    g_array_append_vals(keys, study_keys, G_N_ELEMENTS(study_keys));
    for (const sk_param *key = sk_model_keys + 1; key->name; key++)
        g_array_append_vals(keys, key, 1);
    return sk_read_values(study->tree, root, root, "", (sk_param *)keys->data, &(char){0}, error);
}

/* The report is of the study's runs, by name: others in the folder are left out. */
static bool read_report(sk_study *study, const sk_yaml *root, sk_error *error)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    for (guint i = 0; i < study->products->len; i++)
        if (sk_product_has_trials(sk_product_at(study->products, i)))
            g_ptr_array_add(runs, sk_product_at(study->products, i));
    const sk_yaml *map = sk_overlay(study, sk_given(root, "report"), NULL, "report", error);
    if (!map)
        return false;
    if (!runs->len)
        return !map->children->len ||
               sk_bad_input(error,
                            "%s: there will be no report, since every readout is none. Give a readout, or report: null",
                            map->place);
    sk_job *job = sk_study_add_job(study, SK_JOB_REPORT, NULL, 1);
    sk_product *report = sk_study_add_made(study, SK_MADE_REPORT, "report", job, 0);
    for (guint i = 0; i < runs->len; i++)
        sk_product_add_path(study, report, "", sk_product_at(runs, i));
    for (guint i = 0; i < map->children->len; i++) {
        const sk_command_option *option =
            sk_find_option(study, sk_yaml_at(map, i), "report", study->options->report_options,
                           SK_CHOICES("output", "threads"), NULL, error);
        if (!option || !sk_add_option(study, report, sk_yaml_at(map, i), option, error))
            return false;
    }
    return sk_read_slurm(study, root, NULL, job, error);
}

sk_study *sk_study_read(const sk_study_options *options, sk_error *error)
{
    g_autoptr(sk_study) study = sk_study_new(options);
    const sk_yaml *root = sk_tree_load(study->tree, options->path, options->overrides, options->override_count, error);
    bool ok = root && check_keys(study, root, error) && sk_hash_file(options->program, &study->program_hash, error) &&
              sk_read_sets(study, root, error) && sk_read_experiment(study, root, error) &&
              sk_read_models(study, root, error) && read_report(study, root, error);
    return ok ? g_steal_pointer(&study) : NULL;
}

/* A study's experiment: one of its sets, exported for people. */
#include "study/reading.h"

/* Takes a key that only a study has out of the block. */
static const sk_yaml *take(const sk_yaml *block, const char *key)
{
    const sk_yaml *node = sk_given(block, key);
    g_ptr_array_remove(block->children, sk_yaml_child(block, key));
    return node;
}

static sk_product *find_shown_set(const sk_study *study, const sk_yaml *block, sk_error *error)
{
    const sk_yaml *name = take(block, "set");
    if (name)
        return sk_find_set(study, name, name->text, error);
    g_autoptr(GList) sets = g_hash_table_get_values(study->sets);
    if (sets->next)
        sk_error_set(error, SK_BAD_INPUT, "%s: experiment must say which set is shown, as in {set: NAME}",
                     block->place);
    return sets->next ? NULL : sets->data;
}

/* The block takes the place of the recipe's, unless it is empty. */
static bool add_settings(const sk_study *study, const sk_yaml *block, sk_product *kit, sk_error *error)
{
    const sk_experiment *settings = sk_experiment_read(study->tree, block, block, error);
    if (!settings || !block->children->len)
        return settings;
    g_autoptr(sk_json_writer) json = sk_json_writer_new(false);
    sk_experiment_write(settings, json, NULL);
    sk_product_add_word(kit, "--set=experiment=null");
    sk_product_add_word(kit, sk_study_text(study, "--set=experiment=%s", sk_json_written(json)->str));
    return true;
}

bool sk_read_experiment(sk_study *study, const sk_yaml *root, sk_error *error)
{
    const sk_yaml *block = sk_given(root, "experiment");
    if (!block)
        return true;
    sk_product *set = find_shown_set(study, block, error), *library = NULL;
    const sk_yaml *to = take(block, "to"), *folder = take(block, "jspsych");
    if (!set || (folder && !(library = sk_find_given(study, SK_GIVEN_FILE, folder, folder->text, error))))
        return false;
    if (to && !g_strv_contains(SK_CHOICES("jspsych", "psychopy"), to->text))
        return sk_bad_input(error, "%s: experiment.to must be jspsych or psychopy", to->place);
    sk_job *job = sk_study_add_job(study, SK_JOB_EXPERIMENT, NULL, 1);
    sk_product *kit = sk_study_add_made(study, SK_MADE_EXPERIMENT, "experiment", job, 0);
    sk_product_add_path(study, kit, "", set);
    sk_product_add_word(kit, sk_study_text(study, "--to=%s", to ? to->text : "jspsych"));
    if (library)
        sk_product_add_path(study, kit, "--jspsych=", library);
    return add_settings(study, block, kit, error) && sk_read_slurm(study, root, NULL, job, error);
}

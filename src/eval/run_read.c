#include <stdlib.h>

#include "eval/run.h"

static const sk_json *part(const sk_json *object, const char *key)
{
    return sk_json_get(object, key, yajl_t_object);
}

static bool lacks(const sk_run *run, const char *key, sk_error *error)
{
    return sk_bad_input(error, "%s/" SK_RUN_INDEX " is damaged: '%s' is missing or wrong. Copy or make the run again",
                        run->path, key);
}

static bool read_texts(sk_run *run, sk_error *error)
{
    const sk_json *root = run->index, *weights = part(root, "weights"), *set = part(root, "set");
    const struct {
        const sk_json *object;
        const char *key, **value;
    } fields[] = {{root, "stimkiln_version", &run->version},
                  {root, "observer", &run->observer},
                  {root, "model", &run->model},
                  {root, "device", &run->device},
                  {root, "instruction_set", &run->instruction_set},
                  {root, "precision", &run->precision},
                  {weights, "source", &run->weights},
                  {weights, "hash", &run->weights_hash},
                  {set, "name", &run->set_name},
                  {set, "hash", &run->set_hash},
                  {set, "relative_path", &run->set_relative_path},
                  {set, "absolute_path", &run->set_absolute_path},
                  {part(root, "schedule"), "name", &run->time.schedule}};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        *fields[i].value = sk_json_get_text(fields[i].object, fields[i].key);
        if (!*fields[i].value)
            return lacks(run, fields[i].key, error);
    }
    return true;
}

static bool is_true(const sk_json *object, const char *key)
{
    return sk_json_get(object, key, yajl_t_true);
}

/* These two are for keys that are written only where they apply. The value of one that is absent stays 0. */
static bool read_count(const sk_run *run, const sk_json *object, const char *key, uint64_t most, uint64_t *count,
                       sk_error *error)
{
    return !sk_json_get(object, key, yajl_t_any) || (sk_json_get_count(object, key, count) && *count <= most) ||
           lacks(run, key, error);
}

static bool read_share(const sk_run *run, const sk_json *object, const char *key, double *share, sk_error *error)
{
    return !sk_json_get(object, key, yajl_t_any) || g_strcmp0(sk_json_get_text(object, key), "none") == 0 ||
           (sk_json_get_number(object, key, share) && *share >= 0 && *share <= 1) || lacks(run, key, error);
}

static bool read_time(sk_run *run, sk_error *error)
{
    const sk_json *schedule = part(run->index, "schedule"), *blind = sk_json_get(schedule, "blind_steps", yajl_t_array);
    sk_run_time *time = &run->time;
    if (!sk_json_get_count(schedule, "steps", &time->steps) || !time->steps || time->steps > SK_MAX_STEPS)
        return lacks(run, "steps", error);
    time->every_step = is_true(schedule, "every_step");
    for (size_t i = 0; blind && i < blind->u.array.len; i++) {
        uint64_t step = 0;
        if (!sk_json_as_count(blind->u.array.values[i], &step) || step >= time->steps)
            return lacks(run, "blind_steps", error);
        time->blind_steps |= UINT64_C(1) << step;
    }
    return read_count(run, schedule, "mask_step", time->steps - 1, &time->mask_step, error) &&
           read_count(run, schedule, "steps_for_top_down", SK_MAX_STEPS, &time->steps_for_top_down, error) &&
           read_share(run, schedule, "threshold", &time->threshold, error);
}

static bool read_preprocessing(sk_run *run, sk_error *error)
{
    const sk_json *preprocessing = part(run->index, "preprocessing");
    g_autoptr(GString) words = g_string_new(NULL);
    for (const char *const *key = (const char *const[]){"mean", "sd", NULL}; *key; key++) {
        const sk_json *values = sk_json_get(preprocessing, *key, yajl_t_array);
        g_string_append_printf(words, "%s%s", words->len ? ", " : "", *key);
        for (size_t i = 0; i < 3; i++) {
            if (!values || values->u.array.len != 3 || !YAJL_IS_DOUBLE(values->u.array.values[i]))
                return lacks(run, *key, error);
            g_string_append_printf(words, " %.7g", YAJL_GET_DOUBLE(values->u.array.values[i]));
        }
    }
    run->normalisation = g_strdup(words->str);
    return read_share(run, preprocessing, "crop", &run->crop, error) &&
           (sk_json_get_count(preprocessing, "input_size", &run->input_size) || lacks(run, "input_size", error));
}

static bool read_network(sk_run *run, sk_error *error)
{
    const sk_json *weights = part(run->index, "weights");
    run->untrained = is_true(weights, "untrained");
    run->reconstructed = is_true(run->index, "reconstructed");
    run->regimen = sk_json_get_text(part(weights, "training"), "regimen");
    run->training_hash = run->regimen ? sk_json_get_text(part(weights, "training"), "hash") : NULL;
    run->training_may_overlap = is_true(weights, "photographs_unknown");
    run->weights_address = sk_json_get_text(weights, "address");
    return (run->untrained || sk_json_get(weights, "untrained", yajl_t_false) || lacks(run, "untrained", error)) &&
           read_time(run, error) && read_preprocessing(run, error);
}

static bool read_readout(sk_run *run, sk_error *error)
{
    const sk_json *readout = part(run->index, "readout");
    while (run->readout < SK_READOUT_KINDS &&
           g_strcmp0(sk_readout_name(run->readout), sk_json_get_text(readout, "kind")) != 0)
        run->readout++;
    if (run->readout == SK_READOUT_NONE)
        return sk_bad_input(error,
                            "%s was made with --readout none, so it has no responses to score. Leave it out, or run "
                            "eval again with another readout",
                            run->path);
    run->classifier = sk_json_get_text(readout, "classifier");
    if (run->readout == SK_READOUT_CV) {
        run->readout_source = run->readout_hash = "";
        return read_count(run, readout, "objects_without_control", UINT64_MAX, &run->objects_without_control, error) &&
               (sk_json_get_count(readout, "folds", &run->folds) || lacks(run, "folds", error));
    }
    const sk_json *source = part(readout, run->readout == SK_READOUT_FIT ? "training_set" : "pooling");
    run->photographs_unknown = is_true(readout, "photographs_unknown");
    run->readout_source = sk_json_get_text(source, "name");
    run->readout_hash = sk_json_get_text(source, "hash");
    return (run->readout < SK_READOUT_KINDS && run->readout_source && run->readout_hash) ||
           lacks(run, "readout", error);
}

static bool read_classes(sk_run *run, sk_error *error)
{
    const sk_json *classes = sk_json_get(run->index, "classes", yajl_t_array);
    for (size_t i = 0; classes && i < classes->u.array.len; i++) {
        if (!YAJL_IS_STRING(classes->u.array.values[i]))
            return lacks(run, "classes", error);
        g_ptr_array_add(run->classes, classes->u.array.values[i]->u.string);
    }
    const sk_json *categories = sk_json_get(run->index, "categories", yajl_t_array);
    run->category_count = categories ? categories->u.array.len : 0;
    for (size_t i = 0; i < run->category_count; i++)
        if (i >= run->classes->len || g_strcmp0(YAJL_GET_STRING(categories->u.array.values[i]), run->classes->pdata[i]))
            return lacks(run, "classes", error);
    return run->category_count || lacks(run, "categories", error);
}

sk_run *sk_run_open_any(const char *path, sk_error *error)
{
    g_autoptr(sk_run) run = g_new(sk_run, 1);
    *run = (sk_run){.path = g_strdup(path), .manifest = sk_manifest_new(), .classes = g_ptr_array_new()};
    run->index = sk_index_read(path, "run", run->manifest, NULL, error);
    bool ok = run->index && read_texts(run, error) && read_network(run, error);
    for (guint i = 0; ok && i < run->manifest->records->len; i++) {
        const char *name = ((sk_file_record *)run->manifest->records->pdata[i])->name;
        ok = g_str_has_prefix(name, SK_RUN_FEATURES)
                 ? g_str_has_suffix(name, ".safetensors") || lacks(run, "files", error)
                 : sk_manifest_verify(run->manifest, path, name, error);
    }
    return ok ? g_steal_pointer(&run) : NULL;
}

sk_run *sk_run_open(const char *path, sk_error *error)
{
    g_autoptr(sk_run) run = sk_run_open_any(path, error);
    bool ok = run && read_readout(run, error) && read_classes(run, error) &&
              (sk_manifest_find(run->manifest, SK_RUN_TRIALS) || lacks(run, SK_RUN_TRIALS, error));
    return ok ? g_steal_pointer(&run) : NULL;
}

void sk_run_close(sk_run *run)
{
    yajl_tree_free(run->index);
    sk_manifest_free(run->manifest);
    g_ptr_array_unref(run->classes);
    g_free(run->normalisation);
    g_free(run->path);
    g_free(run);
}

static sk_set *open_if_same(const sk_run *run, const char *path, sk_error *error)
{
    sk_set *set = sk_set_open(path, error);
    if (set && !(g_str_equal(set->hash, run->set_hash) ||
                 sk_bad_input(error, "the set at %s has changed since %s was made", path, run->path)))
        g_clear_pointer(&set, sk_set_close);
    return set;
}

sk_set *sk_run_open_set(const sk_run *run, sk_error *error)
{
    g_autofree char *joined = g_build_filename(run->path, run->set_relative_path, NULL);
    g_autofree char *beside = realpath(joined, NULL);
    const char *places[] = {beside, run->set_absolute_path};
    sk_set *set = NULL;
    sk_error_set(error, SK_BAD_INPUT, "the set of %s is no longer at %s", run->path, run->set_absolute_path);
    for (size_t i = 0; !set && i < G_N_ELEMENTS(places); i++)
        if (places[i] && g_file_test(places[i], G_FILE_TEST_IS_DIR))
            set = open_if_same(run, places[i], error);
    return set;
}

#include "eval/readout.h"

#include <string.h>

#include "base/parallel.h"
#include "base/text.h"
#include "stats/ridge.h"

#define FIT_PREFIX "fit:"
#define CHOICES "cv, fit:SET or none"

static int find_class(const sk_readout *readout, const char *name)
{
    return sk_find_name((const char *const *)readout->classes->pdata, readout->classes->len, name);
}

static bool is_validation(const sk_stimulus *stimulus)
{
    return g_str_equal(stimulus->split, "validation");
}

static bool plan_cv(sk_readout *readout, sk_error *error)
{
    readout->kind = SK_READOUT_CV;
    readout->object_folds = g_new(size_t, readout->set->object_count);
    readout->objects_without_control = sk_count_without_control(readout->set);
    return sk_assign_folds(readout->set, readout->object_folds, &readout->fold_count, error);
}

/* Adds the categories that only the training set has. Every class needs a stimulus outside the validation split. */
static bool add_training_classes(sk_readout *readout, sk_error *error)
{
    const sk_set *training = readout->training;
    g_autofree bool *taught = g_new0(bool, training->category_count);
    for (size_t i = 0; i < training->stimulus_count; i++)
        taught[training->stimuli[i].category] |= !is_validation(&training->stimuli[i]);
    for (size_t c = 0; c < training->category_count; c++) {
        bool tested = find_class(readout, training->categories[c]) >= 0;
        if (tested && !taught[c])
            return sk_bad_input(error,
                                "the training set %s has no stimulus of '%s' outside its validation split, which the "
                                "readout leaves out. Add objects of that category",
                                training->path, training->categories[c]);
        if (!tested && taught[c])
            g_ptr_array_add(readout->classes, (char *)training->categories[c]);
    }
    return readout->classes->len > 1 ||
           sk_bad_input(error,
                        "the training set %s has one category to train on, so there is nothing to learn. Add one",
                        training->path);
}

static bool plan_fit(sk_readout *readout, const char *path, sk_error *error)
{
    const sk_set *set = readout->set, *training = readout->training = sk_set_open(path, error);
    if (!training)
        return sk_fail_within(error, "--readout " FIT_PREFIX "%s", path);
    readout->kind = SK_READOUT_FIT;
    readout->fold_count = 1;
    for (size_t c = 0; c < set->category_count; c++)
        if (sk_find_name(training->categories, training->category_count, set->categories[c]) < 0)
            return sk_bad_input(error,
                                "the training set %s lacks the category '%s' of %s (its nearest is '%s'). Categories "
                                "are matched by name: add or rename it",
                                path, set->categories[c], set->path,
                                sk_nearest_name(training->categories, training->category_count, set->categories[c]));
    return add_training_classes(readout, error) && sk_check_disjoint(training, set, error);
}

static bool plan(sk_readout *readout, const char *choice, sk_error *error)
{
    if (g_str_equal(choice, "none"))
        return true;
    for (size_t c = 0; c < readout->set->category_count; c++)
        g_ptr_array_add(readout->classes, (char *)readout->set->categories[c]);
    if (g_str_equal(choice, "cv"))
        return plan_cv(readout, error);
    if (g_str_has_prefix(choice, FIT_PREFIX) && choice[strlen(FIT_PREFIX)])
        return plan_fit(readout, choice + strlen(FIT_PREFIX), error);
    if (g_str_equal(choice, "head") || g_str_has_prefix(choice, "map:"))
        return sk_bad_input(error, "this version has no --readout %s. Use " CHOICES, choice);
    return sk_bad_input(error, "--readout takes " CHOICES ", not '%s'", choice);
}

sk_readout *sk_readout_plan(const char *choice, const sk_set *set, sk_error *error)
{
    g_autoptr(sk_readout) readout = g_new(sk_readout, 1);
    *readout = (sk_readout){.kind = SK_READOUT_NONE, .set = set, .classes = g_ptr_array_new()};
    return plan(readout, choice, error) ? g_steal_pointer(&readout) : NULL;
}

typedef struct {
    sk_readout *readout;
    const sk_set *training;
    const float *features, *training_features;
    size_t dimensions;
} fitting;

static bool is_scored_in(const sk_readout *readout, size_t fold, const sk_stimulus *stimulus)
{
    return readout->kind == SK_READOUT_FIT || readout->object_folds[stimulus->object] == fold;
}

static bool is_trained_in(const sk_readout *readout, size_t fold, const sk_stimulus *stimulus)
{
    if (readout->kind == SK_READOUT_FIT)
        return !is_validation(stimulus);
    return stimulus->condition == (size_t)readout->set->control && !is_scored_in(readout, fold, stimulus);
}

static bool fit_fold(void *context, size_t fold, int worker G_GNUC_UNUSED, sk_error *error)
{
    const fitting *job = context;
    sk_readout *readout = job->readout;
    const sk_set *training = job->training;
    g_autofree const float **rows = g_new(const float *, training->stimulus_count);
    g_autofree size_t *labels = g_new(size_t, training->stimulus_count);
    sk_examples examples = {rows, labels, 0, job->dimensions, readout->width};
    for (size_t i = 0; i < training->stimulus_count; i++) {
        if (!is_trained_in(readout, fold, &training->stimuli[i]))
            continue;
        rows[examples.count] = job->training_features + i * job->dimensions;
        labels[examples.count++] = (size_t)find_class(readout, training->categories[training->stimuli[i].category]);
    }
    g_autoptr(sk_ridge) ridge = sk_ridge_fit(&examples, error);
    if (!ridge)
        return false;
    readout->penalties[fold] = ridge->penalty;
    for (size_t i = 0; i < readout->set->stimulus_count; i++)
        if (is_scored_in(readout, fold, &readout->set->stimuli[i]))
            sk_ridge_score(ridge, job->features + i * job->dimensions, readout->scores + i * readout->width);
    return true;
}

bool sk_readout_run(sk_readout *readout, const sk_engine *engine, const char *observer, sk_error *error)
{
    if (readout->kind == SK_READOUT_NONE) {
        readout->width = (size_t)engine->network->classes;
        readout->scores = sk_forward(engine, readout->set, SK_LOGITS, observer, error);
        return readout->scores;
    }
    g_autofree float *features = sk_forward(engine, readout->set, SK_FEATURES, observer, error);
    g_autofree float *training_features = NULL;
    if (!features)
        return false;
    fitting job = {readout, readout->set, features, features, (size_t)engine->network->features};
    if (readout->training) {
        g_autofree char *label = g_strconcat(observer, ", training set", NULL);
        job.training = readout->training;
        job.training_features = training_features = sk_forward(engine, job.training, SK_FEATURES, label, error);
        if (!training_features)
            return false;
    }
    readout->width = readout->classes->len;
    readout->scores = sk_alloc(readout->set->stimulus_count, readout->width * sizeof(float), error);
    return readout->scores &&
           sk_parallel_for("fitting the readout", readout->fold_count, engine->threads, fit_fold, &job, error) &&
           sk_check_finite(readout->scores, readout->width, readout->set, "the readout", error);
}

size_t sk_readout_response(const sk_readout *readout, size_t stimulus)
{
    const float *scores = readout->scores + stimulus * readout->width;
    size_t best = 0;
    for (size_t k = 1; k < readout->width; k++)
        best = scores[k] > scores[best] ? k : best;
    return best;
}

void sk_readout_describe(const sk_readout *readout, sk_json_writer *json)
{
    static const char *const kinds[] = {[SK_READOUT_NONE] = "none", [SK_READOUT_CV] = "cv", [SK_READOUT_FIT] = "fit"};
    sk_json_text(json, "kind", kinds[readout->kind]);
    if (readout->kind == SK_READOUT_NONE)
        return;
    sk_json_text(json, "classifier", "ridge regression on z-scored features, classes weighted equally");
    if (readout->kind == SK_READOUT_CV) {
        sk_json_text(json, "training_condition", readout->set->conditions[readout->set->control]);
        sk_json_integer(json, "folds", (int64_t)readout->fold_count);
        sk_json_integer(json, "objects_without_control", (int64_t)readout->objects_without_control);
    }
    sk_json_open_array(json, "penalty_grid");
    for (int p = 0; p < SK_RIDGE_PENALTIES; p++)
        sk_json_number(json, NULL, sk_ridge_penalty(p));
    sk_json_close_array(json);
    sk_json_open_array(json, "penalties");
    for (size_t fold = 0; fold < readout->fold_count; fold++)
        sk_json_number(json, NULL, readout->penalties[fold]);
    sk_json_close_array(json);
}

void sk_readout_free(sk_readout *readout)
{
    g_clear_pointer(&readout->training, sk_set_close);
    g_ptr_array_unref(readout->classes);
    g_free(readout->object_folds);
    g_free(readout->scores);
    g_free(readout);
}

#include "eval/readout.h"

#include <string.h>

#include "base/text.h"
#include "sources/photograph_index.h"

#define FIT_PREFIX "fit:"
#define MAP_PREFIX "map:"

static bool is_validation(const sk_stimulus *stimulus)
{
    return g_str_equal(stimulus->split, "validation");
}

static void count_teachers(sk_readout *readout, const sk_set *set)
{
    for (size_t i = 0; i < set->stimulus_count; i++)
        readout->teacher_count += sk_readout_learns_from(readout, &set->stimuli[i]);
}

static bool plan_cv(sk_readout *readout, sk_error *error)
{
    readout->kind = SK_READOUT_CV;
    readout->taught_classes = g_new(size_t, readout->set->category_count);
    for (size_t c = 0; c < readout->set->category_count; c++)
        readout->taught_classes[c] = c;
    count_teachers(readout, readout->set);
    readout->object_folds = g_new(size_t, readout->set->object_count);
    readout->objects_without_control = readout->set->is_subset ? 0 : sk_count_without_control(readout->set);
    return sk_assign_folds(readout->set, readout->object_folds, &readout->fold_count, error);
}

/* Adds the categories that only the training set has. Every class needs a stimulus outside the validation split. */
static bool add_training_classes(sk_readout *readout, sk_error *error)
{
    const sk_set *training = readout->training;
    g_autofree bool *taught = g_new0(bool, training->category_count);
    for (size_t i = 0; i < training->stimulus_count; i++)
        taught[training->stimuli[i].category] |= !is_validation(&training->stimuli[i]);
    g_autoptr(GHashTable) known = sk_index_names(readout->set->categories, readout->set->category_count);
    readout->taught_classes = g_new(size_t, training->category_count);
    for (size_t c = 0; c < training->category_count; c++) {
        ptrdiff_t class = sk_look_up(known, training->categories[c]);
        bool tested = class >= 0;
        readout->taught_classes[c] = tested ? (size_t) class : readout->classes->len;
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
    readout->photographs_unknown = !sk_knows_photographs(set) || !sk_knows_photographs(training);
    count_teachers(readout, training);
    g_autoptr(GHashTable) trained = sk_index_names(training->categories, training->category_count);
    for (size_t c = 0; c < set->category_count; c++)
        if (sk_look_up(trained, set->categories[c]) < 0)
            return sk_bad_input(error,
                                "the training set %s lacks the category '%s' of %s (its nearest is '%s'). Categories "
                                "are matched by name: add or rename it",
                                path, set->categories[c], set->path,
                                sk_nearest_name(training->categories, training->category_count, set->categories[c]));
    return add_training_classes(readout, error) && sk_check_disjoint(training, set, error);
}

static bool plan_pooling(sk_readout *readout, const char *map, const sk_head_outputs *outputs, sk_error *error)
{
    readout->kind = map ? SK_READOUT_MAP : SK_READOUT_HEAD;
    readout->origin = map ? map : outputs->named_by;
    readout->pooling =
        map ? sk_pooling_from_map(map, outputs, readout->set, error) : sk_pooling_by_name(outputs, readout->set, error);
    if (readout->pooling)
        g_ptr_array_extend(readout->classes, readout->pooling->classes, NULL, NULL);
    return readout->pooling;
}

/* What follows the prefix, or NULL if nothing does. */
static const char *path_after(const char *prefix, const char *choice)
{
    return g_str_has_prefix(choice, prefix) && choice[strlen(prefix)] ? choice + strlen(prefix) : NULL;
}

static bool plan(sk_readout *readout, const char *choice, const sk_head_outputs *outputs, sk_error *error)
{
    const char *training = path_after(FIT_PREFIX, choice), *map = path_after(MAP_PREFIX, choice);
    if (g_str_equal(choice, "none"))
        return true;
    if (map || g_str_equal(choice, "head"))
        return plan_pooling(readout, map, outputs, error);
    for (size_t c = 0; c < readout->set->category_count; c++)
        g_ptr_array_add(readout->classes, (char *)readout->set->categories[c]);
    if (training)
        return plan_fit(readout, training, error);
    return g_str_equal(choice, "cv")
               ? plan_cv(readout, error)
               : sk_bad_input(error, "--readout takes head, map:FILE, cv, fit:SET or none, not '%s'", choice);
}

sk_readout *sk_readout_plan(const char *choice, const sk_set *set, const sk_head_outputs *outputs, sk_error *error)
{
    g_autoptr(sk_readout) readout = g_new(sk_readout, 1);
    *readout = (sk_readout){.kind = SK_READOUT_NONE, .set = set, .classes = g_ptr_array_new()};
    return plan(readout, choice, outputs, error) ? g_steal_pointer(&readout) : NULL;
}

const char *sk_readout_name(sk_readout_kind kind)
{
    static const char *const names[SK_READOUT_KINDS] = {"none", "cv", "fit", "head", "map"};
    return names[kind];
}

bool sk_readout_learns_from(const sk_readout *readout, const sk_stimulus *stimulus)
{
    if (readout->kind == SK_READOUT_FIT)
        return !is_validation(stimulus);
    return readout->kind == SK_READOUT_CV && stimulus->condition == (size_t)readout->set->control;
}

void sk_readout_free(sk_readout *readout)
{
    g_clear_pointer(&readout->training, sk_set_close);
    g_clear_pointer(&readout->pooling, sk_pooling_free);
    g_ptr_array_unref(readout->classes);
    g_free(readout->object_folds);
    g_free(readout->taught_classes);
    g_free(readout);
}

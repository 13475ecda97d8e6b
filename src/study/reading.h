/* What the readers of a study's sections share. */
#ifndef SK_STUDY_READING_H
#define SK_STUDY_READING_H

#include "recipe/values.h"
#include "study/study.h"

SK_MUST_USE bool sk_read_sets(sk_study *study, const sk_yaml *root, sk_error *error);
SK_MUST_USE bool sk_read_experiment(sk_study *study, const sk_yaml *root, sk_error *error);
SK_MUST_USE bool sk_read_models(sk_study *study, const sk_yaml *root, sk_error *error);
/* The keys that a model may give. All but the first may stand at the top of the study too, for every model. */
extern const sk_param sk_model_keys[];

/* NULL if `map` lacks the key or has null there. */
const sk_yaml *sk_given(const sk_yaml *map, const char *key);

/* Fails if a reader, or a disk that ignores letter case, would confuse `name` with one in `taken`, which owns its keys.
 */
SK_MUST_USE bool sk_claim_name(GHashTable *taken, const sk_yaml *node, const char *name, const char *what,
                               sk_error *error);

SK_MUST_USE sk_product *sk_find_set(const sk_study *study, const sk_yaml *node, const char *name, sk_error *error);
/* `path` was written at `node`, and must exist. */
SK_MUST_USE sk_product *sk_find_given(sk_study *study, sk_product_kind kind, const sk_yaml *node, const char *path,
                                      sk_error *error);

/* Fails, with the nearest key, unless `node` stands for one of the `options` that are not `reserved`. The `own` keys
   are suggested too. Both lists end with NULL. */
SK_MUST_USE const sk_command_option *sk_find_option(const sk_study *study, const sk_yaml *node, const char *title,
                                                    const sk_command_option *options, const char *const *reserved,
                                                    const char *const *own, sk_error *error);
SK_MUST_USE bool sk_add_option(sk_study *study, sk_product *product, const sk_yaml *node,
                               const sk_command_option *option, sk_error *error);
/* A map with the keys of both, sorted, and less those that are null. Either may be NULL. */
SK_MUST_USE const sk_yaml *sk_overlay(const sk_study *study, const sk_yaml *under, const sk_yaml *over,
                                      const char *title, sk_error *error);

/* Gives the job the options of the study's `slurm`, then those of `own`, which may be NULL. */
SK_MUST_USE bool sk_read_slurm(const sk_study *study, const sk_yaml *root, const sk_yaml *own, sk_job *job,
                               sk_error *error);
/* Asks the trainer for its options, which also shows that it is installed. */
SK_MUST_USE bool sk_check_training(const sk_study *study, sk_error *error);

#endif

/* Making a stimulus set, from a recipe or from finished images. For `threads`, 0 means all. */
#ifndef STIMKILN_BUILD_H
#define STIMKILN_BUILD_H

#include <stdio.h>

#include "stimkiln/part.h"
#include "stimkiln/set.h"

SK_BEGIN_API

typedef struct sk_recipe sk_recipe;

/* Each override is KEY=VALUE. Free the result with sk_recipe_free. */
SK_MUST_USE sk_recipe *sk_recipe_load(const char *path, const char *const *overrides, size_t override_count,
                                      sk_error *error);
void sk_recipe_free(sk_recipe *recipe);

typedef struct {
    const char *folder;
    int threads;
    FILE *log; /* for what was filtered, skipped or resumed; may be NULL */
} sk_build_options;

/* The folder appears whole or not at all, and replaces only an earlier set. One that is up to date is left alone, and a
   build that was stopped goes on from its last whole shard. */
SK_MUST_USE bool sk_build(const sk_recipe *recipe, const sk_build_options *options, sk_error *error);

/* Makes one part's shards. The part that finishes last completes the set, with the bytes that sk_build gives. `whole`
   tells whether the set is known to be complete. Parts with another recipe, program or count are refused. */
SK_MUST_USE bool sk_build_part(const sk_recipe *recipe, const sk_build_options *options, sk_part part, bool *whole,
                               sk_error *error);

/* Lent a set that has no files, hash or achieved values, and whose size is an estimate. */
typedef void sk_plan_reader(const sk_set *plan);
/* Chooses the objects and writes nothing. If there is a folder, fails as sk_build would if its disk is too small. */
SK_MUST_USE bool sk_build_dry_run(const sk_recipe *recipe, const sk_build_options *options, sk_plan_reader *reader,
                                  sk_error *error);

typedef struct {
    const char *png_path;
    int objects; /* how many to show under every condition, as sk_build would make them */
    int page;    /* if not 0, show instead that page of all objects with their IDs */
    int threads;
    FILE *log;
} sk_preview_options;

SK_MUST_USE bool sk_preview(const sk_recipe *recipe, const sk_preview_options *options, sk_error *error);

/* `input` is a folder of <condition>/<category>/<object>.png, or a CSV table whose paths start at `root`; NULL means
   the table's folder. `control` names the unmanipulated condition; NULL means "control", if there is one. */
SK_MUST_USE bool sk_pack(const char *input, const char *root, const char *control, const char *folder, int threads,
                         sk_error *error);

SK_END_API

#endif

/* Making a stimulus set, from a recipe or from finished images. For `threads`, 0 means all. */
#ifndef STIMKILN_BUILD_H
#define STIMKILN_BUILD_H

#include <stddef.h>

#include "stimkiln/error.h"

typedef struct sk_recipe sk_recipe;

/* Each override is KEY=VALUE. The caller frees the result. */
SK_MUST_USE sk_recipe *sk_recipe_load(const char *path, const char *const *overrides, size_t override_count,
                                      sk_error *error);
void sk_recipe_free(sk_recipe *recipe);

/* The folder appears whole or not at all, and replaces only an earlier set. */
SK_MUST_USE bool sk_build(const sk_recipe *recipe, const char *folder, int threads, sk_error *error);

/* Writes a PNG that shows some objects under every condition, as sk_build would make them. */
SK_MUST_USE bool sk_preview(const sk_recipe *recipe, const char *png_path, int object_count, int threads,
                            sk_error *error);

/* `input` is a folder of <condition>/<category>/<object>.png, or a CSV table whose paths start at `root`; NULL means
   the table's folder. `control` names the unmanipulated condition; NULL means "control", if there is one. */
SK_MUST_USE bool sk_pack(const char *input, const char *root, const char *control, const char *folder, int threads,
                         sk_error *error);

#endif

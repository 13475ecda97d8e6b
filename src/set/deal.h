/* Dealing objects out to the splits, renderings and conditions of a fine-tuning set. */
#ifndef SK_SET_DEAL_H
#define SK_SET_DEAL_H

#include "recipe/recipe.h"

typedef struct {
    size_t object, condition;
    sk_rendering rendering;
    bool for_validation;
} sk_dealt;

/* Gives an array of sk_dealt, category by category. */
SK_MUST_USE GArray *sk_deal(const sk_recipe *recipe, const sk_objects *objects, sk_random random, sk_error *error);

#endif

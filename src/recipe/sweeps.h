/* {sweep: VALUES} in place of an operation's number makes a condition for each value, called "NAME KEY=VALUE". */
#ifndef SK_RECIPE_SWEEPS_H
#define SK_RECIPE_SWEEPS_H

#include "recipe/tree.h"

enum { SK_MOST_CONDITIONS = 10000, SK_MOST_STEPS = 32 };

/* Rewrites the recipe's conditions, and gives each new one the `draws` of the one that it came from. A condition
   that was removed takes its draws with it. */
SK_MUST_USE bool sk_expand_sweeps(sk_tree *tree, const sk_yaml *root, sk_error *error);

#endif

/* What the commands that take a recipe share. */
#ifndef SK_CLI_RECIPE_OPTIONS_H
#define SK_CLI_RECIPE_OPTIONS_H

#include "cli/command.h"
#include "recipe/recipe.h"

/* clang-format off */
#define CLI_SET_OPTION \
    {"set", "KEY=VALUE", "override a recipe value, such as objects.from=FOLDER or canvas.size=512", .repeatable = true}
/* clang-format on */

static inline sk_recipe *cli_load_recipe(const cli_arguments *arguments, sk_error *error)
{
    size_t count = 0;
    const char *const *overrides = cli_values(arguments, "set", &count);
    return sk_recipe_load(arguments->operands[0], overrides, count, error);
}

#endif

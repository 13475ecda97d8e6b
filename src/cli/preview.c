#include <stdio.h>

#include "cli/commands.h"
#include "cli/recipe_options.h"

static bool run(const cli_arguments *arguments, sk_error *error)
{
    int objects = 3;
    if (!cli_integer(arguments, "objects", 1, 1000, &objects, error))
        return false;
    g_autoptr(sk_recipe) recipe = cli_load_recipe(arguments, error);
    if (!recipe || !sk_preview(recipe, cli_value(arguments, "output"), objects, arguments->threads, error))
        return false;
    fprintf(stderr, "Wrote %s\n", cli_value(arguments, "output"));
    return true;
}

static const cli_option options[] = {
    {"output", "SHEET.png", "the picture to write", .required = true},
    {"objects", "N", "how many objects to show (default: 3)"},
    CLI_SET_OPTION,
    CLI_THREADS_OPTION,
    {0},
};

const cli_command cli_preview = {"preview", "RECIPE", "Draw a few objects under every condition.", 1, 1, options, run};

#include <stdio.h>

#include "cli/commands.h"
#include "cli/recipe_options.h"

static bool run(const cli_arguments *arguments, sk_error *error)
{
    const bool ids = cli_value(arguments, "ids") || cli_value(arguments, "page");
    sk_preview_options settings = {cli_value(arguments, "output"), 3, ids, arguments->threads, stderr};
    if (ids && cli_value(arguments, "objects"))
        return sk_bad_input(error, "--ids shows all objects, so it takes no --objects");
    if (!cli_integer(arguments, "objects", 1, 1000, &settings.objects, error) ||
        !cli_integer(arguments, "page", 1, 1000000, &settings.page, error))
        return false;
    g_autoptr(sk_recipe) recipe = cli_load_recipe(arguments, error);
    if (!recipe || !sk_preview(recipe, &settings, error))
        return false;
    fprintf(stderr, "Wrote %s\n", cli_value(arguments, "output"));
    return true;
}

static const cli_option options[] = {
    {"output", "SHEET.png", "the picture to write", .required = true},
    {"objects", "N", "how many objects to show (default: 3)"},
    {"ids", NULL, "show every object with its ID instead, 100 to a page"},
    {"page", "N", "which of those pages (default: 1)"},
    CLI_SET_OPTION,
    CLI_THREADS_OPTION,
    {0},
};

const cli_command cli_preview = {"preview", "RECIPE", "Draw a few objects under every condition.", 1, 1, options, run};

#include "cli/commands.h"
#include "cli/recipe_options.h"
#include "cli/summary.h"

static bool run(const cli_arguments *arguments, sk_error *error)
{
    const char *folder = cli_value(arguments, "output");
    g_autoptr(sk_recipe) recipe = cli_load_recipe(arguments, error);
    return recipe && sk_build(recipe, folder, arguments->threads, error) && cli_announce_set(folder, error);
}

static const cli_option options[] = {
    {"output", "SET", "the folder to write; an earlier set there is replaced", .required = true},
    CLI_SET_OPTION,
    CLI_THREADS_OPTION,
    {0},
};

const cli_command cli_build = {"build", "RECIPE", "Compile a recipe into a stimulus set.", 1, 1, options, run};

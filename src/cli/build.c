#include "cli/commands.h"
#include "cli/recipe_options.h"
#include "cli/summary.h"

static void print_plan(const sk_set *plan)
{
    cli_print_summary(stdout, plan);
    cli_print_categories(plan);
}

static bool run(const cli_arguments *arguments, sk_error *error)
{
    const sk_build_options settings = {cli_value(arguments, "output"), arguments->threads, stderr};
    const bool dry = cli_value(arguments, "dry-run");
    if (!settings.folder && !dry)
        return sk_bad_input(error, "-o SET is missing");
    sk_part part;
    bool whole = false;
    if (!cli_part(arguments, &part, error))
        return false;
    g_autoptr(sk_recipe) recipe = cli_load_recipe(arguments, error);
    return recipe && (dry ? sk_build_dry_run(recipe, &settings, print_plan, error)
                          : sk_build_part(recipe, &settings, part, &whole, error) &&
                                (!whole || cli_announce_set(settings.folder, error)));
}

static const cli_option options[] = {
    {"output", "SET", "the folder to write; an earlier set there is replaced"},
    {"dry-run", NULL, "print the counts and the size, and write nothing"},
    {"part", "K/N", "make only part K of N, counting from 0; the part that finishes last completes the set"},
    CLI_SET_OPTION,
    CLI_THREADS_OPTION,
    {0},
};

const cli_command cli_build = {"build", "RECIPE", "Compile a recipe into a stimulus set.", 1, 1, options, run};

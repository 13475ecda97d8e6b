#include <stdio.h>

#include "cli/commands.h"
#include "recipe/recipe.h"

static void print_params(const sk_param *params, const char *prefix, bool markdown)
{
    for (const sk_param *param = params; param->name; param++) {
        g_autofree char *name = g_strconcat(prefix, param->name, param->members ? "." : "", NULL);
        g_autofree char *accepts = sk_param_accepts(param);
        g_autofree char *values = g_strjoin("; in ", accepts, param->unit, NULL);
        const char *preset = param->preset ? param->preset : "required";
        if (param->members)
            print_params(param->members, name, markdown);
        else if (markdown)
            printf("| `%s` | %s | %s | %s |\n", name, preset, values, param->summary);
        else
            printf("    %s (%s%s)%s%s\n        %s\n", name, param->preset ? "default " : "", preset,
                   *values ? ": " : "", values, param->summary);
    }
}

static void print_entry(const char *name, const char *summary, const sk_param *params, bool markdown)
{
    if (markdown)
        printf("\n### %s\n\n%s\n%s", name, summary,
               params->name ? "\n| Key | Default | Values | Meaning |\n|---|---|---|---|\n" : "");
    else
        printf("\n  %s: %s\n", name, summary);
    print_params(params, "", markdown);
}

static bool run(const cli_arguments *arguments, sk_error *error G_GNUC_UNUSED)
{
    bool markdown = cli_value(arguments, "markdown");
    if (markdown)
        puts("# Recipe reference\n\n`stimkiln ops --markdown` writes this page. [stimuli.md](stimuli.md) gives the "
             "methods.\n");
    printf("%sOperations\n", markdown ? "## " : "");
    for (const sk_op *const *op = sk_ops; *op; op++)
        print_entry((*op)->name, (*op)->summary, (*op)->params, markdown);
    printf("\n%sSources\n", markdown ? "## " : "");
    for (const sk_source_kind *const *kind = sk_source_kinds; *kind; kind++)
        print_entry((*kind)->params->name, (*kind)->summary, (*kind)->params, markdown);
    print_entry("any source", "Every kind takes these too.", sk_shared_source_params, markdown);
    printf("\n%sOther keys\n", markdown ? "## " : "");
    print_entry("recipe", "A dot stands for nesting, as it does in --set.", sk_recipe_params, markdown);
    print_entry("experiment", "For `export --to jspsych` and `--to psychopy`.", sk_experiment_params, markdown);
    return true;
}

static const cli_option options[] = {{"markdown", NULL, "print the reference page"}, {0}};

const cli_command cli_ops = {"ops",   "", "List the operations, sources and other keys that a recipe can use.", 0, 0,
                             options, run};

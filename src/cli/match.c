#include <stdio.h>

#include "cli/commands.h"
#include "cli/summary.h"
#include "recipe/values.h"
#include "set/match.h"

/* The options are read as a recipe's `match` is, so both accept and refuse the same. */
static const sk_yaml *options_as_map(const cli_arguments *arguments, sk_tree *tree)
{
    sk_yaml *map = sk_yaml_new(tree, SK_YAML_MAP, NULL, "match");
    for (const sk_param *param = sk_match_params; param->name; param++) {
        const char *given = cli_value(arguments, param->name);
        if (!given)
            continue;
        const char *place = sk_tree_keep(tree, g_strconcat("--", param->name, NULL));
        sk_yaml *node = sk_yaml_new(tree, param->type == SK_TEXTS ? SK_YAML_LIST : SK_YAML_SCALAR, NULL, place);
        node->key = param->name;
        node->text = given;
        g_auto(GStrv) names = g_strsplit(given, ",", -1);
        for (char **name = names; node->kind == SK_YAML_LIST && *name; name++) {
            sk_yaml *item = sk_yaml_new(tree, SK_YAML_SCALAR, NULL, place);
            item->text = sk_tree_keep(tree, g_strdup(g_strstrip(*name)));
            g_ptr_array_add(node->children, item);
        }
        g_ptr_array_add(map->children, node);
    }
    return map;
}

static bool match(const cli_arguments *arguments, sk_tree *tree, sk_error *error)
{
    const char *folder = cli_value(arguments, "output");
    const sk_yaml *map = options_as_map(arguments, tree);
    sk_match_settings settings = {0};
    int seed = 1;
    if (!cli_integer(arguments, "seed", 0, G_MAXINT, &seed, error) ||
        !sk_read_values(tree, map, map, "", sk_match_params, &settings, error) ||
        !sk_match_settings_finish(&settings, error))
        return false;
    if (!settings.kind_count)
        return sk_bad_input(error, "--equal names nothing to match. Give, for example, --equal histogram");
    sk_set *set = sk_set_open(arguments->operands[0], error);
    const bool ok = set && sk_set_match(set, &settings, (uint64_t)seed, folder, arguments->threads, error);
    if (ok && set->own_masks)
        fputs("The masks are still those of the unmatched stimuli. A recipe's match makes them from matched ones.\n",
              stderr);
    sk_set_close(set);
    return ok && cli_announce_set(folder, error);
}

static bool run(const cli_arguments *arguments, sk_error *error)
{
    sk_tree *tree = sk_tree_new();
    const bool ok = match(arguments, tree, error);
    sk_tree_free(tree);
    return ok;
}

static const cli_option options[] = {
    {"output", "SET", "the folder to write; an earlier set there is replaced", .required = true},
    {"equal", "WHAT,...", "luminance, histogram, spatial_frequency or spectrum; several are matched in order",
     .required = true},
    {"rounds", "N", "how often that list is gone through (default: 1)"},
    {"mean", "GREY", "the mean for luminance (default: the images' average)"},
    {"sd", "GREY", "the SD for luminance (default: the images' average)"},
    {"rescale", "extremes|average|none", "into 0..255 after matching frequencies (default: extremes)"},
    {"seed", "N", "for ranking pixels of one grey (default: 1)"},
    CLI_THREADS_OPTION,
    {0},
};

const cli_command cli_match = {
    "match", "SET", "Copy a set, with its stimuli made equal in luminance, histogram or spectrum (SHINE).", 1, 1,
    options, run};

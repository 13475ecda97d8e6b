#include "cli/neural_options.h"

#include "base/text.h"

static bool read_window(const cli_arguments *arguments, const char *name, sk_time_window *room,
                        const sk_time_window **window, sk_error *error)
{
    const char *text = cli_value(arguments, name);
    g_auto(GStrv) ends = g_strsplit(text ? text : "", ":", -1);
    *window = text ? room : NULL;
    return !text ||
           (g_strv_length(ends) == 2 && sk_parse_number(ends[0], &room->from_ms) &&
            sk_parse_number(ends[1], &room->to_ms) && room->from_ms < room->to_ms) ||
           sk_bad_input(error, "--%s takes FROM:TO in milliseconds, such as 70:170, not '%s'", name, text);
}

static bool read_sites(const cli_arguments *arguments, bool *included_only, sk_error *error)
{
    const char *text = cli_value(arguments, "sites");
    *included_only = !g_strcmp0(text, "included");
    return !text || *included_only || g_str_equal(text, "all") ||
           sk_bad_input(error, "--sites takes all or included, not '%s'", text);
}

bool cli_neural_call(const cli_arguments *arguments, sk_neural_options options,
                     bool (*work)(const sk_neural_options *, sk_error *), sk_error *error)
{
    g_auto(GStrv) layers = cli_list(arguments, "layer", true), properties = cli_list(arguments, "properties", false);
    g_auto(GStrv) columns = cli_list(arguments, "columns", false);
    sk_time_window response, baseline;
    double level = 0;
    int step = 0;
    options.output = cli_value(arguments, "output");
    options.groups = cli_value(arguments, "groups");
    options.columns = (const char *const *)columns;
    options.layers = (const char *const *)layers;
    options.properties = (const char *const *)properties;
    options.level = cli_value(arguments, "level") ? &level : NULL;
    options.step = cli_value(arguments, "step") ? &step : NULL;
    options.unbalanced = cli_value(arguments, "unbalanced");
    options.fold_by_image = cli_value(arguments, "fold-by-image");
    options.threads = arguments->threads;
    options.summary = stdout;
    options.notes = stderr;
    if (!cli_number(arguments, "level", -5, 5, &level, error) ||
        !cli_number(arguments, "cost", 1e-6, 100, &options.cost, error) ||
        !read_window(arguments, "response", &response, &options.response, error) ||
        !read_window(arguments, "baseline", &baseline, &options.baseline, error) ||
        !read_sites(arguments, &options.included_sites_only, error) ||
        !cli_integer(arguments, "step", 0, G_MAXINT, &step, error) ||
        !cli_integer(arguments, "folds", 2, 1000, &options.folds, error) ||
        !cli_integer(arguments, "splits", 1, 1000, &options.splits, error) ||
        !cli_integer(arguments, "components", 1, 100000, &options.principal_components, error) ||
        !cli_integer(arguments, "pls-components", 1, 1000, &options.pls_components, error) ||
        !cli_integer(arguments, "seed", 0, G_MAXINT, &options.seed, error) || !work(&options, error))
        return false;
    g_autofree char *written = g_build_filename(options.output, work == sk_neural ? "index.html" : NULL, NULL);
    fprintf(stderr, "Wrote %s\n", written);
    return true;
}

#include "base/outfile.h"
#include "cli/commands.h"
#include "models/graph_json.h"
#include "models/passes.h"
#include "models/zoo.h"

static bool is_graph(const char *start, size_t size G_GNUC_UNUSED)
{
    return g_regex_match_simple("\\A{\n  \"format\": \\d+,\n  \"model\": ", start, G_REGEX_RAW, 0);
}

static bool run(const cli_arguments *arguments, sk_error *error)
{
    int classes = SK_DEFAULT_CLASSES;
    sk_network_options options = {.every_step = cli_value(arguments, "every-step") != NULL};
    const char *schedule = cli_value(arguments, "schedule");
    if (!cli_integer(arguments, "classes", 1, SK_MAX_CLASSES, &classes, error) ||
        !cli_integer(arguments, "steps", 1, SK_MAX_STEPS, &options.steps, error) ||
        (schedule && !sk_schedule_parse(schedule, &options.schedule, error)))
        return false;
    g_autoptr(sk_graph) graph = sk_zoo_graph(arguments->operands[0], classes, &options, error);
    if (!graph)
        return false;
    if (cli_value(arguments, "pruned"))
        sk_graph_prune(graph);

    g_autoptr(sk_json_writer) json = sk_json_writer_new(true);
    sk_graph_write_json(graph, json);
    const GString *text = sk_json_written(json);
    const char *path = cli_value(arguments, "output");
    return path ? sk_outfile_check(path, "graph", is_graph, error) && sk_file_supersede(path, text, error)
                : sk_file_append(STDOUT_FILENO, "standard output", text->str, text->len, error);
}

static const cli_option OPTIONS[] = {
    {.name = "classes", .value = "N", .help = "outputs of the last layer (default: the model's own)"},
    {.name = "steps", .value = "N", .help = "time steps (default: the model's own)"},
    {.name = "schedule",
     .value = "default|sweep",
     .help = "with sweep, each area reads the one below at the same step"},
    {.name = "every-step", .help = "compute the logits at every step"},
    {.name = "pruned", .help = "leave out work that is repeated or cannot reach the logits"},
    {.name = "output", .value = "FILE", .help = "where to write (default: standard output)"},
    {0},
};

const cli_command cli_graph = {"graph", "MODEL", "Write a network's graph as JSON, for PyTorch.", 1, 1, OPTIONS, run};

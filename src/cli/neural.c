#include "cli/commands.h"
#include "cli/neural_options.h"

static bool run(const cli_arguments *arguments, sk_error *error)
{
    g_auto(GStrv) features = cli_list(arguments, "features", false);
    const sk_neural_options options = {.recordings = arguments->operands[0],
                                       .behaviour = cli_value(arguments, "behaviour"),
                                       .features = (const char *const *)features};
    return cli_neural_call(arguments, options, sk_neural, error);
}

static const cli_option options[] = {
    {.name = "output", .value = "DIR", .help = "the folder to write; open index.html in it", .required = true},
    CLI_LEVEL_OPTION,
    {.name = "behaviour",
     .value = "TRIALS.csv",
     .help = "the primates' two-choice trials, a folder of them, or a table of their I1"},
    {.name = "features",
     .value = "RUN",
     .help = "a run with saved layers, a folder of runs, or a safetensors file",
     .repeatable = true},
    {.name = "properties",
     .value = "SET|TABLE.csv",
     .help = "columns of image properties to test against solution time",
     .repeatable = true},
    CLI_GROUPS_OPTION,
    {.name = "sites", .value = "WHICH", .help = "all (default), or included: those that meet the paper's criteria"},
    {.name = "response", .value = "FROM:TO", .help = "the window in ms that sites are judged on (default: 100:200)"},
    {.name = "baseline", .value = "FROM:TO", .help = "(default: the bins before 0, else those before 50)"},
    {.name = "splits", .value = "N", .help = "of the trials, for a site's selectivity (default: 50)"},
    {.name = "pls-components", .value = "N", .help = "for predicting each site (default: 20)"},
    CLI_READOUT_OPTIONS,
    {0}};

const cli_command cli_neural = {
    "neural", "RECORDINGS", "Find solution times in recordings, and how well networks predict them.", 1, 1,
    options,  run};

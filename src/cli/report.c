#include "stimkiln/report.h"

#include <math.h>

#include "cli/commands.h"

static bool run(const cli_arguments *arguments, sk_error *error)
{
    sk_report_options options = {.inputs = arguments->operands,
                                 .input_count = arguments->operand_count,
                                 .output = cli_value(arguments, "output"),
                                 .summary = stdout,
                                 .notes = stderr,
                                 .models = cli_value(arguments, "models"),
                                 .keep_contradictory = cli_value(arguments, "keep-contradictory"),
                                 .drop_mistimed = cli_value(arguments, "drop-mistimed"),
                                 .threads = arguments->threads};
    options.humans = cli_values(arguments, "human", &options.human_count);
    options.columns = cli_values(arguments, "columns", &options.column_count);
    if (!cli_positive(arguments, "min-accuracy", 1, &options.min_accuracy, error) ||
        !cli_positive(arguments, "hard-below", 1, &options.hard_below, error) ||
        !cli_positive(arguments, "min-rt", INFINITY, &options.min_rt_ms, error) ||
        !cli_positive(arguments, "max-rt", INFINITY, &options.max_rt_ms, error) || !sk_report(&options, error))
        return false;
    g_autofree char *page = g_build_filename(options.output, "index.html", NULL);
    fprintf(stderr, "Wrote %s\n", page);
    return true;
}

static const cli_option options[] = {
    {"output", "DIR", "the folder to write; open index.html in it", .required = true},
    {"human", "TRIALS.csv", "people to compare the others with: a table, or a folder of them", .repeatable = true},
    {"models", "TABLE.csv", "networks' sizes: model, parameters, recurrent, and optionally name"},
    {"columns", "FIELD=COLUMN,...", "what the tables call a field, such as response=key", .repeatable = true},
    {"min-accuracy", "SHARE", "exclude participants whose accuracy is below it (default: none)"},
    {"min-rt", "MS", "exclude people's trials that are faster (default: none)"},
    {"max-rt", "MS", "exclude people's trials that are slower (default: none)"},
    {"drop-mistimed", NULL, "exclude people's trials whose target or mask missed its frames"},
    {"hard-below", "SHARE", "people's masked accuracy below which a condition is hard (default: 0.9)"},
    {"keep-contradictory", NULL, "use the confusions of those whose responses contradict their scores"},
    CLI_THREADS_OPTION,
    {0},
};

const cli_command cli_report = {"report",
                                "RUN|TRIALS.csv...",
                                "Score runs and tables of trials, and compare them with people, in one page.",
                                0,
                                G_MAXINT,
                                options,
                                run};

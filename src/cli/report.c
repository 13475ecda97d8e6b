#include "stimkiln/report.h"
#include "cli/commands.h"

static bool run(const cli_arguments *arguments, sk_error *error)
{
    sk_report_options options = {.inputs = arguments->operands,
                                 .input_count = arguments->operand_count,
                                 .output = cli_value(arguments, "output"),
                                 .summary = stdout,
                                 .notes = stderr};
    if (!sk_report(&options, error))
        return false;
    g_autofree char *page = g_build_filename(options.output, "index.html", NULL);
    fprintf(stderr, "Wrote %s\n", page);
    return true;
}

static const cli_option options[] = {
    {.name = "output", .value = "DIR", .help = "the folder to write; open index.html in it", .required = true}, {0}};

const cli_command cli_report = {"report",
                                "RUN|TRIALS.csv...",
                                "Score runs, folders of runs and tables of trials into one page.",
                                1,
                                G_MAXINT,
                                options,
                                run};

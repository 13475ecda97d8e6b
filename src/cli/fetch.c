#include "cli/commands.h"
#include "stimkiln/report.h"

static bool run(const cli_arguments *arguments, sk_error *error)
{
    const char *folder = cli_value(arguments, "output");
    if (!g_str_equal(arguments->operands[0], "maniquet2025"))
        return sk_bad_input(error, "there is no benchmark '%s'. The only one is maniquet2025", arguments->operands[0]);
    if (!sk_fetch_maniquet2025(cli_value(arguments, "from"), folder, arguments->threads, error))
        return false;
    g_autofree char *set = g_build_filename(folder, "set", NULL), *people = g_build_filename(folder, "human.csv", NULL);
    fprintf(stderr, "Wrote %s, for eval, and %s, for report --human\n", set, people);
    return true;
}

static const cli_option options[] = {
    {"output", "DIR", "the folder to write; it gets set/ and human.csv", .required = true},
    {"from", "ADDRESS|FOLDER", "a mirror or a clone of the authors' repository (default: GitHub)"},
    CLI_THREADS_OPTION,
    {0},
};

const cli_command cli_fetch = {
    "fetch", "maniquet2025", "Download a benchmark's stimuli and human trials, and pack them.", 1, 1, options, run};

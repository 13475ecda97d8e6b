#include "cli/commands.h"
#include "cli/summary.h"
#include "stimkiln/build.h"

static bool run(const cli_arguments *arguments, sk_error *error)
{
    const char *folder = cli_value(arguments, "output");
    return sk_pack(arguments->operands[0], cli_value(arguments, "root"), cli_value(arguments, "control"), folder,
                   arguments->threads, error) &&
           cli_announce_set(folder, error);
}

static const cli_option options[] = {
    {"output", "SET", "the folder to write; an earlier set there is replaced", .required = true},
    {"control", "CONDITION", "the unmanipulated condition (default: control)"},
    {"root", "DIR", "where a table's paths start (default: the table's folder)"},
    CLI_THREADS_OPTION,
    {0},
};

const cli_command cli_pack = {"pack",
                              "FOLDER|TABLE.csv",
                              "Make a set of finished images: <condition>/<category>/<object>.png, or a table.",
                              1,
                              1,
                              options,
                              run};

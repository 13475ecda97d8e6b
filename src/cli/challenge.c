#include "cli/commands.h"
#include "cli/neural_options.h"

static bool run(const cli_arguments *arguments, sk_error *error)
{
    const sk_neural_options options = {.features = (const char *const[]){arguments->operands[0], NULL},
                                       .behaviour = cli_value(arguments, "behaviour")};
    return cli_neural_call(arguments, options, sk_challenge, error);
}

static const cli_option options[] = {
    {.name = "behaviour",
     .value = "TRIALS.csv",
     .help = "the primates' two-choice trials, a folder of them, or a table of their I1",
     .required = true},
    {.name = "output", .value = "SET", .help = "the folder to write", .required = true},
    CLI_READOUT_OPTIONS,
    {0}};

const cli_command cli_challenge = {
    "challenge", "RUN", "Write a set of the images that primates solve and a network does not, with controls.", 1, 1,
    options,     run};

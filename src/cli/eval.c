#include <stdio.h>

#include "cli/commands.h"
#include "stimkiln/eval.h"

static bool run(const cli_arguments *arguments, sk_error *error)
{
    sk_eval_options options = {.set = arguments->operands[0],
                               .output = cli_value(arguments, "output"),
                               .model = cli_value(arguments, "model"),
                               .weights = cli_value(arguments, "weights"),
                               .readout = cli_value(arguments, "readout"),
                               .device = cli_value(arguments, "device"),
                               .name = cli_value(arguments, "name"),
                               .threads = arguments->threads};
    sk_eval_summary summary;
    if (!sk_eval(&options, &summary, error))
        return false;
    if (summary.objects_without_control)
        fprintf(stderr, "Warning: %zu " SK_NO_CONTROL_WARNING "\n", summary.objects_without_control);
    if (summary.trials)
        fprintf(stderr, "%s: %zu of %zu correct (%.1f%%). Wrote %s\n", summary.observer, summary.correct,
                summary.trials, 100.0 * (double)summary.correct / (double)summary.trials, options.output);
    else
        fprintf(stderr, "%s: logits of %zu stimuli. Wrote %s\n", summary.observer, summary.stimuli, options.output);
    return true;
}

static const cli_option options[] = {
    {.name = "model", .value = "NAME", .help = "the network, such as resnet18", .required = true},
    {.name = "weights", .value = "WEIGHTS", .help = "a file, pretrained, or random:SEED (untrained)", .required = true},
    {.name = "output", .value = "RUN", .help = "the folder to write", .required = true},
    {.name = "readout",
     .value = "READOUT",
     .help = "cv (default): train on the control images of other objects; fit:SET: on that set; none: logits only"},
    {.name = "device", .value = "DEVICE", .help = "auto (default) or cpu"},
    CLI_THREADS_OPTION,
    {.name = "name", .value = "OBSERVER", .help = "what tables and figures call this run (default: the model)"},
    {0}};

const cli_command cli_eval = {"eval", "SET", "Run a network over a set and record its responses.", 1, 1, options, run};

#include "analysis/neural/recordings.h"
#include "cli/commands.h"
#include "cli/neural_options.h"

static bool run(const cli_arguments *arguments, sk_error *error)
{
    g_autofree const char **features = g_new0(const char *, arguments->operand_count + 1);
    sk_neural_options options = {.features = features, .behaviour = cli_value(arguments, "behaviour")};
    for (size_t i = 0, count = 0; i < arguments->operand_count; i++) {
        const char *path = arguments->operands[i];
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return sk_fail_errno(error, "read", path);
        if (g_file_test(path, G_FILE_TEST_IS_DIR) || sk_is_safetensors_name(path))
            features[count++] = path;
        else if (options.behaviour)
            return sk_bad_input(error,
                                "%s and %s are both tables. To pool their trials, give their folder with --behaviour",
                                options.behaviour, path);
        else
            options.behaviour = path;
    }
    return cli_neural_call(arguments, options, sk_neural, error);
}

static const cli_option options[] = {
    {.name = "output", .value = "DIR", .help = "the folder to write; open index.html in it", .required = true},
    {.name = "behaviour",
     .value = "TRIALS.csv",
     .help = "the same as naming the table among the runs; also takes a folder"},
    CLI_LEVEL_OPTION,
    CLI_GROUPS_OPTION,
    CLI_READOUT_OPTIONS,
    {0}};

const cli_command cli_i1 = {"i1",
                            "RUN|TRIALS.csv...",
                            "Find each image's d' for networks' layers and for two-choice trials.",
                            1,
                            G_MAXINT,
                            options,
                            run};

#include <stdio.h>

#include "base/installation.h"
#include "cli/commands.h"

static bool call(const cli_command *command, const char *shipped_file, const char *output,
                 const cli_arguments *arguments, sk_error *error)
{
    g_autofree char *input = sk_data_path(shipped_file);
    const char *threads = cli_value(arguments, "threads");
    const char *words[] = {command->name, input, "-o", output, "--threads", threads};
    return cli_execute(command, threads ? 6 : 4, (char **)words, error);
}

static bool run(const cli_arguments *arguments, sk_error *error)
{
    const char *chosen = cli_value(arguments, "output"), *folder = chosen ? chosen : "out/demo";
    g_autofree char *sheet = g_build_filename(folder, "conditions.png", NULL);
    if (!call(&cli_run, "recipes/demo-study.yaml", folder, arguments, error) ||
        !call(&cli_preview, "recipes/demo.yaml", sheet, arguments, error))
        return false;
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    printf("Open %s/report/index.html\n", absolute);
    return true;
}

static const cli_option options[] = {
    {"output", "DIR", "the folder to write (default: out/demo)"},
    CLI_THREADS_OPTION,
    {0},
};

const cli_command cli_demo = {
    "demo", "", "Run a small study on the images that come with stimkiln. It needs no download.", 0, 0, options, run};

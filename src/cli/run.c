#include <stdio.h>

#include "base/installation.h"
#include "base/settings.h"
#include "cli/commands.h"
#include "study/run.h"

/* A study reaches every option that the command declares. */
static GArray *options_of(const cli_command *command)
{
    GArray *all = g_array_new(TRUE, TRUE, sizeof(sk_command_option));
    for (const cli_option *option = command->options; option->name; option++) {
        const bool takes_file = option->value && g_str_has_suffix(option->value, ".csv");
        g_array_append_vals(all, &(sk_command_option){option->name, option->repeatable, takes_file}, 1);
    }
    return all;
}

/* Training then uses the Python package that came with this program, whether or not pip has installed one. */
static void offer_python_package(void)
{
    const char *users = sk_setting("PYTHONPATH");
    g_autofree char *ours = sk_data_path("python"),
                    *both = g_strjoin(":", users ? users : ours, users ? ours : NULL, NULL);
    g_setenv("PYTHONPATH", both, TRUE);
}

static bool run(const cli_arguments *arguments, sk_error *error)
{
    offer_python_package();
    g_autoptr(GArray) eval_options = options_of(&cli_eval), report_options = options_of(&cli_report);
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    sk_study_options settings = {.path = arguments->operands[0],
                                 .folder = cli_value(arguments, "output"),
                                 .program = program,
                                 .eval_options = (sk_command_option *)eval_options->data,
                                 .report_options = (sk_command_option *)report_options->data,
                                 .only = cli_value(arguments, "only"),
                                 .expect = cli_value(arguments, "expect"),
                                 .threads = arguments->threads,
                                 .on_slurm = cli_value(arguments, "slurm"),
                                 .plan = cli_value(arguments, "dry-run") ? stdout : NULL,
                                 .log = stderr};
    settings.overrides = cli_values(arguments, "set", &settings.override_count);
    return (program || sk_fail_errno(error, "read", "/proc/self/exe")) && cli_part(arguments, &settings.part, error) &&
           sk_study_run(&settings, error);
}

static const cli_option options[] = {
    {"output", "DIR", "the study's folder; finished work in it is kept", .required = true},
    {"set", "KEY=VALUE", "override a value of the study, such as seeds=2 or eval.device=cpu", .repeatable = true},
    {"dry-run", NULL, "print what would be made or submitted, and write nothing"},
    {"slurm", NULL, "submit the unfinished work to Slurm, as job arrays"},
    {"part", "K/N", "do only part K of N, counting from 0; the part that finishes last writes the report"},
    {"only", "JOB", "do only set:NAME, pretraining:NAME, model:NAME or report, or all of a kind, such as set"},
    {"expect", "HASH", "refuse a study that has changed since --slurm gave its jobs this hash"},
    CLI_THREADS_OPTION,
    {0},
};

const cli_command cli_run = {"run",   "STUDY", "Do a whole study: sets, training, runs and the report.", 1, 1,
                             options, run};

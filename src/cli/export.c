#include <stdio.h>

#include "cli/commands.h"
#include "stimkiln/experiment.h"
#include "stimkiln/export.h"

static void announce(const sk_set *set, const char *folder, const sk_export_notes *notes)
{
    fprintf(stderr, "%s: %zu %s", folder, set->stimulus_count, set->stimulus_count == 1 ? "stimulus" : "stimuli");
    if (set->mask_count)
        fprintf(stderr, ", %zu %s", set->mask_count, set->mask_count == 1 ? "mask" : "masks");
    fprintf(stderr, ", listed in stimuli.csv%s\n", set->mask_count ? " and masks.csv" : "");
    if (notes->renamed_folders)
        fprintf(stderr,
                "Some names (%zu) cannot be those of folders and were changed. %s/stimuli.csv has the set's "
                "own beside each path.\n",
                notes->renamed_folders, folder);
    if (notes->renumbered_folders)
        fprintf(stderr,
                "Warning: torchvision's ImageFolder numbers the folders that it finds by sorted name, which "
                "here gives other numbers than the set's labels. A network trained on its numbers would be scored "
                "against the wrong categories. Map imagefolder_index to label with %s/classes.csv.\n",
                folder);
}

static bool export_images(const sk_set *set, const cli_arguments *arguments, sk_error *error)
{
    const char *folder = cli_value(arguments, "output");
    sk_export_notes notes;
    if (cli_value(arguments, "experiment") || cli_value(arguments, "set") || cli_value(arguments, "refresh"))
        return sk_bad_input(error, "--experiment, --set and --refresh go with --to jspsych or psychopy");
    if (!sk_export(set, cli_value(arguments, "to"), folder, arguments->threads, &notes, error))
        return false;
    announce(set, folder, &notes);
    return true;
}

static bool export_experiment(const sk_set *set, const cli_arguments *arguments, sk_error *error)
{
    size_t count = 0;
    const char *const *given = cli_values(arguments, "set", &count), *refresh = cli_value(arguments, "refresh");
    g_autofree char *rate = g_strconcat("experiment.refresh_hz=", refresh, NULL);
    g_autofree const char **overrides = g_new(const char *, count + 1);
    for (size_t i = 0; i <= count; i++)
        overrides[i] = i < count ? given[i] : rate;
    const sk_experiment_options options = {.format = cli_value(arguments, "to"),
                                           .folder = cli_value(arguments, "output"),
                                           .design = cli_value(arguments, "experiment"),
                                           .overrides = overrides,
                                           .override_count = count + (refresh != NULL),
                                           .jspsych = cli_value(arguments, "jspsych"),
                                           .threads = arguments->threads,
                                           .log = stderr};
    return sk_export_experiment(set, &options, error);
}

static bool run(const cli_arguments *arguments, sk_error *error)
{
    const char *format = cli_value(arguments, "to");
    const bool for_web = g_str_equal(format, "jspsych"), for_people = for_web || g_str_equal(format, "psychopy");
    if (for_web && cli_value(arguments, "refresh"))
        return sk_bad_input(error, "--refresh goes with --to psychopy. The web page measures the rate itself");
    if (!for_web && cli_value(arguments, "jspsych"))
        return sk_bad_input(error, "--jspsych goes with --to jspsych");
    sk_set *set = sk_set_open(arguments->operands[0], error);
    bool ok = set && (for_people ? export_experiment : export_images)(set, arguments, error);
    sk_set_close(set);
    return ok;
}

static const cli_option options[] = {
    {"to", "png|webdataset|jspsych|psychopy", "folders of PNG files, tar files, or an experiment", .required = true},
    {"output", "DIR", "the folder to write; an earlier export there is replaced", .required = true},
    {"experiment", "FILE.yaml", "take the experiment block from this file (default: the set's recipe)"},
    {"set", "KEY=VALUE", "override one of its values, such as experiment.lists=68", .repeatable = true},
    {"refresh", "HZ", "for PsychoPy, the monitor's rate (default: 60)"},
    {"jspsych", "FOLDER", "copy jsPsych from here (default: the page loads it from its CDN)"},
    CLI_THREADS_OPTION,
    {0},
};

const cli_command cli_export = {
    "export", "SET", "Write a set as PNG folders, tar files, or an experiment for people.", 1, 1, options, run};

#include <stdio.h>

#include "cli/commands.h"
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

static bool run(const cli_arguments *arguments, sk_error *error)
{
    const char *folder = cli_value(arguments, "output");
    sk_export_notes notes;
    sk_set *set = sk_set_open(arguments->operands[0], error);
    bool ok = set && sk_export(set, cli_value(arguments, "to"), folder, arguments->threads, &notes, error);
    if (ok)
        announce(set, folder, &notes);
    sk_set_close(set);
    return ok;
}

static const cli_option options[] = {
    {"to", "png|webdataset", "folders of PNG files, or tar files", .required = true},
    {"output", "DIR", "the folder to write; an earlier export there is replaced", .required = true},
    CLI_THREADS_OPTION,
    {0},
};

const cli_command cli_export = {"export", "SET", "Write a set as PNG folders or WebDataset tar files.", 1, 1,
                                options,  run};

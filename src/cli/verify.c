#include "cli/commands.h"
#include "cli/summary.h"

static bool run(const cli_arguments *arguments, sk_error *error)
{
    sk_set *set = sk_set_open(arguments->operands[0], error);
    bool whole = set && sk_set_verify(set, arguments->threads, error);
    if (whole)
        printf("%s is whole: all %zu files match their hashes.\n", set->path, set->file_count);
    sk_set_close(set);
    return whole;
}

static const cli_option options[] = {CLI_THREADS_OPTION, {0}};

const cli_command cli_verify = {"verify", "SET", "Check every byte of a set against its hashes.", 1, 1, options, run};

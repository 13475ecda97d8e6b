#include "base/json.h"
#include "cli/commands.h"
#include "cli/summary.h"
#include "sources/photograph_index.h"

static void print_identity(const sk_set *set)
{
    g_autoptr(sk_json_writer) json = sk_json_writer_new(true);
    g_autofree char *photographs = sk_photograph_keys(set);
    sk_json_open_object(json, NULL);
    sk_json_text(json, "hash", set->hash);
    sk_json_text(json, "photographs", photographs);
    sk_json_close_object(json);
    fputs(sk_json_written(json)->str, stdout);
}

static bool run(const cli_arguments *arguments, sk_error *error)
{
    sk_set *set = sk_set_open(arguments->operands[0], error);
    bool whole = set && sk_set_verify(set, arguments->threads, error);
    if (whole && cli_value(arguments, "json"))
        print_identity(set);
    else if (whole)
        printf("%s is whole: all %zu files match their hashes.\n", set->path, set->file_count);
    sk_set_close(set);
    return whole;
}

static const cli_option options[] = {
    {.name = "json", .help = "print the hashes of the set and its photographs, for a checkpoint's metadata"},
    CLI_THREADS_OPTION,
    {0}};

const cli_command cli_verify = {"verify", "SET", "Check every byte of a set against its hashes.", 1, 1, options, run};

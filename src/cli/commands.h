/* Every command, in the order that help lists them. Command NAME is `cli_NAME`, defined in NAME.c. */
#ifndef SK_CLI_COMMANDS_H
#define SK_CLI_COMMANDS_H

#include "cli/command.h"

/* clang-format off */
#define CLI_COMMANDS(X) \
    X(demo) \
    X(init) \
    X(build) \
    X(preview) \
    X(pack) \
    X(match) \
    X(export) \
    X(eval) \
    X(report) \
    X(fetch) \
    X(i1) \
    X(challenge) \
    X(neural) \
    X(run) \
    X(info) \
    X(verify) \
    X(ops) \
    X(models) \
    X(measure) \
    X(weights) \
    X(graph) \
    X(help)
/* clang-format on */

#define CLI_DECLARE(name) extern const cli_command cli_##name;
CLI_COMMANDS(CLI_DECLARE)

/* Ends with NULL. */
extern const cli_command *const cli_commands[];

SK_MUST_USE const cli_command *cli_find_command(const char *name, sk_error *error);

#endif

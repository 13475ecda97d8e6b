#include "cli/commands.h"

#include "base/text.h"

#define ADDRESS(name) &cli_##name,
#define NAME(name) #name,
const cli_command *const cli_commands[] = {CLI_COMMANDS(ADDRESS) NULL};
static const char *const names[] = {CLI_COMMANDS(NAME)};

const cli_command *cli_find_command(const char *name, sk_error *error)
{
    const int found = sk_find_name(names, G_N_ELEMENTS(names), name);
    if (found >= 0)
        return cli_commands[found];
    sk_error_set(error, SK_BAD_INPUT, "unknown command '%s'. Did you mean '%s'? See stimkiln help", name,
                 sk_nearest_name(names, G_N_ELEMENTS(names), name));
    return NULL;
}

#include "cli/commands.h"
static bool run(const cli_arguments *a, sk_error *e)
{
    (void)a;
    (void)e;
    return true;
}
const cli_command cli_info = {"info", "SET", "Describe a set.", 1, 1, (const cli_option[]){{0}}, run};

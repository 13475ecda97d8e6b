#include "cli/help.h"

#include "cli/commands.h"

void cli_print_overview(FILE *stream)
{
    fputs("usage: stimkiln COMMAND ...\n\n", stream);
    for (const cli_command *const *command = cli_commands; *command; command++)
        fprintf(stream, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fputs("\n`stimkiln help COMMAND` describes one; `stimkiln --version` gives the version.\n", stream);
}

static bool run(const cli_arguments *arguments, sk_error *error)
{
    const bool man = cli_value(arguments, "man"), bash = cli_value(arguments, "bash");
    if (man + bash + arguments->operand_count > 1)
        return sk_bad_input(error, "give only one of COMMAND, --man and --bash");
    if (arguments->operand_count) {
        const cli_command *command = cli_find_command(arguments->operands[0], error);
        if (!command)
            return false;
        cli_print_help(command);
    } else if (man) {
        cli_print_man_page();
    } else if (bash) {
        cli_print_bash_completion();
    } else {
        cli_print_overview(stdout);
    }
    return true;
}

static const cli_option options[] = {
    {"man", NULL, "print the manual page, in roff"},
    {"bash", NULL, "print the script that completes commands in bash"},
    {0},
};

const cli_command cli_help = {"help", "[COMMAND]", "List the commands, or describe one.", 0, 1, options, run};

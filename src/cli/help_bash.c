#include "cli/commands.h"
#include "cli/help.h"
#include "models/zoo.h"

/* Bash takes = for a word of its own. With no reply it offers files. */
static const char head[] = "# Completion for stimkiln, as `stimkiln help --bash` writes it.\n"
                           "_stimkiln() {\n"
                           "    local word=$2 before=$3 words= listed=\n"
                           "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}\n"
                           "    [[ $word == -* ]] && before=-\n"
                           "    [[ $word == *,* ]] && listed=${word%,*},\n"
                           "    case ${COMP_WORDS[1]}:$before:$COMP_CWORD in\n";

static const char tail[] = "    esac\n"
                           "    mapfile -t COMPREPLY < <(compgen -P \"$listed\" -W \"$words\" -- \"${word##*,}\")\n"
                           "    [[ ${COMPREPLY[*]} != *: ]] || compopt -o nospace\n"
                           "}\n"
                           "complete -o default -F _stimkiln stimkiln\n";

/* What help calls a value says which words it can be: those of its alternatives that are not in capitals. */
static void print_choices(const char *value)
{
    g_auto(GStrv) alternatives = g_strsplit_set(value, "[|,]", -1);
    for (char **each = alternatives; *each; each++) {
        if (g_str_equal(*each, "MODEL"))
            for (const sk_model *model = sk_models; model->name; model++)
                printf(" %s", model->name);
        else if (g_str_equal(*each, "COMMAND"))
            for (const cli_command *const *command = cli_commands; *command; command++)
                printf(" %s", (*command)->name);
        else if (g_ascii_islower(**each))
            printf(" %.*s", (int)strcspn(*each, G_CSET_A_2_Z), *each);
    }
}

static void print_case(const char *command, const char *dashes, const char *before, const char *value)
{
    printf("    %s:%s%s:*) words='", command, dashes, before);
    print_choices(value);
    puts("' ;;");
}

static void print_command(const cli_command *command)
{
    printf("    %s:-:*) words='--help", command->name);
    for (const cli_option *option = command->options; option->name; option++)
        printf(" --%s", option->name);
    puts("' ;;");
    for (const cli_option *option = command->options; option->name; option++)
        if (option->value)
            print_case(command->name, "--", option->name, option->value);
    print_case(command->name, "", command->name, command->operands);
}

void cli_print_bash_completion(void)
{
    fputs(head, stdout);
    puts("    *:-:1) words='--help --version' ;;");
    fputs("    *:1) words='", stdout);
    print_choices("COMMAND");
    puts("' ;;");
    for (const cli_command *const *command = cli_commands; *command; command++)
        print_command(*command);
    fputs(tail, stdout);
}

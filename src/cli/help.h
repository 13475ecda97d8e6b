/* The commands' declarations, as text for people and for bash. */
#ifndef SK_CLI_HELP_H
#define SK_CLI_HELP_H

#include <stdio.h>

void cli_print_overview(FILE *stream);
void cli_print_man_page(void);
void cli_print_bash_completion(void);

#endif

/* A command of the program: its arguments, declared once for parsing, help, the manual page and completion. */
#ifndef SK_CLI_COMMAND_H
#define SK_CLI_COMMAND_H

#include "base/error.h"
#include "stimkiln/part.h"

typedef struct {
    const char *name;  /* without dashes; "output" is also -o */
    const char *value; /* what help calls its value, such as MODEL,... or cpu|cuda; NULL for a switch */
    const char *help;
    bool required, repeatable;
} cli_option;

typedef struct cli_arguments cli_arguments;

typedef struct {
    const char *name, *operands, *summary;
    int least_operands, most_operands;
    const cli_option *options; /* ends with an empty one */
    bool (*run)(const cli_arguments *arguments, sk_error *error);
} cli_command;

struct cli_arguments {
    const char *const *operands;
    size_t operand_count;
    int threads; /* from --threads; 0 if not given */
    GHashTable *values;
};

/* clang-format off */
#define CLI_THREADS_OPTION {.name = "threads", .value = "N", .help = "threads to use (default: every processor allowed)"}
/* clang-format on */

/* NULL if the option was not given; "" for a switch that was. */
const char *cli_value(const cli_arguments *arguments, const char *name);
/* Every value of a repeatable option. */
const char *const *cli_values(const cli_arguments *arguments, const char *name, size_t *count);
/* The same in a list that ends with NULL; NULL if there is none. Free with g_strfreev. */
char **cli_list(const cli_arguments *arguments, const char *name, bool split_at_commas);
/* These leave `value` alone if the option was not given. */
SK_MUST_USE bool cli_integer(const cli_arguments *arguments, const char *name, int least, int most, int *value,
                             sk_error *error);
SK_MUST_USE bool cli_number(const cli_arguments *arguments, const char *name, double least, double most, double *value,
                            sk_error *error);
SK_MUST_USE bool cli_positive(const cli_arguments *arguments, const char *name, double most, double *value,
                              sk_error *error);

/* From --part K/N; a count of 0 if it was not given. */
SK_MUST_USE bool cli_part(const cli_arguments *arguments, sk_part *part, sk_error *error);

/* Such as "-o DIR", and a line with a command's operands and options. Free both with g_free. */
char *cli_spell(const cli_option *option);
char *cli_usage(const cli_command *command, bool every_option);
void cli_print_help(const cli_command *command);

/* argv[0] is the command's name. */
SK_MUST_USE bool cli_execute(const cli_command *command, int argc, char **argv, sk_error *error);

#endif

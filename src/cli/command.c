#include "cli/command.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>

#include "base/parallel.h"
#include "base/text.h"

enum { FIRST_OPTION_CODE = 256, OPTION_COLUMNS = 22 };

const char *const *cli_values(const cli_arguments *arguments, const char *name, size_t *count)
{
    const GPtrArray *values = g_hash_table_lookup(arguments->values, name);
    *count = values ? values->len : 0;
    return values ? (const char *const *)values->pdata : NULL;
}

const char *cli_value(const cli_arguments *arguments, const char *name)
{
    size_t count = 0;
    const char *const *values = cli_values(arguments, name, &count);
    return count ? values[0] : NULL;
}

char **cli_list(const cli_arguments *arguments, const char *name, bool split_at_commas)
{
    size_t count = 0;
    const char *const *values = cli_values(arguments, name, &count);
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    for (size_t i = 0; i < count; i++) {
        g_auto(GStrv) parts = g_strsplit(values[i], ",", split_at_commas ? -1 : 1);
        if (!*parts)
            g_strv_builder_add(list, "");
        for (char **part = parts; *part; part++)
            g_strv_builder_add(list, split_at_commas ? g_strstrip(*part) : *part);
    }
    return count ? g_strv_builder_end(list) : NULL;
}

bool cli_integer(const cli_arguments *arguments, const char *name, int least, int most, int *value, sk_error *error)
{
    const char *text = cli_value(arguments, name);
    gint64 parsed = *value;
    if (text && !g_ascii_string_to_signed(text, 10, least, most, &parsed, NULL))
        return sk_bad_input(error, "--%s takes a whole number from %d to %d, not '%s'", name, least, most, text);
    *value = (int)parsed;
    return true;
}

bool cli_number(const cli_arguments *arguments, const char *name, double least, double most, double *value,
                sk_error *error)
{
    const char *text = cli_value(arguments, name);
    return !text || (sk_parse_number(text, value) && *value >= least && *value <= most) ||
           sk_bad_input(error, "--%s takes a number from %g to %g, not '%s'", name, least, most, text);
}

bool cli_positive(const cli_arguments *arguments, const char *name, double most, double *value, sk_error *error)
{
    const char *text = cli_value(arguments, name);
    if (!text || (sk_parse_number(text, value) && *value > 0 && *value <= most))
        return true;
    return isinf(most) ? sk_bad_input(error, "--%s takes a number above 0, not '%s'", name, text)
                       : sk_bad_input(error, "--%s takes a number above 0 and up to %g, not '%s'", name, most, text);
}

bool cli_part(const cli_arguments *arguments, sk_part *part, sk_error *error)
{
    const char *text = cli_value(arguments, "part");
    g_auto(GStrv) numbers = g_strsplit(text ? text : "", "/", 2);
    gint64 index = 0, count = 0;
    if (text &&
        (g_strv_length(numbers) != 2 || !g_ascii_string_to_signed(numbers[1], 10, 1, SK_MAX_PARTS, &count, NULL) ||
         !g_ascii_string_to_signed(numbers[0], 10, 0, count - 1, &index, NULL)))
        return sk_bad_input(error, "--part takes K/N, with N from 1 to %d and K from 0 to N - 1, not '%s'",
                            SK_MAX_PARTS, text);
    *part = (sk_part){(int)index, (int)count};
    return true;
}

static bool is_output(const cli_option *option)
{
    return g_str_equal(option->name, "output");
}

char *cli_spell(const cli_option *option)
{
    g_autofree char *flag = is_output(option) ? g_strdup("-o") : g_strconcat("--", option->name, NULL);
    return g_strjoin(" ", flag, option->value, NULL);
}

char *cli_usage(const cli_command *command, bool every_option)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "stimkiln %s%s%s", command->name, *command->operands ? " " : "", command->operands);
    bool left_out = false;
    for (const cli_option *option = command->options; option->name; option++) {
        g_autofree char *spelled = cli_spell(option);
        const char *again = option->repeatable ? "..." : "";
        if (option->required || every_option)
            g_string_append_printf(text, option->required ? " %s%s" : " [%s]%s", spelled, again);
        else
            left_out = true;
    }
    g_string_append(text, left_out ? " [OPTION]..." : "");
    return g_string_free(text, FALSE);
}

void cli_print_help(const cli_command *command)
{
    g_autofree char *line = cli_usage(command, true);
    printf("usage: %s\n\n%s\n\n", line, command->summary);
    for (const cli_option *option = command->options; option->name; option++) {
        g_autofree char *spelled = cli_spell(option);
        const bool wide = strlen(spelled) > OPTION_COLUMNS;
        printf("  %s%s%-*s %s\n", wide ? spelled : "", wide ? "\n  " : "", OPTION_COLUMNS, wide ? "" : spelled,
               option->help);
    }
}

static bool misused(const cli_command *command, sk_error *error)
{
    g_autofree char *line = cli_usage(command, true);
    g_autofree char *cause = g_strdup(error->message);
    return sk_bad_input(error, "%s\nusage: %s", cause, line);
}

static bool take_value(const cli_option *option, cli_arguments *arguments, sk_error *error)
{
    GPtrArray *values = g_hash_table_lookup(arguments->values, option->name);
    if (values && !option->repeatable)
        return sk_bad_input(error, "--%s is given twice", option->name);
    if (!values)
        g_hash_table_insert(arguments->values, (char *)option->name, values = g_ptr_array_new());
    g_ptr_array_add(values, option->value ? optarg : "");
    return true;
}

/* getopt takes the start of a name for the whole, by which neural's --step would pass for eval's --steps. */
static bool check_name(const cli_command *command, const char *word, sk_error *error)
{
    g_autofree char *name = g_strndup(word + 2, strcspn(word + 2, "="));
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (const cli_option *option = command->options; option->name; option++)
        g_ptr_array_add(known, (char *)option->name);
    g_ptr_array_add(known, "help");
    const char *const *names = (const char *const *)known->pdata;
    return sk_find_name(names, known->len, name) >= 0 || sk_bad_input(error, "unknown option --%s. Did you mean --%s?",
                                                                      name, sk_nearest_name(names, known->len, name));
}

static bool take_named(const cli_command *command, const cli_option *option, char **argv, cli_arguments *arguments,
                       sk_error *error)
{
    const bool value_is_apart = optarg == argv[optind - 1];
    return check_name(command, argv[optind - 1 - value_is_apart], error) && take_value(option, arguments, error);
}

static bool parse_options(const cli_command *command, int argc, char **argv, cli_arguments *arguments, bool *wants_help,
                          sk_error *error)
{
    g_autoptr(GArray) known = g_array_new(TRUE, TRUE, sizeof(struct option));
    const cli_option *output = NULL;
    for (const cli_option *option = command->options; option->name; option++) {
        struct option entry = {option->name, option->value != NULL, NULL, FIRST_OPTION_CODE + (int)known->len};
        g_array_append_val(known, entry);
        output = is_output(option) ? option : output;
    }
    g_array_append_vals(known, &(struct option){"help", no_argument, NULL, 'h'}, 1);
    optind = 0; /* a command may call another */
    for (int code; (code = getopt_long(argc, argv, output ? ":ho:" : ":h", (void *)known->data, NULL)) != -1;) {
        if (code == 'h')
            *wants_help = true;
        else if (code == ':')
            return sk_bad_input(error, "%s needs a value", argv[optind - 1]);
        else if (code == '?' && optopt && optopt < FIRST_OPTION_CODE && optopt != 'h')
            return sk_bad_input(error, "unknown option -%c", g_ascii_isgraph(optopt) ? optopt : '?');
        else if (code == '?')
            return check_name(command, argv[optind - 1], error) &&
                   sk_bad_input(error, "%s takes no value", argv[optind - 1]);
        else if (code == 'o' && output
                     ? !take_value(output, arguments, error)
                     : !take_named(command, &command->options[code - FIRST_OPTION_CODE], argv, arguments, error))
            return false;
    }
    arguments->operands = (const char *const *)argv + optind;
    arguments->operand_count = (size_t)(argc - optind);
    return true;
}

static bool check_arguments(const cli_command *command, cli_arguments *arguments, sk_error *error)
{
    if (arguments->operand_count < (size_t)command->least_operands)
        return sk_bad_input(error, "%s is missing", command->operands);
    if (arguments->operand_count > (size_t)command->most_operands)
        return sk_bad_input(
            error, "unexpected argument '%s'. An option takes one value; one marked ... below can be given again",
            arguments->operands[command->most_operands]);
    /* An unset shell variable gives an empty word, which as a path would mean the current folder. */
    for (size_t i = 0; i < arguments->operand_count; i++)
        if (!*arguments->operands[i])
            return sk_bad_input(error, "%s is empty", command->operands);
    for (const cli_option *option = command->options; option->name; option++) {
        g_autofree char *spelled = cli_spell(option);
        const char *value = cli_value(arguments, option->name);
        if (option->required && !value)
            return sk_bad_input(error, "%s is missing", spelled);
        if (is_output(option) && value && !*value)
            return sk_bad_input(error, "%s is empty", spelled);
    }
    return cli_integer(arguments, "threads", 1, SK_MAX_THREADS, &arguments->threads, error);
}

bool cli_execute(const cli_command *command, int argc, char **argv, sk_error *error)
{
    g_autoptr(GHashTable) values =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    cli_arguments arguments = {.values = values};
    bool wants_help = false;
    if (!parse_options(command, argc, argv, &arguments, &wants_help, error))
        return misused(command, error);
    if (wants_help) {
        cli_print_help(command);
        return true;
    }
    return check_arguments(command, &arguments, error) ? command->run(&arguments, error) : misused(command, error);
}

#include "cli/commands.h"
#include "cli/help.h"
#include "stimkiln/version.h"

static const char head[] =
    ".TH STIMKILN 1 \"\" \"stimkiln " SK_VERSION "\" \"User Commands\"\n"
    ".nh\n.ad l\n"
    ".SH NAME\n"
    "stimkiln \\- make stimulus sets, run networks over them, and compare the networks with people\n"
    ".SH SYNOPSIS\n"
    ".B stimkiln\n.I COMMAND\n\\&...\n.br\n.B stimkiln \\-\\-version\n"
    ".SH DESCRIPTION\n"
    "A recipe in YAML turns segmented photographs into a stimulus set.\n"
    "Recurrent and feedforward networks respond to the set in runs,\n"
    "and a report compares them with people under each manipulation.\n"
    "A study does all three from one file.\n"
    ".PP\n"
    "To see it work, run\n.BR \"stimkiln demo\" .\nTo start a project, run\n.B stimkiln init\n.IR DIR .\n"
    ".PP\n"
    "Messages and progress go to standard error.\n"
    "A command replaces only a folder that it wrote itself, and only once the new one is whole.\n"
    ".SH COMMANDS\n";

static const char tail[] =
    ".SH EXIT STATUS\n"
    "0 for success, 2 for bad input or usage, and 1 for any other failure.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B STIMKILN_CACHE\nThe folder for downloaded checkpoints (default: ~/.cache/stimkiln).\n"
    ".TP\n.B STIMKILN_MIRROR\nAn address to download them from, in place of their publishers'.\n"
    ".TP\n.B STIMKILN_ISA\nThe widest instruction set to use: portable, avx2 or avx512.\n"
    ".TP\n.B STIMKILN_CUDA_MODULE\nAnother stimkiln\\-cuda.so than the installed one.\n"
    ".TP\n.B STIMKILN_ONNXRUNTIME\nAnother libonnxruntime.so than the installed one.\n"
    ".SH FILES\n"
    "These are under the folder that holds bin/stimkiln, such as /usr or /usr/local.\n"
    ".TP\n.I share/doc/stimkiln/README.md\nThe start of the full manual, whose pages are in docs/ beside it.\n"
    ".TP\n.I share/stimkiln/recipes/\nThe recipes and studies of the papers that stimkiln implements.\n"
    ".TP\n.I share/stimkiln/python/\nThe Python package, for pip.\n";

/* One line of text, in which no character means anything to roff. */
static void print_line(const char *before, const char *text, const char *after)
{
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\e", 0);
    g_string_replace(escaped, "-", "\\-", 0);
    g_string_replace(escaped, "'", "\\(aq", 0);
    g_string_replace(escaped, "`", "\\(ga", 0);
    printf("%s\\&%s%s\n", before, escaped->str, after);
}

static void print_command(const cli_command *command)
{
    printf(".SS %s\n", command->name);
    g_autofree char *usage = cli_usage(command, false);
    print_line("\\fB", usage, "\\fR\n.PP");
    print_line("", command->summary, "");
    for (const cli_option *option = command->options; option->name; option++) {
        g_autofree char *spelled = cli_spell(option);
        print_line(".TP\n\\fB", spelled, option->repeatable ? "\\fR (may be repeated)" : "\\fR");
        print_line("", option->help, "");
    }
}

void cli_print_man_page(void)
{
    fputs(head, stdout);
    for (const cli_command *const *command = cli_commands; *command; command++)
        print_command(*command);
    fputs(tail, stdout);
}

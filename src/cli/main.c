#include <signal.h>
#include <stdio.h>
#include <time.h>

#include "base/isa.h"
#include "base/settings.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "stimkiln/version.h"

static volatile sig_atomic_t caught_signal;

static void die_by(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

/* A signal asks the work to stop and clean up. Another kills, unless it is an echo, as `timeout` sends. */
static void on_signal(int number)
{
    static volatile time_t first;
    if (caught_signal && time(NULL) > first + 1)
        die_by(number);
    first = caught_signal ? first : time(NULL);
    caught_signal = number;
    sk_interrupt();
}

static void catch_signals(void)
{
    static const int stopping[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, inherited;
    for (size_t i = 0; i < G_N_ELEMENTS(stopping); i++)
        if (!sigaction(stopping[i], NULL, &inherited) && inherited.sa_handler != SIG_IGN) /* as under nohup */
            sigaction(stopping[i], &action, NULL);
    signal(SIGXFSZ, SIG_IGN); /* a file-size limit then fails the write, like a full disk */
}

/* OpenBLAS starts a thread per processor as it loads, and they spin for a tenth of a second, which slows a short job by
   a sixth. We never use them. Only its threaded builds have this function. */
extern int blas_thread_shutdown_(void) __attribute__((weak));

static bool dispatch(int argc, char **argv, sk_error *error)
{
    const char *isa = sk_setting("STIMKILN_ISA");
    if (isa && !sk_isa_use(isa, error))
        return sk_fail_within(error, "STIMKILN_ISA");
    if (g_str_equal(argv[0], "--version")) {
        printf("stimkiln %s (%s)\n", SK_VERSION, sk_isa_name(sk_isa_current()));
        return true;
    }
    const bool wants_help = g_str_equal(argv[0], "--help") || g_str_equal(argv[0], "-h");
    const cli_command *command = wants_help ? &cli_help : cli_find_command(argv[0], error);
    return command && cli_execute(command, argc, argv, error);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        cli_print_overview(stderr);
        return SK_BAD_INPUT;
    }
    if (blas_thread_shutdown_)
        blas_thread_shutdown_();
    catch_signals();
    sk_error error = {0};
    if (dispatch(argc - 1, argv + 1, &error) &&
        ((!fflush(stdout) && !ferror(stdout)) || sk_fail_errno(&error, "write", "standard output")))
        return SK_OK;
    fprintf(stderr, "stimkiln: %s\n", error.message);
    if (caught_signal)
        die_by(caught_signal); /* so that a shell loop around us stops too */
    return (int)error.status;
}

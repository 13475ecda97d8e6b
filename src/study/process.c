#include "study/process.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static void end_with_parent(void *unused G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static bool check_status(const char *const *command, int status, sk_error *error)
{
    g_autofree char *name = g_path_get_basename(*command);
    if (WIFSIGNALED(status))
        return sk_keep_going(error) &&
               sk_fail(error, "%s ended by the signal %d (%s)", name, WTERMSIG(status), strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status))
        sk_error_set(error, WEXITSTATUS(status) == SK_BAD_INPUT ? SK_BAD_INPUT : SK_FAILURE,
                     "%s failed, as it says above", name);
    return !WEXITSTATUS(status);
}

bool sk_process_run(const char *const *command, sk_error *error)
{
    g_autoptr(GError) cause = NULL;
    GPid child = 0;
    if (!g_spawn_async(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, end_with_parent,
                       NULL, &child, &cause))
        return sk_fail(error, "%s", cause->message);
    int status = 0;
    bool stopping = false;
    /* Signal handlers restart a wait that blocks, so it would not see an interruption. */
    for (gulong pause_us = 1000; !stopping; pause_us = MIN(pause_us + pause_us / 16, G_USEC_PER_SEC / 10)) {
        const pid_t ended = waitpid(child, &status, WNOHANG);
        if (ended)
            return ended == child ? check_status(command, status, error) : sk_fail_errno(error, "wait for", *command);
        stopping = !sk_keep_going(error);
        g_usleep(pause_us);
    }
    kill(child, SIGTERM);
    waitpid(child, &status, 0);
    return false;
}

char *sk_process_output(const char *const *command, sk_error *error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *output = NULL;
    int status = 0;
    bool ok =
        g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL, &status, &cause)
            ? check_status(command, status, error)
            : sk_fail(error, "%s", cause->message);
    return ok ? g_steal_pointer(&output) : NULL;
}

char *sk_command_text(const char *const *command)
{
    GString *text = g_string_new(NULL);
    for (; *command; command++) {
        const bool plain =
            **command && !(*command)[strspn(*command, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-=/.,:%")];
        g_autofree char *word = plain ? g_strdup(*command) : g_shell_quote(*command);
        g_string_append_printf(text, "%s%s", text->len ? " " : "", word);
    }
    return g_string_free(text, FALSE);
}

/* Running other programs, with no shell. `command` ends with NULL. Their messages go to our standard error. */
#ifndef SK_STUDY_PROCESS_H
#define SK_STUDY_PROCESS_H

#include "base/error.h"

/* The program is stopped if we are. Its exit status of 2 counts as bad input. */
SK_MUST_USE bool sk_process_run(const char *const *command, sk_error *error);
/* What a short program prints. Free with g_free. */
SK_MUST_USE char *sk_process_output(const char *const *command, sk_error *error);
/* As one would type it. Free with g_free. */
char *sk_command_text(const char *const *command);

#endif

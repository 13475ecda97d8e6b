#ifndef SK_CLI_SUMMARY_H
#define SK_CLI_SUMMARY_H

#include <stdio.h>

#include "base/error.h"
#include "stimkiln/set.h"

/* One line on what a set holds. */
void cli_print_summary(FILE *stream, const sk_set *set);
/* A table of counts, on standard output. */
void cli_print_categories(const sk_set *set);
/* Opens a set that was just written, and says so. */
SK_MUST_USE bool cli_announce_set(const char *path, sk_error *error);

#endif

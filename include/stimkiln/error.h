/* Errors and interruption. A function that can fail returns false or NULL and fills the caller's sk_error. */
#ifndef STIMKILN_ERROR_H
#define STIMKILN_ERROR_H

#include <stdbool.h>

#include "stimkiln/api.h"

SK_BEGIN_API

/* The values are the program's exit statuses. */
typedef enum { SK_OK = 0, SK_FAILURE = 1, SK_BAD_INPUT = 2 } sk_status;

typedef struct {
    sk_status status;
    char message[2048]; /* names the file, the place and the remedy */
} sk_error;

/* Makes running work fail soon and remove what it has half written. Safe to call from a signal handler. */
void sk_interrupt(void);

SK_END_API

#endif

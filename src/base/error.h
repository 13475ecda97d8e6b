/* Filling an sk_error. Each macro has the value false, so that `return sk_bad_input(...)` ends a function. */
#ifndef SK_BASE_ERROR_H
#define SK_BASE_ERROR_H

#include <glib.h>

#include "stimkiln/error.h"

void sk_error_set(sk_error *error, sk_status status, const char *format, ...) G_GNUC_PRINTF(3, 4);
void sk_error_prefix(sk_error *error, const char *format, ...) G_GNUC_PRINTF(2, 3);
void sk_error_from_errno(sk_error *error, const char *action, const char *path);

static inline bool sk_false(void)
{
    return false;
}

#define sk_bad_input(error, ...) (sk_error_set(error, SK_BAD_INPUT, __VA_ARGS__), sk_false())
#define sk_fail(error, ...) (sk_error_set(error, SK_FAILURE, __VA_ARGS__), sk_false())
/* Puts "PLACE: " before the message. */
#define sk_fail_within(error, ...) (sk_error_prefix(error, __VA_ARGS__), sk_false())
/* "cannot ACTION PATH: REASON". A wrong path counts as bad input; a full or failing disk does not. */
#define sk_fail_errno(error, action, path) (sk_error_from_errno(error, action, path), sk_false())

/* False once sk_interrupt has been called. Long loops check it. */
SK_MUST_USE bool sk_keep_going(sk_error *error);

/* Uninitialised memory aligned to 64 bytes, for anything whose size follows from the input. Free it with g_free.
   Small fixed objects come from g_new. */
SK_MUST_USE void *sk_alloc(size_t count, size_t size, sk_error *error);

#endif

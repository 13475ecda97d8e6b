/* What a fuzz target is given. A target is tests/fuzz/fuzz_NAME.c, with sound inputs in tests/fuzz/seeds/NAME/. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <stdint.h>

#include "base/error.h"

/* Each target defines this. It gives true if the input was accepted, and otherwise fills `error`. */
bool fuzz_one(const uint8_t *bytes, size_t size, sk_error *error);

/* Calls it, and aborts unless the input is accepted, or refused as bad input with a message. */
bool fuzz_checked(const uint8_t *bytes, size_t size);

/* This process's own folder, which is removed when it ends. */
const char *fuzz_folder(void);
/* Writes the file `name` below that folder, and lends its path. */
const char *fuzz_file(const char *name, const void *bytes, size_t size);

/* For a property that must hold of every accepted input. */
#define fuzz_require(condition) g_assert_true(condition)

#endif

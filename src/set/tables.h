/* A draft's CSV files. */
#ifndef SK_SET_TABLES_H
#define SK_SET_TABLES_H

#include "set/draft.h"

SK_MUST_USE bool sk_write_tables(sk_draft *draft, sk_error *error);

#endif

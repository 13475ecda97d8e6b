/* The equalisation target in set.json, which `equalise_to` reads. */
#ifndef SK_SET_TARGET_H
#define SK_SET_TARGET_H

#include "base/json.h"
#include "image/equalise.h"

void sk_target_write(sk_json_writer *index, const sk_luma_pool *target);
SK_MUST_USE bool sk_target_read(const char *set_folder, sk_luma_pool *target, sk_error *error);

#endif

/* Small JSON documents, on yajl. Read values with the YAJL_ macros or the getters here. */
#ifndef SK_BASE_JSON_H
#define SK_BASE_JSON_H

#include <stdint.h>
#include <yajl/yajl_gen.h>
#include <yajl/yajl_tree.h>

#include "base/error.h"

enum { SK_MAX_JSON_BYTES = 100000000 };

typedef struct yajl_val_s sk_json;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_json, yajl_tree_free)

/* `origin` names the text in messages. */
SK_MUST_USE sk_json *sk_json_parse(const char *text, const char *origin, sk_error *error);
SK_MUST_USE sk_json *sk_json_read(const char *path, sk_error *error);

/* Each getter gives NULL or false when `object` is NULL, lacks the key, or holds another type there. */
sk_json *sk_json_get(const sk_json *object, const char *key, yajl_type type);
const char *sk_json_get_text(const sk_json *object, const char *key);
bool sk_json_get_number(const sk_json *object, const char *key, double *value);
bool sk_json_get_count(const sk_json *object, const char *key, uint64_t *value);
/* A whole number that is not negative. */
bool sk_json_as_count(const sk_json *value, uint64_t *count);

typedef struct sk_json_writer sk_json_writer;

sk_json_writer *sk_json_writer_new(bool indented);
void sk_json_writer_free(sk_json_writer *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_json_writer, sk_json_writer_free)
/* What has been written so far. The writer owns it. */
const GString *sk_json_written(const sk_json_writer *writer);

/* `key` is NULL for the root and inside arrays. NULL text and numbers that are not finite become null. */
void sk_json_open_object(sk_json_writer *writer, const char *key);
void sk_json_close_object(sk_json_writer *writer);
void sk_json_open_array(sk_json_writer *writer, const char *key);
void sk_json_close_array(sk_json_writer *writer);
void sk_json_text(sk_json_writer *writer, const char *key, const char *text);
void sk_json_texts(sk_json_writer *writer, const char *key, const char *const *texts, size_t count);
void sk_json_integer(sk_json_writer *writer, const char *key, int64_t value);
void sk_json_number(sk_json_writer *writer, const char *key, double value);
void sk_json_bool(sk_json_writer *writer, const char *key, bool value);
/* A value that was read, with all that it holds. */
void sk_json_copy(sk_json_writer *writer, const char *key, const sk_json *value);

#endif

/* A large file, hashed and written from front to back without a copy. It bypasses the page cache where the file system
   allows, which saves most of the processor time of writing. */
#ifndef SK_BASE_STREAM_H
#define SK_BASE_STREAM_H

#include "base/hash.h"

typedef struct sk_stream sk_stream;

/* Bytes that go to `offset` in the file are put at sk_stream_place(room, offset), where `room` is any memory of
   sk_stream_room(size) bytes. */
size_t sk_stream_room(size_t size);
uint8_t *sk_stream_place(uint8_t *room, uint64_t offset);

/* The file starts with `opening`, and will have `size` bytes in all. */
SK_MUST_USE sk_stream *sk_stream_open(const char *path, const GString *opening, uint64_t size, sk_error *error);
/* `placed` comes from sk_stream_place. The room before it is overwritten. */
SK_MUST_USE bool sk_stream_write(sk_stream *stream, uint8_t *placed, size_t size, sk_error *error);
/* Syncs the file. */
SK_MUST_USE bool sk_stream_finish(sk_stream *stream, sk_hash *hash, sk_error *error);
void sk_stream_free(sk_stream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_stream, sk_stream_free)

#endif

#include "base/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/files.h"

enum { BLOCK = 4096 }; /* direct writes are of whole blocks, from memory aligned to one */

struct sk_stream {
    char *path;
    sk_fd fd;
    uint64_t offset;
    sk_hasher *hasher;
    uint8_t tail[BLOCK]; /* what has been given of the last block */
};

size_t sk_stream_room(size_t size)
{
    return size + 2 * BLOCK;
}

uint8_t *sk_stream_place(uint8_t *room, uint64_t offset)
{
    return room + -(uintptr_t)room % BLOCK + offset % BLOCK;
}

sk_stream *sk_stream_open(const char *path, const GString *opening, uint64_t size, sk_error *error)
{
    g_autoptr(sk_stream) stream = g_new(sk_stream, 1);
    *stream = (sk_stream){g_strdup(path), .hasher = sk_hasher_new()}; /* which clears errno */
    stream->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (stream->fd < 0 || (fallocate(stream->fd, 0, 0, (off_t)size) && errno == ENOSPC)) {
        sk_error_from_errno(error, "write", path);
        return NULL;
    }
    fcntl(stream->fd, F_SETFL, O_DIRECT); /* if this is refused, the same writes go through the cache */
    g_autofree uint8_t *room = g_malloc(sk_stream_room(opening->len));
    uint8_t *placed = memcpy(sk_stream_place(room, 0), opening->str, opening->len);
    return sk_stream_write(stream, placed, opening->len, error) ? g_steal_pointer(&stream) : NULL;
}

bool sk_stream_write(sk_stream *stream, uint8_t *placed, size_t size, sk_error *error)
{
    size_t held = stream->offset % BLOCK, left = (held + size) % BLOCK, whole = held + size - left;
    uint8_t *blocks = memcpy(placed - held, stream->tail, held);
    sk_hasher_add(stream->hasher, placed, size);
    memcpy(stream->tail, blocks + whole, left);
    stream->offset += size;
    return sk_file_append(stream->fd, stream->path, blocks, whole, error);
}

bool sk_stream_finish(sk_stream *stream, sk_hash *hash, sk_error *error)
{
    *hash = sk_hasher_result(stream->hasher);
    fcntl(stream->fd, F_SETFL, 0); /* the tail is no whole block */
    return sk_file_append(stream->fd, stream->path, stream->tail, stream->offset % BLOCK, error) &&
           (!fsync(stream->fd) || sk_fail_errno(error, "write", stream->path));
}

void sk_stream_free(sk_stream *stream)
{
    if (stream->fd >= 0)
        close(stream->fd);
    sk_hasher_free(stream->hasher);
    g_free(stream->path);
    g_free(stream);
}

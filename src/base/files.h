/* Reading, writing and listing files. `path` beside a descriptor is only for messages. */
#ifndef SK_BASE_FILES_H
#define SK_BASE_FILES_H

#include <stdint.h>
#include <unistd.h>

#include "base/error.h"

typedef int sk_fd;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(sk_fd, close, -1)

/* Opens a regular file for reading, or gives -1. */
SK_MUST_USE sk_fd sk_file_open(const char *path, uint64_t *size, sk_error *error);
/* A short read is an error. The first two are safe to call from several threads. */
SK_MUST_USE bool sk_file_read_at(sk_fd fd, const char *path, uint64_t offset, void *to, size_t size, sk_error *error);
SK_MUST_USE bool sk_file_write_at(sk_fd fd, const char *path, uint64_t offset, const void *bytes, size_t size,
                                  sk_error *error);
SK_MUST_USE bool sk_file_append(sk_fd fd, const char *path, const void *bytes, size_t size, sk_error *error);

/* The whole file with a NUL after it. `size` may be NULL. Free with g_free. */
SK_MUST_USE char *sk_file_read(const char *path, uint64_t limit_bytes, size_t *size, sk_error *error);
/* As sk_file_read, for UTF-8 text; a byte-order mark is dropped. */
SK_MUST_USE char *sk_file_read_text(const char *path, uint64_t limit_bytes, sk_error *error);
/* Whole or not at all, as an sk_outfile. */
SK_MUST_USE bool sk_file_write(const char *path, const void *bytes, size_t size, sk_error *error);
/* Makes it last that `path` was made or renamed, by syncing its folder. */
SK_MUST_USE bool sk_sync_name(const char *path, sk_error *error);
/* With those above it. It may be there already. */
SK_MUST_USE bool sk_make_folder(const char *path, sk_error *error);

/* Tells a file from one that has taken its place. Zeros stand for none. */
typedef struct {
    uint64_t bytes;
    int64_t changed_ns;
} sk_stamp;

sk_stamp sk_file_stamp(const char *path);
sk_stamp sk_fd_stamp(sk_fd fd);

static inline bool sk_same_stamp(sk_stamp a, sk_stamp b)
{
    return a.bytes == b.bytes && a.changed_ns == b.changed_ns;
}

/* Some cluster file systems have no locks. A file that its last holder removed from `path` counts as busy. */
typedef enum { SK_LOCK_HELD, SK_LOCK_BUSY, SK_LOCK_UNSUPPORTED } sk_lock_outcome;
/* Does not wait. The lock ends when `fd` is closed, or its process dies. */
sk_lock_outcome sk_file_lock(sk_fd fd, const char *path, bool exclusive);

/* Paths of all files below a folder, relative to it, in byte order. Links are followed. Names that start with a
   dot, and archivers' __MACOSX folders, are passed over. */
SK_MUST_USE GPtrArray *sk_folder_files(const char *folder, sk_error *error);

/* Removes all that it can at and below `path`, and follows no link. */
void sk_remove_tree(const char *path);

/* `path` as seen from the folder that holds the file `origin`. Free with g_free. */
char *sk_path_beside(const char *origin, const char *path);

#endif

#include "base/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/hash.h"

/* A link keeps pointing where it did, and the file behind it is replaced. */
static char *followed(const char *path)
{
    char *real = g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? realpath(path, NULL) : NULL;
    return real ? real : g_strdup(path);
}

/* Each machine has a name of its own, since a cluster's locks may hold only within one. */
static char *partial_path(const char *final, pid_t process)
{
    g_autofree char *folder = g_path_get_dirname(final), *name = g_path_get_basename(final);
    g_autofree char *writer = g_strdup_printf("%s/%s/%d", name, g_get_host_name(), process);
    return g_strdup_printf("%s/.%.100s.%.8s.partial", folder, name, sk_hash_bytes(writer, strlen(writer)).text);
}

static bool open_partial(sk_outfile *file, sk_error *error)
{
    for (pid_t process = 0; sk_keep_going(error);) {
        g_autofree char *path = partial_path(file->final, process);
        g_auto(sk_fd) fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        if (fd < 0)
            return sk_fail_errno(error, "write", file->typed);
        const sk_lock_outcome lock = sk_file_lock(fd, path, true);
        if (lock == SK_LOCK_BUSY) {
            g_usleep(G_USEC_PER_SEC / 50);
        } else if (lock == SK_LOCK_UNSUPPORTED && !process) {
            unlink(path);
            process = getpid();
        } else {
            file->partial = g_steal_pointer(&path);
            file->fd = g_steal_fd(&fd);
            return !ftruncate(file->fd, 0) || sk_fail_errno(error, "write", file->typed);
        }
    }
    return false;
}

sk_outfile *sk_outfile_begin(const char *path, sk_error *error)
{
    g_autoptr(sk_outfile) file = g_new(sk_outfile, 1);
    *file = (sk_outfile){g_strdup(path), followed(path), NULL, -1};
    g_autofree char *folder = g_path_get_dirname(file->final);
    if (g_file_test(file->final, G_FILE_TEST_IS_SYMLINK)) {
        sk_error_set(error, SK_BAD_INPUT, "%s is a link to something that is not there. Name the file itself", path);
        return NULL;
    }
    return sk_make_folder(folder, error) && open_partial(file, error) ? g_steal_pointer(&file) : NULL;
}

bool sk_outfile_commit(sk_outfile *file, sk_error *error)
{
    if (fsync(file->fd) || rename(file->partial, file->final))
        return sk_fail_errno(error, "write", file->typed);
    g_clear_pointer(&file->partial, g_free);
    return sk_sync_name(file->final, error);
}

void sk_outfile_free(sk_outfile *file)
{
    if (file->partial)
        unlink(file->partial);
    if (file->fd >= 0)
        close(file->fd);
    g_free(file->typed);
    g_free(file->final);
    g_free(file->partial);
    g_free(file);
}

bool sk_outfile_check(const char *path, const char *kind, sk_recogniser *is_ours, sk_error *error)
{
    g_autofree char *final = followed(path), *folder = g_path_get_dirname(final);
    g_autofree char *index = g_build_filename(folder, "set.json", NULL);
    if (!*path)
        return sk_bad_input(error, "the output path is empty");
    if (g_file_test(index, G_FILE_TEST_EXISTS))
        return sk_bad_input(error, "%s is inside a set, which holds only its own files. Write it elsewhere", path);
    if (lstat(final, &(struct stat){0}))
        return true;
    char start[1024] = "";
    uint64_t size = 0;
    g_auto(sk_fd) fd = sk_file_open(path, &size, error);
    size = MIN(size, sizeof start - 1);
    return fd >= 0 && sk_file_read_at(fd, path, 0, start, size, error) &&
           (!size || is_ours(start, size) ||
            sk_bad_input(error, "%s exists and is no %s that stimkiln wrote, so it is left alone. Choose another -o",
                         path, kind));
}

char *sk_file_keep_copy(const char *path, const char *prefix, sk_error *error)
{
    size_t size = 0;
    g_autofree char *bytes = sk_file_read(path, G_MAXINT64, &size, error), *name = g_path_get_basename(path);
    if (!bytes)
        return NULL;
    g_autofree char *copy = g_strdup_printf("%s-%.8s-%s", prefix, sk_hash_bytes(bytes, size).text, name);
    return sk_file_write(copy, bytes, size, error) ? g_steal_pointer(&copy) : NULL;
}

bool sk_file_supersede(const char *path, const GString *text, sk_error *error)
{
    g_autoptr(sk_outfile) file = sk_outfile_begin(path, error);
    if (!file || !sk_file_append(file->fd, path, text->str, text->len, error))
        return false;
    size_t size = 0;
    g_autofree char *earlier = NULL, *folder = g_path_get_dirname(path);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !(earlier = sk_file_read(path, G_MAXINT64, &size, error)))
        return false;
    if (size && (size != text->len || memcmp(earlier, text->str, size) != 0)) {
        g_autofree char *prefix = g_build_filename(folder, "earlier", NULL);
        g_autofree char *copy = sk_file_keep_copy(path, prefix, error);
        if (!copy)
            return false;
        fprintf(stderr, "Note: the earlier %s was different, and is kept as %s.\n", path, copy);
    }
    return sk_outfile_commit(file, error);
}

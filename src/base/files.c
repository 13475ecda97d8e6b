#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/outfile.h"
#include "base/text.h"

sk_fd sk_file_open(const char *path, uint64_t *size, sk_error *error)
{
    /* Without O_NONBLOCK, opening a named pipe would wait for ever. */
    sk_fd fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (fd < 0 || fstat(fd, &status)) {
        sk_error_from_errno(error, "read", path);
    } else if (!S_ISREG(status.st_mode)) {
        sk_error_set(error, SK_BAD_INPUT, "%s is %s, and a file is needed", path,
                     S_ISDIR(status.st_mode) ? "a folder" : "a pipe or device");
    } else {
        *size = (uint64_t)status.st_size;
        return fd;
    }
    if (fd >= 0)
        close(fd);
    return -1;
}

bool sk_file_read_at(sk_fd fd, const char *path, uint64_t offset, void *to, size_t size, sk_error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(fd, (char *)to + done, size - done, (off_t)(offset + done));
        if (count == 0)
            return sk_bad_input(error, "%s ends early. Copy or make it again", path);
        if (count < 0 && errno != EINTR)
            return sk_fail_errno(error, "read", path);
        done += MAX(count, 0);
    }
    return true;
}

/* An offset below 0 stands for the file's own position. */
static bool write_all(sk_fd fd, const char *path, off_t offset, const char *bytes, size_t size, sk_error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = offset < 0 ? write(fd, bytes + done, size - done)
                                   : pwrite(fd, bytes + done, size - done, offset + (off_t)done);
        if (count < 0 && errno != EINTR)
            return sk_fail_errno(error, "write", path);
        done += MAX(count, 0);
    }
    return true;
}

bool sk_file_write_at(sk_fd fd, const char *path, uint64_t offset, const void *bytes, size_t size, sk_error *error)
{
    return write_all(fd, path, (off_t)offset, bytes, size, error);
}

bool sk_file_append(sk_fd fd, const char *path, const void *bytes, size_t size, sk_error *error)
{
    return write_all(fd, path, -1, bytes, size, error);
}

char *sk_file_read(const char *path, uint64_t limit_bytes, size_t *size, sk_error *error)
{
    uint64_t length = 0;
    g_auto(sk_fd) fd = sk_file_open(path, &length, error);
    if (fd < 0)
        return NULL;
    if (length > limit_bytes) {
        sk_error_set(error, SK_BAD_INPUT, "%s has %.0f MB; the limit for such a file is %.0f MB", path,
                     (double)length / 1e6, (double)limit_bytes / 1e6);
        return NULL;
    }
    g_autofree char *bytes = sk_alloc(length + 1, 1, error);
    if (!bytes || !sk_file_read_at(fd, path, 0, bytes, length, error))
        return NULL;
    bytes[length] = '\0';
    if (size)
        *size = length;
    return g_steal_pointer(&bytes);
}

char *sk_file_read_text(const char *path, uint64_t limit_bytes, sk_error *error)
{
    size_t size = 0;
    g_autofree char *text = sk_file_read(path, limit_bytes, &size, error);
    const char *fault = NULL;
    if (!text)
        return NULL;
    if (!g_utf8_validate_len(text, size, &fault)) {
        size_t line = 1;
        for (const char *c = text; c < fault; c++)
            line += *c == '\n';
        sk_error_set(error, SK_BAD_INPUT, "%s:%zu: this is not UTF-8 text. Save the file with the encoding UTF-8", path,
                     line);
        return NULL;
    }
    if (g_str_has_prefix(text, "\xEF\xBB\xBF"))
        memmove(text, text + 3, size - 2);
    return g_steal_pointer(&text);
}

bool sk_file_write(const char *path, const void *bytes, size_t size, sk_error *error)
{
    g_autoptr(sk_outfile) file = sk_outfile_begin(path, error);
    return file && sk_file_append(file->fd, path, bytes, size, error) && sk_outfile_commit(file, error);
}

bool sk_sync_name(const char *path, sk_error *error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_auto(sk_fd) fd = open(folder, O_RDONLY | O_CLOEXEC);
    return fd < 0 || !fsync(fd) || errno == EINVAL || sk_fail_errno(error, "sync", folder);
}

bool sk_make_folder(const char *path, sk_error *error)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR) || !g_mkdir_with_parents(path, 0777) ||
           sk_fail_errno(error, "make the folder", path);
}

static sk_stamp stamp_of(const struct stat *status)
{
    return (sk_stamp){(uint64_t)status->st_size,
                      (int64_t)((uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec)};
}

sk_stamp sk_file_stamp(const char *path)
{
    struct stat status;
    return stat(path, &status) ? (sk_stamp){0} : stamp_of(&status);
}

sk_stamp sk_fd_stamp(sk_fd fd)
{
    struct stat status;
    return fstat(fd, &status) ? (sk_stamp){0} : stamp_of(&status);
}

sk_lock_outcome sk_file_lock(sk_fd fd, const char *path, bool exclusive)
{
    if (flock(fd, (exclusive ? LOCK_EX : LOCK_SH) | LOCK_NB))
        return errno == EWOULDBLOCK ? SK_LOCK_BUSY : SK_LOCK_UNSUPPORTED;
    struct stat held, named;
    return fstat(fd, &held) || stat(path, &named) || held.st_ino != named.st_ino ? SK_LOCK_BUSY : SK_LOCK_HELD;
}

GPtrArray *sk_folder_files(const char *folder, sk_error *error)
{
    g_autofree char *root = g_strconcat(folder, "/.", NULL);
    FTS *walk = fts_open((char *[]){root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    bool ok = walk || sk_fail_errno(error, "list", folder);
    for (FTSENT *entry; ok && (entry = fts_read(walk));) {
        const char *relative = entry->fts_level ? entry->fts_path + strlen(root) + 1 : "";
        if (entry->fts_level && (entry->fts_name[0] == '.' || g_str_equal(entry->fts_name, "__MACOSX"))) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS || entry->fts_info == FTS_ERR) {
            g_autofree char *path = g_build_filename(folder, relative, NULL);
            errno = entry->fts_errno;
            ok = sk_fail_errno(error, "list", path);
        } else if (entry->fts_info == FTS_F || entry->fts_info == FTS_SLNONE) {
            g_ptr_array_add(files, g_strdup(relative)); /* a broken link is listed, so that reading it says so */
        }
    }
    if (walk)
        fts_close(walk);
    g_ptr_array_sort(files, sk_compare_strings);
    return ok ? g_steal_pointer(&files) : NULL;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int type G_GNUC_UNUSED,
                        struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

void sk_remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

char *sk_path_beside(const char *origin, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(origin);
    return g_path_is_absolute(path) || g_str_equal(folder, ".") ? g_strdup(path) : g_build_filename(folder, path, NULL);
}

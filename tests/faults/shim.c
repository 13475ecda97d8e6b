/* Preloaded into the program, it makes the Nth call that changes a file go wrong.

     FAULT_COUNTER   a file of 8 bytes, in which all processes count such calls
     FAULT_AT        N, from 1
     FAULT           kill   ends the process group before the call
                     pause  stops the group before it
                     full   fails it and all later ones that need space
                     once   fails it alone, if it needs space
     FAULT_NFS       if set, two folders cannot be exchanged */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static atomic_long *counter;
static long fault_at;
static const char *fault;

__attribute__((constructor)) static void start(void)
{
    const char *path = getenv("FAULT_COUNTER"), *at = getenv("FAULT_AT");
    fault = getenv("FAULT");
    if (!path || !at || !fault)
        abort();
    fault_at = strtol(at, NULL, 10);
    const int fd = REAL(open)(path, O_RDWR);
    counter = mmap(NULL, sizeof *counter, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
}

static bool fault_is(const char *name)
{
    return strcmp(fault, name) == 0;
}

/* Counts a call, and tells whether it is to fail. */
static bool fails(bool needs_space)
{
    if (!counter)
        return false;
    const long number = ++*counter;
    if (number == fault_at && fault_is("kill"))
        kill(0, SIGKILL);
    if (number == fault_at && fault_is("pause"))
        kill(0, SIGSTOP);
    if (!needs_space || !(fault_is("full") ? number >= fault_at : fault_is("once") && number == fault_at))
        return false;
    errno = ENOSPC;
    return true;
}

static bool is_file(int fd)
{
    struct stat status;
    return fd > STDERR_FILENO && !fstat(fd, &status) && S_ISREG(status.st_mode);
}

static bool is_new(const char *path)
{
    return lstat(path, &(struct stat){0}) != 0;
}

/* The names of the parameters are not glibc's, which are reserved. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses) */
#define WRAP(name, condition, parameters, arguments)                                                                   \
    int name parameters                                                                                                \
    {                                                                                                                  \
        return condition ? -1 : REAL(name) arguments;                                                                  \
    }

WRAP(mkdir, is_new(path) && fails(true), (const char *path, mode_t mode), (path, mode))
WRAP(rename, !is_new(from) && fails(true), (const char *from, const char *to), (from, to))
WRAP(link, is_new(to) && fails(true), (const char *from, const char *to), (from, to))
WRAP(symlink, is_new(to) && fails(true), (const char *text, const char *to), (text, to))
WRAP(fsync, fails(true), (int fd), (fd))
WRAP(syncfs, fails(true), (int fd), (fd))
WRAP(fallocate, fails(true), (int fd, int mode, off_t offset, off_t size), (fd, mode, offset, size))
WRAP(unlink, fails(false), (const char *path), (path))
WRAP(rmdir, fails(false), (const char *path), (path))
WRAP(remove, fails(false), (const char *path), (path))
WRAP(renameat2, getenv("FAULT_NFS") ? (errno = EINVAL) : fails(true),
     (int from_fd, const char *from, int to_fd, const char *to, unsigned flags), (from_fd, from, to_fd, to, flags))

int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    const bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    const mode_t mode = creates ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return creates && fails(is_new(path)) ? -1 : REAL(open)(path, flags, mode);
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));

/* The write before the fault is cut short. A direct one can be cut only between blocks. */
static size_t allowed(int fd, size_t size)
{
    const size_t unit = size % 4096 ? 1 : 4096, half = size / unit / 2 * unit;
    return counter && *counter + 1 == fault_at && half && is_file(fd) ? half : size;
}

ssize_t write(int fd, const void *bytes, size_t size)
{
    return is_file(fd) && fails(true) ? -1 : REAL(write)(fd, bytes, allowed(fd, size));
}

ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset)
{
    return is_file(fd) && fails(true) ? -1 : REAL(pwrite)(fd, bytes, allowed(fd, size), offset);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses) */

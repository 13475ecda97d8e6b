#include "base/error.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

static atomic_bool interrupted;

void sk_error_set(sk_error *error, sk_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    g_vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void sk_error_prefix(sk_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *place = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *cause = g_strdup(error->message);
    sk_error_set(error, error->status, "%s: %s", place, cause);
}

void sk_error_from_errno(sk_error *error, const char *action, const char *path)
{
    int code = errno;
    bool wrong_path =
        code == ENOENT || code == ENOTDIR || code == EISDIR || code == EACCES || code == ELOOP || code == ENAMETOOLONG;
    bool full = code == ENOSPC || code == EDQUOT || code == EFBIG;
    sk_error_set(error, wrong_path ? SK_BAD_INPUT : SK_FAILURE, "cannot %s %s: %s%s", action, path, g_strerror(code),
                 full ? ". Free some space or write to another disk" : "");
}

void sk_interrupt(void)
{
    atomic_store(&interrupted, true);
}

bool sk_keep_going(sk_error *error)
{
    return !atomic_load(&interrupted) || sk_fail(error, "interrupted");
}

void *sk_alloc(size_t count, size_t size, sk_error *error)
{
    const size_t huge_page = 2 << 20;
    size_t bytes = 0;
    void *memory = NULL;
    if (!g_size_checked_mul(&bytes, count, size) ||
        posix_memalign(&memory, bytes >= huge_page ? huge_page : 64, MAX(bytes, 1))) {
        sk_error_set(error, SK_FAILURE, "out of memory: %.0f MB more were needed. Try fewer --threads",
                     (double)count * (double)size / 1e6);
        return NULL;
    }
    if (bytes >= huge_page)
        madvise(memory, bytes, MADV_HUGEPAGE); /* only a hint: it saves page faults */
    return memory;
}

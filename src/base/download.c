#include "base/download.h"

#include <curl/curl.h>
#include <dlfcn.h>
#include <string.h>

#include "base/files.h"
#include "base/hash.h"
#include "base/outfile.h"
#include "base/progress.h"
#include "stimkiln/version.h"

#define CURL_LIBRARY "libcurl.so.4"

enum { CONNECT_S = 20, STALLED_S = 60, MOST_REDIRECTS = 10, BLOCK_BYTES = 1 << 20 };
static const uint64_t MOST_BYTES = UINT64_C(4) << 30;

typedef struct {
    CURL *(*init)(void);
    CURLcode (*set)(CURL *, CURLoption, ...);
    CURLcode (*perform)(CURL *);
    void (*cleanup)(CURL *);
} curl_functions;

static bool load_curl(curl_functions *curl, sk_error *error)
{
    void *library = dlopen(CURL_LIBRARY, RTLD_NOW);
    if (library)
        *curl = (curl_functions){dlsym(library, "curl_easy_init"), dlsym(library, "curl_easy_setopt"),
                                 dlsym(library, "curl_easy_perform"), dlsym(library, "curl_easy_cleanup")};
    return (library && curl->init && curl->set && curl->perform && curl->cleanup) ||
           sk_fail(error, CURL_LIBRARY " is not installed");
}

typedef struct {
    sk_fd fd;
    const char *path;
    sk_progress *progress;
    uint64_t bytes;
    sk_error *error;
    bool stopped; /* by us, with `error` filled */
} transfer;

static size_t receive(char *bytes, size_t one G_GNUC_UNUSED, size_t count, void *context)
{
    transfer *job = context;
    job->bytes += count;
    job->stopped = job->bytes > MOST_BYTES ? !sk_fail(job->error, "the server sends more than any checkpoint holds")
                                           : !sk_file_append(job->fd, job->path, bytes, count, job->error);
    sk_progress_add(job->progress, job->bytes / BLOCK_BYTES - (job->bytes - count) / BLOCK_BYTES);
    return job->stopped ? 0 : count;
}

static int watch(void *context, curl_off_t total, curl_off_t received, curl_off_t to_send G_GNUC_UNUSED,
                 curl_off_t sent G_GNUC_UNUSED)
{
    transfer *job = context;
    if (!job->progress && received && total > BLOCK_BYTES)
        job->progress = sk_progress_start("downloading (MB)", (size_t)total / BLOCK_BYTES);
    job->stopped = job->stopped || !sk_keep_going(job->error);
    return job->stopped;
}

static bool fetch(const char *address, transfer *job, sk_error *error)
{
    curl_functions curl;
    if (!load_curl(&curl, error))
        return false;
    CURL *handle = curl.init();
    if (!handle)
        return sk_fail(error, "libcurl did not start");
    char cause[CURL_ERROR_SIZE] = "the transfer failed";
    const char *authorities = g_getenv("CURL_CA_BUNDLE") ? g_getenv("CURL_CA_BUNDLE") : g_getenv("SSL_CERT_FILE");
    if (authorities && *authorities)
        curl.set(handle, CURLOPT_CAINFO, authorities);
    curl.set(handle, CURLOPT_URL, address);
    curl.set(handle, CURLOPT_USERAGENT, "stimkiln/" SK_VERSION);
    curl.set(handle, CURLOPT_FOLLOWLOCATION, 1L);
    curl.set(handle, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
    curl.set(handle, CURLOPT_FAILONERROR, 1L);
    curl.set(handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_S);
    curl.set(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl.set(handle, CURLOPT_LOW_SPEED_TIME, (long)STALLED_S);
    curl.set(handle, CURLOPT_ERRORBUFFER, cause);
    curl.set(handle, CURLOPT_WRITEFUNCTION, receive);
    curl.set(handle, CURLOPT_WRITEDATA, job);
    curl.set(handle, CURLOPT_XFERINFOFUNCTION, watch);
    curl.set(handle, CURLOPT_XFERINFODATA, job);
    curl.set(handle, CURLOPT_NOPROGRESS, 0L);
    bool ok = curl.perform(handle) == CURLE_OK;
    curl.cleanup(handle);
    g_clear_pointer(&job->progress, sk_progress_end);
    return ok || (!job->stopped && sk_fail(error, "%s", cause));
}

static bool check_sha256(const char *path, const char *sha256, sk_error *error)
{
    uint64_t size = 0;
    g_auto(sk_fd) fd = sk_file_open(path, &size, error);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree guchar *block = g_malloc(BLOCK_BYTES);
    if (fd < 0)
        return false;
    for (uint64_t offset = 0; offset < size; offset += BLOCK_BYTES) {
        size_t count = MIN(size - offset, BLOCK_BYTES);
        if (!sk_keep_going(error) || !sk_file_read_at(fd, path, offset, block, count, error))
            return false;
        g_checksum_update(checksum, block, (gssize)count);
    }
    return g_str_has_prefix(g_checksum_get_string(checksum), sha256) ||
           sk_bad_input(error, "its SHA-256 is %s, which should begin %s", g_checksum_get_string(checksum), sha256);
}

/* The note is that of the file at `final`, to which the one at `path` will be moved. */
static bool check_and_note(const char *path, const char *final, const char *sha256, sk_error *error)
{
    sk_hash quick;
    if (!sk_hash_file(path, &quick, error))
        return false;
    g_autofree char *note_path = g_strconcat(final, ".checked", NULL), *found = NULL;
    g_autofree char *note = g_strdup_printf("sha256 %s\nxxh128 %s\n", sha256, quick.text);
    if (g_file_get_contents(note_path, &found, NULL, NULL) && g_str_equal(found, note))
        return true;
    if (!check_sha256(path, sha256, error))
        return false;
    const bool noted G_GNUC_UNUSED = sk_file_write(note_path, note, strlen(note), &(sk_error){0});
    return true; /* a shared cache may be read-only */
}

bool sk_check_download(const char *path, const char *sha256, sk_error *error)
{
    return check_and_note(path, path, sha256, error);
}

bool sk_download(const char *address, const char *path, const char *sha256, sk_error *error)
{
    if (!g_str_has_prefix(address, "https://") && !g_str_has_prefix(address, "http://"))
        return sk_bad_input(error, "the address must start with https:// or http://");
    g_autoptr(sk_outfile) file = sk_outfile_begin(path, error);
    return file && fetch(address, &(transfer){.fd = file->fd, .path = path, .error = error}, error) &&
           check_and_note(file->partial, path, sha256, error) && sk_outfile_commit(file, error);
}

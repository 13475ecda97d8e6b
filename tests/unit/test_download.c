/* Downloads from a server that the test runs on loopback. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <arpa/inet.h>
#include <cmocka.h>
#include <stdio.h>
#include <string.h>

#include "base/download.h"
#include "base/files.h"

#define SHA256_OF_ABC "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
#define REPLY(status, rest) "HTTP/1.1 " status "\r\nConnection: close\r\n" rest

typedef struct {
    sk_fd listener;
    const char *const *replies;
} server;

static void *serve(void *context)
{
    const server *own = context;
    for (const char *const *reply = own->replies; *reply; reply++) {
        g_auto(sk_fd) client = accept(own->listener, NULL, NULL);
        char request[4096];
        if (recv(client, request, sizeof request, 0) > 0)
            send(client, *reply, strlen(*reply), MSG_NOSIGNAL);
    }
    return NULL;
}

/* The server gives these replies, one for each request. */
static bool download(const char *const *replies, const char *path, const char *sha256, sk_error *error)
{
    g_auto(sk_fd) listener = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in place = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof place;
    assert_false(bind(listener, (void *)&place, size) || getsockname(listener, (void *)&place, &size));
    assert_false(*replies && listen(listener, 1));
    g_autofree char *address = g_strdup_printf("http://127.0.0.1:%d/file", ntohs(place.sin_port));
    server own = {listener, replies};
    GThread *thread = g_thread_new("server", serve, &own);
    bool ok = sk_download(address, path, sha256, error);
    shutdown(listener, SHUT_RDWR);
    g_thread_join(thread);
    return ok;
}

static void a_download_follows_redirects_and_later_damage_is_noticed(void **state G_GNUC_UNUSED)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL), *path = g_build_filename(folder, "weights", NULL);
    g_autofree char *note = g_strconcat(path, ".checked", NULL);
    const char *const replies[] = {REPLY("302 Found", "Location: /moved\r\n\r\n"),
                                   REPLY("200 OK", "Content-Length: 3\r\n\r\nabc"), NULL};
    sk_error error;
    assert_true(download(replies, path, SHA256_OF_ABC, &error));
    g_autofree char *content = sk_file_read(path, 100, NULL, &error);
    assert_string_equal(content, "abc");
    assert_true(sk_check_download(path, SHA256_OF_ABC, &error));
    assert_true(sk_check_download(path, "ba7816bf", &error));
    assert_false(sk_check_download(path, "ba7816be", &error));
    assert_true(sk_file_write(path, "abd", 3, &error));
    assert_false(sk_check_download(path, "ba7816bf", &error));
    assert_false(remove(path) || remove(note) || remove(folder));
}

static void a_failed_download_leaves_nothing(void **state G_GNUC_UNUSED)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL), *path = g_build_filename(folder, "weights", NULL);
    const char *const refused[] = {NULL}, *const cut[] = {REPLY("200 OK", "Content-Length: 4\r\n\r\nabc"), NULL};
    sk_error error;
    assert_false(download(refused, path, "", &error));
    assert_false(download(cut, path, "", &error));
    assert_false(remove(folder));
}

int main(void)
{
    g_setenv("no_proxy", "*", TRUE);
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_download_follows_redirects_and_later_damage_is_noticed),
                                       cmocka_unit_test(a_failed_download_leaves_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

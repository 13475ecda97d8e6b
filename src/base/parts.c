#include "base/parts.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/isa.h"
#include "stimkiln/version.h"

#define COMPLETER "completer"

char *sk_pin(const char *path, const char *text, sk_error *error)
{
    char *standing = !symlink(text, path) || errno == EEXIST ? g_file_read_link(path, NULL) : NULL;
    if (!standing)
        sk_error_from_errno(error, "write", path);
    return standing;
}

bool sk_parts_join(const char *folder, sk_part part, const char *fingerprint, sk_error *error)
{
    if (!sk_make_folder(folder, error))
        return false;
    g_autofree char *path = g_build_filename(folder, "plan", NULL);
    g_autofree char *maker =
        g_strdup_printf("%d parts by stimkiln %s (%s)", part.count, SK_VERSION, sk_isa_name(sk_isa_current()));
    g_autofree char *own = g_strconcat(maker, ":", fingerprint, NULL), *first = sk_pin(path, own, error);
    if (!first || g_str_equal(first, own))
        return first;
    first[strcspn(first, ":")] = '\0';
    if (g_str_equal(first, maker))
        return sk_bad_input(error, "its other parts have another recipe, other inputs or another build of stimkiln");
    return sk_bad_input(error, "it was begun in %s, and this is one of %s", first, maker);
}

static char *mark_of(const char *folder, int index)
{
    return g_strdup_printf("%s/%d.done", folder, index);
}

/* Whether any part has left no mark. */
static bool find_unmarked(const char *folder, bool *unmarked, int count)
{
    bool any = false;
    for (int i = 0; i < count; i++) {
        g_autofree char *mark = mark_of(folder, i);
        any |= unmarked[i] = !g_file_test(mark, G_FILE_TEST_IS_SYMLINK);
    }
    return any;
}

void sk_parts_missing(const char *folder, bool *missing, int count)
{
    g_autofree char *path = g_build_filename(folder, COMPLETER, NULL), *completer = g_file_read_link(path, NULL);
    if (!find_unmarked(folder, missing, count))
        missing[completer ? g_ascii_strtoull(completer, NULL, 10) % (unsigned)count : 0] = true;
}

bool sk_parts_finish(const char *folder, sk_part part, GString *others, sk_error *error)
{
    g_autofree char *mark = mark_of(folder, part.index), *own = g_strdup_printf("%d", part.index);
    g_autofree char *marked = sk_pin(mark, own, error);
    if (!marked)
        return false;
    g_autofree bool *missing = g_new(bool, part.count);
    if (find_unmarked(folder, missing, part.count)) {
        g_autofree char *list = sk_number_ranges(missing, part.count);
        g_string_append(others, list);
        return true;
    }
    g_autofree char *path = g_build_filename(folder, COMPLETER, NULL), *completer = sk_pin(path, own, error);
    if (completer && !g_str_equal(completer, own))
        g_string_append(others, completer);
    return completer;
}

char *sk_number_ranges(const bool *chosen, int count)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < count; i++) {
        if (chosen[i] && (!i || !chosen[i - 1]))
            g_string_append_printf(text, "%s%d", text->len ? "," : "", i);
        else if (chosen[i] && (i + 1 == count || !chosen[i + 1]))
            g_string_append_printf(text, "-%d", i);
    }
    return g_string_free(text, FALSE);
}

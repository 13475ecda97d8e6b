#include "base/marker.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/json.h"
#include "base/text.h"

#define HEADING "stimkiln "

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

bool sk_check_format(uint64_t format, const char *path, sk_error *error)
{
    return format <= SK_NEWEST_FORMAT ||
           sk_bad_input(error, "%s has format version %" PRIu64 "; this stimkiln reads up to %d. Install a newer one",
                        path, format, SK_NEWEST_FORMAT);
}

static bool is_folder(const struct dirent *entry, const char *root, const char *relative)
{
    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    g_autofree char *path = g_build_filename(root, relative, NULL);
    return g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
}

/* What a file manager leaves, or a spreadsheet while it has a table open, is nobody's work. */
static bool is_litter(const char *name)
{
    static const char *const names[] = {".DS_Store", ".directory", "Thumbs.db", "desktop.ini", NULL};
    return g_strv_contains(names, name) || g_str_has_prefix(name, "._") || g_str_has_prefix(name, ".~lock.");
}

static bool list_entries(const char *root, const char *prefix, GPtrArray *entries, sk_error *error)
{
    g_autofree char *folder = g_build_filename(root, prefix, NULL);
    g_autoptr(DIR) listing = opendir(folder);
    for (const struct dirent *entry; listing && (errno = 0, entry = readdir(listing));) {
        if (g_str_equal(entry->d_name, ".") || g_str_equal(entry->d_name, ".."))
            continue;
        g_autofree char *relative = g_strconcat(prefix, *prefix ? "/" : "", entry->d_name, NULL);
        if (is_folder(entry, root, relative)) {
            if (!list_entries(root, relative, entries, error))
                return false;
        } else if (!is_litter(entry->d_name)) {
            g_ptr_array_add(entries, g_steal_pointer(&relative));
        }
    }
    return !errno || sk_fail_errno(error, "list", folder);
}

GPtrArray *sk_folder_entries(const char *folder, sk_error *error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    return list_entries(folder, "", entries, error) ? g_steal_pointer(&entries) : NULL;
}

static bool hash_entry(const char *folder, const char *name, sk_hash *hash, sk_error *error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return sk_hash_file(path, hash, error);
}

GString *sk_marker_text(const char *folder, const char *kind, GHashTable *hashes, sk_error *error)
{
    g_autoptr(GPtrArray) entries = sk_folder_entries(folder, error);
    if (!entries)
        return NULL;
    g_ptr_array_sort(entries, sk_compare_strings);
    g_autoptr(GString) text = g_string_append(g_string_new(HEADING), kind);
    for (guint i = 0; i < entries->len; i++) {
        const char *name = entries->pdata[i];
        g_string_append(g_string_append_c(text, '\n'), name);
        if (g_str_has_suffix(name, ".safetensors") || g_str_has_suffix(name, ".tar") || *name == '.')
            continue;
        sk_hash computed;
        const sk_hash *known = g_hash_table_lookup(hashes, name);
        if (!known && !hash_entry(folder, name, &computed, error))
            return NULL;
        g_string_append(g_string_append_c(text, '\t'), known ? known->text : computed.text);
    }
    return g_string_append_c(g_steal_pointer(&text), '\n');
}

static char *read_marker(const char *folder, sk_error *error)
{
    g_autofree char *path = g_build_filename(folder, SK_MARKER, NULL);
    return sk_file_read(path, UINT64_C(20000000000), NULL, error);
}

/* Cuts the next line off `rest`, and its hash off the line. The hash is "" if there is none. */
static char *next_line(char **rest, char **hash)
{
    char *line = strsep(rest, "\n"), *tab = line ? strchr(line, '\t') : NULL;
    *hash = tab ? tab + 1 : "";
    if (tab)
        *tab = '\0';
    return line;
}

GPtrArray *sk_marker_files(const char *folder, sk_error *error)
{
    g_autofree char *text = read_marker(folder, error);
    if (!text)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    char *rest = text, *hash = NULL;
    next_line(&rest, &hash);
    for (const char *name; (name = next_line(&rest, &hash));)
        if (*name)
            g_ptr_array_add(names, g_strdup(name));
    return names;
}

/* An index that cannot be read is damaged, which is a reason to replace it. */
static bool check_not_newer(const char *folder, const char *shown, const char *kind, sk_error *error)
{
    g_autofree char *path = g_strdup_printf("%s/%s.json", folder, kind);
    g_autoptr(sk_json) index = sk_json_read(path, &(sk_error){0});
    uint64_t format = 0;
    return !sk_json_get_count(index, "format_version", &format) || sk_check_format(format, shown, error);
}

static bool note_if_edited(const char *folder, const char *name, const char *written, int64_t since_ns,
                           sk_inspection *found, sk_error *error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat status;
    if (stat(path, &status))
        return sk_fail_errno(error, "read", path);
    /* Not the time of modification, which a file that is moved in brings with it. */
    const int64_t changed_ns = (int64_t)status.st_ctim.tv_sec * 1000000000 + status.st_ctim.tv_nsec;
    found->newest_ns = MAX(found->newest_ns, changed_ns);
    if (changed_ns < since_ns)
        return true;
    sk_hash hash;
    if (!sk_hash_file(path, &hash, error))
        return false;
    if (!g_str_equal(hash.text, written))
        g_hash_table_add(found->edited, g_strdup(name));
    return true;
}

bool sk_marker_inspect(const char *folder, const char *shown, const char *kind, sk_inspection *found, sk_error *error)
{
    const int64_t since_ns = found->edited ? found->newest_ns : INT64_MIN;
    if (!found->edited)
        found->edited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!g_file_test(folder, G_FILE_TEST_EXISTS))
        return true;
    g_autofree char *text = read_marker(folder, &(sk_error){0});
    if (!text) {
        g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
        return (listing && !g_dir_read_name(listing)) ||
               sk_bad_input(error, "%s exists and stimkiln did not write it, so it is left alone. Choose another -o",
                            shown);
    }
    char *rest = text, *hash = NULL;
    const char *heading = next_line(&rest, &hash);
    if (!g_str_has_prefix(heading, HEADING) || !g_str_equal(heading + strlen(HEADING), kind))
        return sk_bad_input(error, "%s holds a %.40s, not a " HEADING "%s, so it is left alone. Choose another -o",
                            shown, g_str_has_prefix(heading, HEADING) ? heading : "damaged marker", kind);
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (char *name; (name = next_line(&rest, &hash));)
        g_hash_table_insert(listed, name, hash);
    g_hash_table_insert(listed, SK_MARKER, "");
    g_autoptr(GPtrArray) entries =
        check_not_newer(folder, shown, kind, error) ? sk_folder_entries(folder, error) : NULL;
    for (guint i = 0; entries && i < entries->len; i++) {
        const char *name = entries->pdata[i], *written = g_hash_table_lookup(listed, name);
        if (!written)
            return sk_bad_input(error,
                                "%s holds %s, which is no part of that %s and would be lost. Move it out, or choose "
                                "another -o",
                                shown, name, heading);
        if (*written && !note_if_edited(folder, name, written, since_ns, found, error))
            return false;
    }
    return entries;
}

void sk_inspection_clear(sk_inspection *found)
{
    g_clear_pointer(&found->edited, g_hash_table_unref);
}

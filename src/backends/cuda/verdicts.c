#include "backends/cuda/verdicts.h"

#include <fcntl.h>
#include <sys/file.h>

#include "base/files.h"

GKeyFile *sk_verdicts_read(const char *path)
{
    GKeyFile *verdicts = g_key_file_new();
    g_key_file_load_from_file(verdicts, path, G_KEY_FILE_NONE, NULL);
    return verdicts;
}

void sk_verdicts_add(const char *path, GKeyFile *verdicts)
{
    g_autofree char *folder = g_path_get_dirname(path), *lock_path = g_strconcat(path, ".lock", NULL);
    g_mkdir_with_parents(folder, 0777);
    g_auto(sk_fd) lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    flock(lock, LOCK_EX); /* where there are no locks, only the next few lines can lose a race */
    g_autoptr(GKeyFile) all = sk_verdicts_read(path);
    g_auto(GStrv) groups = g_key_file_get_groups(verdicts, NULL);
    for (char **group = groups; *group; group++) {
        g_auto(GStrv) keys = g_key_file_get_keys(verdicts, *group, NULL, NULL);
        for (char **key = keys; *key; key++) {
            g_autofree char *method = g_key_file_get_value(verdicts, *group, *key, NULL);
            g_key_file_set_value(all, *group, *key, method);
        }
    }
    g_key_file_save_to_file(all, path, NULL);
}

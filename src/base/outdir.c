#include "base/outdir.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/text.h"

#define MARKER ".stimkiln"
#define FINGERPRINT ".fingerprint"

struct sk_outdir {
    char *typed;     /* the path as the user gave it */
    char *final;     /* with links resolved */
    char *workspace; /* .NAME.partial, which holds the five below */
    char *lock, *fresh, *displaced, *notes, *parts;
    char *heading; /* the marker's first line */
    sk_fd lock_fd, part_lock_fd;
    sk_part part;
    size_t dealt;
    bool discards, resumable;
    uint64_t resumed_bytes;
};

/* Unlike sk_folder_files, this lists hidden files too and follows no link: all of them would be deleted. */
static bool list_entries(const char *root, const char *relative, GPtrArray *entries, sk_error *error)
{
    g_autofree char *folder = g_build_filename(root, relative, NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    if (!listing)
        return sk_bad_input(error, "%s exists and is not a folder that can be read. Choose another -o", folder);
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *entry = g_build_filename(relative, name, NULL);
        g_autofree char *path = g_build_filename(root, entry, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK)) {
            if (!list_entries(root, entry, entries, error))
                return false;
        } else if (!g_str_equal(name, ".DS_Store") && !g_str_equal(name, "Thumbs.db")) {
            g_ptr_array_add(entries, g_steal_pointer(&entry));
        }
    }
    return true;
}

static bool check_replaceable(const sk_outdir *outdir, sk_error *error)
{
    if (!g_file_test(outdir->final, G_FILE_TEST_EXISTS))
        return true;
    g_autofree char *marker_path = g_build_filename(outdir->final, MARKER, NULL);
    g_autofree char *marker = NULL;
    if (!g_file_get_contents(marker_path, &marker, NULL, NULL)) {
        g_autoptr(GDir) listing = g_dir_open(outdir->final, 0, NULL);
        return (listing && !g_dir_read_name(listing)) ||
               sk_bad_input(error, "%s exists and stimkiln did not write it, so it is left alone. Choose another -o",
                            outdir->typed);
    }
    g_auto(GStrv) lines = g_strsplit(marker, "\n", -1);
    if (g_strcmp0(lines[0], outdir->heading) != 0)
        return sk_bad_input(error, "%s holds a %.40s, not a %s, so it is left alone. Choose another -o", outdir->typed,
                            lines[0] ? lines[0] : "damaged marker", outdir->heading);
    g_autoptr(GHashTable) ours = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(ours, MARKER);
    for (char **line = lines + 1; *line; line++)
        g_hash_table_add(ours, *line);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    if (!list_entries(outdir->final, "", entries, error))
        return false;
    for (guint i = 0; i < entries->len; i++)
        if (!g_hash_table_contains(ours, entries->pdata[i]))
            return sk_bad_input(error,
                                "%s holds %s, which is no part of that %s and would be lost. Move it out, or choose "
                                "another -o",
                                outdir->typed, (char *)entries->pdata[i], outdir->heading);
    return true;
}

static bool resolve_final(sk_outdir *outdir, sk_error *error)
{
    if (!*outdir->typed)
        return sk_bad_input(error, "the output path is empty");
    outdir->final = realpath(outdir->typed, NULL);
    if (!outdir->final) {
        g_autofree char *name = g_path_get_basename(outdir->typed);
        g_autofree char *trimmed = g_strndup(outdir->typed, g_strrstr(outdir->typed, name) - outdir->typed);
        const char *parent = *trimmed ? trimmed : ".";
        g_autofree char *real_parent = g_mkdir_with_parents(parent, 0777) ? NULL : realpath(parent, NULL);
        if (!real_parent)
            return sk_fail_errno(error, "make the folder", parent);
        outdir->final = g_build_filename(real_parent, name, NULL);
    }
    g_autofree char *working = realpath(".", NULL);
    if (g_strcmp0(working, outdir->final) == 0)
        return sk_bad_input(error, "-o %s is the working folder, which cannot be replaced. Name a folder inside it",
                            outdir->typed);
    return true;
}

static bool take_lock(const sk_outdir *outdir, const char *path, int operation, sk_fd *holder, sk_error *error)
{
    g_auto(sk_fd) fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        return sk_fail_errno(error, "write", path);
    struct stat held, named;
    bool busy = flock(fd, operation | LOCK_NB) && errno == EWOULDBLOCK; /* some cluster file systems have no locks */
    if (busy || fstat(fd, &held) || stat(path, &named) || held.st_ino != named.st_ino)
        return sk_fail(error, "another stimkiln is writing %s. Wait for it, or choose another -o", outdir->typed);
    *holder = g_steal_fd(&fd);
    return true;
}

/* The lock dies with its process, so a workspace that can be locked is the litter of a killed command. */
static bool lock_workspace(sk_outdir *outdir, sk_error *error)
{
    if (mkdir(outdir->workspace, 0777) && errno != EEXIST)
        return sk_fail_errno(error, "make the folder", outdir->workspace);
    return take_lock(outdir, outdir->lock, outdir->part.count ? LOCK_SH : LOCK_EX, &outdir->lock_fd, error);
}

/* Brings back a folder that was moved aside for one that never arrived. */
static void settle_displaced(const sk_outdir *outdir)
{
    if (g_file_test(outdir->final, G_FILE_TEST_EXISTS))
        sk_remove_tree(outdir->displaced);
    else
        rename(outdir->displaced, outdir->final);
}

static void discard_work(const sk_outdir *outdir)
{
    sk_remove_tree(outdir->notes);
    sk_remove_tree(outdir->fresh);
    sk_remove_tree(outdir->parts);
}

/* A part leaves the workspace alone until it starts, since it could not clear it away under the others. */
sk_outdir *sk_outdir_claim_part(const char *path, const char *kind, sk_part part, sk_error *error)
{
    g_autoptr(sk_outdir) outdir = g_new(sk_outdir, 1);
    *outdir = (sk_outdir){.typed = g_strdup(path),
                          .heading = g_strconcat("stimkiln ", kind, NULL),
                          .lock_fd = -1,
                          .part_lock_fd = -1,
                          .part = part};
    if (!resolve_final(outdir, error) || !check_replaceable(outdir, error))
        return NULL;
    g_autofree char *parent = g_path_get_dirname(outdir->final);
    g_autofree char *name = g_path_get_basename(outdir->final);
    outdir->workspace = g_strdup_printf("%s/.%s.partial", parent, name);
    outdir->lock = g_build_filename(outdir->workspace, "lock", NULL);
    outdir->fresh = g_build_filename(outdir->workspace, "new", NULL);
    outdir->displaced = g_build_filename(outdir->workspace, "old", NULL);
    outdir->notes = g_build_filename(outdir->workspace, "notes", NULL);
    outdir->parts = g_build_filename(outdir->workspace, "parts", NULL);
    if (part.count)
        return g_steal_pointer(&outdir);
    if (!lock_workspace(outdir, error))
        return NULL;
    settle_displaced(outdir);
    return g_steal_pointer(&outdir);
}

sk_outdir *sk_outdir_claim(const char *path, const char *kind, sk_error *error)
{
    return sk_outdir_claim_part(path, kind, (sk_part){0}, error);
}

static bool has_fingerprint(const char *folder, const char *fingerprint)
{
    g_autofree char *path = g_build_filename(folder, FINGERPRINT, NULL), *stored = NULL;
    return fingerprint && g_file_get_contents(path, &stored, NULL, NULL) && g_str_equal(stored, fingerprint);
}

bool sk_outdir_matches(const sk_outdir *outdir, const char *fingerprint)
{
    return has_fingerprint(outdir->final, fingerprint);
}

char *sk_outdir_note_path(const sk_outdir *outdir, const char *name)
{
    g_autofree char *flat = g_strdelimit(g_strdup(name), "/", ' ');
    return outdir->resumable ? g_build_filename(outdir->notes, flat, NULL) : NULL;
}

uint64_t sk_outdir_resumed_bytes(const sk_outdir *outdir)
{
    return outdir->resumed_bytes;
}

static bool keep_noted_files(sk_outdir *outdir, sk_error *error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    if (!list_entries(outdir->fresh, "", entries, error))
        return false;
    for (guint i = 0; i < entries->len; i++) {
        g_autofree char *path = g_build_filename(outdir->fresh, entries->pdata[i], NULL);
        g_autofree char *note = sk_outdir_note_path(outdir, entries->pdata[i]);
        struct stat status;
        if (g_file_test(note, G_FILE_TEST_EXISTS) && !stat(path, &status))
            outdir->resumed_bytes += (uint64_t)status.st_size;
        else if (!g_str_equal(entries->pdata[i], FINGERPRINT))
            unlink(path);
    }
    return true;
}

static bool refuse_part(const sk_outdir *outdir, sk_error *error)
{
    g_autofree char *cause = g_strdup(error->message);
    return error->status == SK_BAD_INPUT &&
           sk_bad_input(error, "this part does not fit the unfinished %s: %s. To start afresh, delete %s",
                        outdir->typed, cause, outdir->workspace);
}

static bool start_part(sk_outdir *outdir, const char *fingerprint, sk_error *error)
{
    if (!lock_workspace(outdir, error))
        return false;
    g_autofree char *stored = g_build_filename(outdir->fresh, FINGERPRINT, NULL);
    g_autofree char *own_lock = g_strdup_printf("%s/%d.lock", outdir->parts, outdir->part.index);
    const bool begun = g_file_test(stored, G_FILE_TEST_EXISTS);
    const bool begun_whole = begun && !g_file_test(outdir->parts, G_FILE_TEST_EXISTS);
    if (begun_whole && !has_fingerprint(outdir->fresh, fingerprint)
            ? !sk_bad_input(error, "a stopped command with another recipe, other inputs or another stimkiln began it")
            : !sk_parts_join(outdir->parts, outdir->part, fingerprint, error))
        return refuse_part(outdir, error);
    if (g_mkdir_with_parents(outdir->notes, 0777))
        return sk_fail_errno(error, "make a folder in", outdir->workspace);
    g_autoptr(GString) text = g_string_new(fingerprint);
    return take_lock(outdir, own_lock, LOCK_EX, &outdir->part_lock_fd, error) &&
           (begun || sk_outdir_write(outdir, FINGERPRINT, text, error));
}

bool sk_outdir_is_part(const sk_outdir *outdir)
{
    return outdir->part.count;
}

bool sk_outdir_deal(sk_outdir *outdir)
{
    return !outdir->part.count || outdir->dealt++ % (size_t)outdir->part.count == (size_t)outdir->part.index;
}

bool sk_outdir_finish_part(sk_outdir *outdir, const char *fingerprint, GString *others, sk_error *error)
{
    const bool ok = sk_parts_finish(outdir->parts, outdir->part, others, error);
    if (!g_file_test(outdir->notes, G_FILE_TEST_EXISTS)) { /* another part may have completed the folder since */
        g_string_truncate(others, 0);
        return sk_outdir_matches(outdir, fingerprint) || sk_fail(error, "%s was removed", outdir->workspace);
    }
    if (!ok || others->len)
        return ok;
    outdir->part = (sk_part){0};
    outdir->discards = true;
    settle_displaced(outdir);
    return keep_noted_files(outdir, error);
}

bool sk_outdir_missing_parts(const char *path, const char *kind, bool resumed, bool *missing, int count,
                             sk_error *error)
{
    g_autoptr(sk_outdir) outdir = sk_outdir_claim(path, kind, error);
    if (!outdir)
        return false;
    if (!resumed)
        discard_work(outdir);
    sk_parts_missing(outdir->parts, missing, count);
    return true;
}

bool sk_outdir_start(sk_outdir *outdir, const char *fingerprint, sk_error *error)
{
    outdir->resumable = fingerprint != NULL;
    if (outdir->part.count)
        return start_part(outdir, fingerprint, error);
    outdir->discards = true;
    if (has_fingerprint(outdir->fresh, fingerprint) && g_file_test(outdir->notes, G_FILE_TEST_IS_DIR))
        return keep_noted_files(outdir, error);
    discard_work(outdir);
    if (mkdir(outdir->fresh, 0777) || mkdir(outdir->notes, 0777))
        return sk_fail_errno(error, "make a folder in", outdir->workspace);
    g_autoptr(GString) text = g_string_new(fingerprint);
    return !fingerprint || sk_outdir_write(outdir, FINGERPRINT, text, error);
}

sk_outdir *sk_outdir_begin(const char *path, const char *kind, sk_error *error)
{
    g_autoptr(sk_outdir) outdir = sk_outdir_claim(path, kind, error);
    return outdir && sk_outdir_start(outdir, NULL, error) ? g_steal_pointer(&outdir) : NULL;
}

bool sk_outdir_is_ours(const char *path)
{
    g_autofree char *marker = g_build_filename(path, MARKER, NULL);
    return g_file_test(marker, G_FILE_TEST_EXISTS);
}

GPtrArray *sk_outdir_files(const char *path, sk_error *error)
{
    g_autofree char *marker = g_build_filename(path, MARKER, NULL);
    g_autofree char *text = sk_file_read(marker, G_MAXINT32, NULL, error);
    if (!text)
        return NULL;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (char **line = lines; *line; line++)
        if (line > lines && **line)
            g_ptr_array_add(names, g_strdup(*line));
    return names;
}

const char *sk_outdir_final(const sk_outdir *outdir)
{
    return outdir->final;
}

char *sk_outdir_path(const sk_outdir *outdir, const char *name, sk_error *error)
{
    g_autofree char *path = g_build_filename(outdir->fresh, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777)) {
        sk_error_from_errno(error, "make the folder", folder);
        return NULL;
    }
    return g_steal_pointer(&path);
}

bool sk_outdir_write(const sk_outdir *outdir, const char *name, const GString *content, sk_error *error)
{
    g_autofree char *path = sk_outdir_path(outdir, name, error);
    return path && sk_file_write(path, content->str, content->len, error);
}

static bool move_into_place(const sk_outdir *outdir, sk_error *error)
{
    if (!renameat2(AT_FDCWD, outdir->fresh, AT_FDCWD, outdir->final, RENAME_EXCHANGE))
        return true;
    /* There is no earlier folder, or the file system cannot exchange two (NFS). */
    if ((rename(outdir->final, outdir->displaced) && errno != ENOENT) || rename(outdir->fresh, outdir->final))
        return sk_fail_errno(error, "replace", outdir->typed);
    return true;
}

bool sk_outdir_commit(sk_outdir *outdir, sk_error *error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    if (!list_entries(outdir->fresh, "", entries, error))
        return false;
    g_ptr_array_sort(entries, sk_compare_strings);
    g_autoptr(GString) marker = g_string_new(outdir->heading);
    for (guint i = 0; i < entries->len; i++)
        g_string_append_printf(marker, "\n%s", (char *)entries->pdata[i]);
    g_string_append_c(marker, '\n');
    /* Checked again, since the user may have saved something there while we worked. */
    if (!sk_outdir_write(outdir, MARKER, marker, error) || !sk_keep_going(error) || !check_replaceable(outdir, error) ||
        !move_into_place(outdir, error))
        return false;
    outdir->resumable = false;
    g_autofree char *parent = g_path_get_dirname(outdir->final);
    g_auto(sk_fd) fd = open(parent, O_RDONLY | O_CLOEXEC);
    return fd < 0 || !fsync(fd) || errno == EINVAL || sk_fail_errno(error, "sync", parent);
}

const char *sk_outdir_keep(sk_outdir *outdir)
{
    outdir->resumed_bytes = 0;
    if (outdir->part.count || !outdir->resumable || !keep_noted_files(outdir, &(sk_error){0}) || !outdir->resumed_bytes)
        return NULL;
    outdir->discards = false;
    return outdir->workspace;
}

void sk_outdir_free(sk_outdir *outdir)
{
    if (outdir->part_lock_fd >= 0)
        close(outdir->part_lock_fd);
    if (outdir->lock_fd >= 0 && outdir->part.count) {
        close(outdir->lock_fd);
    } else if (outdir->lock_fd >= 0) {
        settle_displaced(outdir);
        if (outdir->discards)
            discard_work(outdir);
        unlink(outdir->lock);
        close(outdir->lock_fd);
        rmdir(outdir->workspace);
    }
    g_free(outdir->typed);
    g_free(outdir->final);
    g_free(outdir->workspace);
    g_free(outdir->lock);
    g_free(outdir->fresh);
    g_free(outdir->displaced);
    g_free(outdir->notes);
    g_free(outdir->parts);
    g_free(outdir->heading);
    g_free(outdir);
}

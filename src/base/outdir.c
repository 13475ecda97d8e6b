#include "base/outdir.h"

#include <errno.h>
#include <fcntl.h>
#include <langinfo.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/destination.h"

#define FINGERPRINT ".fingerprint"

struct sk_outdir {
    sk_destination place;
    char *workspace; /* .NAME.partial, which holds the five below */
    char *lock, *fresh, *displaced, *notes, *parts;
    sk_fd lock_fd, part_lock_fd;
    sk_part part;
    size_t dealt;
    bool discards, resumable;
    uint64_t resumed_bytes;
    GHashTable *hashes; /* of what was written in one piece, by name */
};

G_LOCK_DEFINE_STATIC(hashes);

static bool take_lock(const sk_outdir *outdir, const char *path, bool exclusive, sk_fd *holder, sk_error *error)
{
    g_auto(sk_fd) fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0 && errno != ENOENT) /* which means that another command has just cleared the workspace away */
        return sk_fail_errno(error, "write", path);
    if (fd < 0 || sk_file_lock(fd, path, exclusive) == SK_LOCK_BUSY)
        return sk_fail(error, "another stimkiln is writing %s. Wait for it, or choose another -o", outdir->place.typed);
    *holder = g_steal_fd(&fd);
    return true;
}

/* The lock dies with its process, so a workspace that can be locked is the litter of a killed command. */
static bool lock_workspace(sk_outdir *outdir, sk_error *error)
{
    if (mkdir(outdir->workspace, 0777) && errno != EEXIST)
        return sk_fail_errno(error, "make the folder", outdir->workspace);
    if (take_lock(outdir, outdir->lock, !outdir->part.count, &outdir->lock_fd, error))
        return true;
    rmdir(outdir->workspace); /* only if it is empty */
    return false;
}

/* Brings back a folder that was moved aside for one that never arrived. */
static void settle_displaced(const sk_outdir *outdir)
{
    if (g_file_test(outdir->place.final, G_FILE_TEST_EXISTS))
        sk_remove_tree(outdir->displaced);
    else
        rename(outdir->displaced, outdir->place.final);
}

static void discard_work(const sk_outdir *outdir)
{
    sk_remove_tree(outdir->notes);
    sk_remove_tree(outdir->fresh);
    sk_remove_tree(outdir->parts);
}

/* A program that uses the library may have set one. */
static bool check_locale(sk_error *error)
{
    return g_str_equal(nl_langinfo(RADIXCHAR), ".") ||
           sk_fail(error, "numbers would be written with a decimal comma. Call setlocale(LC_NUMERIC, \"C\") first");
}

/* A part leaves the workspace alone until it starts, since it could not clear it away under the others. */
sk_outdir *sk_outdir_claim_part(const char *path, const char *kind, sk_part part, sk_error *error)
{
    g_autoptr(sk_outdir) outdir = g_new(sk_outdir, 1);
    *outdir = (sk_outdir){.lock_fd = -1,
                          .part_lock_fd = -1,
                          .part = part,
                          .hashes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    if (!check_locale(error) || !sk_destination_find(path, kind, &outdir->place, error))
        return NULL;
    g_autofree char *parent = g_path_get_dirname(outdir->place.final);
    g_autofree char *name = g_path_get_basename(outdir->place.final);
    outdir->workspace = g_strdup_printf("%s/.%s.partial", parent, name);
    outdir->lock = g_build_filename(outdir->workspace, "lock", NULL);
    outdir->fresh = g_build_filename(outdir->workspace, "new", NULL);
    outdir->displaced = g_build_filename(outdir->workspace, "old", NULL);
    outdir->notes = g_build_filename(outdir->workspace, "notes", NULL);
    outdir->parts = g_build_filename(outdir->workspace, "parts", NULL);
    if (!part.count) {
        if (!lock_workspace(outdir, error))
            return NULL;
        settle_displaced(outdir);
    }
    bool ok = sk_destination_check(&outdir->place, error);
    if (!ok && part.count) { /* another part may have replaced the folder as this one looked at it */
        sk_inspection_clear(&outdir->place.earlier);
        ok = sk_destination_check(&outdir->place, error);
    }
    return ok ? g_steal_pointer(&outdir) : NULL;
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
    return has_fingerprint(outdir->place.final, fingerprint);
}

/* Unfinished work on another recipe is spared. After an exchange, `fresh` is the earlier folder, with its marker. */
void sk_outdir_accept(sk_outdir *outdir, const char *fingerprint)
{
    if (g_file_test(outdir->notes, G_FILE_TEST_EXISTS) && g_file_test(outdir->fresh, G_FILE_TEST_EXISTS) &&
        !sk_outdir_is_ours(outdir->fresh) && !has_fingerprint(outdir->fresh, fingerprint))
        return;
    if (outdir->part.count && (!g_file_test(outdir->workspace, G_FILE_TEST_EXISTS) ||
                               !take_lock(outdir, outdir->lock, true, &outdir->lock_fd, &(sk_error){0})))
        return;
    outdir->part = (sk_part){0};
    outdir->discards = true;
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
    g_autoptr(GPtrArray) entries = sk_folder_entries(outdir->fresh, error);
    if (!entries)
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
                        outdir->place.typed, cause, outdir->workspace);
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
    return sk_make_folder(outdir->notes, error) && take_lock(outdir, own_lock, true, &outdir->part_lock_fd, error) &&
           (begun || sk_file_write(stored, fingerprint, strlen(fingerprint), error));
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
    g_assert(fingerprint || !outdir->part.count);
    if (outdir->part.count)
        return start_part(outdir, fingerprint, error);
    outdir->discards = true;
    if (has_fingerprint(outdir->fresh, fingerprint) && g_file_test(outdir->notes, G_FILE_TEST_IS_DIR))
        return keep_noted_files(outdir, error);
    discard_work(outdir);
    if (mkdir(outdir->fresh, 0777) || mkdir(outdir->notes, 0777))
        return sk_fail_errno(error, "make a folder in", outdir->workspace);
    g_autofree char *stored = g_build_filename(outdir->fresh, FINGERPRINT, NULL);
    return !fingerprint || sk_file_write(stored, fingerprint, strlen(fingerprint), error);
}

sk_outdir *sk_outdir_begin(const char *path, const char *kind, sk_error *error)
{
    g_autoptr(sk_outdir) outdir = sk_outdir_claim(path, kind, error);
    return outdir && sk_outdir_start(outdir, NULL, error) ? g_steal_pointer(&outdir) : NULL;
}

bool sk_outdir_is_ours(const char *path)
{
    g_autofree char *marker = g_build_filename(path, SK_MARKER, NULL);
    return g_file_test(marker, G_FILE_TEST_EXISTS);
}

const char *sk_outdir_final(const sk_outdir *outdir)
{
    return outdir->place.final;
}

char *sk_outdir_path(const sk_outdir *outdir, const char *name, sk_error *error)
{
    g_autofree char *path = g_build_filename(outdir->fresh, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    return sk_make_folder(folder, error) ? g_steal_pointer(&path) : NULL;
}

sk_fd sk_outdir_create(const sk_outdir *outdir, const char *name, sk_error *error)
{
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    g_autofree char *path = g_build_filename(outdir->fresh, name, NULL);
    sk_fd fd = open(path, flags, 0666);
    if (fd < 0 && errno == ENOENT) {
        g_autofree char *made = sk_outdir_path(outdir, name, error);
        if (!made)
            return -1;
        fd = open(made, flags, 0666);
    }
    if (fd < 0)
        sk_error_from_errno(error, "write", path);
    return fd;
}

static bool write_file(const sk_outdir *outdir, const char *name, const GString *content, bool synced, sk_error *error)
{
    g_autofree char *shown = g_build_filename(outdir->place.typed, name, NULL);
    g_auto(sk_fd) fd = sk_outdir_create(outdir, name, error);
    if (fd < 0 || !sk_file_append(fd, shown, content->str, content->len, error))
        return false;
    if ((synced && fsync(fd)) || close(g_steal_fd(&fd)))
        return sk_fail_errno(error, "write", shown);
    const sk_hash hash = sk_hash_bytes(content->str, content->len);
    G_LOCK(hashes);
    g_hash_table_insert(outdir->hashes, g_strdup(name), g_memdup2(&hash, sizeof hash));
    G_UNLOCK(hashes);
    return true;
}

bool sk_outdir_write(const sk_outdir *outdir, const char *name, const GString *content, sk_error *error)
{
    return write_file(outdir, name, content, true, error);
}

bool sk_outdir_add(const sk_outdir *outdir, const char *name, const GString *content, sk_error *error)
{
    return write_file(outdir, name, content, false, error);
}

static bool move_into_place(const sk_outdir *outdir, sk_error *error)
{
    if (!renameat2(AT_FDCWD, outdir->fresh, AT_FDCWD, outdir->place.final, RENAME_EXCHANGE))
        return true;
    /* There is no earlier folder, or the file system cannot exchange two (NFS). */
    if ((rename(outdir->place.final, outdir->displaced) && errno != ENOENT) ||
        rename(outdir->fresh, outdir->place.final))
        return sk_fail_errno(error, "replace", outdir->place.typed);
    return true;
}

bool sk_outdir_commit(sk_outdir *outdir, sk_error *error)
{
    g_autoptr(GString) marker = sk_marker_text(outdir->fresh, outdir->place.kind, outdir->hashes, error);
    if (!marker || !sk_outdir_write(outdir, SK_MARKER, marker, error) || !sk_keep_going(error))
        return false;
    /* The user may have saved something there while we worked. That is no fault of the input, whose work is kept. */
    if (!sk_destination_check(&outdir->place, error)) {
        error->status = SK_FAILURE;
        return false;
    }
    if (!sk_destination_save_edited(&outdir->place, error) || !move_into_place(outdir, error))
        return false;
    outdir->resumable = false;
    return sk_sync_name(outdir->place.final, error);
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
    sk_destination_clear(&outdir->place);
    g_free(outdir->workspace);
    g_free(outdir->lock);
    g_free(outdir->fresh);
    g_free(outdir->displaced);
    g_free(outdir->notes);
    g_free(outdir->parts);
    g_hash_table_unref(outdir->hashes);
    g_free(outdir);
}

/* Each lock is a byte of one file, taken with fcntl: on GPFS and NFS those hold between machines. */
#include "study/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "base/destination.h"
#include "base/parts.h"
#include "base/text.h"
#include "study/records.h"

enum { FOLDER_BYTE = 0 };

static const char *state_path(const sk_study *study, const char *name)
{
    return sk_study_text(study, "%s/" SK_STUDY_STATE "/%s", study->folder, name);
}

/* A folder that does not say has the first. */
static bool check_format(const sk_study *study, sk_error *error)
{
    g_autofree char *text = sk_file_read(state_path(study, "format_version"), 100, NULL, &(sk_error){0});
    return !text || sk_check_format(g_ascii_strtoull(text, NULL, 10), study->folder, error);
}

bool sk_study_check_folder(const sk_study *study, sk_error *error)
{
    if (!*study->folder)
        return sk_bad_input(error, "the output path is empty");
    if (!g_file_test(study->folder, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(GDir) listing = g_dir_open(study->folder, 0, NULL);
    const bool empty = listing && !g_dir_read_name(listing); /* asked first, since another part may be making it */
    if (g_file_test(state_path(study, ""), G_FILE_TEST_IS_DIR))
        return check_format(study, error);
    return empty || sk_bad_input(error, "%s exists and is no study's folder, so it is left alone. Choose another -o",
                                 study->folder);
}

/* 0, or why not. */
static int set_lock(sk_fd locks, off_t byte, short type)
{
    return fcntl(locks, F_SETLK, &(struct flock){.l_type = type, .l_start = byte, .l_len = 1}) ? errno : 0;
}

static bool is_busy(int outcome)
{
    return outcome == EAGAIN || outcome == EACCES;
}

static bool await_lock(const sk_study *study, sk_fd locks, off_t byte, short type, const char *path, sk_error *error)
{
    if (is_busy(set_lock(locks, byte, type)))
        fprintf(study->options->log, "Waiting for another stimkiln, which is writing %s.\n", path);
    while (is_busy(set_lock(locks, byte, type)) && sk_keep_going(error))
        g_usleep(G_USEC_PER_SEC / 10);
    return sk_keep_going(error);
}

static bool join_parts(const sk_study *study, sk_fd locks, sk_error *error)
{
    if (set_lock(locks, FOLDER_BYTE, F_RDLCK))
        return sk_fail(
            error, "the file system of %s has no locks, which --part needs unless it comes with --only. Use --slurm",
            study->folder);
    const sk_hash own = sk_study_fingerprint(study);
    g_autofree char *first = sk_pin(state_path(study, "parts"), own.text, error);
    return first && (g_str_equal(first, own.text) ||
                     sk_bad_input(error,
                                  "%s has unfinished parts of another study, recipe or build of stimkiln. To go on "
                                  "with this one, let them end, then delete %s",
                                  study->folder, state_path(study, "parts")));
}

sk_fd sk_study_enter(const sk_study *study, sk_error *error)
{
    const sk_study_options *options = study->options;
    const char *path = state_path(study, "locks");
    g_auto(sk_fd) locks =
        g_mkdir_with_parents(state_path(study, ""), 0777) ? -1 : open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    bool ok = locks >= 0 || sk_fail_errno(error, "write", path);
    if (ok && (options->only || options->part.count)) {
        ok = await_lock(study, locks, FOLDER_BYTE, F_RDLCK, study->folder, error) &&
             (options->only || join_parts(study, locks, error));
    } else if (ok) {
        ok = !is_busy(set_lock(locks, FOLDER_BYTE, F_WRLCK)) ||
             sk_fail(error, "another stimkiln is writing %s. Wait for it, or choose another -o", study->folder);
        if (ok)
            sk_study_end_parts(study);
    }
    return ok ? g_steal_fd(&locks) : -1;
}

void sk_study_end_parts(const sk_study *study)
{
    unlink(state_path(study, "parts"));
}

static void find_strays(const sk_study *study, const char *folder, int depth, GHashTable *named, GPtrArray *strays)
{
    g_autofree char *path = g_build_filename(study->folder, folder, NULL);
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    for (const char *entry; listing && (entry = g_dir_read_name(listing));) {
        const char *name = sk_study_text(study, "%s/%s", folder, entry);
        g_autofree char *index = g_build_filename(path, entry, "run.json", NULL);
        if (depth)
            find_strays(study, name, depth - 1, named, strays);
        else if (!g_hash_table_contains(named, name) && g_file_test(index, G_FILE_TEST_EXISTS))
            g_ptr_array_add(strays, (char *)name);
    }
}

void sk_study_note_stray_runs(const sk_study *study)
{
    g_autoptr(GHashTable) named = sk_index_names(NULL, 0);
    for (guint i = 0; i < study->products->len; i++)
        if (sk_product_at(study->products, i)->name)
            g_hash_table_add(named, (char *)sk_product_at(study->products, i)->name);
    g_autoptr(GPtrArray) strays = g_ptr_array_new();
    find_strays(study, "runs", 1, named, strays);
    if (!strays->len)
        return;
    g_ptr_array_sort(strays, sk_compare_strings);
    g_autofree char *list = sk_list_some(strays);
    fprintf(study->options->log, "Note: %s still holds runs that are no longer in the study or its report: %s.\n",
            study->folder, list);
}

const char *sk_report_aside_path(const sk_study *study)
{
    return sk_study_text(study, "%s/outdated-report", study->folder);
}

bool sk_report_set_aside(const sk_study *study, const sk_product *report, sk_error *error)
{
    const char *aside = sk_report_aside_path(study);
    if (!g_file_test(report->path, G_FILE_TEST_EXISTS))
        return true;
    if (!sk_report_discard_aside(study, error))
        return false;
    if (rename(report->path, aside)) /* where locks do not hold between machines, another job may have been first */
        return errno == ENOENT || sk_fail_errno(error, "move the earlier report to", aside);
    fprintf(study->options->log, "Until the study is finished, %s is called %s.\n", report->path, aside);
    return true;
}

bool sk_report_bring_back(const sk_study *study, const sk_product *report, sk_error *error)
{
    return !rename(sk_report_aside_path(study), report->path) || sk_fail_errno(error, "bring back", report->path);
}

static bool inspect_aside(const sk_study *study, sk_destination *place, sk_error *error)
{
    const char *aside = sk_report_aside_path(study);
    *place = (sk_destination){.typed = g_strdup(aside), .final = g_strdup(aside), .kind = g_strdup("report")};
    return sk_destination_check(place, error);
}

bool sk_report_check_aside(const sk_study *study, sk_error *error)
{
    g_auto(sk_destination) place = {0};
    return inspect_aside(study, &place, error);
}

/* It is moved out of sight first, so that a kill leaves no half of it. */
bool sk_report_discard_aside(const sk_study *study, sk_error *error)
{
    const char *aside = sk_report_aside_path(study), *bin = state_path(study, "discarded");
    g_auto(sk_destination) place = {0};
    sk_remove_tree(bin);
    if (!inspect_aside(study, &place, error) || !sk_destination_save_edited(&place, error))
        return false;
    if (g_file_test(aside, G_FILE_TEST_EXISTS) && rename(aside, bin))
        return sk_fail_errno(error, "remove", aside);
    sk_remove_tree(bin);
    return true;
}

static off_t byte_of(const sk_product *product)
{
    return FOLDER_BYTE + 1 +
           (off_t)g_ascii_strtoull(sk_hash_bytes(product->name, strlen(product->name)).text + 20, NULL, 16);
}

bool sk_product_try_lock(sk_fd locks, const sk_product *product)
{
    return !is_busy(set_lock(locks, byte_of(product), F_WRLCK));
}

bool sk_product_lock(const sk_study *study, sk_fd locks, const sk_product *product, sk_error *error)
{
    return await_lock(study, locks, byte_of(product), F_WRLCK, product->path, error);
}

void sk_product_unlock(sk_fd locks, const sk_product *product)
{
    set_lock(locks, byte_of(product), F_UNLCK);
}

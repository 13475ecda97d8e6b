#include "analysis/maniquet.h"

#include <math.h>
#include <string.h>

#include "base/csv.h"
#include "base/download.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/outdir.h"
#include "base/parallel.h"
#include "base/settings.h"
#include "stimkiln/build.h"
#include "stimkiln/report.h"

#define REPOSITORY "TimManiquet/recurrent_issues_DNNs"
#define COMMIT "a824598"
#define STIMULUS_TABLE "maniquet2025-released.csv"
#define HUMAN_TABLE "data/human_data.csv"

enum { DOWNLOADS_AT_ONCE = 4 };

/* The program may be installed without its recipes. */
__asm__(".pushsection .rodata\nsk_released_table: .incbin \"recipes/" STIMULUS_TABLE "\"\n.byte 0\n.popsection");
extern const char sk_released_table[] __attribute__((visibility("hidden")));

double sk_maniquet_hidden(const char *condition)
{
    if (!g_regex_match_simple("^(control|clutter_(light|heavy)|scrambling_(high|low)pass|"
                              "occlusion_(few_large|many_small)_(deletion|blobs|partial_viewing)_(low|high))$",
                              condition, G_REGEX_RAW, 0))
        return NAN;
    if (!g_str_has_prefix(condition, "occlusion"))
        return 0;
    return (strstr(condition, "partial") ? 0.4 : 0.2) + (g_str_has_suffix(condition, "high") ? 0.4 : 0);
}

typedef struct {
    const char *address; /* NULL if the files are in `root` already */
    const char *root;
    const sk_table *stimuli;
} source;

/* What an earlier call brought is kept. */
static bool bring(const source *from, const char *name, sk_error *error)
{
    g_autofree char *path = g_build_filename(from->root, name, NULL);
    if (!from->address || g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autofree char *address = g_build_path("/", from->address, name, NULL);
    if (sk_download(address, path, "", error))
        return true;
    g_autofree char *cause = g_strdup(error->message);
    return sk_fail(error,
                   "cannot download %s: %s.\nRun this again to go on from there. Or clone " REPOSITORY
                   " from GitHub, check out " COMMIT ", and name that folder with --from",
                   address, cause);
}

static bool bring_stimulus(void *context, size_t row, int worker G_GNUC_UNUSED, sk_error *error)
{
    const source *from = context;
    g_autofree char *name =
        g_build_filename("stimuli", sk_table_cell(from->stimuli, row, sk_table_column(from->stimuli, "path")), NULL);
    return bring(from, name, error);
}

/* Their table as it is, with one more column. */
static bool write_people(const source *from, const sk_outdir *outdir, sk_error *error)
{
    static const char *const required[] = {"subj", "task", "mask", "category", "prediction", "acc", "rt", NULL};
    g_autofree char *path = g_build_filename(from->root, HUMAN_TABLE, NULL);
    g_autoptr(sk_table) table = sk_table_read(path, required, error);
    g_autoptr(GString) csv = g_string_new(NULL);
    g_autoptr(GHashTable) shares = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    if (!table)
        return false;
    for (size_t column = 0; column < table->columns; column++)
        sk_csv_text(csv, table->header[column]);
    g_string_append(csv, "hidden\n");
    for (size_t row = 0; row < table->rows; row++) {
        const char *condition = sk_table_cell(table, row, sk_table_column(table, "task"));
        if (!g_hash_table_contains(shares, condition))
            g_hash_table_insert(shares, (char *)condition,
                                g_memdup2(&(double){sk_maniquet_hidden(condition)}, sizeof(double)));
        double hidden = *(double *)g_hash_table_lookup(shares, condition);
        if (isnan(hidden))
            return sk_bad_input(error, "%s:%u: '%s' is none of the paper's conditions", path, sk_table_line(table, row),
                                condition);
        for (size_t column = 0; column < table->columns; column++)
            sk_csv_text(csv, sk_table_cell(table, row, (int)column));
        sk_csv_number(csv, hidden, 3);
        sk_csv_end_row(csv);
    }
    return sk_outdir_write(outdir, "human.csv", csv, error);
}

static bool pack_stimuli(source *from, const sk_outdir *outdir, int threads, sk_error *error)
{
    g_autofree char *list = sk_outdir_path(outdir, STIMULUS_TABLE, error);
    if (!list || !sk_file_write(list, sk_released_table, strlen(sk_released_table), error))
        return false;
    g_autoptr(sk_table) table = sk_table_read(list, (const char *[]){"path", NULL}, error);
    g_autofree char *images = g_build_filename(from->root, "stimuli", NULL), *set = sk_path_beside(list, "set");
    from->stimuli = table;
    return table && sk_parallel_for("Downloading", table->rows, DOWNLOADS_AT_ONCE, bring_stimulus, from, error) &&
           sk_pack(list, images, NULL, set, threads, error);
}

bool sk_fetch_maniquet2025(const char *origin, const char *folder, int threads, sk_error *error)
{
    origin = origin ? origin : "https://raw.githubusercontent.com/" REPOSITORY "/" COMMIT;
    bool remote = strstr(origin, "://");
    g_autofree char *name = g_strdup_printf("maniquet2025-%.8s", sk_hash_bytes(origin, strlen(origin)).text);
    g_autofree char *cache = sk_cache_path(name);
    g_autoptr(sk_outdir) outdir = sk_outdir_begin(folder, "benchmark", error);
    source from = {remote ? origin : NULL, remote ? cache : origin};
    if (outdir && bring(&from, HUMAN_TABLE, error) && write_people(&from, outdir, error) &&
        pack_stimuli(&from, outdir, threads, error))
        return sk_outdir_commit(outdir, error);
    return outdir && remote && error->status == SK_BAD_INPUT &&
           sk_fail_within(error, "a downloaded file is not as expected. Delete it to download it again");
}

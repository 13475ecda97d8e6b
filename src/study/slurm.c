/* Each job is an array, whose indexes are its unfinished parts. Each task calls `stimkiln run --only JOB --part K/N`.
 */
#include "study/slurm.h"

#include <string.h>

#include "base/files.h"
#include "base/outdir.h"
#include "base/text.h"
#include "study/process.h"
#include "study/records.h"

/* Names and paths reach it only as arguments, so no shell ever parses them. */
static const char script[] =
    "#!/bin/sh\n"
    "# The arguments are the program, the number of parts, and those of `run`.\n"
    "program=$1 parts=$2\n"
    "shift 2\n"
    "exec \"$program\" run --part \"$SLURM_ARRAY_TASK_ID/$parts\" --threads \"$SLURM_CPUS_ON_NODE\" \"$@\"\n";

typedef struct {
    const sk_study *study;
    const char *log_pattern, *script_path, *ids_path, *fingerprint;
    GHashTable *ids; /* by job */
    GPtrArray *all_ids;
} submission;

static void add(GPtrArray *command, const char *word)
{
    g_ptr_array_add(command, (char *)word);
}

static bool check_none_queued(const submission *self, sk_error *error)
{
    g_autofree char *earlier = NULL, *queue = NULL;
    if (!g_file_get_contents(self->ids_path, &earlier, NULL, NULL))
        return true;
    if (!(queue = sk_process_output(SK_CHOICES("squeue", "--noheader", "--all", "--me", "--format=%F"), error)))
        return false;
    g_auto(GStrv) ours = g_strsplit(earlier, "\n", -1), queued = g_strsplit(queue, "\n", -1);
    g_autoptr(GString) both = g_string_new(NULL);
    for (char **id = ours; *id; id++)
        if (**id && g_strv_contains((const char *const *)queued, *id))
            g_string_append_printf(both, " %s", *id);
    return !both->len || sk_fail(error, "Slurm still has jobs for %s. Wait for them, or run: scancel%s",
                                 self->study->folder, both->str);
}

static bool find_missing_shards(const sk_study *study, const sk_product *set, bool *missing, sk_error *error)
{
    const int count = set->job->part_count;
    for (int part = 0; part < count; part++)
        missing[part] = true;
    /* If the set waits for another, it cannot be told yet whether the parts' work will serve. */
    return study->options->plan ||
           sk_outdir_missing_parts(set->path, "set", !sk_product_lacks(set) && sk_product_was_begun(study, set, count),
                                   missing, count, error);
}

/* Also collects the IDs of the jobs that this one must wait for. */
static bool find_missing(const submission *self, const sk_job *job, bool *missing, GPtrArray *awaited, sk_error *error)
{
    const sk_study *study = self->study;
    for (guint i = 0; i < study->products->len; i++) {
        const sk_product *product = sk_product_at(study->products, i);
        if (product->job != job || product->state == SK_FINISHED)
            continue;
        missing[product->part] = true;
        if (product->recipe && job->part_count > 1 && !find_missing_shards(study, product, missing, error))
            return false;
        for (guint j = 0; j < product->needs->len; j++) {
            char *id = g_hash_table_lookup(self->ids, sk_product_at(product->needs, j)->job);
            if (id && !g_ptr_array_find(awaited, id, NULL))
                add(awaited, id);
        }
    }
    return true;
}

static void add_dependency(const sk_study *study, GPtrArray *command, const char *kind, const GPtrArray *ids)
{
    GString *word = g_string_append(g_string_new("--dependency="), kind);
    for (guint i = 0; i < ids->len; i++)
        g_string_append_printf(word, ":%s", (char *)ids->pdata[i]);
    const char *kept = sk_tree_keep(study->tree, g_string_free(word, FALSE));
    if (ids->len)
        add(command, kept);
}

static GPtrArray *sbatch_command(const submission *self, const sk_job *job, const char *indexes,
                                 const GPtrArray *awaited)
{
    const sk_study *study = self->study;
    const sk_study_options *options = study->options;
    const char *colon = strchr(job->name, ':');
    g_autofree char *subject = colon ? sk_make_id(colon + 1) : NULL;
    const char *name = sk_tree_keep(study->tree, g_strjoin("-", sk_job_kind_name(job->kind), subject, NULL));
    GPtrArray *command = g_ptr_array_new();
    add(command, "sbatch");
    add(command, sk_study_text(study, "--job-name=%s", name));
    g_ptr_array_extend(command, job->sbatch_options, NULL, NULL);
    add(command, "--parsable");
    add(command, "--kill-on-invalid-dep=yes");
    add(command, sk_study_text(study, "--array=%s", indexes));
    /* The report runs whatever became of the others, to name those that were lost. */
    if (job->kind == SK_JOB_REPORT)
        add_dependency(study, command, "afterany", self->all_ids);
    else
        add_dependency(study, command, "afterok", awaited);
    add(command, sk_study_text(study, "--output=%s/%s-%%a.log", self->log_pattern, name));
    add(command, self->script_path);
    add(command, options->program);
    add(command, sk_study_text(study, "%d", job->part_count));
    add(command, sk_study_text(study, "--only=%s", job->name));
    add(command, sk_study_text(study, "--expect=%s", self->fingerprint));
    add(command, sk_study_text(study, "--output=%s", study->folder));
    for (size_t i = 0; i < options->override_count; i++)
        add(command, sk_study_text(study, "--set=%s", options->overrides[i]));
    add(command, "--");
    add(command, options->path);
    add(command, NULL);
    return command;
}

static bool submit_job(const submission *self, const sk_job *job, sk_error *error)
{
    const sk_study *study = self->study;
    g_autofree bool *missing = g_new0(bool, job->part_count);
    g_autoptr(GPtrArray) awaited = g_ptr_array_new();
    if (!find_missing(self, job, missing, awaited, error))
        return false;
    g_autofree char *indexes = sk_number_ranges(missing, job->part_count), *answer = NULL;
    if (!*indexes)
        return true;
    g_autoptr(GPtrArray) command = sbatch_command(self, job, indexes, awaited);
    if (study->options->plan) {
        g_autofree char *text = sk_command_text((const char *const *)command->pdata);
        fprintf(study->options->plan, "%s\n", text);
        answer = g_strdup_printf("JOB%u", self->all_ids->len + 1);
    } else if (!sk_keep_going(error) || !(answer = sk_process_output((const char *const *)command->pdata, error))) {
        return sk_fail_within(error, "cannot submit %s", job->name);
    }
    const char *id =
        sk_study_text(study, "%.*s", (int)strcspn(answer, ";\n"), answer); /* a cluster's name may follow */
    g_hash_table_insert(self->ids, (sk_job *)job, (char *)id);
    add(self->all_ids, id);
    if (!study->options->plan)
        fprintf(study->options->log, "Submitted %s, part %s of %d, as job %s.\n", job->name, indexes, job->part_count,
                id);
    return true;
}

static bool submit_jobs(const submission *self, sk_error *error)
{
    for (guint i = 0; i < self->study->jobs->len; i++)
        if (!submit_job(self, self->study->jobs->pdata[i], error))
            return false;
    return true;
}

static bool save_ids(const submission *self, sk_error *error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < self->all_ids->len; i++)
        g_string_append_printf(text, "%s\n", (char *)self->all_ids->pdata[i]);
    return sk_file_write(self->ids_path, text->str, text->len, error);
}

static void withdraw(const submission *self)
{
    if (!self->all_ids->len)
        return;
    g_ptr_array_insert(self->all_ids, 0, "scancel");
    add(self->all_ids, NULL);
    g_autofree char *output = sk_process_output((const char *const *)self->all_ids->pdata, &(sk_error){0});
    fputs(output ? "Those jobs are cancelled.\n" : "Those jobs could not be cancelled.\n", self->study->options->log);
}

bool sk_slurm_submit(const sk_study *study, sk_error *error)
{
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) all_ids = g_ptr_array_new();
    g_autofree char *working = g_get_current_dir();
    const sk_hash fingerprint = sk_study_fingerprint(study);
    const char *logs = sk_study_text(study, "%s/slurm", study->folder);
    /* Slurm reads the whole path of a log as a pattern, in which %% is a percent sign and a backslash disables %a. */
    g_autoptr(GString) pattern =
        g_string_new(g_path_is_absolute(logs) ? logs : sk_study_text(study, "%s/%s", working, logs));
    if (strchr(pattern->str, '\\'))
        return sk_bad_input(error, "Slurm cannot write its logs to %s, which has a backslash. Choose another -o",
                            pattern->str);
    g_string_replace(pattern, "%", "%%", 0);
    const submission self = {study,
                             pattern->str,
                             sk_study_text(study, "%s/job.sh", logs),
                             sk_study_text(study, "%s/" SK_STUDY_STATE "/jobs", study->folder),
                             fingerprint.text,
                             ids,
                             all_ids};
    if (study->options->plan)
        return submit_jobs(&self, error);
    if (!check_none_queued(&self, error) || !sk_file_write(self.script_path, script, strlen(script), error))
        return false;
    if (!submit_jobs(&self, error) || !save_ids(&self, error)) {
        withdraw(&self);
        return false;
    }
    fprintf(study->options->log, "The jobs' logs go to %s. If any job is lost, give this command again.\n", logs);
    return true;
}

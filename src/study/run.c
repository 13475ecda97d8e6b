/* Choosing what this process is to make, and making it. */
#include "base/parts.h"
#include "base/text.h"
#include "models/pretrained.h"
#include "study/folder.h"
#include "study/leaks.h"
#include "study/process.h"
#include "study/reading.h"
#include "study/records.h"
#include "study/slurm.h"

typedef struct {
    sk_study *study;
    const sk_study_options *options;
    GPtrArray *own; /* products, each after those that it needs */
    sk_fd locks;
    size_t made;
} runner;

static bool is_chosen(const sk_job *job, const char *only)
{
    return !only || g_str_equal(only, job->name) || g_str_equal(only, sk_job_kind_name(job->kind));
}

/* Parts that run on their own all need the sets and the pretrained weights, and cannot count on one another for them.
 */
static bool is_shared(const runner *self, const sk_product *product)
{
    return !self->options->only && product->job->kind <= SK_JOB_PRETRAINING;
}

static bool is_built_in_parts(const runner *self, const sk_product *product)
{
    return product->recipe && self->options->only && self->options->part.count > 1;
}

/* The part that each product falls to: the seeds of the chosen jobs are dealt in turn. */
static int *deal(const runner *self)
{
    const GPtrArray *products = self->study->products;
    int *parts = g_new(int, products->len), dealt = -1;
    const sk_product *last = NULL;
    for (guint i = 0; i < products->len; i++) {
        const sk_product *product = sk_product_at(products, i);
        parts[i] = -1;
        if (!product->job || !is_chosen(product->job, self->options->only) || is_shared(self, product))
            continue;
        dealt += !last || last->job != product->job || last->part != product->part;
        last = product;
        parts[i] = dealt % MAX(self->options->part.count, 1);
    }
    return parts;
}

static void distrust(sk_product *product, bool sets_too)
{
    product->trusted = false;
    for (guint i = 0; i < product->needs->len; i++) {
        sk_product *need = sk_product_at(product->needs, i);
        if (need->trusted && (sets_too || need->kind != SK_MADE_SET))
            distrust(need, sets_too);
    }
}

static bool choose_own(runner *self, sk_error *error)
{
    const sk_study_options *options = self->options;
    const GPtrArray *products = self->study->products;
    g_autofree int *parts = deal(self);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    bool any = false;
    for (guint i = 0; i < self->study->jobs->len; i++) {
        const sk_job *job = self->study->jobs->pdata[i];
        g_ptr_array_add(names, (char *)job->name);
        any |= is_chosen(job, options->only);
    }
    if (!any) {
        sk_unknown_name(&(sk_yaml){.place = "--only"}, options->only, "job", "", names, error);
        return false;
    }
    for (guint i = 0; i < products->len; i++)
        sk_product_at(products, i)->trusted = sk_product_at(products, i)->name;
    for (guint i = 0; i < products->len; i++) {
        sk_product *product = sk_product_at(products, i);
        const bool left_to_last = product->kind == SK_MADE_REPORT && options->part.count && !options->only;
        if (product->job && is_chosen(product->job, options->only) && !left_to_last &&
            (parts[i] == options->part.index || is_shared(self, product) || is_built_in_parts(self, product))) {
            g_ptr_array_add(self->own, product);
            distrust(product, product->kind == SK_MADE_REPORT);
        }
    }
    return true;
}

static bool check_all(const sk_study *study, const GPtrArray *products, size_t *unfinished, sk_error *error)
{
    *unfinished = 0;
    for (guint i = 0; i < products->len; i++) {
        sk_product *product = sk_product_at(products, i);
        if (product->name && !sk_product_check(study, product, error))
            return false;
        *unfinished += product->state == SK_UNFINISHED;
    }
    return true;
}

/* What would otherwise fail hours later, or on a machine with no network. */
static bool prepare(const runner *self, sk_error *error)
{
    g_autoptr(GHashTable) fetched = g_hash_table_new(g_str_hash, g_str_equal);
    bool trains = false;
    for (guint i = 0; i < self->own->len; i++)
        trains |=
            sk_product_at(self->own, i)->kind == SK_MADE_WEIGHTS && sk_product_at(self->own, i)->state != SK_FINISHED;
    if (trains && !self->options->expect && !sk_check_training(self->study, error))
        return false;
    for (guint i = 0; !self->options->plan && i < self->own->len; i++) {
        const sk_product *product = sk_product_at(self->own, i);
        if (product->state == SK_FINISHED || !product->pretrained ||
            !g_hash_table_add(fetched, (char *)product->pretrained))
            continue;
        g_autofree char *path = sk_pretrained_fetch(product->pretrained, error);
        if (!path)
            return false;
    }
    return true;
}

static bool build(const runner *self, const sk_product *set, bool *whole, sk_error *error)
{
    const sk_study_options *options = self->options;
    const sk_part part = is_built_in_parts(self, set) ? options->part : (sk_part){0};
    return (!part.count || sk_product_note_begun(self->study, set, part.count, error)) &&
           sk_build_part(set->recipe, &(sk_build_options){set->path, options->threads, options->log}, part, whole,
                         error);
}

static bool call(const runner *self, const sk_product *product, sk_error *error)
{
    g_autoptr(GPtrArray) command = g_ptr_array_copy(product->command, NULL, NULL);
    g_autofree char *threads = g_strdup_printf("--threads=%d", self->options->threads),
                    *folder = g_path_get_dirname(product->path);
    if (self->options->threads)
        g_ptr_array_add(command, threads);
    g_ptr_array_add(command, NULL);
    return sk_make_folder(folder, error) && sk_process_run((const char *const *)command->pdata, error);
}

/* What it needs may have been made since the last check, or it may itself. */
static bool check_again(const runner *self, sk_product *product, sk_error *error)
{
    product->state = SK_UNCHECKED;
    return sk_product_check(self->study, product, error);
}

static bool make_unless_finished(runner *self, sk_product *product, sk_error *error)
{
    if (!check_again(self, product, error))
        return false;
    if (product->kind == SK_MADE_WEIGHTS && product->state != SK_FINISHED && !sk_product_lacks(product) &&
        !(sk_weights_exchange(self->study, product, error) && check_again(self, product, error)))
        return false;
    if (product->state == SK_FINISHED)
        return true;
    if (sk_product_lacks(product)) {
        g_autofree char *list = sk_list_unfinished(self->study);
        return sk_fail(error,
                       "%s cannot be made, since this is missing or out of date: %s. Run the study again, which does "
                       "only what is left",
                       product->path, list);
    }
    if ((product->kind == SK_MADE_WEIGHTS && !sk_check_no_leak(self->study, product, error)) ||
        (product->kind == SK_MADE_REPORT && !sk_report_check_aside(self->study, error)))
        return false;
    if (product->recipe || product->kind == SK_MADE_WEIGHTS)
        fprintf(self->options->log, "%s %s\n", product->recipe ? "Building" : "Training", product->path);
    bool whole = true;
    if (!(product->recipe ? build(self, product, &whole, error) : call(self, product, error)))
        return sk_fail_within(error, "%s", product->path);
    self->made++;
    if (product->kind == SK_MADE_REPORT && !sk_report_discard_aside(self->study, error))
        return false;
    return !whole || sk_product_record(self->study, product, error);
}

static bool make_report(runner *self, sk_product *report, sk_error *error)
{
    if (!check_again(self, report, error))
        return false;
    if (report->state == SK_FINISHED)
        return true;
    sk_product earlier = *report;
    earlier.path = sk_report_aside_path(self->study);
    if (!sk_report_set_aside(self->study, report, error) || !check_again(self, &earlier, error) ||
        (earlier.state == SK_FINISHED && !sk_report_bring_back(self->study, report, error)))
        return false;
    if (make_unless_finished(self, report, error))
        return true;
    if (!sk_report_set_aside(self->study, report, &(sk_error){0}))
        fprintf(self->options->log, "%s is out of date.\n", report->path);
    return false;
}

static bool make(runner *self, sk_product *product, sk_error *error)
{
    if (product->state == SK_FINISHED)
        return true;
    const bool ok = (is_built_in_parts(self, product) || sk_product_lock(self->study, self->locks, product, error)) &&
                    (product->kind == SK_MADE_REPORT ? make_report : make_unless_finished)(self, product, error);
    sk_product_unlock(self->locks, product);
    return ok;
}

/* Pretraining that another part has taken is passed over at first, so that the parts share it out. */
static bool make_own(runner *self, sk_error *error)
{
    for (guint i = 0; i < self->own->len; i++) {
        sk_product *product = sk_product_at(self->own, i);
        const bool now = product->job->kind == SK_JOB_SET ||
                         (product->job->kind == SK_JOB_PRETRAINING && product->state != SK_FINISHED &&
                          sk_product_try_lock(self->locks, product));
        if (now && !make(self, product, error))
            return false;
    }
    for (guint i = 0; i < self->own->len; i++)
        if (sk_product_at(self->own, i)->job->kind != SK_JOB_SET && !make(self, sk_product_at(self->own, i), error))
            return false;
    return true;
}

/* Free with g_free. */
static char *list_unfinished_parts(const runner *self, bool trusting, sk_error *error)
{
    const GPtrArray *products = self->study->products;
    g_autofree int *parts = deal(self);
    g_autofree bool *missing = g_new0(bool, self->options->part.count);
    for (guint i = 0; i < products->len; i++) {
        sk_product *product = sk_product_at(products, i);
        product->state = product->trusted ? SK_UNCHECKED : product->state;
        product->trusted &= trusting;
    }
    for (guint i = 0; i < products->len; i++) {
        sk_product *product = sk_product_at(products, i);
        if (parts[i] < 0 || product->kind == SK_MADE_REPORT)
            continue;
        if (!sk_product_check(self->study, product, error))
            return NULL;
        missing[parts[i]] |= product->state != SK_FINISHED;
    }
    return sk_number_ranges(missing, self->options->part.count);
}

static sk_product *report_of(const sk_study *study)
{
    for (guint i = 0; i < study->products->len; i++)
        if (sk_product_at(study->products, i)->kind == SK_MADE_REPORT)
            return sk_product_at(study->products, i);
    return NULL;
}

static bool withdraw_report(const runner *self, sk_error *error)
{
    const sk_product *report = report_of(self->study);
    if (!report || report->state == SK_FINISHED || !sk_product_try_lock(self->locks, report))
        return true;
    const bool ok = sk_report_set_aside(self->study, report, error);
    sk_product_unlock(self->locks, report);
    return ok;
}

/* Only a part that finds the records of all the others goes on to read their files. */
static bool complete_if_last(runner *self, sk_error *error)
{
    const sk_part part = self->options->part;
    for (int trusting = 1; trusting >= 0; trusting--) {
        g_autofree char *others = list_unfinished_parts(self, trusting, error);
        if (others && *others)
            fprintf(self->options->log, "Part %d/%d is done. %s waits for part %s; run again any that was lost.\n",
                    part.index, part.count, self->study->folder, others);
        if (!others || *others)
            return others;
    }
    sk_study_end_parts(self->study);
    sk_product *report = report_of(self->study);
    if (report)
        g_ptr_array_add(self->own, report);
    return !report || make(self, report, error);
}

static void print_plan(const runner *self, size_t unfinished)
{
    for (guint i = 0; i < self->own->len; i++) {
        const sk_product *product = sk_product_at(self->own, i);
        fprintf(self->options->plan, "%-5s  %s\n", product->state == SK_FINISHED ? "keep" : "make", product->name);
    }
    fprintf(self->options->log, "%zu to make, %zu to keep.\n", unfinished, self->own->len - unfinished);
}

static void announce(const runner *self)
{
    const sk_product *report = report_of(self->study);
    if (!self->options->only && !self->options->part.count)
        sk_study_note_stray_runs(self->study);
    fprintf(self->options->log, "%zu made, %zu kept.", self->made, self->own->len - self->made);
    if (report && report->state == SK_FINISHED)
        fprintf(self->options->log, " Open %s/index.html", report->path);
    fputc('\n', self->options->log);
}

static bool check_options(const sk_study *study, sk_error *error)
{
    const sk_study_options *options = study->options;
    if (options->on_slurm && (options->only || options->part.count || options->threads))
        return sk_bad_input(error, "--slurm sets --only, --part and --threads for each job. The study's slurm: "
                                   "{cpus_per_task: N} gives the threads");
    return !options->expect || g_str_equal(options->expect, sk_study_fingerprint(study).text) ||
           sk_bad_input(
               error,
               "%s, a recipe or stimkiln itself has changed since this job was submitted. Submit the study again",
               options->path);
}

bool sk_study_run(const sk_study_options *options, sk_error *error)
{
    g_autoptr(sk_study) study = sk_study_read(options, error);
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    runner self = {study, options, own, -1};
    if (!study || !check_options(study, error) || !choose_own(&self, error) || !sk_study_check_folder(study, error))
        return false;
    size_t unfinished = 0;
    if (!check_all(study, own, &unfinished, error) || !prepare(&self, error))
        return false;
    if (options->plan && !(options->on_slurm && unfinished))
        print_plan(&self, unfinished);
    g_auto(sk_fd) locks = self.locks = options->plan ? -1 : sk_study_enter(study, error);
    if (!options->plan && (locks < 0 || (unfinished && !withdraw_report(&self, error))))
        return false;
    if (options->on_slurm && unfinished)
        return sk_slurm_submit(study, error);
    if (options->plan)
        return true;
    if (!make_own(&self, error) || (options->part.count && !options->only && !complete_if_last(&self, error)))
        return false;
    announce(&self);
    return true;
}

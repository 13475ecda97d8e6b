/* Opening and checking every input, before the long work starts. */
#include "analysis/neural/findings.h"
#include "analysis/neural/image_table.h"

/* For times that were found elsewhere, as those that the paper's authors publish. */
static bool read_solution_times(sk_findings *self, sk_error *error)
{
    int key = -1;
    const char *path = self->options.recordings;
    g_autoptr(sk_table) table =
        sk_table_of_images(path, (const char *const[]){"category", "ost_ms", NULL}, &key, error);
    if (!table)
        return false;
    self->ost_ms = g_new(double, table->rows + 1);
    for (size_t row = 0, image = 0; row < table->rows; row++) {
        const char *name = sk_table_cell(table, row, key);
        if (!sk_images_add(self->images, name, sk_table_cell(table, row, sk_table_column(table, "category")), NULL,
                           &image, error) ||
            !(image == row || sk_bad_input(error, "image '%s' is above too. Give it one row", name)))
            return sk_fail_within(error, "%s:%u", path, sk_table_line(table, row));
        if (!sk_read_measurement(table, row, "ost_ms", &self->ost_ms[row], error))
            return false;
        if (self->ost_ms[row] < 0 || self->ost_ms[row] > SK_LATEST_MS)
            return sk_bad_input(error,
                                "%s:%u: 'ost_ms' is %g. Write a time from the image's onset, or leave it empty for an "
                                "image that is never solved",
                                path, sk_table_line(table, row), self->ost_ms[row]);
    }
    return table->rows || sk_bad_input(error, "%s has no rows below its header", path);
}

static bool open_recordings(sk_findings *self, sk_error *error)
{
    const char *path = self->options.recordings;
    self->images = sk_images_new(path);
    if (!sk_is_safetensors_name(path) && sk_table_has_column(path, "ost_ms") && !sk_table_has_column(path, "rate"))
        return read_solution_times(self, error);
    self->recordings = sk_recordings_open(self->images, self->options.threads, self->notes, error);
    return self->recordings;
}

static bool check_wanted_layers(const sk_findings *self, sk_error *error)
{
    for (const char *const *name = self->options.layers; name && *name; name++) {
        bool found = false;
        for (guint i = 0; i < self->saved_layers->len; i++)
            found |= g_str_equal(((sk_saved_layer *)self->saved_layers->pdata[i])->name, *name);
        if (!found)
            return sk_bad_input(error, "--layer names '%s', which no run has. Save it with eval --features", *name);
    }
    return true;
}

static bool choose_reference(sk_findings *self, bool alone, sk_error *error)
{
    sk_saved_layer **saved = (sk_saved_layer **)self->saved_layers->pdata;
    guint last = 0;
    while (last + 1 < self->saved_layers->len && g_str_equal(saved[last + 1]->observer, saved[0]->observer))
        last++;
    if (alone && last + 1 < self->saved_layers->len)
        return sk_bad_input(error, "that folder holds several runs. Name the one to compare the primates with");
    GArray *steps = saved[last]->steps;
    const sk_layer_step *all = (const sk_layer_step *)steps->data;
    guint step = steps->len - 1;
    while (self->options.step && step && all[step].number != *self->options.step)
        step--;
    if (self->options.step && all[step].number != *self->options.step)
        return sk_bad_input(error, "--step is %d, and layer %s of %s has the steps from %d to %d", *self->options.step,
                            saved[last]->name, saved[last]->observer, all[0].number, all[steps->len - 1].number);
    self->layer_count = alone ? 1 : self->saved_layers->len;
    for (size_t i = 0; i < self->layer_count; i++) {
        const sk_saved_layer *layer = self->layers[i].saved = saved[alone ? last : i];
        self->layers[i].label = g_strconcat(layer->observer, *layer->name ? " " : "", layer->name, NULL);
    }
    self->reference = &self->layers[alone ? 0 : last];
    self->reference_step = step;
    return true;
}

static bool open_layers(sk_findings *self, bool groups_only, sk_error *error)
{
    sk_layer_list list = {self->images, NULL, self->saved_layers, self->options.layers, self->notes};
    bool ok = true;
    for (const char *const *path = self->options.features; ok && path && *path; path++)
        ok = sk_layers_add(&list, *path, error);
    self->images = list.images;
    self->set = list.set;
    self->layers = g_new0(sk_layer_findings, self->saved_layers->len + 1);
    return ok && check_wanted_layers(self, error) &&
           (self->saved_layers->len ? choose_reference(self, groups_only, error)
                                    : !self->options.step || sk_bad_input(error, "--step needs a network's features"));
}

/* Each is kept, and written with its two-choice accuracy. */
static bool check_scores(const sk_findings *self, sk_error *error)
{
    enum { MOST_SCORES = 100000000 };
    size_t moments = self->recordings ? self->recordings->times_ms->len : 0;
    for (size_t i = 0; i < self->layer_count; i++)
        moments += self->layers[i].saved->steps->len;
    return moments * self->images->count * self->images->categories->texts->len <= MOST_SCORES ||
           sk_bad_input(
               error,
               "%zu bins and steps of layers, %zu images and %u categories make over %d scores, which is the limit. "
               "Use wider bins, or name fewer layers with --layer",
               moments, self->images->count, self->images->categories->texts->len, MOST_SCORES);
}

bool sk_findings_read(sk_findings *self, bool groups_only, sk_error *error)
{
    const sk_neural_options *options = &self->options;
    if ((options->recordings && !open_recordings(self, error)) || !open_layers(self, groups_only, error))
        return false;
    if (options->behaviour && !(self->behaviour = sk_behaviour_read(options, &self->images, self->notes, error)))
        return false;
    if (options->columns && *options->columns && !(self->behaviour && self->behaviour->trials))
        return sk_bad_input(error, "--columns is for two-choice trials, and none are given");
    if (!self->images)
        return sk_bad_input(error, "there is nothing to analyse. Give recordings, trials or a run");
    if (!check_scores(self, error))
        return false;
    if (options->groups && !(self->groups = sk_groups_read(self->images, options->groups, self->notes, error)))
        return false;
    for (const char *const *path = options->properties; path && *path; path++)
        if (!sk_predictors_read(self->predictors, self->images, *path, self->notes, error))
            return false;
    const sk_fold_plan plan = {(size_t)options->folds, options->fold_by_image, (uint64_t)options->seed};
    if ((options->recordings || self->layer_count) && !sk_images_fold(self->images, &plan, self->notes, error))
        return false;
    if ((self->recordings || self->layer_count) && !options->cost && !self->images->can_tune) {
        self->options.cost = 1;
        sk_add_note(self->notes,
                    "Tuning the SVMs takes %d training images of every category, from more than one "
                    "photograph. There are fewer, so the cost is 1.",
                    SK_LEAST_FOR_TUNING);
    }
    return true;
}

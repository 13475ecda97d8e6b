#include "analysis/models.h"

#include <math.h>

#include "analysis/values.h"
#include "base/csv.h"
#include "base/csv_stream.h"
#include "models/zoo.h"

/* With the head that gave its responses. A model from elsewhere is in no zoo. */
static void describe_from_zoo(sk_observer *observer)
{
    const sk_run *run = observer->run;
    sk_error unknown;
    const sk_model *model = sk_zoo_find(run->model, &unknown);
    int classes = run->readout == SK_READOUT_MAP ? SK_DEFAULT_CLASSES : (int)run->classes->len;
    g_autoptr(sk_graph) graph = model ? sk_zoo_graph(run->model, classes, NULL, &unknown) : NULL;
    if (!graph)
        return;
    observer->parameters = (double)sk_graph_trainable_values(graph);
    observer->recurrent = !g_str_equal(model->recurrence, "none");
}

static bool bad_cell(const sk_table *table, size_t row, const char *column, const char *remedy, sk_error *error)
{
    return sk_bad_input(error, "%s:%u: '%s' is '%s'. %s", table->path, sk_table_line(table, row), column,
                        sk_table_cell(table, row, sk_table_column(table, column)), remedy);
}

static bool apply_row(const sk_table *table, size_t row, sk_observer *observer, sk_error *error)
{
    const char *name = sk_table_cell(table, row, sk_table_column(table, "name"));
    const char *recurrence = sk_table_cell(table, row, sk_table_column(table, "recurrent"));
    int recurrent = !g_ascii_strcasecmp(recurrence, "recurrent")     ? 1
                    : !g_ascii_strcasecmp(recurrence, "feedforward") ? 0
                                                                     : sk_read_truth(recurrence);
    double parameters = NAN;
    if (sk_read_number(sk_table_cell(table, row, sk_table_column(table, "parameters")), SK_WHOLE, &parameters) ||
        !parameters)
        return bad_cell(table, row, "parameters", "Write the whole count, such as 11689512", error);
    if (recurrent < 0 && !sk_is_missing(recurrence))
        return bad_cell(table, row, "recurrent", "Write 1 or 0", error);
    observer->parameters = isnan(parameters) ? observer->parameters : parameters;
    observer->recurrent = recurrent < 0 ? observer->recurrent : recurrent;
    if (!sk_is_missing(name)) {
        g_free(observer->title);
        observer->title = g_strconcat(name, observer->label->str + strlen(observer->name), NULL);
    }
    return true;
}

/* Its networks are in the column `model`, or else `observer`. */
static sk_table *read_table(const char *path, int *key, sk_error *error)
{
    g_autoptr(sk_csv_file) file =
        sk_csv_open(path, (const char *[]){"model", "observer", "parameters", "recurrent", NULL}, error);
    if (!file)
        return NULL;
    const char *required[] = {
        sk_csv_column(file, "model") < 0 && sk_csv_column(file, "observer") >= 0 ? "observer" : "model",
        sk_csv_column(file, "parameters") < 0 && sk_csv_column(file, "recurrent") >= 0 ? "recurrent" : "parameters",
        NULL};
    sk_table *table = sk_table_read(path, required, error);
    *key = table ? sk_table_column(table, required[0]) : -1;
    return table;
}

static bool apply_table(sk_results *results, sk_error *error)
{
    int key = -1;
    g_autoptr(sk_table) table = read_table(results->options->models, &key, error);
    g_autoptr(sk_names) rows = sk_names_new(), unlisted = sk_names_new();
    for (size_t row = 0; table && row < table->rows; row++) {
        g_autofree char *folded = sk_fold_label(sk_table_cell(table, row, key));
        if (sk_names_number(rows, folded) != row)
            return bad_cell(table, row, table->header[key], "An earlier row has that too. Leave one out", error);
    }
    for (guint i = 0; table && i < results->observers->len; i++) {
        sk_observer *observer = results->observers->pdata[i];
        g_autofree char *folded = sk_fold_label(observer->name);
        if (observer->person)
            continue;
        if (sk_names_contain(rows, folded) && !apply_row(table, sk_names_number(rows, folded), observer, error))
            return false;
        if (isnan(observer->parameters))
            sk_names_number(unlisted, observer->name);
    }
    g_autofree char *list = sk_names_list(unlisted, G_MAXUINT);
    if (*list)
        sk_results_note(results, "%s gives no size for these, so the size effects leave them out: %s.",
                        results->options->models, list);
    return table;
}

bool sk_describe_models(sk_results *results, sk_error *error)
{
    for (guint i = 0; i < results->observers->len; i++)
        if (((sk_observer *)results->observers->pdata[i])->run)
            describe_from_zoo(results->observers->pdata[i]);
    return !results->options->models || apply_table(results, error);
}

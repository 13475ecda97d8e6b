#include "report/section_methods.h"

#include <math.h>

#include "analysis/comparison.h"
#include "analysis/scores.h"
#include "report/markup.h"
#include "set/read.h"

/* As it would stand in a recipe, on one line. */
static void append_value(GString *text, const sk_json *value)
{
    if (YAJL_IS_STRING(value) || YAJL_IS_NUMBER(value) || YAJL_IS_TRUE(value) || YAJL_IS_FALSE(value))
        g_string_append(text, YAJL_IS_STRING(value)   ? value->u.string
                              : YAJL_IS_NUMBER(value) ? value->u.number.r
                              : YAJL_IS_TRUE(value)   ? "true"
                                                      : "false");
    for (size_t i = 0; YAJL_IS_ARRAY(value) && i < value->u.array.len; i++) {
        g_string_append(text, !i ? "" : YAJL_IS_OBJECT(value->u.array.values[i]) ? ", then " : " to ");
        append_value(text, value->u.array.values[i]);
    }
    for (size_t i = 0, written = 0; YAJL_IS_OBJECT(value) && i < value->u.object.len; i++) {
        const sk_json *member = value->u.object.values[i];
        if (YAJL_IS_NULL(member))
            continue;
        g_string_append_printf(text, "%s%s %s", written++ ? ", " : "", value->u.object.keys[i],
                               YAJL_IS_OBJECT(member) ? "(" : "");
        append_value(text, member);
        g_string_append(text, YAJL_IS_OBJECT(member) ? ")" : "");
    }
}

static void describe_recipe(GString *page, const sk_json *recipe)
{
    const sk_json *canvas = sk_json_get(recipe, "canvas", yajl_t_object),
                  *objects = sk_json_get(recipe, "objects", yajl_t_object);
    const sk_json *conditions = sk_json_get(recipe, "conditions", yajl_t_object);
    const char *equalise = sk_json_get_text(objects, "equalise");
    double side = 0, degrees = 0, background = 0, size = 0;
    if (sk_json_get_number(canvas, "size", &side) && sk_json_get_number(canvas, "degrees", &degrees) &&
        sk_json_get_number(canvas, "background", &background) && sk_json_get_number(objects, "size", &size) && equalise)
        sk_markup(page,
                  " The recipe put objects with a longer side of %g pixels (equalisation: %s) on a canvas of %g "
                  "pixels, taken as %g degrees, at grey level %g.",
                  size, equalise, side, degrees, background);
    for (size_t i = 0; conditions && i < conditions->u.object.len; i++) {
        g_autoptr(GString) operations = g_string_new(NULL);
        append_value(operations, conditions->u.object.values[i]);
        sk_markup(page, "%s <i>%s</i>: %s%s", i ? "" : " The conditions were", conditions->u.object.keys[i],
                  operations->len ? operations->str : "unchanged", i + 1 < conditions->u.object.len ? ";" : ".");
    }
}

static void describe_set(GString *page, const sk_set *set)
{
    const sk_json *recipe = sk_json_get(sk_set_index(set), "recipe", yajl_t_object);
    sk_markup(page,
              " The set has %zu %s stimuli of %d by %d pixels, which show %zu objects from %zu categories in %zu "
              "condition%s.",
              set->stimulus_count, set->channels == 1 ? "grey" : "colour", set->width, set->height, set->object_count,
              set->category_count, set->condition_count, set->condition_count == 1 ? "" : "s");
    if (recipe)
        describe_recipe(page, recipe);
    else
        g_string_append(page, " It was packed from finished images.");
}

static void describe_networks(GString *page, const sk_section *section)
{
    enum { MOST_NAMED = 30 };
    guint count = section->observers->len;
    sk_markup(page, " %s scored:", count > 1 ? "These were" : "This was");
    for (guint i = 0; i < MIN(count, MOST_NAMED); i++) {
        const sk_observer *observer = section->observers->pdata[i];
        sk_markup(page, "%s %s (%u seed%s, ", i ? "," : "", observer->title, observer->seeds->len,
                  observer->seeds->len > 1 ? "s" : "");
        if (observer->run)
            sk_markup(page, "%s, %s readout)",
                      observer->run->weights_address ? "public weights" : observer->facets[SK_BY_WEIGHTS].shown,
                      sk_readout_name(observer->run->readout));
        else
            g_string_append(page, "from a table)");
    }
    if (count > MOST_NAMED)
        sk_markup(page, " and %u more", count - MOST_NAMED);
    g_string_append_c(page, '.');
}

static void describe_people(GString *page, const sk_report_options *options, const sk_section *section)
{
    const sk_people *people = section->people;
    guint all = section->participants->len;
    sk_tally sum = {0};
    for (guint condition = 1; condition < sk_condition_count(section); condition++)
        sk_tally_add(&sum, &people->scores[SK_ALL][condition].score.tally);
    if (all)
        sk_markup(page, " There %s %u participant%s.", all > 1 ? "were" : "was", all, all > 1 ? "s" : "");
    if (options->min_accuracy)
        sk_markup(page, " Of these, %u were excluded for an accuracy below %g.", all - people->kept->len,
                  options->min_accuracy);
    if (options->min_rt_ms)
        sk_markup(page, " Trials faster than %g ms were excluded (%zu).", options->min_rt_ms, people->too_fast);
    if (options->max_rt_ms)
        sk_markup(page, " Trials slower than %g ms were excluded (%zu).", options->max_rt_ms, people->too_slow);
    if (sum.trials && !sum.uncounted)
        sk_markup(page, " People's accuracies pool %.0f trials%s.", sum.trials,
                  section->people_totals ? ", as a summary table gave them" : "");
    else if (sum.trials)
        g_string_append(page, " People's accuracies are means of those in the tables, which give no counts.");
    if (people->contradictory)
        sk_markup(page, " The confusions leave out %zu whose responses contradict their scores.",
                  people->contradictory);
}

void sk_describe_section(GString *page, const sk_results *results, const sk_section *section)
{
    sk_markup(page, "<p><b>What was run: %s.</b>", section->title);
    if (section->set)
        describe_set(page, section->set);
    if (section->observers->len)
        describe_networks(page, section);
    if (section->people)
        describe_people(page, results->options, section);
    g_string_append(page, "</p>\n");
}

/* A strip of stimuli for each condition, under its name and what its stimuli measure. */
#include <math.h>

#include "image/codec.h"
#include "image/resize.h"
#include "report/figures.h"
#include "report/markup.h"

enum { EXAMPLES = 4, COLUMNS = 2, SHOWN_PX = 128, STORED_PX = 192, GAP_PX = 4, COLUMN_GAP_PX = 24 };
enum { STRIP_PX = EXAMPLES * (SHOWN_PX + GAP_PX) - GAP_PX };

typedef struct {
    double sum, least, most;
    size_t count;
} measure;

static void measure_add(measure *values, double value)
{
    if (isnan(value))
        return;
    values->least = values->count ? fmin(values->least, value) : value;
    values->most = values->count ? fmax(values->most, value) : value;
    values->sum += value;
    values->count++;
}

static char *describe_condition(const sk_set *set, size_t condition)
{
    measure hidden = {0}, mean = {0}, sd = {0}, clipped = {0};
    size_t count = 0;
    for (const sk_stimulus *stimulus = set->stimuli; stimulus < set->stimuli + set->stimulus_count; stimulus++) {
        if (stimulus->condition != condition)
            continue;
        count++;
        measure_add(&hidden, 100 * stimulus->hidden);
        measure_add(&mean, stimulus->mean);
        measure_add(&sd, stimulus->sd);
        measure_add(&clipped, 100 * stimulus->clipped);
    }
    GString *text = g_string_new(NULL);
    g_string_printf(text, "n = %zu", count);
    if (hidden.most > 0)
        g_string_append_printf(text, " · hidden %.1f%% (%.1f to %.1f)", hidden.sum / (double)hidden.count, hidden.least,
                               hidden.most);
    if (mean.count && sd.count)
        g_string_append_printf(text, " · mean %.1f · SD %.1f", mean.sum / (double)mean.count,
                               sd.sum / (double)sd.count);
    if (clipped.most > 0)
        g_string_append_printf(text, " · clipped %.2g%%", clipped.sum / (double)clipped.count);
    return g_string_free(text, FALSE);
}

/* Evenly spaced among the condition's stimuli. In a crossed set, every condition then shows the same objects. */
static guint choose_examples(const sk_set *set, size_t condition, size_t chosen[EXAMPLES])
{
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < set->stimulus_count; i++)
        if (set->stimuli[i].condition == condition)
            g_array_append_val(members, i);
    guint count = MIN(members->len, EXAMPLES);
    for (guint i = 0; i < count; i++)
        chosen[i] = g_array_index(members, size_t, (size_t)i * members->len / count);
    return count;
}

static char *thumbnail_base64(const sk_set *set, size_t stimulus, sk_error *error)
{
    g_auto(sk_image) whole = {0}, small = {0};
    double scale = fmin(1, (double)STORED_PX / MAX(set->width, set->height));
    if (!sk_image_alloc(&whole, set->width, set->height, set->channels, error) ||
        !sk_set_read(set, stimulus, whole.pixels, error) ||
        !sk_image_resize(&whole, (int)ceil(set->width * scale), (int)ceil(set->height * scale), &small, error))
        return NULL;
    g_autoptr(GString) png = sk_png_encode(&small, error);
    return png ? g_base64_encode((const guchar *)png->str, png->len) : NULL;
}

/* Moves `y` to below the strip. */
static bool draw_strip(GString *svg, const sk_set *set, size_t condition, double x, double *y, sk_error *error)
{
    size_t chosen[EXAMPLES];
    guint count = choose_examples(set, condition, chosen);
    g_autofree char *values = describe_condition(set, condition);
    *y += sk_svg_heading(svg, x, *y, STRIP_PX, set->conditions[condition]);
    sk_svg_text(svg, x, *y, "start", values);
    *y += 10;
    for (guint i = 0; i < count; i++) {
        const sk_stimulus *stimulus = &set->stimuli[chosen[i]];
        g_autofree char *png = thumbnail_base64(set, chosen[i], error);
        if (!png)
            return false;
        g_string_append_printf(svg, "<image x=\"%.0f\" y=\"%.0f\" width=\"%d\" height=\"%d\" ",
                               x + i * (SHOWN_PX + GAP_PX), *y, SHOWN_PX, SHOWN_PX);
        g_string_append_printf(svg, "xlink:href=\"data:image/png;base64,%s\">", png);
        sk_markup(svg, "<title>%s (%s)</title></image>\n", stimulus->id, set->categories[stimulus->category]);
    }
    *y += SHOWN_PX;
    return true;
}

GString *sk_stimuli_figure(const sk_set *set, sk_error *error)
{
    g_autoptr(GString) svg = g_string_new(NULL);
    double top = 0, bottom = 0;
    for (size_t condition = 0; condition < set->condition_count; condition++) {
        double column = (double)(condition % COLUMNS);
        top = column ? top : bottom + 20;
        double y = top;
        if (!draw_strip(svg, set, condition, SK_MARGIN_PX + column * (STRIP_PX + COLUMN_GAP_PX), &y, error))
            return NULL;
        bottom = fmax(bottom, y);
    }
    double width = (double)MIN(set->condition_count, COLUMNS) * (STRIP_PX + COLUMN_GAP_PX) - COLUMN_GAP_PX;
    return sk_svg_finish(g_steal_pointer(&svg), width + 2 * SK_MARGIN_PX, bottom + SK_MARGIN_PX,
                         "Example stimuli by condition");
}

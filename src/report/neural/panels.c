#include "report/markup.h"
#include "report/neural/parts.h"

enum { NAME_PX = 22 };

sk_plot sk_panel(sk_figure *figure, const char *heading, double x, double top, sk_plot_axis across, sk_plot_axis up)
{
    const double height = up.names ? NAME_PX * (up.high - up.low) : SK_PANEL_HEIGHT_PX;
    const sk_plot plot = {figure, heading, x + sk_axis_room(&up), top, SK_PANEL_WIDTH_PX, height, across, up};
    sk_plot_axes(&plot);
    return plot;
}

double sk_panel_end(const sk_plot *plot)
{
    return plot->left + plot->width + 2 * SK_MARGIN_PX;
}

void sk_panel_legend(const sk_plot *plot, const sk_series *series, size_t count)
{
    sk_figure *figure = plot->figure;
    sk_figure_legend(figure, plot->left, figure->height + SK_MARGIN_PX, figure->width - plot->left, series, count);
}

sk_series sk_cohort_series(const sk_findings *findings, size_t cohort)
{
    sk_series series = sk_series_number(cohort, findings->cohorts[cohort].name);
    if (findings->cohort_count == 1)
        series = (sk_series){"all images", SK_GREY};
    return series;
}

sk_datum *sk_image_data(const sk_images *images, const double *x, const double *y)
{
    sk_datum *data = g_new(sk_datum, images->count);
    for (size_t i = 0; i < images->count; i++)
        data[i] = (sk_datum){x[i], y[i], .label = images->all[i].name};
    return data;
}

sk_plot_axis sk_axis_of(const char *title, sk_interval range)
{
    const bool grazes_zero = range.low < 0 && -range.low < range.high / 100; /* which would cost a whole tick */
    return sk_axis_over(title, grazes_zero ? 0 : range.low, range.high);
}

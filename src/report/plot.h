/* Figures as SVG, made of panels with axes. Whatever is plotted also goes into the figure's CSV table.

       sk_figure *figure = sk_figure_new("Accuracy over time");
       sk_plot plot = {figure, "A", 60, 30, 300, 200, sk_axis_over("Time (ms)", 0, 250), sk_axis_over("d'", 0, 3)};
       sk_plot_axes(&plot);
       sk_plot_line(&plot, sk_series_number(0, "IT"), data, count);
       sk_page_figure(page, figure, "time", "A caption.");

   A figure grows to the right and downwards to hold what is drawn. Leave room to the left of a panel for its y axis
   (sk_axis_room) and SK_HEADING_PX above it. Data with a NaN coordinate are passed over. */
#ifndef SK_REPORT_PLOT_H
#define SK_REPORT_PLOT_H

#include <glib.h>
#include <stdbool.h>

#include "stats/intervals.h"

enum { SK_HEADING_PX = 26, SK_X_AXIS_PX = 40 };

typedef struct {
    char *title;
    GString *svg; /* the body, which markup.h can add to */
    GString *csv; /* panel, series, label, x, x_low, x_high, y, y_low, y_high */
    double width, height;
} sk_figure;

sk_figure *sk_figure_new(const char *title);
void sk_figure_free(sk_figure *figure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_figure, sk_figure_free)
/* Makes the figure reach at least this far. */
void sk_figure_reach(sk_figure *figure, double x, double y);

typedef struct {
    const char *title; /* may be NULL */
    double low, high;
    double step;              /* between ticks; 0 on a logarithmic axis */
    const char *const *names; /* borrowed; on a named axis, those of 0, 1, 2 ... */
    bool unlabelled;          /* for a panel that shares the axis of its neighbour */
} sk_plot_axis;

/* With round ticks that cover the range. */
sk_plot_axis sk_axis_over(const char *title, double least, double most);
sk_plot_axis sk_log_axis(const char *title, double least, double most);
/* As a y axis it runs from the top down, which keeps long names level. */
sk_plot_axis sk_named_axis(const char *const *names, size_t count);
/* The pixels that it needs to the left of a panel, as its y axis. */
double sk_axis_room(const sk_plot_axis *axis);

typedef struct {
    sk_figure *figure;
    const char *heading; /* may be NULL */
    double left, top, width, height;
    sk_plot_axis x, y;
} sk_plot;

/* Draws the heading, grid, ticks and titles. Call it first. */
void sk_plot_axes(const sk_plot *plot);
double sk_plot_x(const sk_plot *plot, double value);
double sk_plot_y(const sk_plot *plot, double value);

typedef enum { SK_CIRCLE, SK_BOX, SK_WEDGE, SK_DIAMOND, SK_MARKERS } sk_marker;

typedef struct {
    const char *name, *colour;
    sk_marker marker;
    bool hollow, dashed;
    double size;     /* of markers, relative to the usual; 0 means 1 */
    double dodge_px; /* moves it along a named axis */
} sk_series;

/* In Okabe and Ito's colours, which colour-blind readers can tell apart, each with another marker than the last. */
sk_series sk_series_number(size_t number, const char *name);
#define SK_GREY "#666666"
#define SK_CROWD_GREY "#999999"

typedef struct {
    double x, y;
    sk_interval x_interval, y_interval; /* drawn only if low < high */
    const char *label;                  /* may be NULL; it shows when the pointer rests on the datum */
} sk_datum;

/* The least and the most of the data with their intervals, widening `range`. Start with {NAN, NAN}. */
sk_interval sk_x_range(sk_interval range, const sk_datum *data, size_t count);
sk_interval sk_y_range(sk_interval range, const sk_datum *data, size_t count);

void sk_plot_points(const sk_plot *plot, sk_series series, const sk_datum *data, size_t count);
/* For thousands of points: small dots in one element, whose intervals and labels are only in the table. */
void sk_plot_crowd(const sk_plot *plot, sk_series series, const sk_datum *data, size_t count);
/* With the y intervals as a band. A NaN breaks it. */
void sk_plot_line(const sk_plot *plot, sk_series series, const sk_datum *data, size_t count);
/* From 0, level if the y axis is named and upright otherwise. `thickness` is in the other axis's units. */
void sk_plot_bars(const sk_plot *plot, sk_series series, const sk_datum *data, size_t count, double thickness);
/* A dashed line across the panel at that x or y; give NaN for the other. */
void sk_plot_rule(const sk_plot *plot, double x, double y, const char *label);
/* Writes the labels beside the data, clear of each other and of the points where it can. Too many to read are
   left out. */
void sk_plot_labels(const sk_plot *plot, const sk_datum *data, size_t count);

/* In rows of at most `width`, the first centred on `y`. Gives their height. */
double sk_figure_legend(sk_figure *figure, double x, double y, double width, const sk_series *series, size_t count);

#endif

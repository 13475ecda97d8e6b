/* Writing HTML and SVG in which users' text stays text. */
#ifndef SK_REPORT_MARKUP_H
#define SK_REPORT_MARKUP_H

#include <glib.h>

/* Appends `format` with every argument escaped. GLib cannot do that for a width or precision given as *. */
void sk_markup(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Valid UTF-8 on one line, with no character that XML forbids or a terminal obeys. Free with g_free. */
char *sk_printable(const char *text);
/* In terminal columns. */
int sk_text_columns(const char *text);
/* Appends a cell of a terminal's table. */
void sk_append_padded(GString *text, const char *cell, int columns, gboolean to_the_right);

enum { SK_FONT_PX = 12, SK_LINE_PX = 15, SK_MARGIN_PX = 10 };

/* An estimate on the generous side, since the reader's fonts are unknown. */
double sk_text_px(const char *text);
/* Wraps `body`, which it frees, in an <svg> with a white ground. */
GString *sk_svg_finish(GString *body, double width, double height, const char *title);
/* `anchor` is start, middle or end; `y` is the middle of the line. */
void sk_svg_text(GString *svg, double x, double y, const char *anchor, const char *text);
/* The same, reading upwards. */
void sk_svg_upright_text(GString *svg, double x, double y, const char *anchor, const char *text);
/* Bold text in as many lines of `width` as it needs, the first centred on `y`. Gives their height. */
double sk_svg_heading(GString *svg, double x, double y, double width, const char *text);
void sk_svg_line(GString *svg, double x1, double y1, double x2, double y2, const char *colour);

/* A scale of one hue from white (0) to dark blue (1), and a colour that can be read on it. */
typedef struct {
    char fill[8];
    const char *ink;
} sk_shade;
sk_shade sk_shade_of(double share);

#endif

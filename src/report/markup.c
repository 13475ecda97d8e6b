#include "report/markup.h"

#include <math.h>
#include <string.h>

char *sk_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *printable = g_string_new(NULL);
    for (const char *c = valid; *c; c = g_utf8_next_char(c)) {
        gunichar letter = g_utf8_get_char(c);
        g_string_append_unichar(printable, g_unichar_iscntrl(letter) || (letter | 1) == 0xFFFF ? 0xFFFD : letter);
    }
    return g_string_free(printable, FALSE);
}

void sk_markup(GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *escaped = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    const char *odd = escaped;
    while (g_ascii_isprint(*odd) || *odd == '\n')
        odd++;
    if (!*odd && !strstr(escaped, "&#x")) {
        g_string_append(out, escaped);
        return;
    }
    /* GLib writes control characters as references, which XML forbids too. */
    for (char *reference = escaped; (reference = strstr(reference, "&#x"));) {
        const char *end = strchr(reference, ';') + 1;
        reference = stpcpy(reference, "\uFFFD");
        memmove(reference, end, strlen(end) + 1);
    }
    for (char *line = escaped, *next; line; line = next) {
        next = strchr(line, '\n');
        if (next)
            *next++ = '\0';
        g_autofree char *printable = sk_printable(line);
        g_string_append(g_string_append(out, printable), next ? "\n" : "");
    }
}

static double letter_columns(gunichar letter)
{
    return g_unichar_iswide(letter) ? 2 : !g_unichar_iszerowidth(letter);
}

static double letter_px(gunichar letter)
{
    return SK_FONT_PX * (g_unichar_isupper(letter) ? 0.76 : 0.58) * letter_columns(letter);
}

static double text_width(const char *text, double (*letter_width)(gunichar))
{
    g_autofree char *printable = sk_printable(text);
    double width = 0;
    for (const char *c = printable; *c; c = g_utf8_next_char(c))
        width += letter_width(g_utf8_get_char(c));
    return width;
}

int sk_text_columns(const char *text)
{
    return (int)text_width(text, letter_columns);
}

void sk_append_padded(GString *text, const char *cell, int columns, gboolean to_the_right)
{
    g_autofree char *printable = sk_printable(cell);
    int padding = MAX(columns - sk_text_columns(cell), 0);
    g_string_append_printf(text, "%*s%s%*s", to_the_right ? padding : 0, "", printable, to_the_right ? 0 : padding, "");
}

double sk_text_px(const char *text)
{
    return text_width(text, letter_px);
}

GString *sk_svg_finish(GString *body, double width, double height, const char *title)
{
    GString *svg = g_string_new(NULL);
    width = ceil(width);
    height = ceil(height);
    sk_markup(svg,
              "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" width=\"%.0f\" "
              "height=\"%.0f\" viewBox=\"0 0 %.0f %.0f\" role=\"img\" font-family=\"Helvetica, Arial, sans-serif\" "
              "font-size=\"%d\" fill=\"#222\">\n<title>%s</title>\n"
              "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
              width, height, width, height, SK_FONT_PX, title);
    g_string_append(g_string_append(svg, body->str), "</svg>\n");
    g_string_free(body, TRUE);
    return svg;
}

void sk_svg_text(GString *svg, double x, double y, const char *anchor, const char *text)
{
    sk_markup(svg, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>\n", x, y + 0.35 * SK_FONT_PX, anchor,
              text);
}

void sk_svg_upright_text(GString *svg, double x, double y, const char *anchor, const char *text)
{
    sk_markup(svg, "<g transform=\"rotate(-90 %.1f %.1f)\">", x, y);
    sk_svg_text(svg, x, y, anchor, text);
    g_string_append(svg, "</g>\n");
}

/* Ends after a space or an underscore if it can, and within a word if it must. */
static const char *line_end(const char *start, double width)
{
    const char *end = start, *after_gap = NULL;
    for (; *end; end = g_utf8_next_char(end)) {
        width -= letter_px(g_utf8_get_char(end));
        if (width < 0 && end > start && *end != ' ')
            return after_gap ? after_gap : end;
        after_gap = *end == ' ' || *end == '_' ? end + 1 : after_gap;
    }
    return end;
}

double sk_svg_heading(GString *svg, double x, double y, double width, const char *text)
{
    g_autofree char *printable = sk_printable(text);
    double height = 0;
    g_string_append(svg, "<g font-weight=\"bold\">\n");
    for (const char *start = printable, *end; *start; start = end) {
        end = line_end(start, width);
        g_autofree char *line = g_strndup(start, (size_t)(end - start));
        sk_svg_text(svg, x, y + height, "start", line);
        height += SK_LINE_PX;
    }
    g_string_append(svg, "</g>\n");
    return height;
}

void sk_svg_line(GString *svg, double x1, double y1, double x2, double y2, const char *colour)
{
    sk_markup(svg, "<line x1=\"%.1f\" y1=\"%.1f\" x2=\"%.1f\" y2=\"%.1f\" stroke=\"%s\"/>\n", x1, y1, x2, y2, colour);
}

sk_shade sk_shade_of(double share)
{
    static const int darkest[] = {8, 81, 156};
    sk_shade shade = {.fill = "#", .ink = share > 0.68 ? "#fff" : "#000"};
    for (int channel = 0; channel < 3; channel++)
        g_snprintf(shade.fill + 1 + 2 * channel, 3, "%02lx", lround(255 + share * (darkest[channel] - 255)));
    return shade;
}

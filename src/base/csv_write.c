#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/csv.h"
#include "base/text.h"

bool sk_csv_looks_like_formula(const char *text)
{
    double number = 0;
    text += strspn(text, "' ");
    return *text && strchr("=+-@\t\r", *text) && !sk_parse_number(text, &number);
}

void sk_csv_text(GString *csv, const char *text)
{
    text = text ? text : "";
    bool padded = *text == ' ' || g_str_has_suffix(text, " ");
    const char *quote = padded || strpbrk(text, ",;\"\t\r\n") ? "\"" : "";
    g_string_append(csv, quote);
    if (sk_csv_looks_like_formula(text))
        g_string_append_c(csv, '\'');
    for (; *text; text++) {
        if (*text == '"')
            g_string_append_c(csv, '"');
        g_string_append_c(csv, *text);
    }
    g_string_append(csv, quote);
    g_string_append_c(csv, ',');
}

void sk_csv_integer(GString *csv, int64_t value)
{
    g_string_append_printf(csv, "%" PRId64 ",", value);
}

void sk_csv_number(GString *csv, double value, int significant_digits)
{
    char format[16], text[G_ASCII_DTOSTR_BUF_SIZE];
    g_snprintf(format, sizeof format, "%%.%dg", significant_digits);
    if (isfinite(value))
        g_string_append(csv, g_ascii_formatd(text, sizeof text, format, value));
    g_string_append_c(csv, ',');
}

void sk_csv_end_row(GString *csv)
{
    csv->str[csv->len - 1] = '\n';
}

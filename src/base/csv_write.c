#include <math.h>
#include <string.h>

#include "base/csv.h"
#include "base/csv_syntax.h"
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
    bool padded = *text == ' ' || g_str_has_suffix(text, " ") || g_str_has_prefix(text, SK_BYTE_ORDER_MARK);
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
    char text[24], *start = text + sizeof text; /* printf takes ten times as long, and tables are mostly counts */
    *--start = ',';
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        *--start = (char)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0)
        *--start = '-';
    g_string_append_len(csv, start, text + sizeof text - start);
}

void sk_csv_number(GString *csv, double value, int significant_digits)
{
    char format[] = "%.00g", text[G_ASCII_DTOSTR_BUF_SIZE];
    if (value >= 1 && value < 1e6 && value == floor(value) && significant_digits >= 6) {
        sk_csv_integer(csv, (int64_t)value);
        return;
    }
    format[2] = (char)('0' + significant_digits / 10);
    format[3] = (char)('0' + significant_digits % 10);
    if (isfinite(value))
        g_string_append(csv, g_ascii_formatd(text, sizeof text, format, value));
    g_string_append_c(csv, ',');
}

void sk_csv_end_row(GString *csv)
{
    csv->str[csv->len - 1] = '\n';
}

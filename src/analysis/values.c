#include "analysis/values.h"

#include <math.h>
#include <string.h>

#include "analysis/section.h"
#include "base/text.h"

#define IS_ANY(text, ...) is_any(text, (const char *const[]){__VA_ARGS__, NULL})

static bool is_any(const char *text, const char *const *words)
{
    while (*words && g_ascii_strcasecmp(text, *words) != 0)
        words++;
    return *words;
}

bool sk_is_missing(const char *text)
{
    return !g_ascii_isdigit(*text) && IS_ANY(text, "", "NA", "NaN", "N/A", "#N/A", "null", "<NA>");
}

bool sk_is_missing_name(const char *text)
{
    static const char *const marks[] = {"", "NA", "NaN", "<NA>", "#N/A", NULL};
    return g_strv_contains(marks, text);
}

bool sk_is_total(const char *text)
{
    return IS_ANY(text, "total", "grand total", "sum", "mean", "average", "overall");
}

/* Whether `text` is one to three digits, then groups of three that each follow `mark`, up to `end`. */
static bool has_groups(const char *text, const char *end, char mark)
{
    size_t lead = strspn(text, G_CSET_DIGITS);
    const char *at = text + lead;
    while (at < end && *at == mark && strspn(at + 1, G_CSET_DIGITS) == 3)
        at += 4;
    return lead >= 1 && lead <= 3 && *text != '0' && at == end && at > text + lead;
}

const char *sk_read_number(const char *text, sk_number_kind kind, double *value)
{
    static const char *const no_number = "Write a number that is not negative";
    char plain[64], *next = plain;
    *value = NAN;
    if (sk_is_missing(text))
        return NULL;
    if (strlen(text) >= sizeof plain)
        return no_number;
    for (const char *c = text; *c; c = g_utf8_next_char(c)) /* some languages group with spaces or apostrophes */
        if (!(c > text && (g_unichar_isspace(g_utf8_get_char(c)) || *c == '\'') &&
              (strspn(g_utf8_next_char(c), G_CSET_DIGITS) == 3 || *g_utf8_next_char(c) == '%')))
            *next++ = *c;
    bool percent = next > plain && next[-1] == '%';
    *(next -= percent) = '\0';
    char *first = strpbrk(plain, ".,"), *last = first;
    while (last && strpbrk(last + 1, ".,"))
        last = strpbrk(last + 1, ".,");
    bool grouped = first && has_groups(plain, next, *first);
    if (grouped && first == last && kind == SK_MILLISECONDS && first == plain + 1)
        return "That could be thousands of milliseconds or a decimal. Save the numbers without grouping, or give "
               "--columns rt_s=NAME for seconds";
    const char *decimal = grouped && (first != last || kind == SK_WHOLE) ? NULL : last;
    if (decimal && first != last && (*first == *last || !has_groups(plain, last, *first)))
        return no_number;
    next = plain;
    for (const char *c = plain; *c; c++)
        if (c == decimal || !strchr(".,", *c))
            *next++ = c == decimal ? '.' : *c;
    *next = '\0';
    if (!sk_parse_number(plain, value) || *value < 0)
        return no_number;
    *value /= percent ? 100 : 1;
    return kind == SK_WHOLE && (*value != floor(*value) || *value > 1e15) ? "Write a whole number" : NULL;
}

int sk_read_truth(const char *text)
{
    double number = NAN;
    if (IS_ANY(text, "1", "true", "t", "yes", "y", "correct", "wahr", "vrai", "waar"))
        return 1;
    if (IS_ANY(text, "0", "false", "f", "no", "n", "incorrect", "wrong", "falsch", "faux", "onwaar"))
        return 0;
    return !sk_read_number(text, SK_FRACTIONAL, &number) && (number == 0 || number == 1) ? (int)number : -1;
}

const char *sk_read_masking(const char *text)
{
    g_autofree char *folded = sk_fold_label(text);
    int truth = sk_read_truth(text);
    if (truth == 1 || IS_ANY(folded, "mask", "masked"))
        return SK_MASKED_NAME;
    if (truth == 0 || IS_ANY(folded, "nomask", "unmasked", "notmasked", "nonmasked", "none"))
        return SK_UNMASKED_NAME;
    return IS_ANY(folded, "all", "both") ? SK_ALL_NAME : sk_is_missing(text) ? "" : text;
}

const char *sk_without_duration(const char *masking, double *duration_ms)
{
    g_auto(GStrv) words = g_strsplit(masking, " ", 3);
    const bool timed = g_strv_length(words) == 3 && IS_ANY(words[0], SK_MASKED_NAME, SK_UNMASKED_NAME) &&
                       IS_ANY(words[2], "ms") && !sk_read_number(words[1], SK_FRACTIONAL, duration_ms) &&
                       !isnan(*duration_ms);
    *duration_ms = timed ? *duration_ms : NAN;
    return timed ? sk_read_masking(words[0]) : masking;
}

char *sk_fold_label(const char *text)
{
    double number = NAN;
    if (!sk_read_number(text, SK_FRACTIONAL, &number) && !isnan(number))
        return g_strdup_printf("%.15g", number);
    char *folded = sk_fold_name(text), *next = folded;
    for (const char *c = folded; *c; c++)
        if (!(strchr(" _-", *c) && next > folded && g_ascii_isalpha(next[-1]) && g_ascii_isalpha(c[strspn(c, " _-")])))
            *next++ = *c;
    *next = '\0';
    return folded;
}

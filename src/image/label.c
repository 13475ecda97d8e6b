#include "image/label.h"

#include <string.h>

enum { DOT_PX = 2, GLYPH_COLUMNS = 5, ADVANCE_PX = (GLYPH_COLUMNS + 1) * DOT_PX };

/* From space to tilde. Each digit, in base 32, is one row of five dots, from the top. */
static const char glyphs[][10] = {
    "0000000",   "4444404", "AA00000",   "AAVAVAA",  "4FKE5U4", "OP248J3", "CIK8LID", "4400000", "2488842",
    "8422248",   "04LEL40", "044V440",   "00000448", "000E000", "0000004", "122488G", "EHJLPHE", "4C4444E",
    "EH1248V",   "EH161HE", "26AIV22",   "VGU11HE",  "68GUHHE", "V124488", "EHHEHHE", "EHHF12C", "0040040",
    "00400448",  "0248420", "00V0V00",   "0842480",  "EH12404", "EHNLNGE", "4AHHVHH", "UHHUHHU", "EHGGGHE",
    "UHHHHHU",   "VGGUGGV", "VGGUGGG",   "EHGJHHF",  "HHHVHHH", "E44444E", "11111HE", "HIKOKIH", "GGGGGGV",
    "HRLLHHH",   "HPPLJJH", "EHHHHHE",   "UHHUGGG",  "EHHHLID", "UHHUKIH", "EHGE1HE", "V444444", "HHHHHHE",
    "HHHAA44",   "HHHLLRH", "HHA4AHH",   "HHA4444",  "V1248GV", "E88888E", "G884221", "E22222E", "4AH0000",
    "0000000V",  "8400000", "00E1FHF",   "GGUHHHU",  "00FGGGF", "11FHHHF", "00EHVGF", "78U8888", "00FHHHF1E",
    "GGUHHHH",   "40C444E", "20622222C", "GGIKSIH",  "C444446", "00ULLLL", "00UHHHH", "00EHHHE", "00UHHHUGG",
    "00FHHHF11", "00MPGGG", "00FGE1U",   "88U8887",  "00HHHHF", "00HHAA4", "00HHLLA", "00HA4AH", "00HHHHF1E",
    "00V248V",   "2448442", "4444444",   "8442448",  "008L200"};

static void draw_glyph(const sk_image *image, int left, int top, char character)
{
    const char *rows = glyphs[(g_ascii_isprint(character) ? character : '?') - ' '];
    for (int y = 0; rows[y / DOT_PX]; y++) {
        char digit = rows[y / DOT_PX];
        int dots = g_ascii_isdigit(digit) ? digit - '0' : digit - 'A' + 10;
        for (int x = 0; x < GLYPH_COLUMNS * DOT_PX; x++)
            if (dots >> (GLYPH_COLUMNS - 1 - x / DOT_PX) & 1)
                memset(sk_image_at(image, left + x, top + y), 0, (size_t)image->channels);
    }
}

/* A line ends after a space or an underscore if it can. */
static int line_length(const char *text, int room)
{
    if (strlen(text) <= (size_t)room)
        return (int)strlen(text);
    for (int length = room; length > room / 2; length--)
        if (strchr(" _", text[length - 1]))
            return length;
    return room;
}

void sk_draw_label(const sk_image *image, sk_box box, const char *text)
{
    g_autofree char *ascii = g_str_to_ascii(text, "C");
    const int room = box.width / ADVANCE_PX - 1; /* leaves a gap before the next label */
    int lines = 0;
    for (const char *rest = ascii; *rest && lines < box.height / SK_LABEL_LINE_PX; lines++)
        rest += line_length(rest, room);
    for (const char *rest = ascii; lines > 0; lines--)
        for (int i = 0, length = line_length(rest, room); i < length; i++)
            draw_glyph(image, box.x + i * ADVANCE_PX, box.y + box.height - lines * SK_LABEL_LINE_PX, *rest++);
}

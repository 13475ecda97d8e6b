#include "analysis/lexicon.h"

#include <string.h>

#include "analysis/values.h"
#include "base/text.h"

#define KEY_GAP "\xff" /* no UTF-8 text holds this byte */

static GHashTable *table_by_own_text(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void spelling_clear(void *spelling)
{
    g_free(((sk_spelling *)spelling)->folded);
}

sk_lexicon *sk_lexicon_new(void)
{
    sk_lexicon *lexicon = g_new(sk_lexicon, 1);
    *lexicon = (sk_lexicon){.texts = sk_names_new(),
                            .spellings = g_array_new(FALSE, TRUE, sizeof(sk_spelling)),
                            .shown_by_form = sk_index_names(NULL, 0),
                            .meanings = g_array_new(FALSE, TRUE, sizeof(sk_meaning)),
                            .conditions = table_by_own_text(),
                            .condition_uses = table_by_own_text(),
                            .stimuli_by_name = table_by_own_text()};
    g_array_set_clear_func(lexicon->spellings, spelling_clear);
    sk_add_spelling(lexicon, "");
    return lexicon;
}

void sk_lexicon_free(sk_lexicon *lexicon)
{
    g_hash_table_unref(lexicon->stimuli_by_name);
    g_hash_table_unref(lexicon->condition_uses);
    g_hash_table_unref(lexicon->conditions);
    g_hash_table_unref(lexicon->shown_by_form);
    g_array_unref(lexicon->meanings);
    g_array_unref(lexicon->spellings);
    sk_names_free(lexicon->texts);
    g_free(lexicon);
}

guint sk_add_spelling(sk_lexicon *lexicon, const char *text)
{
    guint number = sk_names_number(lexicon->texts, text);
    if (number == lexicon->spellings->len)
        g_array_append_vals(lexicon->spellings, &(sk_spelling){sk_fold_label(text)}, 1);
    return number;
}

static const char *text_of(const sk_lexicon *lexicon, guint spelling)
{
    return lexicon->texts->texts->pdata[spelling];
}

static void note_twins(sk_results *results, const sk_input *input, const char *kind, const char *a, const char *b)
{
    sk_results_note(results, "%s: the %s '%s' and '%s' look alike, and are counted as two.", input->path, kind, a, b);
}

void sk_show_spelling(sk_results *results, sk_lexicon *lexicon, guint spelling, const sk_input *input)
{
    sk_spelling *shown = sk_spelling_at(lexicon, spelling);
    ptrdiff_t last = sk_look_up(lexicon->shown_by_form, shown->folded);
    sk_spelling *twin = last < 0 || last == spelling ? NULL : sk_spelling_at(lexicon, (guint)last);
    if (twin && twin->shown_in == input && !(twin->distinct && shown->distinct)) {
        twin->distinct = shown->distinct = true;
        note_twins(results, input, "categories", text_of(lexicon, (guint)last), text_of(lexicon, spelling));
    }
    sk_index_name(lexicon->shown_by_form, shown->folded, spelling);
    shown->shown_in = input;
    shown->shown_rank = shown->shown_rank ? shown->shown_rank : ++lexicon->shown;
}

guint sk_condition_number(sk_results *results, sk_section *section, const sk_input *input, const char *text)
{
    sk_lexicon *lexicon = section->lexicon;
    g_autofree char *in_table = g_strconcat(input->path, KEY_GAP, text, NULL);
    ptrdiff_t number = *text ? sk_look_up(lexicon->conditions, in_table) : 0;
    if (number >= 0)
        return (guint)number;
    g_autofree char *folded = sk_fold_label(text), *use = g_strconcat(input->path, KEY_GAP, folded, NULL);
    const char *twin = g_hash_table_lookup(lexicon->condition_uses, use);
    ptrdiff_t alike = sk_look_up(lexicon->conditions, folded);
    if (twin)
        note_twins(results, input, "conditions", twin, text);
    number = alike < 0 || twin || sk_names_contain(section->conditions, text)
                 ? (ptrdiff_t)sk_names_number(section->conditions, text)
                 : alike;
    if (alike < 0)
        sk_index_name(lexicon->conditions, g_steal_pointer(&folded), (size_t)number);
    g_hash_table_insert(lexicon->condition_uses, g_steal_pointer(&use),
                        (char *)sk_condition_name(section, (guint)number));
    sk_index_name(lexicon->conditions, g_steal_pointer(&in_table), (size_t)number);
    return (guint)number;
}

char *sk_stimulus_key(const char *name, const char *folded_category, bool numbered_images)
{
    const char *start = name, *extension = strrchr(name, '.'), *end = name + strlen(name);
    int gaps = 0;
    if (numbered_images)
        for (start = end; start > name && (gaps += start[-1] == '_') < 2;)
            start--;
    else if (strrchr(name, '/') && strstr(strrchr(name, '/'), "__")) /* one of our IDs, in an exported folder */
        start = strrchr(name, '/') + 1;
    for (const char *const *known = (const char *const[]){".png", ".jpg", ".jpeg", NULL}; *known; known++)
        end = extension && extension > start && !g_ascii_strcasecmp(extension, *known) ? extension : end;
    return g_strdup_printf("%.*s" KEY_GAP "%s", (int)(end - start), start, folded_category);
}

static void set_object(sk_section *section, guint stimulus, const char *object, size_t length)
{
    const char *key = section->stimuli->texts->pdata[stimulus];
    g_autofree char *name = g_strdup_printf("%.*s%s", (int)length, object, strchr(key, *KEY_GAP));
    g_array_index(section->stimulus_objects, guint, stimulus) = sk_names_number(section->objects, name);
}

guint sk_stimulus_number(sk_section *section, const char *key, const char *object)
{
    const char *gap = strchr(key, *KEY_GAP), *joint = g_strstr_len(key, gap - key, "__"); /* as in our IDs */
    g_autofree char *name = g_strndup(key, (size_t)(gap - key));
    ptrdiff_t namesake = sk_look_up(section->lexicon->stimuli_by_name, name);
    guint number = !gap[1] && namesake > 0 ? (guint)namesake : sk_names_number(section->stimuli, key);
    if (number < section->stimulus_objects->len)
        return number;
    sk_index_name(section->lexicon->stimuli_by_name, g_steal_pointer(&name), namesake < 0 ? number : 0);
    g_array_set_size(section->stimulus_objects, number + 1);
    set_object(section, number, *object ? object : key,
               *object ? strlen(object) : (size_t)((joint ? joint : gap) - key));
    return number;
}

char *sk_stimulus_name(const sk_section *section, guint stimulus)
{
    const char *key = section->stimuli->texts->pdata[stimulus];
    return g_strndup(key, strcspn(key, KEY_GAP));
}

void sk_settle_objects(sk_section *section)
{
    const sk_set *set = section->set;
    for (size_t i = 0; set && i < set->stimulus_count; i++) {
        const sk_stimulus *stimulus = &set->stimuli[i];
        guint category = sk_add_spelling(section->lexicon, set->categories[stimulus->category]);
        g_autofree char *key = sk_stimulus_key(stimulus->id, sk_spelling_at(section->lexicon, category)->folded, false);
        ptrdiff_t number = sk_look_up(section->stimuli->numbers, key);
        const char *object = set->objects[stimulus->object].id;
        if (number > 0)
            set_object(section, (guint)number, object, strlen(object));
    }
}

typedef struct {
    size_t count;
    const sk_spelling *first;
} oddity;

static void count_oddity(oddity *kind, const sk_spelling *spelling)
{
    kind->first = kind->count ? kind->first : spelling;
    kind->count += spelling->responses;
}

static void note_odd_responses(sk_results *results, const sk_section *section)
{
    enum { MOST_NAMED = 10 };
    g_autoptr(sk_names) names = sk_names_new();
    oddity unanswered = {0}, unknown = {0};
    for (guint i = 0; i < section->lexicon->spellings->len; i++) {
        const sk_spelling *spelling = sk_spelling_at(section->lexicon, i);
        if (!spelling->responses || spelling->listed || (spelling->label && spelling->label <= section->categories))
            continue;
        count_oddity(spelling->label ? &unknown : &unanswered, spelling);
        if (spelling->label)
            sk_names_number(names, text_of(section->lexicon, i));
    }
    g_autofree char *list = sk_names_list(names, MOST_NAMED);
    if (unanswered.count)
        sk_results_note(results, "Trials with no response: %zu, such as %s:%u. They are not left out.",
                        unanswered.count, unanswered.first->first_input->path, unanswered.first->first_line);
    if (unknown.count)
        sk_results_note(results,
                        "Responses that are none of the categories: %zu (%s), such as %s:%u. They are not left out of "
                        "accuracies, and are in no cell of a confusion correlation.",
                        unknown.count, list, unknown.first->first_input->path, unknown.first->first_line);
}

void sk_settle_labels(sk_results *results, sk_section *section)
{
    const sk_lexicon *lexicon = section->lexicon;
    g_autofree guint *shown = g_new0(guint, lexicon->shown + 1);
    g_autoptr(GHashTable) by_form = sk_index_names(NULL, 0);
    for (guint i = 1; i < lexicon->spellings->len; i++)
        shown[sk_spelling_at(lexicon, i)->shown_rank] = i;
    for (guint i = 1; i < lexicon->shown + lexicon->spellings->len; i++) {
        bool category = i <= lexicon->shown;
        guint number = category ? shown[i] : i - lexicon->shown;
        sk_spelling *spelling = sk_spelling_at(lexicon, number);
        const char *text = text_of(lexicon, number);
        ptrdiff_t alike = spelling->distinct ? -1 : sk_look_up(by_form, spelling->folded);
        if (spelling->label || (!category && alike < 0 && !spelling->listed && sk_is_missing(text)))
            continue;
        spelling->label = (guint16)(alike < 0 ? sk_names_number(section->labels, text) : (guint)alike);
        if (!spelling->distinct)
            sk_index_name(by_form, spelling->folded, spelling->label);
        section->categories = category ? section->labels->texts->len - 1 : section->categories;
    }
    note_odd_responses(results, section);
}

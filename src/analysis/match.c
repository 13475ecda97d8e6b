#include "analysis/match.h"

#include <math.h>

#include "analysis/maniquet.h"
#include "analysis/people.h"
#include "base/files.h"

enum { MOST_NAMED = 6 };
/* A recipe hits its target to within half of this. */
static const double HIDDEN_TOLERANCE = 0.02;

static double stated_hidden(const sk_section *section, bool people, guint condition)
{
    const GArray *shares = section->hidden[people];
    sk_hidden hidden = condition < shares->len ? g_array_index(shares, sk_hidden, condition) : (sk_hidden){0};
    return hidden.sum / hidden.count;
}

static double hidden_in_set(const sk_set *set, const char *name)
{
    double sum = 0, count = 0;
    size_t condition = 0;
    while (condition < set->condition_count && !g_str_equal(set->conditions[condition], name))
        condition++;
    for (const sk_stimulus *stimulus = set->stimuli; stimulus < set->stimuli + set->stimulus_count; stimulus++) {
        sum += stimulus->condition == condition ? stimulus->hidden : 0;
        count += stimulus->condition == condition;
    }
    return sum / count;
}

/* Those who saw a set of ours have its IDs. */
static bool names_our_stimuli(const sk_observer *person)
{
    const GPtrArray *blocks = ((sk_seed *)person->seeds->pdata[0])->blocks;
    for (guint i = 0; i < blocks->len; i++) {
        const sk_block *block = blocks->pdata[i];
        for (guint j = 0; block && block->names_stimuli && j < block->trials->len; j++)
            if (strstr(person->section->stimuli->texts->pdata[g_array_index(block->trials, sk_trial, j).stimulus],
                       "__"))
                return true;
    }
    return false;
}

/* The authors' own files, or a part of them, have the paper's conditions alone, and do not say what was hidden. */
static bool is_the_papers_data(const sk_results *results, const sk_section *section)
{
    double hidden = 0; /* NaN after any other condition */
    for (guint condition = 1; condition < sk_condition_count(section); condition++)
        if (sk_people_saw(section->people, condition))
            hidden += sk_maniquet_hidden(sk_condition_name(section, condition));
    for (size_t i = 0; i < results->options->column_count; i++)
        hidden *= !g_regex_match_simple("(^|,) *hidden *= *(,|$)", results->options->columns[i], G_REGEX_RAW, 0);
    return hidden > 0 && !section->hidden[true]->len &&
           !(section->participants->len && names_our_stimuli(section->participants->pdata[0]));
}

/* As `stimkiln fetch` leaves them. */
static bool came_with_the_set(const sk_results *results, const sk_section *section)
{
    const sk_input *table = results->inputs->pdata[results->inputs->len - 1];
    g_autofree char *index = sk_path_beside(table->path, "set/set.json");
    sk_hash hash;
    return sk_hash_file(index, &hash, &(sk_error){0}) && g_str_equal(hash.text, section->run->set_hash);
}

static bool check_hidden(sk_results *results, const sk_section *section, sk_error *error)
{
    bool papers = is_the_papers_data(results, section), unchecked = false;
    for (guint condition = 1; condition < sk_condition_count(section); condition++) {
        const char *name = sk_condition_name(section, condition);
        double theirs = papers ? sk_maniquet_hidden(name) : stated_hidden(section, true, condition);
        double ours = section->set ? hidden_in_set(section->set, name) : stated_hidden(section, false, condition);
        if (fabs(theirs - ours) > HIDDEN_TOLERANCE)
            return sk_bad_input(
                error,
                "in the condition '%s', people saw objects that were %.0f%% hidden, but %s has %.0f%%. "
                "The names agree and the stimuli do not, so they cannot be compared. %s%s",
                name, 100 * theirs, section->title, 100 * ours,
                isnan(sk_maniquet_hidden(name))
                    ? "Run the networks on what the people saw"
                    : "The participants of Maniquet et al. saw what recipes/maniquet2025-published.yaml makes",
                papers ? ". If these people are not theirs, give their table a column 'hidden'" : "");
        unchecked |= theirs > 0 && isnan(ours);
    }
    if (!unchecked || !section->run || came_with_the_set(results, section))
        return true;
    if (!section->set)
        return sk_bad_input(error,
                            "the set must be checked against how much was hidden from the people, but %s. Put it back, "
                            "or if you know that they agree, give --columns hidden=",
                            section->missing_set);
    sk_results_note(results,
                    "The packed %s does not record how much of each object is hidden, so that could not be "
                    "checked against what the people saw.",
                    section->title);
    return true;
}

/* `seen` has a bit for people and one for the others. */
static guint note_unshared(sk_results *results, const char *kind, const sk_names *names, const guint8 *seen,
                           guint count)
{
    g_autoptr(sk_names) people = sk_names_new(), others = sk_names_new();
    guint shared = 0;
    for (guint i = 1; i < count; i++) {
        shared += seen[i] == 3;
        if (seen[i] == 1 || seen[i] == 2)
            sk_names_number(seen[i] == 1 ? people : others, names->texts->pdata[i]);
    }
    for (int side = 0; side < 2 && shared + people->texts->len && shared + others->texts->len; side++) {
        g_autofree char *list = sk_names_list(side ? others : people, MOST_NAMED);
        if (*list)
            sk_results_note(results, "%s these %s, so they are not compared: %s.",
                            side ? "No person had" : "Only people had", kind, list);
    }
    return shared;
}

static void mark_categories(guint8 *seen, const GArray *confusions, guint8 bit)
{
    for (guint i = 0; i < confusions->len; i++)
        seen[g_array_index(confusions, sk_confusion, i).category] |= bit;
}

bool sk_match_people(sk_results *results, const sk_section *section, sk_error *error)
{
    if (!section->people || !section->observers->len)
        return true;
    g_autofree guint8 *conditions = g_new0(guint8, sk_condition_count(section));
    g_autofree guint8 *categories = g_new0(guint8, section->categories + 1);
    mark_categories(categories, section->people->confusions[SK_ALL], 1);
    for (guint i = 0; i < section->observers->len; i++) {
        const sk_observer *observer = section->observers->pdata[i];
        mark_categories(categories, observer->confusions, 2);
        for (guint condition = 1; condition < sk_condition_count(section); condition++)
            conditions[condition] |=
                sk_people_saw(section->people, condition) | 2 * (observer->main[condition] != SK_NONE);
        if (section->people->kept->len &&
            observer->two_choice != ((sk_observer *)section->people->kept->pdata[0])->two_choice)
            sk_results_note(results,
                            "Of observer '%s' and the people, only one had two choices, so their tasks differ.",
                            observer->title);
    }
    note_unshared(results, "categories", section->labels, categories, section->categories + 1);
    guint shared = note_unshared(results, "conditions", section->conditions, conditions, sk_condition_count(section));
    if (shared < 3)
        sk_results_note(results, "People share %u condition%s with the others of %s. Consistency needs at least 3.",
                        shared, shared == 1 ? "" : "s", section->title);
    return check_hidden(results, section, error);
}

#include "recipe/experiment.h"

#include <math.h>

#include "base/text.h"

enum { LONGEST_MS = 600000, MOST_GROUPS = 1000 };

static const sk_param timeline[] = {
    {"fixation_ms", SK_NUMBER, offsetof(sk_timeline, fixation_ms), "The cross.", .preset = "500", .most = LONGEST_MS},
    {"gap_ms", SK_SPAN, offsetof(sk_timeline, gap_ms), "The blank after it, drawn for each trial.",
     .preset = "[0, 300]", .most = LONGEST_MS},
    {"target_ms", SK_CUSTOM, .summary = "The stimulus. A list of durations is crossed with the conditions.",
     .preset = "50"},
    {"mask_ms", SK_NUMBER, offsetof(sk_timeline, mask_ms), "The mask, which follows at once.", .preset = "300",
     .least = 1, .most = LONGEST_MS},
    {"unmasked_ms", SK_NUMBER, offsetof(sk_timeline, unmasked_ms), "The blank in its place in an unmasked trial.",
     .preset = "mask", .word = "mask", .most = LONGEST_MS},
    {"blank_ms", SK_NUMBER, offsetof(sk_timeline, blank_ms), "From then to the key reminder or the two choices.",
     .preset = "200", .most = LONGEST_MS},
    {"limit_ms", SK_NUMBER, offsetof(sk_timeline, limit_ms), "From the target's onset to the end of waiting.",
     .preset = "10000", .least = 1, .most = LONGEST_MS},
    {"between_ms", SK_NUMBER, offsetof(sk_timeline, between_ms), "The blank before each trial.", .preset = "300",
     .most = LONGEST_MS},
    {0},
};

static const sk_param group[] = {
    {"unmasked", SK_TEXTS, offsetof(sk_group_settings, conditions[0]), .preset = "auto", .word = "auto"},
    {"masked", SK_TEXTS, offsetof(sk_group_settings, conditions[1]), .preset = "auto", .word = "auto"},
    {0},
};

const sk_param sk_experiment_params[] = {
    {"seed", SK_SEED, offsetof(sk_experiment, seed), "The lists follow from this and the recipe's seed.",
     .preset = "1"},
    {"timeline", SK_SECTION, offsetof(sk_experiment, timeline), .members = timeline},
    {"response", SK_CHOICE, offsetof(sk_experiment, response),
     "A key for each category, or a choice between the right one and a distractor.", .preset = "keys",
     .choices = SK_CHOICES("keys", "two_pictures", "two_names")},
    {"keys", SK_PAIRS, offsetof(sk_experiment, keys),
     "The key of each category, or of left and right: a letter, a digit, space, left, right, up or down.",
     .preset = "auto", .word = "auto"},
    {"unmasked", SK_TEXTS, offsetof(sk_experiment, everyone.conditions[0]),
     "The conditions that everyone sees without a mask: names, patterns with *, all or none. Auto is all, or none if "
     "there are groups.",
     .preset = "auto", .word = "auto"},
    {"masked", SK_TEXTS, offsetof(sk_experiment, everyone.conditions[1]),
     "The same with a mask. Auto is also none if the set has no masks.", .preset = "auto", .word = "auto"},
    {"groups", SK_CUSTOM, .summary = "A map from each group of participants to its own unmasked and masked.",
     .preset = "none"},
    {"repeats", SK_INTEGER, offsetof(sk_experiment, repeats),
     "How often a person sees each object; all shows it in every way that the group has.", .preset = "1", .word = "all",
     .least = 1, .most = 1000},
    {"lists", SK_INTEGER, offsetof(sk_experiment, lists), "How many lists to write, one for each participant.",
     .preset = "fewest", .word = "fewest", .least = 1, .most = SK_MOST_LISTS},
    {"blocks", SK_INTEGER, offsetof(sk_experiment, blocks), "The parts of a list, with a rest between them.",
     .preset = "1", .least = 1, .most = 1000},
    {"practice", SK_INTEGER, offsetof(sk_experiment, practice), "Trials with feedback that come first.", .preset = "0",
     .most = 1000},
    {"set_aside", SK_NUMBER, offsetof(sk_experiment, set_aside),
     "Objects of each category that are kept out of the lists, for practice and the choices' pictures. Auto is 1 if "
     "there are any such.",
     .preset = "auto", .word = "auto", .most = 1000},
    {"degrees", SK_NUMBER, offsetof(sk_experiment, size_deg), "A stimulus's width; 10 for a packed set.",
     .unit = "degrees", .preset = "canvas", .word = "canvas", .least = 0.01, .most = 120},
    {"background", SK_NUMBER, offsetof(sk_experiment, background), "The screen's grey; 128 for a packed set.",
     .preset = "canvas", .word = "canvas", .most = 255},
    {"refresh_hz", SK_NUMBER, offsetof(sk_experiment, refresh_hz),
     "PsychoPy: the monitor's rate. The web page measures its own.", .preset = "60", .least = 20, .most = 2000},
    {"calibrate", SK_CHOICE, offsetof(sk_experiment, calibrate),
     "jsPsych: whether to measure the screen and the viewing distance.", .preset = "false",
     .choices = SK_CHOICES("false", "true")},
    {"instructions", SK_TEXT, offsetof(sk_experiment, instructions), "jsPsych: plain text for the first page.",
     .preset = "none", .word = "none"},
    {"post_to", SK_TEXT, offsetof(sk_experiment, post_to),
     "jsPsych: the address that results are posted to. Without one they are a download.", .preset = "none",
     .word = "none"},
    {"finish_at", SK_TEXT, offsetof(sk_experiment, finish_at), "jsPsych: the address that the last page links to.",
     .preset = "none", .word = "none"},
    {0},
};

static bool read_durations(const sk_yaml *node, sk_timeline *times, sk_error *error)
{
    times->target_ms[0] = 50;
    times->target_count = 1;
    if (!node || sk_yaml_is_null(node))
        return true;
    times->target_count = sk_item_count(node);
    bool ok = times->target_count && times->target_count <= SK_MOST_DURATIONS;
    for (size_t i = 0; ok && i < times->target_count; i++) {
        double *ms = &times->target_ms[i];
        ok = sk_parse_number(sk_item_at(node, i)->text, ms) && *ms >= 1 && *ms <= LONGEST_MS;
        for (size_t earlier = 0; earlier < i; earlier++)
            ok &= times->target_ms[earlier] != *ms;
    }
    return ok || sk_bad_input(error,
                              "%s: experiment.timeline.target_ms must be milliseconds from 1 to %d, or a list of up "
                              "to %d different ones",
                              node->place, LONGEST_MS, SK_MOST_DURATIONS);
}

static bool read_groups(sk_tree *tree, const sk_yaml *map, sk_experiment *experiment, sk_error *error)
{
    if (!map || sk_yaml_is_null(map) || g_str_equal(map->text, "none"))
        return true;
    if (map->kind != SK_YAML_MAP)
        return sk_bad_input(
            error, "%s: experiment.groups must be a map, such as {a: {masked: all}, b: {unmasked: all}}", map->place);
    if (map->children->len > MOST_GROUPS)
        return sk_bad_input(error, "%s: experiment.groups has %u, and the limit is %d", map->place, map->children->len,
                            MOST_GROUPS);
    experiment->groups = sk_tree_keep(tree, g_new0(sk_group_settings, map->children->len + 1));
    for (guint i = 0; i < map->children->len; i++) {
        const sk_yaml *node = sk_yaml_at(map, i);
        if (node->kind == SK_YAML_REMOVED)
            continue;
        g_autofree char *title = g_strconcat("experiment.groups.", node->key, NULL);
        sk_group_settings *added = &experiment->groups[experiment->group_count++];
        added->name = node->key;
        if (!sk_read_values(tree, node, map, title, group, added, error))
            return false;
    }
    return true;
}

static bool check_keys(const sk_texts *keys, sk_error *error)
{
    for (size_t i = 0; i < keys->count; i++) {
        if (!g_regex_match_simple("^([a-z0-9]|space|left|right|up|down)\\z", keys->values[i], G_REGEX_CASELESS, 0))
            return sk_bad_input(error, "%s: '%s' is no key. Give a letter, a digit, space, left, right, up or down",
                                keys->place, keys->values[i]);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (!g_ascii_strcasecmp(keys->values[earlier], keys->values[i]))
                return sk_bad_input(error, "%s: '%s' and '%s' both have the key %s. Change one", keys->place,
                                    keys->items[earlier], keys->items[i], keys->values[i]);
    }
    return true;
}

static bool check_address(const sk_yaml *block, const char *key, const char *address, sk_error *error)
{
    return !address || g_regex_match_simple("^(https?://\\S+|[^:\\s]+)\\z", address, G_REGEX_CASELESS, 0) ||
           sk_bad_input(error, "%s: experiment.%s must start with https:// or http://, or be a path on the same host",
                        sk_yaml_child(block, key)->place, key);
}

static bool check_whole(const sk_experiment *experiment, const sk_yaml *block, sk_error *error)
{
    const sk_timeline *times = &experiment->timeline;
    for (size_t i = 0; i < times->target_count; i++) {
        const double shown_ms = times->target_ms[i] + fmax(times->mask_ms, times->unmasked_ms) + times->blank_ms;
        if (times->limit_ms <= shown_ms)
            return sk_bad_input(error,
                                "%s: experiment.timeline.limit_ms counts from the target's onset, and the target, mask "
                                "and blank take %g ms. Raise it",
                                block->place, shown_ms);
    }
    if (experiment->set_aside > floor(experiment->set_aside))
        return sk_bad_input(error, "%s: experiment.set_aside must be a whole number", block->place);
    if (experiment->response == SK_TWO_PICTURES && experiment->set_aside == 0)
        return sk_bad_input(error,
                            "%s: with set_aside: 0, a choice's picture would be one of the targets. Raise it, or use "
                            "response: two_names",
                            block->place);
    return check_keys(&experiment->keys, error) && check_address(block, "post_to", experiment->post_to, error) &&
           check_address(block, "finish_at", experiment->finish_at, error);
}

sk_experiment *sk_experiment_read(sk_tree *tree, const sk_yaml *block, const sk_yaml *parent, sk_error *error)
{
    sk_experiment *experiment = sk_tree_keep(tree, g_new0(sk_experiment, 1));
    bool ok =
        sk_read_values(tree, block, parent, "experiment", sk_experiment_params, experiment, error) &&
        read_durations(sk_yaml_child(sk_yaml_child(block, "timeline"), "target_ms"), &experiment->timeline, error) &&
        read_groups(tree, sk_yaml_child(block, "groups"), experiment, error) &&
        check_whole(experiment, block ? block : parent, error);
    return ok ? experiment : NULL;
}

static void write_custom(sk_json_writer *json, const char *key, const void *context)
{
    const sk_experiment *experiment = context;
    if (g_str_equal(key, "groups")) {
        sk_json_open_object(json, key);
        for (size_t i = 0; i < experiment->group_count; i++)
            sk_write_values(json, experiment->groups[i].name, group, &experiment->groups[i], NULL, NULL);
        sk_json_close_object(json);
    } else {
        sk_json_open_array(json, key);
        for (size_t i = 0; i < experiment->timeline.target_count; i++)
            sk_json_number(json, NULL, experiment->timeline.target_ms[i]);
        sk_json_close_array(json);
    }
}

void sk_experiment_write(const sk_experiment *experiment, sk_json_writer *json, const char *key)
{
    sk_write_values(json, key, sk_experiment_params, experiment, write_custom, experiment);
}

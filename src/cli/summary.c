#include "cli/summary.h"

static void print_count(FILE *stream, size_t count, const char *one, const char *many, const char *after)
{
    fprintf(stream, "%zu %s%s", count, count == 1 ? one : many, after);
}

void cli_print_summary(FILE *stream, const sk_set *set)
{
    fprintf(stream, "%s: ", set->path);
    print_count(stream, set->stimulus_count, "stimulus", "stimuli", " (");
    print_count(stream, set->object_count, "object", "objects", ", ");
    print_count(stream, set->category_count, "category", "categories", ", ");
    print_count(stream, set->condition_count, "condition", "conditions", "), ");
    if (set->mask_count)
        print_count(stream, set->mask_count, "mask", "masks", ", ");
    fprintf(stream, "%d x %d %s, %.1f MB\n", set->width, set->height, set->channels == 1 ? "grey" : "RGB",
            (double)set->bytes / 1e6);
    if (set->identity_problem)
        fprintf(stream, "The cv readout cannot use this set: %s\n", set->identity_problem);
}

bool cli_announce_set(const char *path, sk_error *error)
{
    sk_set *set = sk_set_open(path, error);
    if (set)
        cli_print_summary(stderr, set);
    sk_set_close(set);
    return set != NULL;
}

/* Builds a recipe's set, reads a stimulus, runs a network and writes a report, all in the current folder.
   cc pipeline.c -o pipeline $(pkg-config --cflags --libs stimkiln) && ./pipeline recipe.yaml */
#include <stdlib.h>

#include <stimkiln/build.h>
#include <stimkiln/eval.h>
#include <stimkiln/report.h>

int main(int argc, char **argv)
{
    const char *models[] = {"cornet_z", NULL}, *weights[] = {"random:1", NULL}, *runs[] = {"run"};
    const sk_build_options build = {.folder = "set"};
    const sk_eval_options eval = {.set = "set", .output = "run", .models = models, .weights = weights};
    const sk_report_options report = {.inputs = runs, .input_count = 1, .output = "report", .summary = stdout};

    sk_error error = {SK_FAILURE, "out of memory"};
    sk_recipe *recipe = sk_recipe_load(argc > 1 ? argv[1] : "recipe.yaml", NULL, 0, &error);
    sk_set *set = recipe && sk_build(recipe, &build, &error) ? sk_set_open("set", &error) : NULL;
    uint8_t *pixels = set ? malloc((size_t)set->height * set->width * set->channels) : NULL;
    bool ok = pixels && sk_set_read(set, 0, pixels, &error) && sk_eval(&eval, &error) && sk_report(&report, &error);
    if (ok)
        printf("%zu stimuli; %s starts with the value %d\n", set->stimulus_count, set->stimuli[0].id, pixels[0]);
    else
        fprintf(stderr, "%s\n", error.message);

    free(pixels);
    sk_set_close(set);
    sk_recipe_free(recipe);
    return ok ? 0 : (int)error.status;
}

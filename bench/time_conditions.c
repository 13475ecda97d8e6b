/* Prints the seconds that one thread spends on an image of each condition of a recipe, then on a mask, then on
   preparing the set, for each object. The first condition is charged with loading the object. */
#include <time.h>

#include "set/studio.h"

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool measure(sk_studio *studio, double *seconds, sk_error *error)
{
    const size_t conditions = studio->recipe->condition_count;
    g_autofree uint8_t *pixels = g_malloc(sk_image_bytes(&studio->shape));
    g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(sk_stimulus));
    double start = cpu_seconds();
    bool ok = sk_studio_prepare(studio, none, NULL, (sk_part){0}, error);
    seconds[conditions + 1] = cpu_seconds() - start;
    for (size_t object = 0; object < studio->objects->all->len; object++)
        for (size_t i = 0; ok && i <= conditions; i++) {
            sk_stimulus stimulus = {.object = object, .condition = i};
            start = cpu_seconds();
            ok = i < conditions ? sk_studio_stimulus(studio, SIZE_MAX, &stimulus, 0, pixels, error)
                                : sk_studio_mask(studio, 0, object, &stimulus, pixels, error);
            seconds[i] += cpu_seconds() - start;
        }
    return ok;
}

int main(int argc, char **argv)
{
    sk_error error = {0};
    g_autoptr(sk_recipe) recipe = sk_recipe_load(argv[argc - 1], NULL, 0, &error);
    g_autoptr(sk_studio) studio = recipe ? sk_studio_open(recipe, true, 1, NULL, &error) : NULL;
    g_autofree double *seconds = studio ? g_new0(double, recipe->condition_count + 2) : NULL;
    if (!studio || !measure(studio, seconds, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    for (size_t i = 0; i < recipe->condition_count + 2; i++)
        printf("%g\n", seconds[i] / studio->objects->all->len);
    return 0;
}

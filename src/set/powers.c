#include "set/powers.h"

#include "base/parallel.h"
#include "image/power.h"

typedef struct {
    const sk_studio *studio;
    sk_condition start; /* the steps before the one that needs the target */
    sk_power *power;
} pooling;

static bool add_object(void *context, size_t object, int worker, sk_error *error)
{
    const pooling *job = context;
    sk_frame *frame = sk_studio_sketch(job->studio, worker, object, &job->start, error);
    return frame && sk_power_add(job->power, worker, &frame->image, &frame->spectrum, error);
}

static bool pool(const sk_studio *studio, const sk_condition *condition, size_t step, sk_error *error)
{
    const sk_canvas *canvas = &studio->recipe->canvas;
    const sk_image shape = {canvas->size_px, canvas->size_px, sk_canvas_channels(canvas)};
    const size_t objects = studio->objects->all->len;
    if (studio->recipe->fine_tuning.images_per_category)
        return sk_bad_input(error, "%s: equalise_power would pool a fine-tuning set's splits. Remove it from %s",
                            condition->place, condition->name);
    pooling job = {studio, *condition, sk_power_new(&shape, objects, studio->threads, error)};
    if (!job.power)
        return false;
    job.start.step_count = step;
    g_hash_table_insert(studio->stores.powers, condition->steps[step].settings, job.power);
    return sk_parallel_for("Pooling spectra", objects, studio->threads, add_object, &job, error) &&
           sk_power_finish(job.power, error);
}

bool sk_pool_powers(const sk_studio *studio, sk_error *error)
{
    const sk_recipe *recipe = studio->recipe;
    for (const sk_condition *condition = recipe->conditions; condition < recipe->conditions + recipe->condition_count;
         condition++)
        for (size_t step = 0; step < condition->step_count; step++)
            if (condition->steps[step].op == &sk_op_equalise_power && !pool(studio, condition, step, error))
                return false;
    return true;
}

#include "ops/op.h"

const sk_op *const sk_ops[] = {&sk_op_photograph,  &sk_op_deform,
                               &sk_op_place,       &sk_op_scene,
                               &sk_op_clutter,     &sk_op_occluder,
                               &sk_op_stencil,     &sk_op_blobs,
                               &sk_op_deletion,    &sk_op_apertures,
                               &sk_op_scramble,    &sk_op_blur,
                               &sk_op_greyscale,   &sk_op_silhouette,
                               &sk_op_contrast,    &sk_op_uniform_noise,
                               &sk_op_low_pass,    &sk_op_high_pass,
                               &sk_op_phase_noise, &sk_op_equalise_power,
                               &sk_op_rotate,      NULL};

bool sk_needs_plain_background(const sk_condition *condition)
{
    for (size_t i = 0; i < condition->step_count; i++)
        if (condition->steps[i].op->needs_plain_background)
            return true;
    return false;
}

bool sk_condition_has(const sk_condition *condition, sk_role role)
{
    for (size_t i = 0; i < condition->step_count; i++)
        if (condition->steps[i].op->role == role)
            return true;
    return false;
}

bool sk_check_order(const sk_op *earlier, const sk_op *later, sk_error *error)
{
    if (sk_shapes_object(later) && !(earlier->role == SK_DEFORMS && later->role == SK_PLACES))
        return sk_bad_input(error,
                            "%s cannot follow %s. A condition starts with photograph, or with deform, place or both "
                            "in that order",
                            later->name, earlier->name);
    if (later == &sk_op_silhouette && !sk_shapes_object(earlier))
        return sk_bad_input(error, "silhouette would paint over %s. Put it first", earlier->name);
    if (earlier == &sk_op_rotate && !later->ignores_object)
        return sk_bad_input(error, "%s cannot find the object after rotate. Put it first", later->name);
    if (later == &sk_op_rotate && earlier->role == SK_PLACES)
        return sk_bad_input(error, "rotate would move the object from where place puts it. Use place's rotation_deg");
    if (earlier->role == SK_OCCLUDES && later->role == SK_OCCLUDES)
        return sk_bad_input(error, "%s cannot follow %s, since a stimulus has one occluder. Remove one", later->name,
                            earlier->name);
    return !later->needs_plain_background || earlier->keeps_plain_background ||
           sk_bad_input(error, "%s needs a plain background and cannot follow %s. %s", later->name, earlier->name,
                        earlier->role == SK_REPLACES || earlier->needs_plain_background ? "Remove one"
                                                                                        : "Put it first");
}

bool sk_check_size(const double size_deg[2], const sk_canvas *canvas, sk_error *error)
{
    const double least_deg = 2 / sk_px_per_deg(canvas), most_deg = SK_MOST_CANVASES * canvas->size_deg;
    return !(size_deg[0] < least_deg || size_deg[1] > most_deg) ||
           sk_bad_input(error, "size_deg must be from %g, which is 2 pixels, to %g, which is %d times the canvas",
                        least_deg, most_deg, SK_MOST_CANVASES);
}

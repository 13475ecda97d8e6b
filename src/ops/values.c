#include "stimkiln/values.h"

const char *const sk_value_names[SK_VALUE_COUNT] = {
    [SK_OBJECT_SIZE_DEG] = "object_size_deg",
    [SK_ECCENTRICITY_DEG] = "eccentricity_deg",
    [SK_X_DEG] = "x_deg",
    [SK_Y_DEG] = "y_deg",
    [SK_SIZE_DEG] = "size_deg",
    [SK_ROTATION_DEG] = "rotation_deg",
    [SK_DEFORMATION] = "deformation",
    [SK_BLUR_DEG] = "blur_deg",
    [SK_OCCLUDER_X_DEG] = "occluder_x_deg",
    [SK_OCCLUDER_Y_DEG] = "occluder_y_deg",
    [SK_OCCLUDER_SIZE_DEG] = "occluder_size_deg",
    [SK_OCCLUDER_ROTATION_DEG] = "occluder_rotation_deg",
};

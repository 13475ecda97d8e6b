/* Text on an image, in a built-in font, so that no font needs to be installed. */
#ifndef SK_IMAGE_LABEL_H
#define SK_IMAGE_LABEL_H

#include "image/image.h"

enum { SK_LABEL_LINE_PX = 20 };

/* Writes in black, wrapped to the box and resting on its bottom. Other scripts are spelled in ASCII, and text that does
   not fit is cut. */
void sk_draw_label(const sk_image *image, sk_box box, const char *text);

#endif

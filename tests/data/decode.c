/* Prints an image as the library reads it: a line with its height, width and channels, then its bytes. */
#include <stdio.h>

#include "image/codec.h"

int main(int argc, char **argv)
{
    sk_error error;
    g_auto(sk_image) image = {0};
    if (argc != 2 || !sk_image_read(argv[1], false, &image, &error)) {
        fprintf(stderr, "%s\n", argc == 2 ? error.message : "usage: decode IMAGE");
        return 2;
    }
    printf("%d %d %d\n", image.height, image.width, image.channels);
    return fwrite(image.pixels, sk_image_bytes(&image), 1, stdout) != 1;
}

/* The names in an export folder. */
#ifndef SK_SET_EXPORT_NAMES_H
#define SK_SET_EXPORT_NAMES_H

#include <glib.h>

#define SK_EXPORT_INDEX "export.json"
#define SK_EXPORT_STIMULI "stimuli.csv"
#define SK_EXPORT_MASKS "masks.csv"
#define SK_EXPORT_CLASSES "classes.csv"
#define SK_EXPORT_ATTRIBUTION "attribution.csv"
#define SK_EXPORT_MASK_FOLDER "_masks"

/* With a number and an extension after it, this still makes a file name. */
enum { SK_LONGEST_STIMULUS_ID = 230 };

/* Names that stay apart even on a file system that ignores letter case or Unicode form. */
GHashTable *sk_taken_names_new(void);
/* Takes `wanted`, with a number after it if need be. Free the result with g_free. */
char *sk_take_name(GHashTable *taken, const char *wanted);

/* A folder name for each of `count` free texts: visible, distinct, and the text itself wherever that is safe.
   Free with g_strfreev. */
char **sk_folder_names(const char *const *texts, size_t count);

#endif

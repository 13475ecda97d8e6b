/* The files that come with stimkiln. They are found from where this code itself lies, be that the program or the shared
   library, so no path is compiled in and an installation can be moved. Free each result with g_free. */
#ifndef SK_BASE_INSTALLATION_H
#define SK_BASE_INSTALLATION_H

/* A library that is loaded on demand: in PREFIX/lib/stimkiln, or in the build folder. It may not exist. */
char *sk_module_path(const char *file);

/* A path such as recipes/demo.yaml: in PREFIX/share/stimkiln, or in the sources of the build folder. */
char *sk_data_path(const char *path);

#endif

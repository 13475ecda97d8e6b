# What stimkiln needs to be built without root. See docs/install.md.
name: stimkiln
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler # for nvcc and the tests
  - make
  - pkg-config
  - fftw
  - glib
  - gsl
  - isa-l
  - libarchive
  - libcurl
  - libexif
  - libjpeg-turbo
  - libpng
  - openblas
  - xxhash
  - yajl
  - yaml
  - zlib

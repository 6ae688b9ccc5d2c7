# Static where possible: every shared library adds to the start-up time of each build.
find_library(GMP_LIBRARY NAMES libgmp.a gmp REQUIRED)

goral_library(goral_syntax syntax goral_support)
goral_library(goral_types types goral_syntax ${GMP_LIBRARY})
goral_library(goral_ssagen ssagen goral_types goral_ssa)

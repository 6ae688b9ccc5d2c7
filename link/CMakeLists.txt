goral_library(goral_link . goral_backends)

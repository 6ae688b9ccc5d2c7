goral_library(goral_ssa ssa goral_support)
goral_library(goral_opt opt goral_ssa)

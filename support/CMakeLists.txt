goral_library(goral_support . fmt::fmt Threads::Threads)

goral_library(goral_support . fmt::fmt Threads::Threads)

# Sanitizers must see every allocation.
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_compile_definitions(goral_support PRIVATE GORAL_SYSTEM_HEAP)
endif()

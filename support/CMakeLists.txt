find_library(UTF8PROC_LIBRARY NAMES libutf8proc.a utf8proc REQUIRED)
goral_library(goral_support . fmt::fmt Threads::Threads ${UTF8PROC_LIBRARY})

# Sanitizers must see every allocation.
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_compile_definitions(goral_support PRIVATE GORAL_SYSTEM_HEAP)
endif()

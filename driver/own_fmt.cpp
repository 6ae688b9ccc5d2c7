// Gives the command its own copy of fmt's functions. The shared library would bring the shared libstdc++, and
// the two would delay each start by a millisecond. Using only the headers everywhere would add two seconds to
// the compilation of each file. The linker still takes from the library whatever this does not define.
#define FMT_HEADER_ONLY
#include <fmt/format.h>

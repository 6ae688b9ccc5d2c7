// Reads from the Go declarations the layouts that compiled code shares with the runtime and the library.
#pragma once

#include "frontend/ssagen/type_info.h"
#include "frontend/types/program.h"

namespace goral::ssagen {

class Context;

// Offsets and sizes are in bytes.
struct RuntimeFacts {
  const TypeInfo& defer_record;

  int64_t itab_type;
  int64_t itab_methods;

  const TypeInfo& map;
  int64_t map_length;
  int64_t map_directory;
  const TypeInfo& map_iterator;
  int64_t iterator_key;  // The addresses of the current key, which is nil at the end, and of its element.
  int64_t iterator_element;
  int64_t slots_in_group;
  int64_t largest_inline_key;  // Larger keys and elements are stored by pointer.
  int64_t largest_inline_element;
  int64_t zero_value_size;  // A lookup that misses gives the address of so many zeros.
};

RuntimeFacts ReadRuntimeFacts(const types::Program& program, const TypeInfos& info);

// Declares all helpers, since passes and the back end name some that the translator has not. Reports, as
// errors, where middle/ssa/runtime.h and the Go declarations disagree.
void DeclareRuntime(Context& context);

}  // namespace goral::ssagen

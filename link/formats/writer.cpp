#include "link/formats/writer.h"

#include "support/check.h"

namespace goral::link {

const Writer& WriterFor(const ssa::Target& target) {
  if (target.object_format == "elf") return ElfWriter();
  if (target.object_format == "wasm") return WasmWriter();
  InternalError("the target names an object format that has no writer");
}

}  // namespace goral::link

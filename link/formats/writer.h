// The one interface in front of every object format. To add a format: implement it, and list it in
// writer.cpp.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "middle/ssa/symbol.h"
#include "middle/ssa/target.h"
#include "support/thread_pool.h"

namespace goral::link {

inline constexpr std::string_view kEntrySymbol = "runtime.entry";

enum class BuildMode : uint8_t { kExecutable, kLibrary };

struct Options {
  BuildMode mode = BuildMode::kExecutable;
  bool strip_symbols = false;  // It implies the next.
  bool strip_debug_info = false;
};

// A whole program. Within a section, symbols keep their order, so code addresses ascend.
struct Image {
  const ssa::Target& target;
  std::span<const ssa::Symbol* const> symbols;
  Options options;
};

class Writer {
 public:
  virtual ~Writer() = default;

  virtual bool Supports(const ssa::Target& target, BuildMode mode) const = 0;
  // Returns a message if it fails, and else the empty string.
  virtual std::string Write(const Image& image, const std::string& path, ThreadPool& pool) const = 0;

  // The names of the lld that finishes what Write wrote, the best first. With none, that is complete.
  virtual std::span<const std::string_view> LinkerNames() const { return {}; }
  virtual std::vector<std::string> LinkerArguments(const Options& /*options*/, const std::string& /*object*/,
                                                   const std::string& /*output*/) const {
    return {};
  }
};

const Writer& WriterFor(const ssa::Target& target);

const Writer& ElfWriter();
const Writer& WasmWriter();

}  // namespace goral::link

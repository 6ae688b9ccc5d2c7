// The one interface in front of every object format. To add a format: implement it, and list it in
// writer.cpp.
#pragma once

#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "middle/ssa/symbol.h"
#include "middle/ssa/target.h"
#include "support/digest.h"
#include "support/function_ref.h"
#include "support/thread_pool.h"

namespace goral::backend {
struct Machine;
}

namespace goral::link {

inline constexpr std::string_view kEntrySymbol = "runtime.entry";

// On macOS, a name of the form import:LIBRARY:NAME that ends so stands for the function, and not for a word
// with its address.
inline constexpr std::string_view kItselfSuffix = ":itself";
inline constexpr std::string_view kSystemLibrary = "/usr/lib/libSystem.B.dylib";

// In ELF and COFF, code starts at a multiple of this.
inline constexpr uint64_t kCodePage = 4096;

// Each writer defines these, as the places from which RelocKind::kOffset counts.
inline constexpr std::string_view kTextStart = "runtime.textStart";
inline constexpr std::string_view kConstantsStart = "runtime.constantsStart";
inline constexpr std::string_view kDataStart = "runtime.dataStart";
inline constexpr std::string_view kBssStart = "runtime.bssStart";
inline constexpr std::string_view kSectionStarts[] = {kTextStart, kConstantsStart, kDataStart, kBssStart};

enum class BuildMode : uint8_t { kExecutable, kPositionIndependent, kLibrary, kArchive };

struct Options {
  BuildMode mode = BuildMode::kExecutable;
  bool strip_symbols = false;
  bool strip_debug_info = false;
  std::optional<std::string>
      go_build_id;  // By default it follows from the contents. If empty, there is none.
  std::span<const ssa::ForeignRelocation> foreign_relocations;  // From RelocKind::kFirstForeign on.
  uint32_t debug_section_type = 0;  // Where C compilers give DWARF a type of its own in ELF.
  bool has_console = true;          // Off for -H windowsgui.
  bool has_c = false;               // The C library starts the program, and the C compiler links it.
  bool has_objects = false;         // Some package has a .syso file.
};

// A whole program. Within a section, symbols keep their order, so code addresses ascend.
struct Image {
  const ssa::Target& target;
  std::span<const ssa::Symbol* const> symbols;
  // Gives the symbols that follow those. It may have to wait for the pool, which is making them.
  FunctionRef<std::span<const ssa::Symbol* const>()> function_table;
  Options options;
  std::span<const ssa::Symbol* const> debug_types;
  std::string_view go_version;

  // What `go tool buildid` is to print, given a digest of the code and data.
  std::string GoBuildId(Digest contents) const;
  // The same between the marks by which tools find it in code, or nothing.
  std::string MarkedGoBuildId(Digest contents) const;

  bool HasDebugInfo() const { return !options.strip_debug_info; }
  // Every format knows a relocation by its number in ELF.
  ssa::ForeignRelocation Describe(const backend::Machine& machine, ssa::RelocKind kind) const;
};

class Writer {
 public:
  virtual ~Writer() = default;

  virtual bool Supports(const ssa::Target& target, BuildMode mode) const = 0;
  // Whether the system moves every executable, so that code must be position-independent in each mode.
  virtual bool AlwaysRelocates() const { return false; }
  virtual bool NeedsIndependentCode(const ssa::Target& /*target*/, bool is_wanted) const {
    return is_wanted || AlwaysRelocates();
  }
  virtual std::string_view ExecutableSuffix() const { return ""; }
  // Returns a message if it fails, and else the empty string.
  virtual std::string Write(const Image& image, const std::string& path, ThreadPool& pool) const = 0;

  // The name of the lld that finishes what Write wrote. With none, that is complete.
  virtual std::string_view LinkerName() const { return ""; }
  virtual std::vector<std::string> LinkerArguments(const Options& /*options*/, const std::string& /*object*/,
                                                   const std::string& /*output*/) const {
    return {};
  }
};

// These two return a message, as Writer::Write does.
std::string Save(const std::string& path, FunctionRef<void(std::ostream&)> write);
std::string Undefined(const ssa::Symbol& user, std::string_view name);

// The file with the arguments for lld that are known only once the object has been written.
std::string LinkerInputsOf(const std::string& object);

// Such names spell out their contents, and would only bloat a table of symbols.
bool IsAnonymous(std::string_view name);

const Writer& WriterFor(const ssa::Target& target);

const Writer& CoffWriter();
const Writer& ElfWriter();
const Writer& MachOWriter();
const Writer& WasmWriter();

}  // namespace goral::link

// What the driver asks of the back ends: the targets, code for one function, and the object file.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "middle/ssa/symbol.h"
#include "middle/ssa/target.h"
#include "support/thread_pool.h"

namespace goral::backend {

// One for each folder of descriptions, by ascending name.
std::span<const ssa::Target* const> AllTargets();

struct Options {
  bool optimize = true;
  bool verify = false;              // Check the function after each pass, and its registers and stack maps.
  std::string* assembly = nullptr;  // If set, a listing is appended.
  std::function<void(std::string_view pass, const ssa::Func&)> after_pass;
};

// Whether the slots and stack arguments reach 1 GiB. Such a function cannot be compiled.
bool HasHugeFrame(const ssa::Func& func);

// Turns generic SSA without Alloc and AllocArray into code. The function is used up. Any thread may call
// this.
ssa::Symbol CompileFunction(ssa::Func& func, const Options& options);

// The only global symbol of the object.
inline constexpr std::string_view kEntrySymbol = "runtime.entry";

// Writes one relocatable object. Within a section, symbols keep their order, so code addresses ascend. A weak
// relocation whose target is absent gives 0. Returns a message if it fails, and else the empty string.
std::string WriteObject(const ssa::Target& target, std::span<const ssa::Symbol* const> symbols,
                        const std::string& path, ThreadPool& pool);

struct ModuleOptions {
  bool strip = false;    // Leave out the names of functions.
  bool reactor = false;  // Export _initialize instead of _start.
};

// For a stack machine: links the symbols into a complete module, and writes that. It answers like
// WriteObject.
std::string WriteModule(const ssa::Target& target, std::span<const ssa::Symbol* const> symbols,
                        const ModuleOptions& options, const std::string& path);

}  // namespace goral::backend

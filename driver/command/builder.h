// Carries packages from source to an executable.
#pragma once

#include <string>
#include <vector>

#include "driver/command/build_flags.h"
#include "driver/command/receipt.h"
#include "driver/command/version_control.h"
#include "driver/load/loader.h"

namespace goral::driver {

// Types and their side tables last as long as the process, so a process makes at most one Builder. Each
// member prints the errors that it meets, and returns whether there was none.
class Builder {
 public:
  // It is never destroyed, since freeing a program's memory would only delay the exit.
  static Builder& Make(const SourceTree& tree, const BuildFlags& flags) { return *new Builder(tree, flags); }

  Loader& loader() { return loader_; }
  // Loads and type-checks the packages that the loader was given.
  bool Check();
  // Checks and compiles them, and writes nothing.
  bool Compile();
  // Checks and compiles them, and links `main`.
  bool Link(LoadedPackage& main, const std::string& output);

 private:
  Builder(const SourceTree& tree, const BuildFlags& flags);

  PackageFlags FlagsOf(const LoadedPackage& loaded) const;
  CompileOptions OptionsFor(const LoadedPackage* main) const;
  Receipt ReceiptFor(const LoadedPackage* main) const;
  std::optional<std::string> FindResult(const LoadedPackage* main);
  bool Check(LoadedPackage* main);
  bool Generate(const LoadedPackage* main, CompileOptions options);
  std::optional<std::string> MakeExecutable(const LoadedPackage& main);

  const SourceTree& tree_;
  const BuildFlags& flags_;
  DiskCache cache_;
  Loader loader_;
  std::optional<Checkout> checkout_;
};

// The name that the executable of a main package gets by default.
std::string ExecutableName(const Site& site);
// The words to put before an executable of the target to run it here: `exec`, an emulator, or none.
std::vector<std::string> Launcher(const ssa::Target& target, const std::string& exec);

}  // namespace goral::driver

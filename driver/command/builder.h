// Carries packages from source to an executable.
#pragma once

#include <string>
#include <vector>

#include "driver/command/build_flags.h"
#include "driver/command/link_process.h"
#include "driver/command/messages.h"
#include "driver/command/receipt.h"
#include "driver/command/version_control.h"
#include "driver/load/loader.h"

namespace goral::driver {

// Types and their side tables last as long as the process, so a process makes at most one Builder. Each
// member prints the errors in the source itself, and then fails without a message.
class Builder {
 public:
  // It is never destroyed, since freeing a program's memory would only delay the exit.
  static Expected<Builder*> Make(const SourceTree& tree, const BuildFlags& flags,
                                 Loader* anticipated = nullptr);
  // For Make, in copies of this process that each build some of these packages. Null if they must start
  // afresh.
  static Loader* Anticipate(const SourceTree& tree, const BuildFlags& flags, std::span<const Site> sites,
                            bool with_tests);

  Loader& loader() { return loader_; }
  // Loads and type-checks the packages that the loader was given.
  Expected<void> Check();
  // Checks and compiles them, and writes nothing.
  Expected<void> Compile();
  // Checks and compiles them, and links `main`.
  Expected<void> Link(LoadedPackage& main, const std::string& output);
  // The digest of what Link would make, if the cache knows it. It neither parses nor reports anything.
  std::optional<Digest> KnownDigest(const LoadedPackage& main);
  // Says why the loader's Load failed.
  Failure RefuseToLoad();
  // From now on, errors of syntax and types fail without a word: the caller will have them found again.
  void WithholdErrors() { withholds_errors_ = true; }

  // Has Link find the executable's digest, and write nothing if the cache knows that.
  void SpareOutput() { spares_output_ = true; }
  const std::optional<Digest>& digest() const { return digest_; }

  // After a failure: whether it came before anything was compiled, and whether the go command reported it.
  bool has_failed_to_load() const { return has_failed_to_load_; }
  bool has_go_refused() const { return has_go_refused_; }
  bool has_withheld_errors() const { return has_withheld_errors_; }
  const BuildMessages& messages() const { return messages_; }

 private:
  Builder(const SourceTree& tree, const BuildFlags& flags, std::unique_ptr<SharedCache> cache_program,
          Loader* anticipated);

  bool Fits(const std::string& pattern, const LoadedPackage& loaded) const;
  CompilerFlags CompilerFlagsOf(const LoadedPackage& loaded) const;
  PackageFlags FlagsOf(const LoadedPackage& loaded) const;
  Arguments AssemblerFlagsOf(const LoadedPackage& loaded) const;
  void AddRuntime();
  std::string Subject() const;
  void PrintMessages();
  Expected<void> Finish(Expected<void> result);
  Expected<void> CompileUnfinished();
  Expected<void> ChooseLinker(const LoadedPackage& main);
  Expected<void> Deliver(LoadedPackage& main, const std::string& output);
  void CheckMain(const LoadedPackage& loaded);
  void CheckStrings();
  Expected<CompileOptions> OptionsFor(const LoadedPackage* main) const;
  Expected<Receipt> ReceiptFor(const LoadedPackage* main) const;
  // Nothing results if the packages have an error that shows without parsing, or there is no cache.
  Expected<std::optional<Receipt>> Survey(const LoadedPackage* main);
  Expected<void> Check(LoadedPackage* main);
  Expected<void> Generate(const LoadedPackage* main, CompileOptions options);
  Expected<Arguments> LinkerCommand(const CompileOptions& options, const std::string& output) const;
  // Makes link_process_ that for the options, unless it is, and gives them the object's path.
  Expected<void> PrepareLinker(CompileOptions& options);
  // Returns its path, in the work folder.
  Expected<std::string> MakeExecutable(const LoadedPackage& main);
  Expected<std::string> ReadResult(const LoadedPackage& main, const std::string& path) const;

  const SourceTree& tree_;
  const BuildFlags& flags_;
  ssa::Target target_;   // The tree's, in the build mode.
  DiskCache own_cache_;  // For what depends on this machine's files.
  std::unique_ptr<SharedCache> cache_program_;
  DiskCache cache_;
  Loader& loader_;
  std::optional<Checkout> checkout_;
  std::string lld_;     // Empty if nothing is linked, or the target's writer needs no linker.
  LinkerFlags linker_;  // Those that fit the main package.
  std::string link_folder_;
  std::optional<LinkProcess> link_process_;
  BuildMessages messages_;
  bool has_failed_to_load_ = false;
  bool has_go_refused_ = false;
  bool withholds_errors_ = false;
  bool spares_output_ = false;
  std::optional<Digest> digest_;
  bool has_withheld_errors_ = false;
};

// The name that the executable of a main package gets by default.
std::string ExecutableName(const SourceTree& tree, const Site& site);
// Its two parts.
std::string CommandName(const Site& site);
std::string WithExecutableSuffix(const SourceTree& tree, std::string name);

// Targets that agree in this compile the same SSA to the same code.
Digest CodeKindOf(const SourceTree& tree);

}  // namespace goral::driver

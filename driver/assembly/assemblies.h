// Runs GOROOT's assembler on a package when the program first needs something that its files may define.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <unordered_map>

#include "driver/load/loader.h"
#include "frontend/ssagen/assembly.h"

namespace goral::driver {

class Assemblies : public ssagen::Assembly {
 public:
  Assemblies(const LoadSettings& settings, Loader& loader, const DiskCache& cache, bool has_c);

  // Before any other member is called. `flags` are those of -asmflags.
  void Add(const LoadedPackage& loaded, std::vector<std::string> flags);
  // So that their errors show even if nothing reaches them.
  void AssembleNamed();

  bool Builds(const types::Package& package) const override { return by_package_.contains(&package); }
  const ssagen::Assembled* Find(const types::Package& package, Name symbol) override;
  const ssagen::Assembled* FindAnywhere(Name symbol) override;

 private:
  struct Part {
    const LoadedPackage* loaded = nullptr;
    std::vector<std::string> flags;
    std::once_flag assembled;
    std::atomic<bool> is_assembled = false;
    std::unordered_map<Name, ssagen::Assembled> symbols;
  };

  const ssagen::Assembled* Find(Part& part, Name symbol);
  void Assemble(Part& part);
  std::vector<std::string> Options(const Part& part) const;
  // Fills in the objects that are missing. A failure's message is what the assembler said.
  Expected<void> Run(const Part& part, const std::string& go_header,
                     std::vector<std::optional<std::string>>& objects);

  const LoadSettings& settings_;
  Loader& loader_;
  const DiskCache& cache_;
  bool has_c_;
  std::deque<Part> parts_;
  std::unordered_map<const types::Package*, Part*> by_package_;
};

}  // namespace goral::driver

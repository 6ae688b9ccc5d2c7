#include "link/formats/macho_libraries.h"

#include <fmt/core.h>

#include "link/formats/writer.h"
#include "support/files.h"

namespace goral::link::macho {
namespace {

// Puts `escape` before each of the characters `special`, and the whole between single quotes.
std::string InQuotes(std::string_view text, std::string_view special, char escape) {
  std::string quoted = "'";
  for (char c : text) {
    if (special.find(c) != std::string_view::npos) quoted += escape;
    quoted += c;
  }
  return quoted + "'";
}

std::string InYaml(std::string_view text) { return InQuotes(text, "'", '\''); }

// With the versions 0, the loader takes whichever release of the library the system has.
std::string Stub(std::string_view machine, std::string_view library,
                 const std::vector<std::string>& symbols) {
  std::string text = fmt::format(
      "--- !tapi-tbd\ntbd-version: 4\ntargets: [ {0}-macos ]\ninstall-name: {1}\ncurrent-version: 0\n"
      "compatibility-version: 0\nexports:\n  - targets: [ {0}-macos ]\n    symbols:\n",
      machine, InYaml(library));
  for (const std::string& symbol : symbols) text += fmt::format("      - {}\n", InYaml(symbol));
  return text + "...\n";
}

}  // namespace

bool WriteLinkerInputs(const backend::Machine& machine, Libraries libraries, const std::string& object) {
  std::string arguments = fmt::format("-arch {0} -platform_version macos {1} {1}\n", machine.macho_name,
                                      machine.macho_least_version);
  auto add = [&, count = 0](std::string_view library) mutable {
    std::vector<std::string> symbols;
    if (library == kSystemLibrary) symbols.emplace_back("dyld_stub_binder");
    for (std::string_view name : libraries[library]) symbols.push_back(fmt::format("_{}", name));
    std::string path = fmt::format("{}.{}.tbd", object, count++);
    arguments += InQuotes(path, "'\\", '\\') + "\n";
    return WriteFile(path, Stub(machine.macho_name, library, symbols));
  };
  bool ok = add(kSystemLibrary);
  for (const auto& [library, names] : libraries) ok = ok && (library == kSystemLibrary || add(library));
  return ok && WriteFile(LinkerInputsOf(object), arguments);
}

}  // namespace goral::link::macho

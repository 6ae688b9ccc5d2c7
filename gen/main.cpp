// goral-gen: compiles description files into C++.
#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "gen/output.h"

namespace {

// A file that would not change is left alone, so that nothing that includes it is compiled again.
bool Write(const std::filesystem::path& path, const std::string& contents) {
  std::ostringstream old;
  old << std::ifstream(path).rdbuf();
  if (old.str() == contents) return true;
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  if (std::ofstream(path) << contents << std::flush) return true;
  fmt::print(stderr, "goral-gen: cannot write {}\n", path.string());
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace goral::gen;
  std::vector<std::string> args(argv + 1, argv + argc);
  Description description;
  bool written = false;
  if (args.size() == 3 && args[0] == "generic") {
    LoadGeneric(args[1], description);
    std::filesystem::path out = args[2];
    written = Write(out / "middle/ssa/generic_ops.h", GenericOpsHeader(description)) &&
              Write(out / "rules/generic/tables.cpp", GenericOpsTable(description)) &&
              Write(out / "rules/generic/matcher.cpp", Matcher(description));
  } else if (args.size() == 4 && args[0] == "target") {
    LoadTarget(args[1], args[2], description);
    std::filesystem::path out = std::filesystem::path(args[3]) / "rules" / description.name;
    written = Write(out / "tables.cpp", Tables(description)) &&
              Write(out / "matcher.cpp", Matcher(description)) &&
              Write(out / "encoder.cpp", Encoder(description));
  } else {
    fmt::print(stderr,
               "usage: goral-gen generic GENERIC_FOLDER OUTPUT_FOLDER\n"
               "       goral-gen target GENERIC_FOLDER TARGET_FOLDER OUTPUT_FOLDER\n");
  }
  return written ? 0 : 1;
}

// Parses and checks one Go file. Any errors will do, but no crash.
#include "frontend/syntax/file.h"
#include "frontend/types/program.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace goral;
  SourceMap sources;
  Diagnostics diagnostics(sources);
  types::Program program(sources, diagnostics, 8);
  std::unique_ptr<syntax::File> file =
      ParseFile(*sources.Add(Name("x.go"), std::string(data, size)), diagnostics, syntax::Bodies::kParse);
  if (file->has_errors) return 0;
  types::Package package{.path = Name("p"), .name = Name("p")};
  package.files = {file.get()};
  const std::vector<const types::Package*> imports[] = {
      {file->imports.size(), types::Program::UnsafePackage()}};
  if (program.Declare(package, imports)) program.CheckWhole(package);
  diagnostics.Take();
  return 0;
}

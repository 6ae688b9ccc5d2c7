// The Go source that is built into the goral command.
#pragma once

#include <span>
#include <string_view>

namespace goral {

struct EmbeddedFile {
  std::string_view path;  // From the top of the project: runtime/core/start.go.
  std::string_view text;
};

std::span<const EmbeddedFile> EmbeddedFiles();

}  // namespace goral

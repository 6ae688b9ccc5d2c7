// The files of a package as the cache holds them, parsed with their bodies skipped. Reading these back takes
// a third of the time of parsing, and needs no source text.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "frontend/syntax/file.h"

namespace goral::driver {

using ParsedFiles = std::vector<std::unique_ptr<syntax::File>>;

// They have no errors, and the checker has not seen them yet.
std::string EncodeFiles(const ParsedFiles& files);
// The files point into `bytes`.
ParsedFiles DecodeFiles(std::string_view bytes, std::span<SourceFile* const> sources);

}  // namespace goral::driver

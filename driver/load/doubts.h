// Rare things that the go command may refuse although they would compile. The loader leaves the verdict to
// it.
#pragma once

#include <string_view>

#include "driver/load/source_tree.h"

namespace goral::driver {

bool IsDoubtful(const SourceTree& tree, const std::vector<Site>& named);
// The files still have their texts.
bool IsDoubtful(const Site& site, const Contents& contents);
// `path` is as the importer wrote it.
bool IsDoubtfulImport(const Site& importer, std::string_view path);
// Whether two of the names differ only in case, which some file systems cannot tell apart.
bool HasCollision(std::vector<std::string> names);

}  // namespace goral::driver

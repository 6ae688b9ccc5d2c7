// Finds the files that //go:embed names.
#pragma once

#include <string>

#include "driver/load/settings.h"
#include "frontend/types/object.h"
#include "support/digest.h"

namespace goral::driver {

// Reads embed.files by the patterns, which are relative to `folder`. Returns a message if it fails.
std::string FindEmbeddedFiles(const LoadSettings& settings, const std::string& folder, types::Embed& embed);
// Covers the names and bytes of the files.
Digest DigestOf(const types::Embed& embed);

}  // namespace goral::driver

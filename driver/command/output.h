// Puts an executable where the user asked for it.
#pragma once

#include <string>

#include "support/digest.h"
#include "support/expected.h"

namespace goral::driver {

// False for a regular file that is neither empty nor an executable.
bool MayOverwrite(const std::string& path);
// Whether something is there that is no regular file.
bool IsDevice(const std::string& path);
// Fails if something else is in the way.
Expected<void> CheckOutput(const std::string& path);
// Makes the folder. A regular file is replaced only once the new one is complete; a device is written in
// place. `identity` gets the FileIdentity of a regular one.
Expected<void> WriteOutput(const std::string& path, const std::string& bytes, Digest* identity = nullptr);
Expected<void> CopyOutput(const std::string& executable, const std::string& path, Digest* identity = nullptr);
// The same, if nothing needs the executable where it is.
Expected<void> MoveOutput(const std::string& executable, const std::string& path, Digest* identity = nullptr);

}  // namespace goral::driver

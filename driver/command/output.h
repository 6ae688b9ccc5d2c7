// Puts an executable where the user asked for it.
#pragma once

#include <string>

namespace goral::driver {

// False for a regular file that is neither empty nor an executable.
bool MayOverwrite(const std::string& path);
// Ends the command if something else is in the way.
void CheckOutput(const std::string& path);
// Makes the folder. A regular file is replaced only once the new one is complete; a device is written in
// place. Prints any error.
bool WriteOutput(const std::string& path, const std::string& bytes);
bool CopyOutput(const std::string& executable, const std::string& path);

}  // namespace goral::driver

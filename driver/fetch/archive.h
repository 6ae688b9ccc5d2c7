// Unpacks and hashes the zip files of modules.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace goral::driver {

// Contents by name.
using Files = std::map<std::string, std::string>;

// Every name must be a clean path below `prefix`, which ends in a slash. Returns a message if the archive is
// bad.
std::string ReadArchive(std::string_view zip, const std::string& prefix, Files& files);
// The h1: hash that go.sum records.
std::string HashFiles(const Files& files);

}  // namespace goral::driver

// Downloads from module proxies.
#pragma once

#include <string>
#include <string_view>

namespace goral::driver {

// The go command's limit on a module, both packed and unpacked.
inline constexpr size_t kMaxModuleBytes = size_t{500} << 20;

// Gets a file from the first proxy of a GOPROXY list that has it. Returns a message if none does.
std::string AskProxies(std::string_view proxies, const std::string& file, std::string& body);

}  // namespace goral::driver

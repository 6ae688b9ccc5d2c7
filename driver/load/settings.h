// What the environment and the flags say about where source is and what it is built for.
#pragma once

#include <string>
#include <vector>

#include "middle/ssa/target.h"

namespace goral::driver {

struct LoadSettings {
  const ssa::Target* target = nullptr;
  std::string current_folder;
  std::string goroot;
  std::vector<std::string> gopath;
  std::string module_cache;
  std::string proxies;          // GOPROXY
  std::string private_modules;  // GONOPROXY
  std::string go111module;
  std::string gowork;
  std::string runtime_folder;  // Empty for the built-in runtime.
  std::string mod;             // The -mod flag.
  std::vector<std::string> tags;
  bool trim_paths = false;
};

}  // namespace goral::driver

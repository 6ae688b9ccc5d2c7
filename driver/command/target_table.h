// How each package fared on each target, for -targets.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "middle/ssa/target.h"

namespace goral::driver {

// As a number, it is the exit status of the process that worked on the package.
enum class Result : uint8_t { kPassed, kFailed, kNothingToDo = 3 };

class TargetTable {
 public:
  explicit TargetTable(std::vector<const ssa::Target*> targets) : targets_(std::move(targets)) {}

  void Add(const std::string& package, const ssa::Target& target, Result result);
  void Print() const;

 private:
  std::vector<const ssa::Target*> targets_;
  std::map<std::string, std::map<const ssa::Target*, Result>> rows_;
};

// While it lasts, a terminal shows what is being waited for. Nothing else may print meanwhile.
class Progress {
 public:
  Progress(size_t done, size_t total, const std::string& package, const ssa::Target& target);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();
};

}  // namespace goral::driver

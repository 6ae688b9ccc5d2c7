// Builds, runs and reports the tests of one package on one target.
#pragma once

#include <cstdint>
#include <string>

#include "driver/command/test_flags.h"
#include "driver/load/loader.h"

namespace goral::driver {

struct TestJob {
  const SourceTree& tree;
  const BuildFlags& build;
  const TestFlags& test;
  Site site;
  std::string folder;   // For its temporary files.
  bool can_run = true;  // Off where the target's emulator is missing.
  Loader* anticipated = nullptr;
};

// As a number, it is the exit status of the process that had the job.
enum class TestResult : uint8_t { kPassed, kNotBuilt, kFailed = 3, kNoTests, kNotRun };

// Whether the flags ask for the executable to be kept.
bool SavesExecutable(const TestFlags& test);
std::string TestExecutableName(const SourceTree& tree, const Site& site);
// It takes over a process, which has no other thread. The report goes to standard output.
Expected<TestResult> TestPackage(const TestJob& job);

}  // namespace goral::driver

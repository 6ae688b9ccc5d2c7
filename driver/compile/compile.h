// Carries a program from declared packages to one relocatable object.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "driver/cache/disk_cache.h"
#include "driver/report/package_flags.h"
#include "frontend/types/program.h"
#include "link/formats/writer.h"
#include "middle/ssa/target.h"
#include "support/thread_pool.h"

namespace goral::ipo {
class Profile;
}

namespace goral::ssagen {
class Assembly;
}

namespace goral::driver {

class Reports;

Digest DigestOf(const PackageFlags& flags);

struct CompileOptions {
  const ssa::Target* target = nullptr;
  // The command to link. Without one, the packages in `whole` are compiled and nothing is written.
  const types::Package* main = nullptr;
  // The packages named on the command line. All their functions are compiled, live or not.
  std::vector<const types::Package*> whole;
  std::function<PackageFlags(const types::Package&)> flags;
  // Values of string variables, by symbol: -ldflags=-X, and runtime.buildVersion, runtime.defaultGOROOT,
  // runtime.godebugDefault and runtime.modinfo.
  std::map<std::string, std::string, std::less<>> strings;
  bool verify = false;  // Check the SSA after each pass.
  bool checks_races = false;
  bool describes_data = false;    // A debugger is told of types and variables.
  bool tracks_variables = false;  // It is told of code, and of its variables if it is optimized too.
  std::string dump_ssa;           // The symbol of a function to print after each pass.
  std::string object_path;        // What the target's writer makes.
  link::Options link;
  ssagen::Assembly* assembly = nullptr;   // Null if the target builds none.
  const ipo::Profile* profile = nullptr;  // Of -pgo.
  Reports* reports = nullptr;             // Set if there is any of -m, -d and GOSSAFUNC.
  // Called with the size of the program in memory once the object is complete, while other work is still to
  // do.
  std::function<void(uint64_t)> on_written;

  // Null if results must neither come from the cache nor go there.
  const DiskCache* cache = nullptr;
  // Set if other builds of the command run beside this one, and fill the same cache.
  std::string claims_path;
  Digest key;  // Covers what changes the code of all packages, but for the target's system.
  std::function<Digest(const types::Package&)> source_key;  // Covers its own Go files and embedded files.
};

// Requires that package runtime is declared, and that CheckWhole has passed for the packages outside GOROOT.
// Errors go to the program's diagnostics, and listings to standard error. Returns whether it succeeded.
bool CompileProgram(types::Program& program, const CompileOptions& options, ThreadPool& pool);

}  // namespace goral::driver

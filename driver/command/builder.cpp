#include "driver/command/builder.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "backends/backend.h"
#include "driver/command/build_info.h"
#include "driver/command/environment.h"
#include "driver/load/fatal.h"
#include "driver/load/process.h"
#include "driver/profile/pprof.h"
#include "driver/report/reports.h"
#include "runtime/embedded.h"
#include "support/files.h"
#include "support/text.h"

namespace goral::driver {
namespace {

std::string FindLinker() {
  for (const char* name : {"ld.lld-19", "ld.lld"}) {
    if (std::string path = FindProgram(name); !path.empty()) return path;
  }
  Fatal("cannot find the linker ld.lld in PATH; install it, on Debian with: apt install lld-19");
}

// The linker replaces its output only once that is complete, so a failure leaves no partial file.
void CheckOutput(const std::string& output) {
  if (IsFolder(output)) Fatal("build output \"{}\" already exists and is a directory", output);
  if (std::string folder = ParentPath(output); !folder.empty() && !MakeFolders(folder)) {
    Fatal("cannot make directory {}: {}", folder, std::strerror(errno));
  }
  if (!MayOverwrite(output)) Fatal("build output \"{}\" already exists and is not an object file", output);
}

std::unique_ptr<ipo::Profile> LoadProfile(const std::string& path) {
  if (path.empty()) return nullptr;
  std::string error;
  std::unique_ptr<ipo::Profile> profile = ReadProfile(path, error);
  if (profile == nullptr)
    Fatal("cannot use the profile {}: {}\n\tto build without it, pass -pgo=off", path, error);
  return profile;
}

}  // namespace

bool Builder::Check() { return Check(nullptr); }

bool Builder::Check(LoadedPackage* main) {
  loader_.AddRuntime();
  if (!loader_.Load()) return false;
  if (main) main->package.path = Name("main");
  for (const LoadedPackage* loaded : loader_.packages()) {
    if (flags_.verbose && !loaded->is_trusted) fmt::print(stderr, "{}\n", loaded->site.import_path);
  }
  bool ok = loader_.Check();
  if (ok && main && !main->package.Lookup(Name("main"))) {
    const syntax::File& file = *main->package.files[0];
    loader_.program().diagnostics().Error(file.tree.PosOf(file.package_name),
                                          "function main is undeclared in the main package");
    ok = false;
  }
  loader_.PrintMessages(flags_.error_limit);
  return ok;
}

bool Builder::Generate(const LoadedPackage* main, const std::string& object_path) {
  CompileOptions options{.target = tree_.settings().target,
                         .main = main ? &main->package : nullptr,
                         .verify = GoVariable("GORAL_VERIFY") == "1",
                         .dump_ssa = GoVariable("GORAL_DUMP_SSA"),
                         .object_path = object_path,
                         .module = {.strip = flags_.strip, .reactor = flags_.build_mode == "c-shared"}};
  if (main) options.strings = LinkedStrings(tree_, flags_, loader_, *main);
  std::unique_ptr<ipo::Profile> profile = LoadProfile(ProfilePath(flags_, main));
  options.profile = profile.get();
  Reports reports(loader_.program().diagnostics(), GoVariable("GOSSAFUNC"), options.whole);
  if (reports.wants_page()) options.reports = &reports;
  std::unordered_map<const types::Package*, PackageFlags> package_flags;
  for (const LoadedPackage* loaded : loader_.packages()) {
    if (loaded->is_named && loaded->package.state) options.whole.push_back(&loaded->package);
    for (const CompilerFlags& given : flags_.compiler) {
      bool applies = given.pattern.empty() ? loaded->is_named : tree_.IsNamedBy(given.pattern, loaded->site);
      if (applies) package_flags[&loaded->package] = given.package;
    }
    auto own = package_flags.find(&loaded->package);
    if (own == package_flags.end() || (own->second.notes == 0 && !own->second.note_bounds_checks)) continue;
    options.reports = &reports;
    // A note is wanted on each function, whether the program reaches it or not.
    if (!loaded->is_named && !loaded->is_trusted && loaded->package.state)
      options.whole.push_back(&loaded->package);
  }
  options.flags = [&](const types::Package& package) {
    auto found = package_flags.find(&package);
    return found == package_flags.end() ? PackageFlags() : found->second;
  };
  bool ok = flags_.dry_run || CompileProgram(loader_.program(), options, loader_.pool());
  loader_.PrintMessages(flags_.error_limit);
  return ok && (flags_.dry_run || reports.WritePage(GoVariable("GOSSADIR")));
}

bool Builder::Compile() { return Check(nullptr) && Generate(nullptr, ""); }

bool Builder::Link(LoadedPackage& main, const std::string& output) {
  if (!Check(&main)) return false;
  std::string object = fmt::format("{}/{}.o", WorkFolder(), getpid());
  if (tree_.settings().target->stack_machine) return LinkModule(main, output);
  if (flags_.build_mode != "exe") Fatal("-buildmode={} is supported only on wasip1/wasm", flags_.build_mode);

  Command link{{FindLinker(), "-static", "-e", std::string(backend::kEntrySymbol), "-o", output, object}};
  if (flags_.strip || flags_.strip_debug_info)
    link.arguments.emplace_back(flags_.strip ? "--strip-all" : "--strip-debug");
  if (!flags_.dry_run) CheckOutput(output);
  if (!Generate(&main, object)) return false;
  if (flags_.print_commands || flags_.dry_run) fmt::print(stderr, "{}\n", ShellWords(link.arguments));
  int status = flags_.dry_run ? 0 : Wait(Start(link));
  if (status != 0) fmt::print(stderr, "goral: cannot link {}: {}\n", output, DescribeStatus(status));
  return status == 0;
}

// The module is written beside the output, and takes its place once it is complete.
bool Builder::LinkModule(const LoadedPackage& main, const std::string& output) {
  if (flags_.dry_run) return true;
  CheckOutput(output);
  bool in_place = access(output.c_str(), F_OK) == 0 && !IsFile(output);
  std::string path = in_place ? output : fmt::format("{}.{}.tmp", output, getpid());
  bool ok = Generate(&main, path);
  if (in_place) return ok;
  if (ok && (chmod(path.c_str(), 0755) != 0 || rename(path.c_str(), output.c_str()) != 0)) {
    fmt::print(stderr, "goral: cannot write {}: {}\n", output, std::strerror(errno));
    ok = false;
  }
  unlink(path.c_str());
  return ok;
}

bool MayOverwrite(const std::string& path) {
  std::FILE* file = IsFile(path) ? std::fopen(path.c_str(), "rbe") : nullptr;
  if (!file) return true;
  std::string magic(4, '\0');
  magic.resize(std::fread(magic.data(), 1, magic.size(), file));
  std::fclose(file);
  return magic.empty() || magic == "\177ELF" || magic == std::string_view("\0asm", 4);
}

std::string ExecutableName(const Site& site) {
  if (!site.listed_files.empty()) return site.listed_files[0].substr(0, site.listed_files[0].size() - 3);
  std::string name(BaseName(site.import_path));
  int major = LeadingNumber(std::string_view(name).substr(1));
  bool is_version =
      site.module && major >= 2 && name == fmt::format("v{}", major) && name != site.import_path;
  return is_version ? std::string(BaseName(ParentPath(site.import_path))) : name;
}

std::vector<std::string> Launcher(const ssa::Target& target, const std::string& exec) {
  if (exec.empty() && IsHost(target)) return {};
  std::optional<Arguments> words = SplitQuoted(exec.empty() ? target.emulator : exec);
  if (!words || words->empty())
    Fatal("nothing can run programs for {} here; name a program with -exec", TargetName(target));
  // A word of the emulator's command that names a script in the target's folder stands for its text.
  for (const EmbeddedFile& file : exec.empty() ? EmbeddedFiles() : std::span<const EmbeddedFile>()) {
    for (std::string& word : *words) {
      if (file.path == fmt::format("rules/{}/{}", target.goarch, word)) word = file.text;
    }
  }
  std::string name = std::exchange(words->front(), FindProgram(words->front()));
  if (!words->front().empty()) return *words;
  if (!exec.empty()) Fatal("cannot find {}, which -exec names", name);
  Fatal("cannot find {} in PATH, which runs programs for {}; install it, on Debian with: apt install {}",
        name, TargetName(target), target.stack_machine ? "nodejs" : "qemu-user");
}

}  // namespace goral::driver

// goral env and version.
#include <map>

#include "driver/command/environment.h"
#include "driver/command/json.h"
#include "driver/command/verbs.h"
#include "driver/load/fatal.h"
#include "driver/load/modules.h"
#include "driver/load/process.h"
#include "frontend/types/program.h"
#include "support/text.h"

namespace goral::driver {
namespace {

std::map<std::string, std::string> AllVariables() {
  LoadSettings settings = SettingsFromEnvironment(DefaultTarget());
  const ssa::Target* host = HostTarget();
  std::string mod_file = FindAbove(settings.current_folder, "go.mod");
  std::map<std::string, std::string> variables = {
      {"CGO_ENABLED", "0"},
      {"GOARCH", std::string(settings.target->goarch)},
      {"GOCACHE", GoCache()},
      {"GOENV", GoEnvFile()},
      {"GOEXE", ""},
      {"GOHOSTARCH", std::string(host ? host->goarch : "")},
      {"GOHOSTOS", "linux"},
      {"GOMOD", settings.go111module == "off" ? ""
                : mod_file.empty()            ? "/dev/null"
                                              : mod_file},
      {"GOMODCACHE", settings.module_cache},
      {"GOOS", std::string(settings.target->goos)},
      {"GOPATH", Join(settings.gopath, ":")},
      {"GOPROXY", settings.proxies},
      {"GOROOT", settings.goroot},
      {"GOVERSION", GoVersion(settings.goroot)},
      {"GOWORK", settings.gowork.empty() ? FindAbove(settings.current_folder, "go.work") : settings.gowork},
  };
  for (const char* name : {"GO111MODULE", "GOBIN", "GOFLAGS", "GOTMPDIR"}) variables[name] = GoVariable(name);
  if (!settings.target->levels.empty())
    variables[std::string(settings.target->level_variable)] = settings.target->level;
  return variables;
}

}  // namespace

int EnvVerb(const Arguments& arguments) {
  Flags flags("env");
  bool as_json = false;
  flags.Bool("json", as_json);
  for (const char* name : {"w", "u"}) {
    flags.Add(name, false, [=](const std::string&) {
      Fatal("use 'go env -{}'; Goral reads the file that it writes", name);
    });
  }
  Arguments names = flags.Parse(arguments);
  std::map<std::string, std::string> variables = AllVariables();
  bool shows_all = names.empty();
  if (shows_all) {
    for (const auto& variable : variables) names.push_back(variable.first);
  }
  JsonObject object;
  for (const std::string& name : names) {
    const std::string& value = variables.try_emplace(name, GoVariable(name)).first->second;
    object.String(name, value);
    if (!as_json) fmt::print("{}\n", shows_all ? name + "=" + ShellWords({value}) : value);
  }
  if (as_json) fmt::print("{}\n", object.Indented());
  return 0;
}

int VersionVerb(const Arguments& arguments) {
  if (!arguments.empty()) UsageError("version", "it takes no arguments");
  const ssa::Target* host = HostTarget();
  fmt::print("goral version {} go1.{} {}\n", GORAL_VERSION, types::kLanguageVersion,
             host ? TargetName(*host) : "linux");
  return 0;
}

}  // namespace goral::driver

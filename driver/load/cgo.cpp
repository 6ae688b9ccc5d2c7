#include "driver/load/cgo.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "driver/load/tools.h"
#include "support/check.h"
#include "support/codec.h"
#include "support/text.h"

namespace goral::driver {
namespace {

// Those of the package's own folder.
std::vector<const GoFile*> InputsOf(const Contents& contents) {
  std::vector<const GoFile*> inputs;
  for (const GoFile& file : contents.files) {
    if (file.imports_c) inputs.push_back(&file);
  }
  for (const std::vector<GoFile>* list : {&contents.c_sources, &contents.headers}) {
    for (const GoFile& file : *list) inputs.push_back(&file);
  }
  return inputs;
}

// The tools read from the disk, so they get an overlay for what is not there as Goral has it.
std::string WriteOverlay(const Site& site, const Contents& contents, const std::string& folder) {
  nlohmann::json replacements = nlohmann::json::object();
  for (const GoFile* file : InputsOf(contents)) {
    std::string_view name = BaseName(file->path);
    std::string path = JoinPath(site.folder, name);
    if (ReadFile(path) == file->text) continue;
    WriteFile(JoinPath(folder, name), file->text);
    replacements[path] = JoinPath(folder, name);
  }
  std::string path = folder + "/overlay";
  WriteFile(path, nlohmann::json{{"Replace", replacements}}.dump(-1, ' ', false,
                                                                 nlohmann::json::error_handler_t::replace));
  return path;
}

Expected<std::string> AskGo(const LoadSettings& settings, const Site& site, const Contents& contents,
                            const std::string& folder) {
  Activity activity("compiling the C of", site.import_path);
  MakeFolders(folder);
  std::vector<std::string> words = {"build", "-tags=" + Join(settings.tags, ","),
                                    fmt::format("-p={}", settings.threads),
                                    "-overlay=" + WriteOverlay(site, contents, folder)};
  if (settings.trim_paths) words.emplace_back("-trimpath");
  if (settings.prints_commands) words.emplace_back("-x");
  if (settings.is_c_library) words.emplace_back("-buildmode=c-shared");
  words.insert(words.end(), {"--", site.import_path, site.folder});
  for (const GoFile* file : InputsOf(contents)) words.emplace_back(BaseName(file->path));
  Command command = GORAL_TRY(GoCommand(settings, std::move(words)));
  command.has_input = false;
  command.log = folder + "/log";
  command.environment.insert(
      command.environment.end(),
      {"GORAL_REQUEST=cgo", fmt::format("GORAL_ANSWER={}/answer", folder), "GO111MODULE=off",
       "GOFLAGS= ", "CC=" + settings.c.compiler, "CXX=" + settings.c.cxx_compiler,
       "GOCACHEPROG=", "GOTOOLCHAIN=local", fmt::format("GOOS={}", settings.target->goos),
       fmt::format("GOARCH={}", settings.target->goarch), "PWD=" + settings.current_folder});
  if (settings.cache_folder.empty())
    command.environment.push_back(fmt::format("GOCACHE={}/go", ParentPath(folder)));
  int status = GORAL_TRY(Run(command));
  std::string log = ReadFile(command.log).value_or("");
  std::optional<std::string> answer = status == 0 ? ReadFile(folder + "/answer") : std::nullopt;
  RemoveTree(folder);
  if (!answer) return Failure{log.empty() ? "cgo: " + DescribeStatus(status) : log};
  fmt::print(stderr, "{}", log);
  return *answer;
}

Expected<std::string> FindAnswer(const LoadSettings& settings, const DiskCache* cache, const Site& site,
                                 const Contents& contents) {
  Digest key =
      settings.c.key.With("cgo", site.import_path, site.folder, contents.foreign_key, settings.trim_paths,
                          settings.is_c_library, Join(settings.tags, ","), GoVersion(settings.goroot));
  for (const GoFile* file : InputsOf(contents)) {
    if (file->imports_c) key = key.With(file->path, file->text);
  }
  // Of the processes of one command, the first compiles a package for all.
  std::string folder = JoinPath(GORAL_TRY(settings.context->WorkFolder()), key.Hex());
  int lock = open((folder + ".lock").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  flock(lock, LOCK_EX);
  std::optional<std::string> kept = cache != nullptr ? cache->Get(key) : std::nullopt;
  Expected<std::string> answer = kept ? *kept : AskGo(settings, site, contents, folder);
  if (!kept && answer.ok() && cache != nullptr) cache->Put(key, answer.value());
  close(lock);
  return answer;
}

std::vector<std::string> ReadList(Decoder& in) {
  std::vector<std::string> list(in.Number());
  for (std::string& item : list) item = in.Bytes();
  return list;
}

}  // namespace

std::vector<std::string> ImportsOfCgo(const Site& site) {
  if (site.in_goroot && site.import_path == kCgoRuntime) return {"unsafe"};
  return {std::string(kCgoRuntime), "syscall", "unsafe"};
}

Expected<CompiledC> TranslateC(const LoadSettings& settings, const DiskCache* cache, const Site& site,
                               Contents& contents) {
  if (!settings.c.complaint.empty()) return Failure{settings.c.complaint};
  std::string answer = GORAL_TRY(FindAnswer(settings, cache, site, contents));
  // As with go, they come after the other files, and the first has no original.
  auto rest = std::ranges::stable_partition(contents.files, std::logical_not(), &GoFile::imports_c);
  contents.files.insert(rest.begin(), {.path = "_cgo_gotypes.go"});
  Decoder in(answer);
  for (uint64_t count = in.Number(); count > 0; --count) {
    std::string_view name = in.Bytes();
    auto file = std::ranges::find(contents.files, name.empty() ? "_cgo_gotypes.go" : name,
                                  [](const GoFile& each) { return BaseName(each.path); });
    file->text = in.Bytes();
  }
  CompiledC compiled{ReadList(in), ReadList(in), std::string(in.Bytes())};
  compiled.has_cxx = std::ranges::any_of(contents.c_sources, [](const GoFile& file) {
    return file.path.ends_with(".cc") || file.path.ends_with(".cpp") || file.path.ends_with(".cxx");
  });
  return compiled;
}

}  // namespace goral::driver

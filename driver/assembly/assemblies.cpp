#include "driver/assembly/assemblies.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "driver/assembly/go_header.h"
#include "driver/assembly/library_imports.h"
#include "driver/assembly/object.h"
#include "driver/load/tools.h"
#include "support/check.h"
#include "support/text.h"

namespace goral::driver {
namespace {

// Macros cannot join words, so a file can define only what the package spells out somewhere, unless flags
// bring in more.
bool Mentions(const Contents& contents, const std::vector<std::string>& flags, std::string_view word) {
  if (!flags.empty()) return true;
  auto has_word = [&](std::string_view text) {
    return memmem(text.data(), text.size(), word.data(), word.size()) != nullptr;
  };
  return std::ranges::any_of(contents.assembly, has_word, &GoFile::text) ||
         std::ranges::any_of(contents.headers, has_word, &GoFile::text) || has_word(contents.included_text);
}

std::string_view LastWordOf(Name symbol) {
  std::string_view text = symbol.text();
  text.remove_suffix(ssa::kAssemblySuffix.size());
  return text.substr(text.rfind('.') + 1);
}

// Such as GOAMD64_v3, or GOARM64_LSE for an option.
std::vector<std::string> LevelMacros(const ssa::Target& target, bool levels_accumulate) {
  std::vector<std::string> macros;
  for (size_t index = 0; index < target.levels.size(); ++index) {
    const ssa::Level& level = target.levels[index];
    std::string name(level.name);
    if ((target.level_mask >> index & 1) == 0 || name.find('.') != std::string::npos) continue;
    if (level.is_option)
      std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
    if (level.is_option || levels_accumulate || target.level.starts_with(name))
      macros.push_back(fmt::format("{}_{}", target.level_variable, name));
  }
  return macros;
}

// The folders of -I count from the package's, in which go runs the assembler.
std::vector<std::string> WithFoldersFrom(const std::string& base, std::vector<std::string> options) {
  for (bool is_folder = false; std::string & option : options) {
    std::string_view rest = option;
    if (is_folder)
      option = JoinPath(base, option);
    else if (CutPrefix(rest, "-I=") || CutPrefix(rest, "--I="))
      option = "-I=" + JoinPath(base, rest);
    is_folder = option == "-I" || option == "--I";
  }
  return options;
}

std::string Replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = 0; (at = text.find(from)) != std::string_view::npos; text.remove_prefix(at + from.size()))
    result.append(text.substr(0, at)).append(to);
  return result.append(text);
}

}  // namespace

Assemblies::Assemblies(const LoadSettings& settings, Loader& loader, const DiskCache& cache, bool has_c)
    : settings_(settings), loader_(loader), cache_(cache), has_c_(has_c) {
  argument_offset = settings.foreign.argument_offset;
  has_goroutine_slot = settings.foreign.has_goroutine_slot;
  links_objects = has_c;
}

void Assemblies::Add(const LoadedPackage& loaded, std::vector<std::string> flags) {
  links_objects |= !loaded.contents.objects.empty();
  if (loaded.contents.assembly.empty()) return;
  Part& part = *(by_package_[&loaded.package] = &parts_.emplace_back());
  part.loaded = &loaded;
  part.flags = std::move(flags);
}

void Assemblies::AssembleNamed() {
  loader_.pool().ForEach(parts_.size(), [&](size_t index) {
    Part& part = parts_[index];
    if (part.loaded->is_named && !part.loaded->site.in_goroot)
      std::call_once(part.assembled, [&] { Assemble(part); });
  });
}

const ssagen::Assembled* Assemblies::Find(Part& part, Name symbol) {
  bool is_private = symbol.text().find('<') != std::string_view::npos;
  if (!part.is_assembled && !is_private && !Mentions(part.loaded->contents, part.flags, LastWordOf(symbol)))
    return nullptr;
  std::call_once(part.assembled, [&] { Assemble(part); });
  part.is_assembled = true;
  auto found = part.symbols.find(symbol);
  return found != part.symbols.end() ? &found->second : nullptr;
}

const ssagen::Assembled* Assemblies::Find(const types::Package& package, Name symbol) {
  auto found = by_package_.find(&package);
  return found != by_package_.end() ? Find(*found->second, symbol) : nullptr;
}

const ssagen::Assembled* Assemblies::FindAnywhere(Name symbol) {
  // The library's packages define no symbols of others, but some that belong to none.
  bool has_home = !ssa::PrefixOfSymbol(symbol.text().substr(0, symbol.text().rfind('.'))).empty();
  for (Part& part : parts_) {
    if (has_home && part.loaded->site.in_goroot) continue;
    if (const ssagen::Assembled* found = Find(part, symbol)) return found;
  }
  return nullptr;
}

std::vector<std::string> Assemblies::Options(const Part& part) const {
  const ssa::Target& target = *settings_.target;
  std::vector<std::string> options = {fmt::format("-p={}", part.loaded->package.path.text()),
                                      fmt::format("-D=GOOS_{}", target.goos),
                                      fmt::format("-D=GOARCH_{}", target.goarch)};
  for (const std::string& macro : LevelMacros(target, settings_.foreign.levels_accumulate))
    options.push_back("-D=" + macro);
  if (settings_.is_position_independent && !settings_.foreign.pie_option.empty()) {
    options.push_back(settings_.foreign.pie_option);
  } else if (settings_.is_c_library) {
    options.emplace_back("-shared");
  }
  options.insert(options.end(), part.flags.begin(), part.flags.end());
  return options;
}

void Assemblies::Assemble(Part& part) {
  const LoadedPackage& loaded = *part.loaded;
  const Contents& contents = loaded.contents;
  Activity activity("assembling", loaded.site.import_path);
  std::string header =
      Mentions(contents, part.flags, "go_asm.h") ? GoHeader(loaded.package, loader_.program().sizes()) : "";
  Digest key = contents.foreign_key.With("assembly", header, Join(Options(part), "\n"),
                                         settings_.target->level, GoVersion(settings_.goroot));
  std::vector<std::optional<std::string>> objects;
  objects.reserve(contents.assembly.size());
  for (const GoFile& file : contents.assembly) objects.push_back(cache_.Get(key.With(BaseName(file.path))));
  if (std::ranges::any_of(objects, std::logical_not())) {
    if (Expected<void> ran = Run(part, header, objects); !ran.ok()) {
      loader_.program().diagnostics().Error(Pos::kNone, "# {}\n{}", loaded.site.import_path,
                                            ran.failure().message);
      return;
    }
    for (size_t index = 0; index < objects.size(); ++index)
      cache_.Put(key.With(BaseName(contents.assembly[index].path)), *objects[index]);
  }
  std::string folder = ParentPath(contents.assembly[0].path);
  auto shown_path = [&](std::string_view name) {
    return Name(loader_.ShownPath(loaded, JoinPath(folder, name)));
  };
  std::unordered_map<Name, Name> imports = LibraryImports(loaded.package, *settings_.target);
  for (const std::optional<std::string>& object : objects) {
    for (ssagen::Assembled& made : ReadObject(*object, {*settings_.target, settings_.foreign, has_c_,
                                                        settings_.is_position_independent, shown_path})) {
      for (ssa::Reloc& reloc : made.symbol.relocs) {
        if (auto found = imports.find(reloc.target); found != imports.end()) reloc.target = found->second;
      }
      Name name = made.symbol.name;
      bool is_code = made.symbol.frame != nullptr;
      if (!part.symbols.try_emplace(name, std::move(made)).second && is_code) {
        loader_.program().diagnostics().Error(Pos::kNone, "# {}\nits assembly defines {} twice",
                                              loaded.site.import_path, LastWordOf(name));
      }
    }
  }
}

// The files go to a folder of their own, since some are on no disk. The assembler runs there, since it looks
// for a header in the current folder first. Each is assembled by itself, and all at once.
Expected<void> Assemblies::Run(const Part& part, const std::string& go_header,
                               std::vector<std::optional<std::string>>& objects) {
  const LoadedPackage& loaded = *part.loaded;
  const ssa::Target& target = *settings_.target;
  std::string folder = GORAL_TRY(settings_.context->NewWorkPath("asm"));
  MakeFolders(folder);
  WriteFile(folder + "/go_asm.h", go_header);
  for (const GoFile& file : loaded.contents.headers)
    WriteFile(JoinPath(folder, BaseName(file.path)), file.text);
  Command common{.arguments = WithFoldersFrom(loaded.site.folder, Options(part)),
                 .folder = folder,
                 .has_input = false,
                 .environment = {"GORAL_REQUEST=symbols", fmt::format("GOOS={}", target.goos),
                                 fmt::format("GOARCH={}", target.goarch), "GOEXPERIMENT=", "GOFIPS140=off",
                                 "GOGC=1000", "GOMAXPROCS=1", "PWD=" + folder}};
  if (!target.levels.empty())
    common.environment.push_back(fmt::format("{}={}", target.level_variable, target.level));
  std::string tool = GORAL_TRY(FindTool(settings_, "asm"));
  common.arguments.insert(common.arguments.begin(), {tool, "-I=" + loaded.site.folder,
                                                     fmt::format("-I={}/src/runtime", settings_.goroot)});
  // The assembler takes the instruction from a file that comes before the package's.
  std::string first = folder + "/_restore";
  const std::string& instruction = settings_.foreign.restoring_instruction;
  if (!instruction.empty())
    WriteFile(first, fmt::format("TEXT restoreForGoral<>(SB), 4, $0\n\t{}\n", instruction));
  std::vector<std::pair<std::string, pid_t>> runs;
  for (const GoFile& file : loaded.contents.assembly) {
    std::string path = JoinPath(folder, BaseName(file.path));
    WriteFile(path, file.text);
    Command command = common;
    command.arguments.push_back(fmt::format("-o={}.o", path));
    if (!instruction.empty()) command.arguments.push_back(first);
    command.arguments.push_back(path);
    command.log = path + ".log";
    if (settings_.prints_commands) fmt::print(stderr, "{}\n", ShellWords(command.arguments));
    runs.emplace_back(path, GORAL_TRY(Start(command)));
  }
  std::string log;
  bool ok = true;
  for (size_t index = 0; const auto& [path, process] : runs) {
    int status = Wait(process);
    std::string said = ReadFile(path + ".log").value_or("");
    log += status != 0 && said.empty() ? fmt::format("asm: {}\n", DescribeStatus(status)) : said;
    std::string object = ReadFile(path + ".o").value_or("");
    objects[index++] = object.erase(0, object.find("\n!\n") + 3);  // gc's header.
    ok &= status == 0;
  }
  RemoveTree(folder);
  std::string shown = loaded.site.folder == settings_.current_folder ? "." : loaded.site.folder;
  log = std::string(Trim(Replaced(log, folder, shown)));
  if (!ok) return Failure{log};
  if (!log.empty()) fmt::print(stderr, "# {}\n{}\n", loaded.site.import_path, log);
  return {};
}

}  // namespace goral::driver

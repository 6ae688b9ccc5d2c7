#include "driver/command/c_link.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <ranges>
#include <set>

#include "driver/command/environment.h"
#include "support/text.h"

namespace goral::driver {
namespace {

Expected<Arguments> CommandWords(const std::string& command, std::string_view role) {
  std::optional<Arguments> words = SplitQuoted(command);
  if (!words || words->empty()) return Error("cannot read the command of the {}: {}", role, command);
  std::string program = FindProgram(words->front());
  if (program.empty()) return Error("cannot find the {} {}", role, words->front());
  words->front() = program;
  return *words;
}

// The compilers look for their linker in a folder, under one name.
Expected<std::string> FolderWith(Context& context, const std::string& lld) {
  std::string folder = GORAL_TRY(context.NewWorkPath("linker"));
  if (!MakeFolders(folder) || symlink(lld.c_str(), (folder + "/ld.lld").c_str()) != 0)
    return Error("cannot make a link in {}: {}", folder, std::strerror(errno));
  return folder;
}

Arguments ModeFlags(link::BuildMode mode, bool is_static) {
  // The runtime's threads never end, so a library cannot be unloaded.
  if (mode == link::BuildMode::kLibrary) return {"-shared", "-Wl,-z,nodelete", "-Wl,-Bsymbolic"};
  if (is_static) return {mode == link::BuildMode::kExecutable ? "-no-pie" : "-static-pie"};
  // What the program loads later may call its exports.
  return {mode == link::BuildMode::kExecutable ? "-no-pie" : "-pie", "-rdynamic"};
}

// The Go object must come before the start-up code, since its DWARF holds only if it is the first.
Arguments MinGwFlags(const link::Options& options) {
  return {"-nostartfiles", options.has_console ? "-mconsole" : "-mwindows",
          "-Wl,--no-insert-timestamp,--stack=0x200000"};
}

// Those of the packages, and then the user's.
Arguments GivenFlags(const Loader& loader, const LinkerFlags& own) {
  Arguments flags;
  for (const LoadedPackage* loaded : loader.packages() | std::views::reverse)
    flags.insert(flags.end(), loaded->c.link_flags.begin(), loaded->c.link_flags.end());
  flags.insert(flags.end(), own.external_flags.begin(), own.external_flags.end());
  return flags;
}

// With -flto, gcc makes objects without machine code, which only its own linker can finish.
bool NeedsLinkerOfGcc(const LoadedPackage* loaded) {
  return std::ranges::any_of(loaded->c.objects, [](const std::string& object) {
    return object.find("__gnu_lto_slim") != std::string::npos;
  });
}

}  // namespace

std::vector<std::string> LinkedFiles(const LoadSettings& settings, const Loader& loader,
                                     const LinkerFlags& flags) {
  if (!loader.HasC()) return {};
  Arguments words;
  for (const std::string& flag : GivenFlags(loader, flags)) {
    for (std::string_view word : Split(flag, flag.starts_with("-Wl,") ? "," : "\n")) {
      if (words.empty() || (words.back() != "-L" && words.back() != "-l")) words.emplace_back();
      words.back() += word;
    }
  }
  std::string usual =
      fmt::format("{1}:/usr/local/lib:/usr/local/lib/{0}:/usr/lib:/usr/lib64:/usr/lib/{0}:/usr/{0}/lib",
                  settings.foreign.c_triple, GoVariable("LIBRARY_PATH"));
  std::vector<std::string_view> folders = Split(usual, ":");
  std::set<std::string> names;
  std::set<std::string> paths;
  for (std::string_view word : words) {
    if (CutPrefix(word, "-L")) {
      folders.push_back(word);
    } else if (CutPrefix(word, "-l:")) {
      names.emplace(word);
    } else if (CutPrefix(word, "-l")) {
      names.insert({fmt::format("lib{}.a", word), fmt::format("lib{}.so", word)});
    } else if (CutPrefix(word, "--version-script=") || !word.starts_with('-')) {
      paths.emplace(word);
    }
  }
  for (std::string_view folder : folders) {
    for (const std::string& name : names) paths.insert(fmt::format("{}/{}", folder, name));
  }
  return {paths.begin(), paths.end()};
}

Expected<std::vector<std::string>> WriteForeignObjects(Context& context, const Loader& loader) {
  std::vector<std::string> paths;
  std::string folder = GORAL_TRY(context.NewWorkPath("objects"));
  auto write = [&](std::string_view name, std::string_view bytes) -> Expected<void> {
    const std::string& path = paths.emplace_back(fmt::format("{}/{}-{}", folder, paths.size(), name));
    if (!MakeFolders(folder) || !WriteFile(path, bytes))
      return Error("cannot write {}: {}", path, std::strerror(errno));
    return {};
  };
  for (const LoadedPackage* loaded : loader.packages() | std::views::reverse) {
    for (const std::string& bytes : loaded->c.objects) GORAL_TRY(write(loaded->contents.name + ".o", bytes));
    for (const GoFile& file : loaded->contents.objects) GORAL_TRY(write(BaseName(file.path), file.text));
  }
  return paths;
}

Expected<std::vector<std::string>> CLinkCommand(const CLink& link) {
  Arguments command;
  auto add = [&](const Arguments& words) { command.insert(command.end(), words.begin(), words.end()); };
  if (link.options.mode == link::BuildMode::kArchive) {
    add(GORAL_TRY(CommandWords(link.flags.archiver, "archiver")));
    add({"rcsD", link.output});
    add(link.objects);
    return command;
  }
  Arguments flags = GivenFlags(link.loader, link.flags);
  bool has_cxx = std::ranges::any_of(link.loader.packages(),
                                     [](const LoadedPackage* loaded) { return loaded->c.has_cxx; });
  bool is_static =
      std::erase(flags, "-static-pie") + std::erase(flags, "-static") + std::erase(flags, "--static") > 0;
  const std::string& compiler = has_cxx ? link.settings.c.cxx_compiler : link.settings.c.compiler;
  add(GORAL_TRY(CommandWords(link.flags.external_linker.empty() ? compiler : link.flags.external_linker,
                             "C compiler")));
  std::string linker_folder = GORAL_TRY(FolderWith(*link.settings.context, link.lld));
  if (!link.settings.foreign.c_option.empty()) add({link.settings.foreign.c_option});
  if (std::ranges::none_of(link.loader.packages(), NeedsLinkerOfGcc))
    add({"-B" + linker_folder, "-fuse-ld=lld"});
  add({"-o", link.output});
  bool is_mingw = link.settings.target->object_format == "coff";
  if (!is_mingw) add({"-Wl,--build-id=sha1", "-pthread"});
  add(is_mingw ? MinGwFlags(link.options) : ModeFlags(link.options.mode, is_static));
  if (is_static && (is_mingw || link.options.mode == link::BuildMode::kExecutable)) add({"-static"});
  if (link.options.strip_debug_info) add({link.options.strip_symbols ? "-s" : "-Wl,-S"});
  add(link.objects);
  if (is_mingw) add({"-l:crt2.o"});
  add(flags);
  return command;
}

}  // namespace goral::driver

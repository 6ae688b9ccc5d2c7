#include "driver/command/builder.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <ranges>
#include <unordered_map>

#include "driver/assembly/assemblies.h"
#include "driver/command/build_info.h"
#include "driver/command/c_link.h"
#include "driver/command/cache_program.h"
#include "driver/command/environment.h"
#include "driver/command/output.h"
#include "driver/command/progress.h"
#include "driver/load/embed.h"
#include "driver/load/process.h"
#include "driver/profile/pprof.h"
#include "driver/report/reports.h"
#include "frontend/ssagen/names.h"
#include "support/check.h"
#include "support/codec.h"
#include "support/files.h"
#include "support/text.h"

namespace goral::driver {
namespace {

// Empty if the target's writer needs none.
Expected<std::string> FindLinker(const ssa::Target& target) {
  std::string_view name = link::WriterFor(target).LinkerName();
  if (name.empty()) return std::string();
  // The go command links without a PATH, so users may have none.
  const char* search_path = std::getenv("PATH");
  std::string_view folder = search_path == nullptr || *search_path == '\0' ? "/usr/bin/" : "";
  for (std::string_view version : {"-19", ""}) {
    if (std::string path = FindProgram(fmt::format("{}{}{}", folder, name, version)); !path.empty())
      return path;
  }
  return Error("cannot find the linker {} in PATH; install it, on Debian with: apt install lld-19", name);
}

ssa::Target TargetFor(const LoadSettings& settings) {
  ssa::Target target = *settings.target;
  target.position_independent |=
      link::WriterFor(target).NeedsIndependentCode(target, settings.is_position_independent);
  return target;
}

link::Options LinkOptions(const BuildFlags& flags, const LinkerFlags& linker) {
  link::Options options{.strip_symbols = linker.strip.value_or(false),
                        .strip_debug_info = linker.StripsDebugInfo(),
                        .go_build_id = linker.build_id,
                        .has_console = linker.header != "windowsgui"};
  if (flags.build_mode == "pie") options.mode = link::BuildMode::kPositionIndependent;
  if (flags.build_mode == "c-shared") options.mode = link::BuildMode::kLibrary;
  if (flags.build_mode == "c-archive") {
    options.mode = link::BuildMode::kArchive;
    options.strip_debug_info = true;  // Its offsets hold only if it comes first.
  }
  return options;
}

bool WantsNotes(const PackageFlags& flags) { return flags.notes > 0 || flags.note_bounds_checks; }

// Whether the user asks to see the compiler at work, so that no result may come from the cache.
bool IsWatched(const BuildFlags& flags) {
  return flags.dry_run || !GoVariable("GORAL_DUMP_SSA").empty() || !GoVariable("GOSSAFUNC").empty() ||
         std::ranges::any_of(flags.compiler, [](const CompilerFlags& given) {
           return given.package.print_assembly || WantsNotes(given.package);
         });
}

DiskCache OwnCache(const BuildFlags& flags) {
  return {IsWatched(flags) ? "" : CacheFolder(), !flags.rebuild_all};
}

// Where the go command would link a main package, if only to drop the result, it needs a function main.
bool LinksEveryCommand(const SourceTree& tree) {
  return tree.settings().verb == "build" || tree.settings().verb == "install";
}

// The import path and the name in an argument of -X.
std::pair<Name, Name> SplitVariable(std::string_view variable) {
  size_t dot = variable.rfind('.');
  return {Name(variable.substr(0, dot)), Name(variable.substr(dot + 1))};
}

// The others run beside the fuzz target or on the runtime's behalf, so their counts would only be noise.
bool GuidesFuzzing(const Site& site) {
  constexpr std::string_view kNoisy[] = {"context", "internal", "reflect", "runtime",
                                         "sync",    "syscall",  "testing", "time"};
  bool is_noisy =
      std::ranges::any_of(kNoisy, [&](std::string_view root) { return IsWithin(site.import_path, root); });
  return !site.in_goroot || !is_noisy || site.import_path == "internal/strconv";
}

Expected<std::unique_ptr<ipo::Profile>> LoadProfile(const std::string& path) {
  if (path.empty()) return {nullptr};
  std::string error;
  std::unique_ptr<ipo::Profile> profile = ReadProfile(path, error);
  if (profile == nullptr)
    return Error("cannot use the profile {}: {}\n\tto build without it, pass -pgo=off", path, error);
  return profile;
}

// The bytes are those of a header, if there are exports, and of the library. The header goes beside it.
Expected<void> WriteLibrary(const std::string& path, const std::string& both) {
  Decoder in(both);
  std::string_view header = in.Bytes();
  GORAL_TRY(WriteOutput(path, std::string(in.Bytes())));
  if (header.empty() || !IsFile(path)) return {};
  size_t extension = BaseName(path).rfind('.');
  std::string stem = extension == std::string_view::npos
                         ? path
                         : path.substr(0, path.size() - BaseName(path).size() + extension);
  if (!WriteFile(stem + ".h", header)) return Error("cannot write {}.h: {}", stem, std::strerror(errno));
  return {};
}

}  // namespace

Expected<Builder*> Builder::Make(const SourceTree& tree, const BuildFlags& flags, Loader* anticipated) {
  auto cache_program = GORAL_TRY(OpenCacheProgram(tree.context(), GoVariable("GOCACHEPROG")));
  return new Builder(tree, flags, std::move(cache_program), anticipated);
}

Loader* Builder::Anticipate(const SourceTree& tree, const BuildFlags& flags, std::span<const Site> sites,
                            bool with_tests) {
  // Which packages get counters depends on those that are named.
  if (!tree.settings().cover_mode.empty()) return nullptr;
  static constexpr std::string_view kAdded[] = {"runtime", "testing/internal/testdeps"};
  DiskCache cache = OwnCache(flags);
  auto* loader = new Loader(tree, flags.threads, &cache, &cache);
  return loader->Anticipate(sites, with_tests, std::span(kAdded).first(with_tests ? 2 : 1)) ? loader
                                                                                            : nullptr;
}

Builder::Builder(const SourceTree& tree, const BuildFlags& flags, std::unique_ptr<SharedCache> cache_program,
                 Loader* anticipated)
    : tree_(tree),
      flags_(flags),
      target_(TargetFor(tree.settings())),
      own_cache_(OwnCache(flags)),
      cache_program_(std::move(cache_program)),
      cache_(own_cache_.SharedThrough(cache_program_.get())),
      loader_(anticipated != nullptr ? *anticipated : *new Loader(tree, flags.threads, &cache_, &own_cache_)),
      messages_(flags.json) {
  if (anticipated != nullptr) loader_.Resume(flags.threads, &cache_, &own_cache_);
}

void Builder::AddRuntime() {
  loader_.AddUnnamed("runtime");
  if (tree_.settings().is_c_library || linker_.link_mode == "external") loader_.AddUnnamed(kCgoRuntime);
}

// The package that stands for the whole build.
std::string Builder::Subject() const {
  for (const LoadedPackage* loaded : loader_.packages() | std::views::reverse) {
    if (loaded->is_named) return loaded->site.import_path;
  }
  return std::string(kFileListPath);
}

void Builder::PrintMessages() { messages_.Print(loader_.TakeMessages(flags_.error_limit), Subject()); }

Expected<void> Builder::Finish(Expected<void> result) {
  if (!result.ok() && result.failure().message.empty() && !has_go_refused_ && !has_withheld_errors_)
    messages_.Fail(Subject());
  link_process_.reset();
  if (cache_program_ != nullptr) cache_program_->Close();
  return result;
}

Failure Builder::RefuseToLoad() {
  has_failed_to_load_ = true;
  has_go_refused_ = loader_.GoRefuses();
  if (!has_go_refused_) messages_.Print(loader_.program().diagnostics().Take(), Subject());
  return Finish(Reported()).failure();
}

Expected<void> Builder::Check() { return Finish(Check(nullptr)); }

Expected<void> Builder::Check(LoadedPackage* main) {
  AddRuntime();
  if (!loader_.Load()) return RefuseToLoad();
  if (main) main->package.path = Name("main");
  for (const LoadedPackage* loaded : loader_.packages()) {
    if (flags_.verbose && !loaded->is_trusted) fmt::print(stderr, "{}\n", loaded->site.import_path);
  }
  bool ok = false;
  {
    BuildProgress progress(Subject());
    ok = loader_.Check();
  }
  if (loader_.lacks_embedded_files()) return RefuseToLoad();
  has_withheld_errors_ = !ok && withholds_errors_;
  if (has_withheld_errors_) return Reported();
  for (const LoadedPackage* loaded : loader_.packages()) {
    if (ok && (loaded == main || (loaded->is_named && !loaded->is_given && LinksEveryCommand(tree_))))
      CheckMain(*loaded);
  }
  if (ok) CheckStrings();
  PrintMessages();
  if (!ok || loader_.program().diagnostics().has_errors()) return Reported();
  return {};
}

void Builder::CheckMain(const LoadedPackage& loaded) {
  if (loaded.contents.name != "main" || loaded.package.files.empty() || loaded.package.Lookup(Name("main")))
    return;
  const syntax::File& file = *loaded.package.files[0];
  loader_.program().diagnostics().Error(file.tree.PosOf(file.package_name),
                                        "function main is undeclared in the main package");
}

void Builder::CheckStrings() {
  for (const auto& [variable, value] : linker_.strings) {
    auto [path, name] = SplitVariable(variable);
    const types::Package* package = loader_.program().FindPackage(path);
    const types::Object* object = package ? package->Lookup(name) : nullptr;
    if (object && object->AsVar() && object->type != types::Basic(types::Kind::kString)) {
      loader_.program().diagnostics().Error(object->pos,
                                            "{}: cannot set with -X: not a var of type string ({})", variable,
                                            types::TypeString(object->type, package));
    }
  }
}

// What is made for a test goes by the package under test.
bool Builder::Fits(const std::string& pattern, const LoadedPackage& loaded) const {
  if (pattern.empty()) return loaded.is_named || flags_.named.contains(loaded.site.import_path);
  if (!loaded.is_given || flags_.named.contains(loaded.site.import_path))
    return tree_.IsNamedBy(pattern, loaded.site);
  Site tested = loaded.site;
  tested.import_path.resize(tested.import_path.size() - std::size("test"));
  return tree_.IsNamedBy(pattern, tested);
}

CompilerFlags Builder::CompilerFlagsOf(const LoadedPackage& loaded) const {
  for (const CompilerFlags& given : flags_.compiler | std::views::reverse) {
    if (Fits(given.pattern, loaded)) return given;
  }
  return {};
}

PackageFlags Builder::FlagsOf(const LoadedPackage& loaded) const {
  CompilerFlags given = CompilerFlagsOf(loaded);
  PackageFlags flags = given.package;
  // They take time, and most of a program is code that its author does not edit.
  const Module* module = loaded.site.module;
  bool is_own = !loaded.site.in_goroot && (module == nullptr || module->IsLocal());
  flags.lists_locations = given.lists_locations.value_or(is_own);
  flags.counts_edges = flags_.fuzzes && (loaded.is_named || GuidesFuzzing(loaded.site));
  return flags;
}

Arguments Builder::AssemblerFlagsOf(const LoadedPackage& loaded) const {
  for (const AssemblerFlags& given : flags_.assembler | std::views::reverse) {
    if (Fits(given.pattern, loaded)) return given.words;
  }
  return {};
}

// Needs only a survey of the packages.
Expected<CompileOptions> Builder::OptionsFor(const LoadedPackage* main) const {
  const ssa::Target& target = target_;
  bool verify = GoVariable("GORAL_VERIFY") == "1";
  CompileOptions options{.target = &target,
                         .main = main ? &main->package : nullptr,
                         .verify = verify,
                         .checks_races = tree_.settings().checks_races,
                         .describes_data = tree_.settings().describes_data,
                         .dump_ssa = GoVariable("GORAL_DUMP_SSA"),
                         .link = LinkOptions(flags_, linker_),
                         .cache = cache_.enabled() ? &cache_ : nullptr,
                         .key = CodeKindOf(tree_).With(verify)};
  options.tracks_variables = !target.has_host && !options.link.strip_debug_info;
  options.key = options.key.With(options.checks_races, options.describes_data, options.tracks_variables);
  // The code keeps its variables even so, and thereby shares the cache with builds that describe them.
  if (flags_.is_fleeting && !options.describes_data) {
    options.link.strip_symbols = linker_.strip.value_or(true);
    options.link.strip_debug_info = linker_.strip_debug_info.value_or(true);
  }
  options.link.debug_section_type = tree_.settings().foreign.debug_section_type;
  options.link.foreign_relocations = tree_.settings().foreign.relocations;
  options.link.has_c = loader_.HasC();
  options.link.has_objects = std::ranges::any_of(
      loader_.packages(), [](const LoadedPackage* loaded) { return !loaded->contents.objects.empty(); });
  if (main) options.strings = GORAL_TRY(LinkedStrings(tree_, flags_, loader_, *main, checkout_));
  for (const auto& [variable, value] : linker_.strings) {
    auto [path, name] = SplitVariable(variable);
    options.strings[fmt::format("{}.{}", ssagen::SymbolPrefix({.path = path}), name.text())] = value;
  }
  return options;
}

Expected<Receipt> Builder::ReceiptFor(const LoadedPackage* main) const {
  CompileOptions options = GORAL_TRY(OptionsFor(main));
  Digest slot = options.key.With(target_.goos, main != nullptr, LinksEveryCommand(tree_), flags_.is_fleeting);
  Digest inputs = Digest().With(options.link.strip_symbols, options.link.strip_debug_info, flags_.build_mode);
  inputs = inputs.With(linker_.link_mode, linker_.external_linker, Join(linker_.external_flags, "\n"),
                       linker_.archiver, linker_.header);
  if (linker_.build_id) inputs = inputs.With(*linker_.build_id);
  for (const auto& [variable, value] : options.strings) inputs = inputs.With(variable, value);
  if (std::string profile = ProfilePath(flags_, main); !profile.empty())
    inputs = inputs.With(ReadFile(profile).value_or("unreadable"));
  if (!lld_.empty()) inputs = inputs.With(FileIdentity(lld_));
  for (const LoadedPackage* loaded : loader_.packages()) {
    if (loaded->is_named) slot = slot.With(loaded->site.import_path, loaded->site.folder);
    inputs = inputs.With(loaded->key, loaded->site.folder, DigestOf(FlagsOf(*loaded)),
                         Join(AssemblerFlagsOf(*loaded), "\n"));
  }
  return Receipt{own_cache_, slot, inputs};
}

Expected<std::optional<Receipt>> Builder::Survey(const LoadedPackage* main) {
  AddRuntime();
  loader_.Survey();
  bool is_sound = std::ranges::all_of(
      loader_.packages(), [](const LoadedPackage* loaded) { return loaded->contents.error.empty(); });
  is_sound &= !loader_.program().diagnostics().has_errors();
  if (!is_sound || !cache_.enabled()) return {std::nullopt};
  return {GORAL_TRY(ReceiptFor(main))};
}

Expected<void> Builder::Generate(const LoadedPackage* main, CompileOptions options) {
  std::unique_ptr<ipo::Profile> profile = GORAL_TRY(LoadProfile(ProfilePath(flags_, main)));
  options.profile = profile.get();
  if (tree_.context().builds_side_by_side && !flags_.rebuild_all)
    options.claims_path = GORAL_TRY(tree_.context().WorkFolder()) + "/claims";
  if (profile != nullptr) options.key = options.key.With(ReadFile(ProfilePath(flags_, main)).value_or(""));
  Reports reports(loader_.program().diagnostics(), GoVariable("GOSSAFUNC"), options.whole);
  if (reports.wants_page()) options.reports = &reports;
  std::unordered_map<const types::Package*, std::pair<PackageFlags, Digest>> facts;
  Assemblies assemblies(tree_.settings(), loader_, own_cache_, options.link.has_c);
  if (tree_.settings().foreign.has_assembly) options.assembly = &assemblies;
  for (const LoadedPackage* loaded : loader_.packages()) {
    assemblies.Add(*loaded, AssemblerFlagsOf(*loaded));
    bool wants_notes = WantsNotes(FlagsOf(*loaded));
    if (wants_notes) options.reports = &reports;
    // A note is wanted on each function, whether the program reaches it or not.
    if ((loaded->is_named || (wants_notes && !loaded->is_trusted)) && loaded->package.state)
      options.whole.push_back(&loaded->package);
    Digest key = loaded->own_key.With(Join(AssemblerFlagsOf(*loaded), "\n"));
    for (const types::Embed* embed : loaded->embeds) key = key.With(DigestOf(*embed));
    facts[&loaded->package] = {FlagsOf(*loaded), key};
  }
  options.flags = [&](const types::Package& package) {
    auto found = facts.find(&package);
    return found == facts.end() ? PackageFlags() : found->second.first;
  };
  options.source_key = [&](const types::Package& package) { return facts.at(&package).second; };
  bool ok = flags_.dry_run;
  if (!ok) {
    BuildProgress progress(IsWatched(flags_) ? "" : Subject());
    assemblies.AssembleNamed();
    ok = !loader_.program().diagnostics().has_errors() &&
         CompileProgram(loader_.program(), options, loader_.pool());
  }
  PrintMessages();
  cache_.Trim();
  if (!ok || (!flags_.dry_run && !reports.WritePage(GoVariable("GOSSADIR")))) return Reported();
  return {};
}

Expected<void> Builder::Compile() { return Finish(CompileUnfinished()); }

Expected<void> Builder::CompileUnfinished() {
  std::optional<Receipt> last = GORAL_TRY(Survey(nullptr));
  if (last && last->Match(tree_.settings())) return {};
  GORAL_TRY(Check(nullptr));
  GORAL_TRY(Generate(nullptr, GORAL_TRY(OptionsFor(nullptr))));
  GORAL_TRY(ReceiptFor(nullptr)).Store(loader_);
  return {};
}

Expected<Arguments> Builder::LinkerCommand(const CompileOptions& options, const std::string& output) const {
  Arguments objects = GORAL_TRY(WriteForeignObjects(tree_.context(), loader_));
  if (options.link.has_c) {
    if (linker_.link_mode == "internal")
      return Error("-linkmode=internal cannot link {}, which has C", Subject());
    objects.insert(objects.begin(), options.object_path);
    return CLinkCommand({tree_.settings(), loader_, linker_, options.link, lld_, objects, output});
  }
  Arguments command =
      link::WriterFor(*options.target).LinkerArguments(options.link, options.object_path, output);
  command.insert(command.begin(), lld_);
  command.insert(command.end(), objects.begin(), objects.end());
  return command;
}

Expected<void> Builder::PrepareLinker(CompileOptions& options) {
  if (link_folder_.empty()) MakeFolders(link_folder_ = GORAL_TRY(tree_.context().NewWorkPath("link")));
  // An archive keeps the object's name, and a signature the executable's.
  options.object_path = link_folder_ + (lld_.empty() ? "/a.out" : "/go.o");
  Arguments command = lld_.empty() ? Arguments() : GORAL_TRY(LinkerCommand(options, link_folder_ + "/a.out"));
  if (link_process_ && link_process_->arguments() == command) return {};
  link_process_.emplace(command, link_folder_ + "/log");
  if (!command.empty() && !options.link.has_c && !flags_.dry_run) link_process_->StartEarly();
  return {};
}

Expected<std::string> Builder::MakeExecutable(const LoadedPackage& main) {
  CompileOptions options = GORAL_TRY(OptionsFor(&main));
  GORAL_TRY(PrepareLinker(options));
  LinkProcess& linker = *link_process_;
  std::string executable = link_folder_ + "/a.out";
  if (!lld_.empty() && (flags_.print_commands || flags_.dry_run))
    fmt::print(stderr, "{}\n", ShellWords(linker.arguments()));
  // A writer that needs no linker keeps the mode of the file.
  if (lld_.empty() && !flags_.dry_run) close(open(executable.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0777));
  bool is_huge = false;
  options.on_written = [&](uint64_t size) {
    // Only the linker knows whether the target's addresses reach that far, but its complaints would not help.
    is_huge = size >= uint64_t{2040} << 20;
    linker.Go();
  };
  std::string object = options.object_path;
  Expected<void> generated = Generate(&main, std::move(options));
  Activity activity("phase", "link");
  int status = GORAL_TRY(linker.Wait());
  if (!is_huge) fmt::print(stderr, "{}", linker.Messages());
  if (status != 0) {
    std::string why =
        is_huge ? "too much data: its variables take about 2 GiB or more; use make" : DescribeStatus(status);
    messages_.Print(fmt::format("{}: cannot link {}: {}\n", tree_.context().name, Subject(), why), Subject());
  }
  GORAL_TRY(generated);
  if (status != 0) return Reported();
  // Freeing the object's pages takes a while, which need not be at the end.
  if (int file = object != executable && !flags_.keeps_work ? open(object.c_str(), O_RDONLY | O_CLOEXEC) : -1;
      file >= 0) {
    unlink(object.c_str());
    loader_.pool().Submit([file] { close(file); });
  }
  return executable;
}

Expected<std::string> Builder::ReadResult(const LoadedPackage& main, const std::string& path) const {
  std::optional<std::string> bytes = ReadFile(path);
  if (!bytes) return Error("cannot read {}: {}", path, std::strerror(errno));
  if (!tree_.settings().is_c_library) return *std::move(bytes);
  Encoder both;
  both.Bytes(main.c.header);
  both.Bytes(*bytes);
  return both.Take();
}

Expected<void> Builder::Link(LoadedPackage& main, const std::string& output) {
  Expected<void> chosen = ChooseLinker(main);
  return Finish(chosen.ok() ? Deliver(main, output) : chosen);
}

std::optional<Digest> Builder::KnownDigest(const LoadedPackage& main) {
  if (!ChooseLinker(main).ok()) return std::nullopt;
  Expected<std::optional<Receipt>> receipt = Survey(&main);
  if (!receipt.ok() || !receipt.value()) return std::nullopt;
  std::optional<Digest> inputs = receipt.value()->Match(tree_.settings());
  return inputs ? receipt.value()->DigestOfResult(*inputs) : std::nullopt;
}

// Finds the linker with its flags, and the checkout that it is to record.
Expected<void> Builder::ChooseLinker(const LoadedPackage& main) {
  for (const LinkerFlags& given : flags_.linker) {
    if (Fits(given.pattern, main)) linker_ = given;
  }
  if (!CompilerFlagsOf(main).has_debug_info) linker_.strip_debug_info = true;
  const ssa::Target& target = *tree_.settings().target;
  if (!link::WriterFor(target).Supports(target, LinkOptions(flags_, linker_).mode))
    return Error("-buildmode={} not supported on {}", flags_.build_mode, TargetName(target));
  if (!linker_.header.empty() && target.goos != (linker_.header == "windowsgui" ? "windows" : linker_.header))
    return Error("-ldflags=-H={} does not suit {}", linker_.header, TargetName(target));
  const LoadSettings& settings = tree_.settings();
  if (settings.is_c_library && settings.verb != "build")
    return Error("-buildmode={} makes a library, which only the verb build writes", flags_.build_mode);
  if ((settings.is_c_library || linker_.link_mode == "external") && !settings.c.is_enabled) {
    return Error("{} requires cgo, which {}",
                 settings.is_c_library ? "-buildmode=" + flags_.build_mode : "-linkmode=external",
                 settings.foreign.c_triple.empty() ? "Goral does not have for " + TargetName(target)
                                                   : "CGO_ENABLED=1 turns on");
  }
  lld_ = GORAL_TRY(FindLinker(target));
  if (flags_.version_control == "true" || (flags_.version_control == "auto" && !main.is_test_main))
    checkout_ = GORAL_TRY(FindCheckout(tree_, main.site, flags_.version_control == "true"));
  return {};
}

Expected<void> Builder::Deliver(LoadedPackage& main, const std::string& output) {
  bool is_library = tree_.settings().is_c_library;
  std::optional<Receipt> receipt = GORAL_TRY(Survey(&main));
  std::optional<Digest> inputs = receipt ? receipt->Match(tree_.settings()) : std::nullopt;
  if (inputs && !is_library && !flags_.dry_run && receipt->Refresh(*inputs, output)) return {};
  if (inputs && spares_output_ && (digest_ = receipt->DigestOfResult(*inputs))) return {};
  std::optional<std::string> result = inputs ? receipt->Result(*inputs) : std::nullopt;
  if (!result && receipt) {
    // Loading leaves a core idle at times, and unless there are other objects the survey tells lld enough.
    CompileOptions options = GORAL_TRY(OptionsFor(&main));
    if (!options.link.has_c && !options.link.has_objects) GORAL_TRY(PrepareLinker(options));
  }
  if (!result) GORAL_TRY(Check(&main));
  if (!flags_.dry_run) GORAL_TRY(CheckOutput(output));
  std::string made = result ? "" : GORAL_TRY(MakeExecutable(main));
  if (!result && flags_.dry_run) return {};
  if (!result) {
    // An executable that stays where the user put it needs no copy in the cache.
    if (is_library || IsDevice(output) || IsWithin(output, GORAL_TRY(tree_.context().WorkFolder())))
      result = GORAL_TRY(ReadResult(main, made));
    receipt.emplace(GORAL_TRY(ReceiptFor(&main)));
    inputs = receipt->Store(loader_, LinkedFiles(tree_.settings(), loader_, linker_));
    if (result) receipt->StoreResult(*inputs, *result);
  }
  if (spares_output_) receipt->NoteDigestOfResult(*inputs, digest_.emplace(Digest::Of(*result)));
  if (is_library) return WriteLibrary(output, *result);
  Digest identity;
  GORAL_TRY(made.empty()        ? WriteOutput(output, *result, &identity)
            : flags_.keeps_work ? CopyOutput(made, output, &identity)
                                : MoveOutput(made, output, &identity));
  receipt->NoteOutput(*inputs, output, identity);
  return {};
}

Digest CodeKindOf(const SourceTree& tree) {
  ssa::Target target = TargetFor(tree.settings());
  return Digest().With(target.goarch, target.code_variant, target.level, target.position_independent);
}

std::string WithExecutableSuffix(const SourceTree& tree, std::string name) {
  return name.append(link::WriterFor(*tree.settings().target).ExecutableSuffix());
}

std::string ExecutableName(const SourceTree& tree, const Site& site) {
  return WithExecutableSuffix(tree, CommandName(site));
}

std::string CommandName(const Site& site) {
  if (!site.listed_files.empty()) return site.listed_files[0].substr(0, site.listed_files[0].size() - 3);
  std::string name(BaseName(site.import_path));
  int major = name.empty() ? 0 : LeadingNumber(std::string_view(name).substr(1));
  bool is_version =
      site.module && major >= 2 && name == fmt::format("v{}", major) && name != site.import_path;
  return is_version ? std::string(BaseName(ParentPath(site.import_path))) : name;
}

}  // namespace goral::driver

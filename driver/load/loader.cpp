#include "driver/load/loader.h"

#include <algorithm>

#include "driver/load/coverage.h"
#include "driver/load/doubts.h"
#include "driver/load/embed.h"
#include "frontend/syntax/literal.h"
#include "frontend/syntax/views.h"
#include "support/check.h"
#include "support/files.h"
#include "support/limit.h"
#include "support/text.h"

namespace goral::driver {
namespace {

std::string ImportPath(const syntax::File& file, syntax::NodeId spec) {
  return syntax::StringValue(file.tree.LiteralText(syntax::ImportSpec(file.tree, spec).path()));
}

std::string WhyEmpty(const LoadedPackage& loaded) {
  if (!loaded.contents.cgo_files.empty()) {
    return fmt::format(
        "build constraints exclude all Go files in {}: package {} needs cgo (import \"C\" in {}), which "
        "is off; CGO_ENABLED=1 turns it on",
        loaded.site.folder, loaded.site.import_path, loaded.contents.cgo_files[0]);
  }
  if (!loaded.contents.excluded.empty())
    return "build constraints exclude all Go files in " + loaded.site.folder;
  return fmt::format("no {}Go files in {}", loaded.contents.has_tests ? "non-test " : "", loaded.site.folder);
}

bool IsUnsafe(const LoadedPackage& loaded) {
  return loaded.site.in_goroot && loaded.site.import_path == "unsafe";
}

Digest WarmKey() { return Digest::Of("warm"); }
Digest ParsedKey(const LoadedPackage& loaded) { return loaded.own_key.With("parsed"); }

bool IsSeldomEdited(const Site& site) {
  return site.in_goroot || (site.module != nullptr && !site.module->IsLocal());
}

void SetKey(LoadedPackage& loaded, const std::vector<LoadedPackage*>& imports) {
  Digest key = loaded.own_key;
  for (const LoadedPackage* imported : imports) key = key.With(imported->key);
  // A write would copy the page, if it is shared with the process that anticipated the package.
  if (key != loaded.key) loaded.key = key;
}

}  // namespace

Loader::Loader(const SourceTree& tree, int threads, const DiskCache* cache, const DiskCache* own_cache)
    : tree_(tree),
      cache_(cache),
      own_cache_(own_cache),
      is_warm_(own_cache != nullptr && own_cache->Get(WarmKey())),
      program_(sources_, diagnostics_, tree.settings().target->word_size),
      pool_(std::in_place, threads) {}

LoadedPackage& Loader::Find(const Site& site, bool& is_new) {
  std::lock_guard lock(mutex_);
  auto entry = by_path_.try_emplace(site.import_path);
  is_new = entry.second;
  if (is_new) entry.first->second.site = site;
  return entry.first->second;
}

LoadedPackage& Loader::Add(const Site& site) {
  bool is_new = false;
  LoadedPackage& loaded = Find(site, is_new);
  if (loaded.is_anticipated) {
    // It was read as an import of others, which still point to it.
    std::destroy_at(&loaded);
    std::construct_at(&loaded)->site = site;
  } else if (!is_new) {
    return loaded;
  }
  loaded.is_named = true;
  roots_.push_back(&loaded);
  unread_.push_back(&loaded);
  return loaded;
}

LoadedPackage& Loader::Add(const Site& site, Contents contents) {
  LoadedPackage& loaded = Add(site);
  loaded.contents = std::move(contents);
  loaded.is_given = true;
  return loaded;
}

void Loader::AddUnnamed(std::string_view import_path) {
  auto known = by_path_.find(import_path);
  if (known == by_path_.end()) {
    Add(tree_.Find(std::string(import_path), nullptr)).is_named = false;
  } else if (std::exchange(known->second.is_anticipated, false)) {
    roots_.push_back(&known->second);
  }
}

bool Loader::HasC() const {
  return std::ranges::any_of(ordered_, [](const LoadedPackage* loaded) { return loaded->contents.UsesC(); });
}

void Loader::AddC(LoadedPackage& loaded) {
  Expected<CompiledC> compiled = TranslateC(tree_.settings(), own_cache_, loaded.site, loaded.contents);
  if (compiled.ok()) {
    loaded.c = std::move(compiled).value();
    return;
  }
  const std::string& log = compiled.failure().message;
  // Without a compiler all packages say the same, which is then printed once.
  std::string heading = log.starts_with("# ") || !tree_.settings().c.complaint.empty()
                            ? ""
                            : fmt::format("# {}\n", loaded.site.import_path);
  diagnostics_.Error(Pos::kNone, "{}{}", heading, Trim(log));
  loaded.has_bad_c = true;
  for (GoFile& file : loaded.contents.files) {
    if (file.imports_c) file.text = "package " + loaded.contents.name;
  }
}

void Loader::AddCoverage(LoadedPackage& loaded) {
  Contents& contents = loaded.contents;
  if (!contents.error.empty() || contents.files.empty()) return;
  if (contents.name == "main" && (loaded.is_test_main || tree_.settings().verb != "test"))
    contents.files.insert(contents.files.begin(), CoverageWriter(loaded.is_test_main));
  if (!IsCovered(tree_, loaded.site, loaded.is_named)) return;
  if (Expected<void> added = AddCounters(tree_.settings(), loaded.site, contents); !added.ok())
    diagnostics_.Error(Pos::kNone, "# {}\n{}", loaded.site.import_path, added.failure().message);
}

void Loader::Read(LoadedPackage& loaded) {
  const Site& site = loaded.site;
  Activity activity("reading", site.import_path);
  Contents& contents = loaded.contents;
  if (contents.name.empty() && contents.error.empty()) {
    std::optional<SourceIndex> index;
    if (is_warm_ && IsSeldomEdited(site) && tree_.settings().cover_mode.empty())
      index.emplace(*own_cache_, site.folder);
    contents = tree_.Read(site, false, index ? &*index : nullptr);
    if (contents.UsesC() && index) contents = tree_.Read(site, false);
    if (index) index->Store();
  }
  std::ranges::move(contents.tests, std::back_inserter(contents.files));
  loaded.is_doubtful = IsDoubtful(site, contents);
  if (!tree_.settings().cover_mode.empty()) AddCoverage(loaded);
  loaded.package = {
      .path = Name(site.import_path),
      .name = Name(contents.name),
      .folder = Name(site.folder),
      .in_goroot = site.in_goroot,
      .has_assembly = contents.has_assembly,
      .language_version = site.module ? site.module->language_version : types::kLanguageVersion};
  // The folder counts only through the files' names, so with -trimpath other checkouts share the cache.
  Digest key = Digest().With(site.import_path, site.in_goroot, contents.error, contents.has_assembly,
                             loaded.package.language_version);
  for (const GoFile& file : contents.files)
    key = key.With(ShownPath(loaded, file.path),
                   file.unread_digest ? *file.unread_digest : Digest::Of(file.text));
  // Tags also choose among #cgo lines, and those may name the folder.
  if (contents.UsesC()) key = key.With(tree_.settings().c.key, site.folder, Join(tree_.settings().tags, ","));
  loaded.own_key = key.With(contents.foreign_key);
}

LoadedPackage& Loader::SurveyImport(const std::string& path, const LoadedPackage& importer) {
  bool is_new = false;
  LoadedPackage& imported = FindImport(path, importer, is_new);
  if (is_new) pool_->Submit([this, &imported] { Survey(imported); });
  return imported;
}

void Loader::Survey(LoadedPackage& loaded) {
  Read(loaded);
  loaded.is_surveyed = true;
  if (!loaded.contents.error.empty() || IsUnsafe(loaded)) return;
  std::set<std::string> paths;
  for (const GoFile& file : loaded.contents.files)
    paths.insert(file.likely_imports.begin(), file.likely_imports.end());
  for (const std::string& path : paths) loaded.likely_imports.push_back(&SurveyImport(path, loaded));
  std::ranges::sort(loaded.likely_imports, {}, [](const LoadedPackage* imported) -> std::string_view {
    return imported->site.import_path;
  });
}

void Loader::OrderSurveyed(LoadedPackage& loaded, std::set<const LoadedPackage*>& seen) {
  if (!seen.insert(&loaded).second) return;
  const std::vector<LoadedPackage*>& imports = loaded.is_parsed ? loaded.imports : loaded.likely_imports;
  for (LoadedPackage* imported : imports) OrderSurveyed(*imported, seen);
  SetKey(loaded, imports);
  ordered_.push_back(&loaded);
}

void Loader::Survey() {
  Activity activity("phase", "read");
  for (LoadedPackage* loaded : std::exchange(unread_, {})) pool_->Submit([this, loaded] { Survey(*loaded); });
  pool_->Wait();
  ordered_.clear();
  std::set<const LoadedPackage*> seen;
  for (LoadedPackage* root : roots_) OrderSurveyed(*root, seen);
}

// The cache has an entry under this key once the package has passed all checks.
Digest Loader::PassedKey(const LoadedPackage& loaded) const {
  return loaded.key.With("passed", tree_.settings().target->word_size);
}

bool Loader::IsTrusted(const LoadedPackage& loaded) const {
  const Site& site = loaded.site;
  bool is_under_development = tree_.overlay().is_external() && tree_.overlay().Find(site.import_path);
  return (site.in_goroot && !loaded.is_named && !is_under_development) ||
         (cache_ != nullptr && !loaded.is_given && cache_->Get(PassedKey(loaded)));
}

void Loader::Parse(LoadedPackage& loaded) {
  const Contents& contents = loaded.contents;
  loaded.is_trusted = IsTrusted(loaded);
  if (!contents.error.empty() || IsUnsafe(loaded)) return;
  if (contents.files.empty()) return ResolveImports(loaded);
  if (contents.UsesC()) AddC(loaded);
  std::vector<SourceFile*> sources = AddSources(loaded);
  if (std::optional<std::string> kept =
          IsParseKept(loaded) ? own_cache_->Get(ParsedKey(loaded)) : std::nullopt) {
    Activity activity("parsing", loaded.site.import_path);
    loaded.files = DecodeFiles(loaded.encoded_files = std::move(*kept), sources);
    return ResolveImports(loaded);
  }
  loaded.files.resize(sources.size());
  loaded.waiting_for = sources.size();
  for (size_t i = 0; i < sources.size(); ++i) {
    pool_->Submit([this, &loaded, i, source = sources[i]] {
      Activity activity("parsing", loaded.site.import_path);
      loaded.files[i] = ParseFile(*source, diagnostics_,
                                  loaded.is_trusted ? syntax::Bodies::kSkip : syntax::Bodies::kParse);
      if (--loaded.waiting_for > 0) return;
      if (IsParseKept(loaded) && !diagnostics_.has_errors())
        own_cache_->Put(ParsedKey(loaded), EncodeFiles(loaded.files));
      ResolveImports(loaded);
    });
  }
}

bool Loader::IsParseKept(const LoadedPackage& loaded) const {
  return is_warm_ && loaded.is_trusted && !loaded.contents.UsesC();
}

std::string Loader::ShownPath(const LoadedPackage& loaded, const std::string& path) const {
  const Site& site = loaded.site;
  if (!path.starts_with('/')) return path;
  if (!tree_.settings().trim_paths) {
    std::string_view rules;
    for (const auto& [pattern, given] : tree_.settings().path_rewrites) {
      if (pattern.empty() ? loaded.is_named : tree_.IsNamedBy(pattern, site)) rules = given;
    }
    for (std::string_view rule : Split(rules, ";")) {
      if (std::string_view from = CutAt(rule, "=>"); !from.empty() && IsWithin(path, from))
        return JoinPath(rule, PathBelow(path, from));
    }
    return path;
  }
  if (!site.listed_files.empty()) return fmt::format("./{}", BaseName(path));
  if (!site.module) return JoinPath(site.import_path, BaseName(path));
  std::string prefix =
      site.module->is_main() ? site.module->path : site.module->path + "@" + site.module->version;
  return JoinPath(prefix, PathBelow(path, site.module->folder));
}

std::vector<SourceFile*> Loader::AddSources(LoadedPackage& loaded) {
  std::vector<SourceFile*> sources;
  for (GoFile& file : loaded.contents.files) {
    Name path(ShownPath(loaded, file.path));
    auto read = [&file] { return ReadUnchanged(file.path, *file.unread_digest); };
    sources.push_back(file.unread_digest ? sources_.Add(path, file.unread_size, read)
                                         : sources_.Add(path, std::move(file.text)));
    if (sources.back() == nullptr)
      PastLimit(file.path + ": the source of this build is larger than 4 GiB, which is Goral's limit");
  }
  return sources;
}

LoadedPackage& Loader::FindImport(const std::string& path, const LoadedPackage& importer, bool& is_new) {
  {
    // A known path needs no look at the disk, unless a vendor folder could give it another meaning.
    std::lock_guard lock(mutex_);
    auto known = by_path_.find(path);
    bool is_settled = importer.is_test_main || (tree_.modules().enabled() && !importer.site.in_goroot);
    if (known != by_path_.end() && (is_settled || (importer.site.in_goroot && known->second.site.in_goroot)))
      return known->second;
  }
  return Find(tree_.Find(path, &importer.site), is_new);
}

void Loader::ResolveImports(LoadedPackage& loaded) {
  std::map<std::string, std::pair<LoadedPackage*, Pos>> imports;
  for (size_t i = 0; i < loaded.files.size(); ++i) {
    syntax::File& file = *loaded.files[i];
    file.language_version = loaded.contents.files[i].language_version;
    loaded.package.files.push_back(&file);
    std::vector<const types::Package*>& of_file = loaded.imports_by_file.emplace_back();
    for (syntax::NodeId spec : file.has_errors ? std::vector<syntax::NodeId>() : file.imports) {
      auto [entry, is_new] = imports.try_emplace(ImportPath(file, spec), nullptr, file.tree.PosOf(spec));
      LoadedPackage*& imported = entry->second.first;
      if (is_new) {
        loaded.is_doubtful |= !loaded.is_test_main && IsDoubtfulImport(loaded.site, entry->first);
        bool is_unread = false;
        imported = &FindImport(entry->first, loaded, is_unread);
        if ((is_unread || imported->is_surveyed) && !imported->is_parsed.exchange(true)) {
          pool_->Submit([this, imported, is_unread] {
            if (is_unread) Read(*imported);
            Parse(*imported);
          });
        }
      }
      of_file.push_back(IsUnsafe(*imported) ? types::Program::UnsafePackage() : &imported->package);
    }
  }
  // A package that is named may consist of tests alone.
  if (loaded.package.files.empty() && !(loaded.is_named && loaded.contents.has_tests))
    loaded.contents.error = WhyEmpty(loaded);
  std::map<std::string_view, std::pair<LoadedPackage*, Pos>> sorted;
  for (const auto& [path, import] : imports) sorted.emplace(import.first->site.import_path, import);
  for (const auto& [path, import] : sorted) {
    loaded.imports.push_back(import.first);
    loaded.import_places.push_back(import.second);
    if (!IsUnsafe(*import.first)) loaded.package.imports.push_back(&import.first->package);
  }
}

// Visits the imports depth first, and reports what is wrong with each. `done` is false for those on the
// stack.
bool Loader::Order(LoadedPackage& loaded, std::vector<LoadedPackage*>& stack,
                   std::map<LoadedPackage*, bool>& done) {
  if (!done.try_emplace(&loaded, false).second) return true;
  stack.push_back(&loaded);
  bool ok = true;
  for (size_t i = 0; i < loaded.imports.size(); ++i) {
    LoadedPackage& imported = *loaded.imports[i];
    const std::string& path = imported.site.import_path;
    std::string problem = imported.contents.error;
    if (auto state = done.find(&imported); state != done.end() && !state->second) {
      problem = "import cycle not allowed\n\tpackage " + path;
      for (auto at = std::ranges::find(stack, &imported) + 1; at != stack.end(); ++at) {
        problem += "\n\timports " + (*at)->site.import_path;
      }
      problem += "\n\timports " + path;
    } else if (problem.empty() && path == "main") {
      problem = "cannot import \"main\": the path is reserved for the program's own package";
    } else if (!problem.empty() || loaded.is_test_main) {
      // A test's main package may import anything.
    } else if (imported.contents.name == "main" && imported.site.folder != loaded.site.folder) {
      problem = fmt::format("import \"{}\" is a program, not an importable package", path);
    } else if (!tree_.MayImport(loaded.site, imported.site)) {
      problem = fmt::format("use of internal package {} not allowed", path);
    }
    if (!problem.empty()) diagnostics_.Error(loaded.import_places[i], "{}", problem);
    ok &= problem.empty() && Order(imported, stack, done);
  }
  stack.pop_back();
  done[&loaded] = true;
  SetKey(loaded, loaded.imports);
  ordered_.push_back(&loaded);
  return ok;
}

bool Loader::Load() {
  if (!unread_.empty()) Survey();
  Activity activity("phase", "parse");
  std::vector<Digest> keys;
  for (const LoadedPackage* loaded : ordered_) {
    if (!loaded->site.in_goroot && !loaded->is_given) keys.push_back(PassedKey(*loaded));
  }
  if (cache_ != nullptr) cache_->Prefetch(keys);
  for (LoadedPackage* root : roots_) {
    if (!root->is_parsed.exchange(true)) pool_->Submit([this, root] { Parse(*root); });
  }
  pool_->Wait();
  ordered_.clear();
  std::vector<LoadedPackage*> stack;
  std::map<LoadedPackage*, bool> done;
  bool ok = true;
  for (LoadedPackage* root : roots_) {
    if (!root->contents.error.empty())
      diagnostics_.Error(Pos::kNone, "{}: {}", tree_.context().name, root->contents.error);
    ok &= root->contents.error.empty() && Order(*root, stack, done);
  }
  std::vector<std::string> paths;
  paths.reserve(ordered_.size());
  for (const LoadedPackage* loaded : ordered_) paths.push_back(loaded->site.import_path);
  bool has_doubts = std::ranges::any_of(ordered_, &LoadedPackage::is_doubtful);
  if (ok && (has_doubts || HasCollision(paths)) && GoRefuses()) return false;
  return ok;
}

// Users and their tools know the go command's words. It would not say that a package lacks only cgo.
bool Loader::GoRefuses() const {
  for (const auto& [path, loaded] : by_path_) {
    if (loaded.is_anticipated && !loaded.is_parsed) continue;
    if (!loaded.contents.error.empty() && !loaded.contents.cgo_files.empty()) return false;
  }
  std::vector<const Site*> sites;
  sites.reserve(roots_.size());
  for (const LoadedPackage* root : roots_) sites.push_back(&root->site);
  has_go_refused_ = has_go_refused_ || tree_.GoRefuses(sites);
  return has_go_refused_;
}

void Loader::Declare(LoadedPackage& loaded) {
  Activity activity("declaring", loaded.site.import_path);
  if (loaded.has_bad_c || std::ranges::any_of(loaded.package.files, &syntax::File::has_errors)) return;
  if (!IsUnsafe(loaded) && !program_.Declare(loaded.package, loaded.imports_by_file)) return;
  for (types::Object* object : loaded.package.objects) {
    types::Embed* embed = object->AsVar() ? object->AsVar()->embed : nullptr;
    if (!embed) continue;
    loaded.embeds.push_back(embed);
    std::string problem = FindEmbeddedFiles(tree_.settings(), loaded.site.folder, *embed);
    if (!problem.empty()) lacks_embedded_files_ = true;
    if (embed->files.size() > 1 && types::UnderlyingKind(object->type) != types::Kind::kStruct) {
      problem =
          "invalid go:embed: multiple files for type " + types::TypeString(object->type, &loaded.package);
    }
    if (!problem.empty()) diagnostics_.Error(embed->pos, "{}", problem);
  }
  loaded.is_declared = true;
  for (LoadedPackage* importer : std::exchange(loaded.importers, {})) {
    if (--importer->waiting_for == 0) pool_->Submit([this, importer] { Declare(*importer); });
  }
}

// One that has an import which is neither declared nor among them stays undeclared.
void Loader::DeclareAll(std::span<LoadedPackage* const> packages) {
  std::vector<LoadedPackage*> ready;
  for (LoadedPackage* loaded : packages) {
    if (loaded->is_declared) continue;
    loaded->waiting_for = 0;
    for (LoadedPackage* imported : loaded->imports) {
      if (imported->is_declared) continue;
      ++loaded->waiting_for;
      imported->importers.push_back(loaded);
    }
    if (loaded->waiting_for == 0) ready.push_back(loaded);
  }
  for (LoadedPackage* loaded : ready) pool_->Submit([this, loaded] { Declare(*loaded); });
  pool_->Wait();
}

bool Loader::Check() {
  Activity activity("phase", "check");
  std::set<const LoadedPackage*> wanted(ordered_.begin(), ordered_.end());
  for (const auto& [path, loaded] : by_path_) {
    if (loaded.is_declared && !wanted.contains(&loaded)) program_.Forget(loaded.package);
  }
  DeclareAll(ordered_);
  std::vector<const types::Package*> untrusted;
  std::vector<const types::Func*> functions;
  for (const LoadedPackage* loaded : ordered_) {
    if (loaded->is_trusted || !loaded->package.state) continue;
    untrusted.push_back(&loaded->package);
    for (const types::Object* object : loaded->package.objects) {
      if (object->AsFunc()) functions.push_back(object->AsFunc());
    }
  }
  pool_->ForEach(functions.size(), [&](size_t i) { program_.Vet(*functions[i]); });
  pool_->ForEach(untrusted.size(), [&](size_t i) { program_.CheckWhole(*untrusted[i]); });
  if (diagnostics_.has_errors()) return false;
  for (const LoadedPackage* loaded : ordered_) {
    if (cache_ != nullptr && !loaded->is_trusted && !loaded->is_given) cache_->Put(PassedKey(*loaded), "");
  }
  if (own_cache_ != nullptr && !is_warm_) own_cache_->Put(WarmKey(), "");
  return true;
}

std::string Loader::TakeMessages(size_t error_limit) {
  auto heading = [&](Name path) {
    for (const auto& [import_path, loaded] : by_path_) {
      for (const syntax::File* file : loaded.package.files) {
        if (file->tree.source().path() != path) continue;
        std::string text =
            fmt::format("# {}\n", loaded.description.empty() ? import_path : loaded.description);
        for (const std::string& name : loaded.contents.cgo_files) {
          text += fmt::format("{}: warning: {} was left out because it needs cgo, which is off\n",
                              tree_.context().name, name);
        }
        return text;
      }
    }
    return std::string();
  };
  return diagnostics_.Take(error_limit, heading);
}

}  // namespace goral::driver

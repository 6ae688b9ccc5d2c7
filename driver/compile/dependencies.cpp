#include "driver/compile/dependencies.h"

#include <algorithm>
#include <map>
#include <set>

namespace goral::driver {
namespace {

using types::Package;
using PackageSet = std::unordered_set<const Package*>;

void AddWithImports(const Package& package, PackageSet& set) {
  if (!set.insert(&package).second) return;
  for (const Package* imported : package.imports) AddWithImports(*imported, set);
}

class Finder {
 public:
  Finder(ssagen::Context& context, const CompileOptions& options) : context_(context), options_(options) {}

  Dependencies Run(ThreadPool& pool) {
    std::vector<const Package*> packages = context_.program.Packages();
    const Package& runtime = *context_.program.FindPackage(Name("runtime"));
    AddWithImports(runtime, of_runtime_);
    std::vector<std::vector<Link>> links(packages.size());
    pool.ForEach(packages.size(), [&](size_t index) { links[index] = LinksOf(*packages[index]); });
    for (size_t index = 0; index < packages.size(); ++index) FollowLinks(*packages[index], links[index]);
    if (options_.cache == nullptr) return std::move(found_);
    found_.stamps.AddToAll(
        options_.key.With(context_.target.goos, context_.options.has_exports, HomeOf(runtime).key));
    if (options_.profile != nullptr) FollowProfile(packages);
    for (const Package* package : packages) {
      Stamps::Home home = HomeOf(*package);
      home.key = home.key.With(states_[package].guessed);
      found_.stamps.Add(Name(ssagen::SymbolPrefix(*package)), home);
      if (!of_runtime_.contains(package)) AddForeignNames(*package, home.key);
    }
    return std::move(found_);
  }

 private:
  struct State {
    Digest links;
    Digest guessed;  // Covers the packages whose code a profile may bring into this one's.
    std::set<std::string_view> opaque;
    Stamps::Home home;
  };

  // A declaration that another defines.
  struct Link {
    const types::Object& object;
    const types::Object& definer;
    Name symbol;
  };

  std::vector<Link> LinksOf(const Package& package) const {
    std::vector<Link> links;
    for (const types::Object* object : package.objects) {
      if (object->linkname.empty() && (!object->AsFunc() || object->AsFunc()->has_body)) continue;
      if (const types::Object& definer = context_.Definer(*object); &definer != object)
        links.push_back({*object, definer, ssagen::OwnName(definer)});
    }
    return links;
  }

  void FollowLinks(const Package& package, std::span<const Link> all) {
    PackageSet visible;
    for (const auto& [object, definer, symbol] : all) {
      bool is_visible = of_runtime_.contains(definer.package);
      if (!is_visible) {
        AddWithImports(package, visible);
        is_visible = visible.contains(definer.package);
      }
      if (!is_visible && definer.AsFunc()) {
        found_.opaque.insert(symbol);
        states_[definer.package].opaque.insert(symbol.text());
      }
      // An opaque function is as good as a missing one, so packages that bring one change nothing here.
      if (!is_visible && symbol == ssagen::OwnName(object)) continue;
      Digest& links = states_[&package].links;
      links = links.With(object.name.text(), symbol.text(), is_visible ? definer.package->path.text() : "");
    }
  }

  // An indirect call may get the body of a hot callee, whose package the caller's need not import. That body
  // then travels on, to those that import the caller or guess it in turn.
  void FollowProfile(const std::vector<const Package*>& packages) {
    std::map<const Package*, PackageSet> users;
    std::map<std::string_view, const Package*> guessed;
    for (auto [caller, callee] : options_.profile->HotCalls()) {
      const Package* from = context_.HomeOf(caller);
      const Package* to = context_.HomeOf(callee);
      if (from == nullptr || to == nullptr || from == to || of_runtime_.contains(from)) continue;
      users[to].insert(from);
      guessed[to->path.text()] = to;
    }
    for (const Package* package : packages) {
      for (const Package* imported : package->imports) users[imported].insert(package);
    }
    for (const auto& [path, source] : guessed) {
      Digest key = HomeOf(*source).key;
      PackageSet seen = {source};
      for (std::vector work = {source}; !work.empty();) {
        const Package* package = work.back();
        work.pop_back();
        states_[package].guessed = states_[package].guessed.With(key);
        std::ranges::copy_if(users[package], std::back_inserter(work),
                             [&](const Package* user) { return seen.insert(user).second; });
      }
    }
  }

  Stamps::Home HomeOf(const Package& package) {
    State& state = states_[&package];
    if (state.home.height > 0) return state.home;
    Digest key = options_.source_key(package).With(package.path.text(), DigestOf(options_.flags(package)),
                                                   state.links);
    for (std::string_view symbol : state.opaque) key = key.With(symbol);
    int height = 0;
    for (const Package* imported : package.imports) {
      Stamps::Home home = HomeOf(*imported);
      key = key.With(home.key);
      height = std::max(height, home.height);
    }
    return state.home = {key, height + 1, package.objects.size(), package.folder.hash()};
  }

  // The package may define symbols under another's prefix, or under none.
  void AddForeignNames(const Package& package, Digest key) {
    for (const types::Object* object : package.linknamed) {
      if (object->linkname.empty() || &context_.Definer(*object) != object) continue;
      std::string_view name = object->linkname.text();
      if (name.starts_with(ssa::kImportPrefix) || name.starts_with(ssa::kExportPrefix))
        continue;  // Never kept.
      if (std::string_view prefix = ssagen::PrefixOfSymbol(name); prefix.empty()) {
        found_.stamps.AddToAll(key);
      } else {
        found_.stamps.Add(Name(prefix), {key});
      }
    }
  }

  ssagen::Context& context_;
  const CompileOptions& options_;
  PackageSet of_runtime_;
  std::map<const Package*, State> states_;
  Dependencies found_;
};

}  // namespace

std::unordered_set<const Package*> RuntimeAndImports(const types::Program& program) {
  PackageSet packages;
  AddWithImports(*program.FindPackage(Name("runtime")), packages);
  return packages;
}

Dependencies FindDependencies(ssagen::Context& context, const CompileOptions& options, ThreadPool& pool) {
  return Finder(context, options).Run(pool);
}

}  // namespace goral::driver

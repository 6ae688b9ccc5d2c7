// Parses packages and all that they import, and type-checks them, on the thread pool.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "driver/cache/disk_cache.h"
#include "driver/load/cgo.h"
#include "driver/load/parsed_files.h"
#include "driver/load/source_tree.h"
#include "frontend/syntax/file.h"
#include "frontend/types/program.h"
#include "support/thread_pool.h"

namespace goral::driver {

struct LoadedPackage {
  Site site;
  Contents contents;          // The texts move to the source map.
  bool is_named = false;      // On the command line, or made for a test.
  std::string description;    // For messages, if it is not the import path.
  bool is_test_main = false;  // It may import any package.
  // It is GOROOT's or has passed before, so its bodies are parsed and checked only if the program needs them.
  bool is_trusted = false;
  Digest own_key;  // Covers its files.
  Digest key;      // Covers those of its imports too.
  std::vector<const types::Embed*> embeds;
  types::Package package;
  CompiledC c;
  std::vector<LoadedPackage*> imports;  // Sorted by path. Package unsafe is among them.

  // The loader's own records.
  bool is_given = false;  // Its contents came with Add.
  bool is_surveyed = false;
  bool is_anticipated = false;
  bool is_declared = false;
  bool is_doubtful = false;
  bool has_bad_c = false;
  std::vector<LoadedPackage*> likely_imports;
  std::atomic<bool> is_parsed = false;
  std::string encoded_files;  // If they came from the cache.
  ParsedFiles files;
  std::vector<std::vector<const types::Package*>> imports_by_file;
  std::vector<Pos> import_places;  // Like `imports`.
  std::vector<LoadedPackage*> importers;
  std::atomic<size_t> waiting_for = 0;
};

class Loader {
 public:
  // `own_cache` is for what depends on this machine's files.
  Loader(const SourceTree& tree, int threads, const DiskCache* cache = nullptr,
         const DiskCache* own_cache = nullptr);

  types::Program& program() { return program_; }
  ThreadPool& pool() { return *pool_; }

  // Does once what several builds have in common, each of which will name some of these sites in a copy of
  // the process. It surveys all that they import, and declares what has passed its checks and leads to none
  // of them. `library` has further imports. Then it ends its threads, and returns whether the copies may use
  // it.
  bool Anticipate(std::span<const Site> sites, bool with_tests, std::span<const std::string_view> library);
  // In such a copy.
  void Resume(int threads, const DiskCache* cache, const DiskCache* own_cache);
  // Ends its threads, so that the process may be copied, and starts them again.
  void Suspend() { pool_.reset(); }
  void Resume(int threads) { pool_.emplace(threads); }

  // Each names a package for the next Load. The second gives it these files and its internal tests.
  LoadedPackage& Add(const Site& site);
  LoadedPackage& Add(const Site& site, Contents contents);
  // A package of GOROOT that the program needs whether it imports it or not.
  void AddUnnamed(std::string_view import_path);
  // Reads the named packages and those that they seem to import, and gives each a key, without parsing. Where
  // it is misled, the key is one that Load never gives.
  void Survey();
  // Parses the named packages and their imports. Returns whether all were found, and there is no cycle.
  bool Load();
  // Lets the go command print its refusal of the named packages, once, and returns whether it has one.
  bool GoRefuses() const;
  // Declares all packages, and checks those that are not trusted. Returns whether there was no error.
  bool Check();

  // Each comes after those that it imports.
  const std::vector<LoadedPackage*>& packages() const { return ordered_; }
  bool HasC() const;
  // The name under which messages and tracebacks show a file.
  std::string ShownPath(const LoadedPackage& loaded, const std::string& path) const;
  // The messages so far, under the names of their packages. A limit of 0 keeps all.
  std::string TakeMessages(size_t error_limit);
  // Whether Check failed over something that the go command refuses before it compiles.
  bool lacks_embedded_files() const { return lacks_embedded_files_; }

 private:
  LoadedPackage& Find(const Site& site, bool& is_new);
  LoadedPackage& FindImport(const std::string& path, const LoadedPackage& importer, bool& is_new);
  void Read(LoadedPackage& loaded);
  void AddCoverage(LoadedPackage& loaded);
  void AddC(LoadedPackage& loaded);
  void Survey(LoadedPackage& loaded);
  LoadedPackage& SurveyImport(const std::string& path, const LoadedPackage& importer);
  std::vector<LoadedPackage*> FindSettled(std::span<const Site> sites);
  void OrderSurveyed(LoadedPackage& loaded, std::set<const LoadedPackage*>& seen);
  Digest PassedKey(const LoadedPackage& loaded) const;
  bool IsTrusted(const LoadedPackage& loaded) const;
  void Parse(LoadedPackage& loaded);
  bool IsParseKept(const LoadedPackage& loaded) const;
  std::vector<SourceFile*> AddSources(LoadedPackage& loaded);
  void ResolveImports(LoadedPackage& loaded);
  bool Order(LoadedPackage& loaded, std::vector<LoadedPackage*>& stack, std::map<LoadedPackage*, bool>& done);
  void Declare(LoadedPackage& loaded);
  void DeclareAll(std::span<LoadedPackage* const> packages);

  const SourceTree& tree_;
  const DiskCache* cache_;
  const DiskCache* own_cache_;
  // An earlier build has used the cache. Only then is it worth filling with what merely spares reading and
  // parsing.
  bool is_warm_;
  SourceMap sources_;
  Diagnostics diagnostics_{sources_};
  types::Program program_;
  std::optional<ThreadPool> pool_;

  std::atomic<bool> lacks_embedded_files_ = false;
  mutable bool has_go_refused_ = false;
  std::mutex mutex_;
  std::map<std::string, LoadedPackage, std::less<>> by_path_;
  std::vector<LoadedPackage*> roots_;
  std::vector<LoadedPackage*> unread_;
  std::vector<LoadedPackage*> ordered_;
};

}  // namespace goral::driver

#include "driver/command/test_main.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "frontend/syntax/literal.h"
#include "frontend/syntax/unicode.h"
#include "support/text.h"

namespace goral::driver {
namespace {

using syntax::NodeId;

// TestFoo and Test_foo are tests, but Testify is none.
bool HasPrefixWord(std::string_view name, std::string_view prefix) {
  return CutPrefix(name, prefix) && (name.empty() || !syntax::IsLower(syntax::DecodeRune(name).rune));
}

// Such as go:generate or nolint:all, right after the slashes. It is no part of its comment's text.
bool IsDirective(std::string_view text) {
  constexpr std::string_view kWordBytes = "abcdefghijklmnopqrstuvwxyz0123456789";
  if (text.starts_with("line ") || text.starts_with("extern ") || text.starts_with("export ")) return true;
  size_t end = text.find_first_not_of(kWordBytes);
  return end > 0 && end < text.size() - 1 && text[end] == ':' &&
         kWordBytes.find(text[end + 1]) != std::string_view::npos;
}

// The lines of the last comment in a function's body. Comments on lines in a row count as one,
// unless the first stands behind code.
std::vector<std::string_view> LastComment(std::string_view body) {
  std::vector<std::string_view> lines;
  for (bool continues = false, follows_code = false; !body.empty();) {
    if (body.starts_with("//") || body.starts_with("/*")) {
      if (!continues) lines.clear();
      bool is_block = body[1] == '*';
      body.remove_prefix(2);
      std::string_view text = CutAt(body, is_block ? "*/" : "\n");
      if (is_block || CutPrefix(text, " ") || !IsDirective(text)) {
        do {
          lines.push_back(CutAt(text, "\n"));
        } while (!text.empty());
      }
      continues = !std::exchange(follows_code, false);
      continue;
    }
    char first = body[0];
    size_t size = 1;
    if (first == '"' || first == '\'' || first == '`') {
      while (size < body.size() && body[size] != first) size += first != '`' && body[size] == '\\' ? 2 : 1;
      ++size;
    }
    body.remove_prefix(std::min(size, body.size()));
    bool is_blank = first == ' ' || first == '\t';
    continues &= is_blank;
    follows_code = first != '\n' && (follows_code || !is_blank);
  }
  return lines;
}

struct ExampleOutput {
  std::string text;
  bool is_unordered;
};

std::optional<ExampleOutput> ExpectedOutput(std::string_view body) {
  std::string comment;
  for (std::string_view line : LastComment(body)) {
    line = line.substr(0, line.find_last_not_of(kBlanks) + 1);
    if (!line.empty() || !comment.ends_with("\n\n")) (comment += line) += '\n';
  }
  std::string_view text = Trim(comment);
  std::string label(CutAt(text, ":"));
  std::ranges::transform(label, label.begin(), [](unsigned char c) { return std::tolower(c); });
  if ((label != "output" && label != "unordered output") || comment.find(':') == std::string::npos)
    return std::nullopt;
  return ExampleOutput{std::string(Trim(text)) + "\n", label != "output"};
}

class TestMainWriter {
 public:
  explicit TestMainWriter(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  void AddPackage(const LoadedPackage& loaded, std::string_view alias) {
    if (loaded.package.files.empty()) return;
    size_t before = references_;
    for (const syntax::File* file : loaded.package.files) {
      if (!file->tree.source().path().text().ends_with("_test.go") || file->has_errors) continue;
      for (NodeId id : file->declarations) {
        if (file->tree.KindOf(id) == syntax::Kind::kFuncDecl && file->tree[id].b == NodeId::kNone)
          AddFunction(*file, id, alias);
      }
    }
    imports_ +=
        fmt::format("\t{} {}\n", references_ == before ? "_" : alias, syntax::Quote(loaded.site.import_path));
  }

  std::string Source(const Site& site) const {
    // After a TestMain that returns, the status is the one that m.Run left in an unexported field.
    std::string run =
        test_main_.empty()
            ? "os.Exit(m.Run())"
            : test_main_ + "(m)\n\tos.Exit(int(reflect.ValueOf(m).Elem().FieldByName(\"exitCode\").Int()))";
    return fmt::format(R"(package main

import (
	"os"
	{} "reflect"
	"testing"
	"testing/internal/testdeps"
{})

func init() {{
	testdeps.ImportPath = {}
	testdeps.ModulePath = {}
}}

var tests = []testing.InternalTest{{{}}}
var benchmarks = []testing.InternalBenchmark{{{}}}
var fuzzTargets = []testing.InternalFuzzTarget{{{}}}
var examples = []testing.InternalExample{{{}}}

func main() {{
	m := testing.MainStart(testdeps.TestDeps{{}}, tests, benchmarks, fuzzTargets, examples)
	{}
}}
)",
                       test_main_.empty() ? "_" : "", imports_,
                       syntax::Quote(site.listed_files.empty() ? site.import_path : ""),
                       syntax::Quote(site.module ? site.module->path : ""), tests_, benchmarks_,
                       fuzz_targets_, examples_, run);
  }

 private:
  // The T of a function func(*testing.T), or the empty string for any other signature.
  static std::string_view ParameterType(const syntax::Tree& tree, NodeId signature) {
    std::span<const NodeId> params = tree.List(tree[signature].a);
    if (params.size() != 1 || tree[signature].b != NodeId::kNone || tree[signature].c != NodeId::kNone)
      return "";
    const syntax::Node& pointer = tree[tree[params[0]].b];
    if (pointer.op != syntax::Op::kDeref || tree.List(tree[params[0]].a).size() > 1) return "";
    NodeId name = tree.KindOf(pointer.a) == syntax::Kind::kSelector ? tree[pointer.a].b : pointer.a;
    return tree.KindOf(name) == syntax::Kind::kName ? tree.NameOf(name).text() : "";
  }

  void AddFunction(const syntax::File& file, NodeId id, std::string_view alias) {
    const syntax::Tree& tree = file.tree;
    const syntax::Node& decl = tree[id];
    std::string_view name = tree.NameOf(decl.a).text();
    std::string_view parameter = ParameterType(tree, decl.c);
    auto add = [&](std::string& list, std::string_view more) {
      list += fmt::format("\n\t{{\"{0}\", {1}.{0}{2}}},\n", name, alias, more);
      ++references_;
    };
    auto add_if_taking = [&](std::string& list, std::string_view wanted) {
      if (parameter == wanted) return add(list, "");
      diagnostics_.Error(decl.pos, "wrong signature for {0}, must be: func {0}({1} *testing.{2})", name,
                         static_cast<char>(std::tolower(wanted[0])), wanted);
    };
    if (name == "TestMain" && parameter != "T") {
      if (!test_main_.empty()) diagnostics_.Error(decl.pos, "multiple definitions of TestMain");
      std::string unused;
      add_if_taking(unused, "M");
      test_main_ = fmt::format("{}.{}", alias, name);
    } else if (HasPrefixWord(name, "Test")) {
      add_if_taking(tests_, "T");
    } else if (HasPrefixWord(name, "Benchmark")) {
      add_if_taking(benchmarks_, "B");
    } else if (HasPrefixWord(name, "Fuzz")) {
      add_if_taking(fuzz_targets_, "F");
    } else if (HasPrefixWord(name, "Example") && tree.Operands<3>(decl.c) == std::array<NodeId, 3>() &&
               decl.d != NodeId::kNone) {
      const syntax::Part& body = file.parts[tree.PartIndex(decl.d)];
      // An example that states no output is only compiled.
      if (std::optional<ExampleOutput> output =
              ExpectedOutput(tree.source().text().substr(body.offset, body.size))) {
        add(examples_, fmt::format(", {}, {}", syntax::Quote(output->text), output->is_unordered));
      }
    }
  }

  Diagnostics& diagnostics_;
  size_t references_ = 0;
  std::string imports_;
  std::string tests_;
  std::string benchmarks_;
  std::string fuzz_targets_;
  std::string examples_;
  std::string test_main_;
};

}  // namespace

LoadedPackage* AddTestMain(const SourceTree& tree, const Site& site, Loader& loader) {
  Contents contents = tree.Read(site, true);
  Contents main{.name = "main", .debug_settings = contents.debug_settings};
  Contents external{.name = contents.name + "_test",
                    .files = std::move(contents.external_tests),
                    .has_assembly = contents.has_assembly};
  bool has_own_tests = !contents.tests.empty();
  LoadedPackage& own = loader.Add(site, std::move(contents));
  if (has_own_tests) own.description = fmt::format("{0} [{0}.test]", site.import_path);
  Site other = site;
  other.import_path += "_test";
  other.arguments.clear();
  LoadedPackage* outside = external.files.empty() ? nullptr : &loader.Add(other, std::move(external));
  if (outside) outside->description = fmt::format("{0}_test [{0}.test]", site.import_path);
  if (!loader.Load()) return nullptr;

  TestMainWriter writer(loader.program().diagnostics());
  writer.AddPackage(own, "_test");
  if (outside) writer.AddPackage(*outside, "_xtest");
  main.files.push_back({"_testmain.go", writer.Source(site)});
  LoadedPackage& loaded = loader.Add({site.import_path + ".test", site.folder, site.module}, std::move(main));
  loaded.is_test_main = true;
  return &loaded;
}

}  // namespace goral::driver

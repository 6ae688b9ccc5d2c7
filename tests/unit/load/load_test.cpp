#include <gtest/gtest.h>

#include "driver/load/constraints.h"
#include "driver/load/module_file.h"
#include "driver/load/source_tree.h"

namespace goral::driver {
namespace {

TEST(Versions, AscendAsSemanticVersioningSays) {
  const std::string_view kAscending[] = {"v0.0.0-20200101000000-abc",
                                         "v0.9.0",
                                         "v0.10.0",
                                         "v1.0.0-2",
                                         "v1.0.0-10",
                                         "v1.0.0-rc",
                                         "v1.0.0-rc.1",
                                         "v1.0.0",
                                         "v2.0.0+incompatible"};
  for (const std::string_view& a : kAscending) {
    for (const std::string_view& b : kAscending) EXPECT_EQ(VersionLess(a, b), &a < &b) << a << " " << b;
  }
}

TEST(ModuleFile, ReadsBlocksQuotesAndComments) {
  ModuleFile file = ParseModuleFile("/m/go.mod",
                                    "module \"a.b/c\" // x\ngo 1.21.3\nrequire(\n\td.e/f v1.0.0// "
                                    "indirect\n)\nreplace d.e/f => \"../x y\"\n",
                                    true);
  EXPECT_EQ(file.error, "");
  EXPECT_EQ(file.module, "a.b/c");
  EXPECT_EQ(file.language_version(), 21);
  EXPECT_EQ(file.requirements, (std::vector<ModuleVersion>{{"d.e/f", "v1.0.0"}}));
  EXPECT_EQ(file.replacements.at(0).with.path, "/x y");
}

TEST(Patterns, DotsMatchAnyText) {
  EXPECT_TRUE(MatchesPattern("net/...", "net"));
  EXPECT_TRUE(MatchesPattern("net/...", "net/http/pprof"));
  EXPECT_FALSE(MatchesPattern("net/...", "network"));
  EXPECT_TRUE(MatchesPattern("a...b...c", "a/b/b/c"));
  EXPECT_FALSE(MatchesPattern("a...bc...c", "abc"));
}

TEST(Constraints, ImplyTheOldestLanguageThatSatisfiesThem) {
  BuildTags tags({.goos = "linux", .goarch = "any", .ops = ssa::GenericOps()}, "", {});
  const std::pair<const char*, int> kCases[] = {{"go1.22", 22},
                                                {"linux && go1.22", 22},
                                                {"linux || go1.22", 0},
                                                {"go1.21 || go1.22", 21},
                                                {"!(!go1.22 || x)", 22}};
  for (auto [text, version] : kCases) EXPECT_EQ(tags.Evaluate(text, false).language_version, version) << text;
}

TEST(Header, OldConstraintNeedsABlankLineAfterIt) {
  EXPECT_EQ(ReadHeader("// +build a,b c\n\npackage p").constraint, "(a && b || c)");
  EXPECT_EQ(ReadHeader("// +build a\npackage p").constraint, "");
}

TEST(Header, SeesOnlyImports) {
  EXPECT_EQ(ReadHeader("package p\nimport \"os\"\n/* const int x; */\nimport \"C\"").imports,
            (std::vector<std::string>{"os", "C"}));
  EXPECT_TRUE(ReadHeader("package p\n// import \"C\"\nvar x = \"C\"").imports.empty());
}

}  // namespace
}  // namespace goral::driver

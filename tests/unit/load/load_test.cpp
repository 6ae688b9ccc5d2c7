#include <gtest/gtest.h>

#include "driver/load/constraints.h"
#include "driver/load/source_tree.h"

namespace goral::driver {
namespace {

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

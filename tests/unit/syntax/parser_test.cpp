#include <gtest/gtest.h>

#include "frontend/syntax/file.h"
#include "frontend/syntax/literal.h"

namespace goral::syntax {
namespace {

class Parsing : public testing::Test {
 protected:
  File& Parse(const std::string& text, Bodies bodies = Bodies::kParse) {
    file_ = ParseFile(*sources_.Add(Name("x.go"), "package p\n" + text), diagnostics_, bodies);
    return *file_;
  }

  SourceMap sources_;
  Diagnostics diagnostics_{sources_};
  std::unique_ptr<File> file_;
};

TEST_F(Parsing, BindsByPrecedence) {
  const Tree& tree = *Parse("var _ = a || b + c*d < e").parts[0].tree;
  NodeId comparison = tree[tree.root()].b;
  EXPECT_EQ(tree[tree.root()].op, Op::kOrOr);
  EXPECT_EQ(ExprString(tree, tree[comparison].a), "b + c * d");
  EXPECT_EQ(ExprString(tree, tree[tree[comparison].a].b), "c * d");
}

TEST_F(Parsing, TellsTypeParametersFromArrayLengths) {
  const std::pair<const char*, bool> kCases[] = {{"[P any]", true},       {"[N]", false},
                                                 {"[P *C]", false},       {"[P *C,]", true},
                                                 {"[P *struct{}]", true}, {"[f(x)]", false}};
  for (auto [brackets, is_generic] : kCases) {
    const File& file = Parse(std::string("type T") + brackets + " int");
    EXPECT_EQ(file.tree[file.declarations[0]].b != NodeId::kNone, is_generic) << brackets;
  }
  EXPECT_EQ(diagnostics_.Take(), "");
}

TEST_F(Parsing, SkipsBracesInLiteralsAndComments) {
  File& file = Parse("func f() { _ = \"}\\\"\" + `}`; _ = '}' /* } */ // }\n}\nfunc g() {}", Bodies::kSkip);
  ASSERT_EQ(file.declarations.size(), 2U);
  ASSERT_EQ(file.parts[0].tree, nullptr);
  ASSERT_TRUE(ParseBody(file.tree.source(), file.parts[0], diagnostics_));
  const Tree& body = *file.parts[0].tree;
  EXPECT_EQ(body.List(body[body.root()].a).size(), 2U);
}

TEST_F(Parsing, HonoursLineDirectives) {
  Parse("//line other.y:40\nvar = 1");
  EXPECT_TRUE(diagnostics_.Take().starts_with("other.y:40: syntax error"));
}

TEST(Literals, HaveTheirValues) {
  EXPECT_EQ(StringValue(R"("\x41\101\u00e9\n")"), "AAé\n");
  EXPECT_EQ(StringValue("`a\r\n\\n`"), "a\n\\n");
  EXPECT_EQ(RuneValue(R"('\377')"), U'\xff');
  EXPECT_EQ(Quote("a\"\xff"), R"("a\"\xff")");
}

}  // namespace
}  // namespace goral::syntax

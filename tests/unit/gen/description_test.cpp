// Loads a real target with one statement added or removed, and checks what the generator says.
#include "gen/description.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "gen/output.h"

namespace goral::gen {
namespace {

const std::string kRules = GORAL_SOURCE_DIR "/rules";

class DescriptionTest : public testing::Test {
 protected:
  void SetUp() override {
    root_ = testing::TempDir() + "goral gen-XXXXXX";
    ASSERT_NE(mkdtemp(root_.data()), nullptr);
    std::filesystem::copy(kRules + "/riscv64", root_ + "/riscv64");
  }
  void TearDown() override { std::filesystem::remove_all(root_); }

  std::string Path(const std::string& extension) const { return root_ + "/riscv64/riscv64." + extension; }
  std::string Read(const std::string& extension) const {
    std::ostringstream contents;
    contents << std::ifstream(Path(extension)).rdbuf();
    return contents.str();
  }
  void Write(const std::string& extension, const std::string& text) const {
    std::ofstream(Path(extension)) << text;
  }

  std::string Generate() const {
    Description description;
    LoadTarget(kRules + "/generic", root_ + "/riscv64", description);
    return Tables(description) + Matcher(description) + Encoder(description);
  }

  // `complaint` starts with the column in the last line of `statements`.
  void ExpectRejected(const std::string& extension, const std::string& statements,
                      const std::string& complaint) const {
    std::string original = Read(extension);
    std::string text = original + statements;
    Write(extension, text);
    std::string line = std::to_string(std::ranges::count(text, '\n') + 1);
    EXPECT_EXIT(Generate(), testing::ExitedWithCode(1),
                "riscv64." + extension + ":" + line + ":" + complaint);
    Write(extension, original);
  }

  void ExpectNeeded(const std::string& extension, const std::string& part,
                    const std::string& complaint) const {
    std::string original = Read(extension);
    size_t at = original.find(part);
    ASSERT_NE(at, std::string::npos);
    Write(extension, original.substr(0, at) + "//" + original.substr(at));
    EXPECT_EXIT(Generate(), testing::ExitedWithCode(1), "riscv64." + extension + ":1:1: " + complaint);
    Write(extension, original);
  }

 private:
  std::string root_;
};

TEST_F(DescriptionTest, RejectsIllTypedRules) {
  ExpectRejected("rules", "(MUL x y) => (FADDD x y)", "14: this has type f64");
  ExpectRejected("rules", "(MUL x (Const64F)) => x", "8: this has type f64");
  ExpectRejected("rules", "(MUL x y) => (ADD x)", "14: ADD takes 2 arguments");
  ExpectRejected("rules", "(MUL x y) => (ADDI x)", "14: ADDI has 1 fields");
  ExpectRejected("rules", "(MUL x y) => z", "14: the pattern binds no value z");
  ExpectRejected("rules", "(MUL x y) && x => x", "14: expected bool, but this is value");
  ExpectRejected("rules", "(MUL x y) && here > 0 => x", "14: this uses a built-in that a rule cannot use");
  ExpectRejected("rules", "(MULL x y) => x", "2: there is no op MULL");
  ExpectRejected("rules", "(MUL x _) => (ADD x %a0)",
                 "21: a rule may name only registers that are never allocated");
}

TEST_F(DescriptionTest, RejectsRulesThatCannotFire) {
  ExpectRejected("rules", "(MUL x y) => (ADD x y)\n(MUL x (Const64 [1])) => x",
                 "1: this rule can never fire");
  ExpectRejected("rules", "(Add64 x x) => (SLLI [1] x)", "1: this rule can never fire");
}

TEST_F(DescriptionTest, RejectsIncompleteTargets) {
  ExpectNeeded("rules", "(AddPtr p n) => (ADD p n)", "no rule always lowers these generic ops: AddPtr");
  ExpectNeeded("target", "hook trap", "the hook trap is missing");
  ExpectNeeded("target", "stack_align", "the setting stack_align is missing");
}

TEST_F(DescriptionTest, WantsAllOfAFeatureOrNone) {
  Write("rules", Read("rules") + "(Ieee8 crc x) => (XOR crc x)\n");
  EXPECT_EXIT(Generate(), testing::ExitedWithCode(1), "no rule always lowers these generic ops: Ieee64");
}

TEST_F(DescriptionTest, RejectsUnknownLevels) {
  ExpectRejected("rules", "(MUL x y) && has_level(level_v2) => x", "24: level_v2 is not defined");
  std::string target = Read("target");
  Write("target", target.replace(target.find("rva23u64"), 8, "rva23u64 rva21"));
  EXPECT_EXIT(Generate(), testing::ExitedWithCode(1), "there is no level rva21");
}

TEST_F(DescriptionTest, RejectsBadDeclarations) {
  ExpectRejected("ops", "op NOP <- = c_nop", "17: expected `means`");
  ExpectRejected("ops", "insn odd \"odd\" = bits(1:12)", "18: the fields have 12 bits");
  ExpectRejected("ops", "insn odd \"odd {q}\" = bits(1:16)", "16: q is not defined");
  ExpectRejected("ops", "def (a|b) = (1|2|3)", "13: this family has 3 members");
  ExpectRejected("target", "platform_arg %a0", "1: there is no setting platform_arg");
  ExpectRejected("target", "syscall_clobbers %r0", "18: there is no register r0");
}

TEST_F(DescriptionTest, ReadsFilesSavedOnWindows) {
  std::string clean = Generate();
  for (const char* extension : {"target", "ops", "rules"}) {
    std::string text = "\xEF\xBB\xBF";
    for (char c : Read(extension)) text += c == '\n' ? "\r\n" : std::string(1, c);
    Write(extension, text.substr(0, text.size() - 2));
  }
  EXPECT_TRUE(Generate() == clean);
}

}  // namespace
}  // namespace goral::gen

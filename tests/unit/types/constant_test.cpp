#include "frontend/types/constant.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "frontend/types/relations.h"

namespace goral::types {
namespace {

using syntax::Op;

Constant Float(std::string_view text) { return Constant::FromLiteral(syntax::Kind::kFloatLit, text); }

TEST(Constant, FractionsAreExact) {
  EXPECT_TRUE(
      Constant::Compare(Op::kEq, Constant::Binary(Op::kAdd, Float("0.1"), Float("0.2")), Float("0.3")));
  EXPECT_EQ(Constant::Binary(Op::kDiv, Float("1e400"), Float("1e398")).AsInt64(), 100);
}

TEST(Constant, RoundsAsTheCLibraryDoes) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 2000; ++i) {
    std::string text =
        std::to_string(random()) + "e" + std::to_string(static_cast<int>(random() % 660) - 350);
    EXPECT_EQ(Float(text).AsFloat64(), std::strtod(text.c_str(), nullptr)) << text;
    EXPECT_EQ(Float(text).AsFloat32(), std::strtof(text.c_str(), nullptr)) << text;
  }
}

TEST(Constant, IntegersGoPastSixtyFourBits) {
  Constant big = Constant::Binary(Op::kMul, Constant::Int(INT64_MIN), Constant::Int(-2));
  EXPECT_EQ(big.ToString(), "18446744073709551616");
  EXPECT_FALSE(big.FitsInteger(64, false));
  EXPECT_EQ(Constant::Binary(Op::kSub, big, Constant::Int(1)).AsUint64(), UINT64_MAX);
  EXPECT_EQ(Constant::Binary(Op::kRem, Constant::Int(-7), Constant::Int(2)).AsInt64(), -1);
}

TEST(Constant, FitDependsOnTheWordSize) {
  Constant value = Constant::Int(int64_t{1} << 31);
  EXPECT_EQ(Represent(value, Basic(Kind::kInt), Sizes(8)), Fit::kFits);
  EXPECT_EQ(Represent(value, Basic(Kind::kInt), Sizes(4)), Fit::kOverflows);
}

}  // namespace
}  // namespace goral::types

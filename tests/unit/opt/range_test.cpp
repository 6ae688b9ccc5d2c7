// Checks the rules of ranges against every pair of operands, at eight bits.
#include "middle/opt/range.h"

#include <gtest/gtest.h>

#include <optional>
#include <random>

namespace goral::opt {
namespace {

using ssa::Op;
using ssa::Ty;

bool Holds(const Range& range, int8_t value) {
  auto pattern = static_cast<uint8_t>(value);
  return range.min <= value && value <= range.max && range.umin <= pattern && pattern <= range.umax;
}

std::optional<int> Evaluate(Op op, int8_t x, int8_t y) {
  auto ux = static_cast<uint8_t>(x);
  auto uy = static_cast<uint8_t>(y);
  if (y == 0 && op >= Op::Div8 && op <= Op::Mod64U) return std::nullopt;
  switch (op) {
    case Op::Add8: return x + y;
    case Op::Sub8: return x - y;
    case Op::Mul8: return x * y;
    case Op::Div8: return x / y;
    case Op::Div8U: return ux / uy;
    case Op::Mod8: return x % y;
    case Op::Mod8U: return ux % uy;
    case Op::And8: return x & y;
    case Op::Or8: return x | y;
    case Op::Xor8: return x ^ y;
    case Op::Neg8: return -x;
    case Op::Com8: return ~x;
    case Op::Shl8: return static_cast<int>(uint32_t{ux} << (uy & 31));
    case Op::Shr8: return x >> (uy & 31);
    default: return ux >> (uy & 31);
  }
}

TEST(Range, HoldsEveryResult) {
  std::mt19937 random(1);
  auto pick = [&](std::vector<int8_t>& members) {
    int low = static_cast<int>(random() % (random() % 2 == 0 ? 256 : 12));
    int high = std::min(255, low + static_cast<int>(random() % 24));
    Range range = random() % 2 == 0 ? Range::Unsigned(Ty::kI8, low, high)
                                    : Range::Signed(Ty::kI8, 127 - high, 127 - low);
    for (int value = -128; value < 128; ++value) {
      if (Holds(range, static_cast<int8_t>(value))) members.push_back(static_cast<int8_t>(value));
    }
    return range;
  };
  for (Op op : {Op::Add8, Op::Sub8, Op::Mul8, Op::Div8, Op::Div8U, Op::Mod8, Op::Mod8U, Op::And8, Op::Or8,
                Op::Xor8, Op::Neg8, Op::Com8, Op::Shl8, Op::Shr8, Op::Shr8U}) {
    for (int round = 0; round < 400; ++round) {
      std::vector<int8_t> xs;
      std::vector<int8_t> ys;
      Range x_range = pick(xs);
      Range result = RangeOfResult(op, Ty::kI8, x_range, pick(ys));
      for (int8_t x : xs) {
        for (int8_t y : ys) {
          std::optional<int> value = Evaluate(op, x, y);
          ASSERT_TRUE(!value || Holds(result, static_cast<int8_t>(*value)))
              << Index(op) << ": " << +x << ", " << +y;
        }
      }
    }
  }
}

}  // namespace
}  // namespace goral::opt

#include "middle/opt/range.h"

#include <algorithm>
#include <bit>

namespace goral::opt {

using namespace ssa;

namespace {

__extension__ using Wide = __int128;

int BitsOf(Ty ty) { return 8 << static_cast<int>(ty); }
uint64_t MaskOf(Ty ty) { return ~uint64_t{0} >> (64 - BitsOf(ty)); }

// The results of exact arithmetic, which say nothing if they can wrap.
Range FromSigned(Ty ty, Wide min, Wide max) {
  Range all = Range::All(ty);
  if (min < all.min || max > all.max) return all;
  return Range::Signed(ty, static_cast<int64_t>(min), static_cast<int64_t>(max));
}

Range FromUnsigned(Ty ty, Wide min, Wide max) {
  if (min < 0 || max > MaskOf(ty)) return Range::All(ty);
  return Range::Unsigned(ty, static_cast<uint64_t>(min), static_cast<uint64_t>(max));
}

Range Product(Ty ty, const Range& x, Wide y_min, Wide y_max) {
  auto [min, max] = std::minmax({x.min * y_min, x.min * y_max, x.max * y_min, x.max * y_max});
  return FromSigned(ty, min, max);
}

Range Shifted(Op family, Ty ty, const Range& x, const Range& count) {
  uint64_t modulus = ty == Ty::kI64 ? 64 : 32;
  uint64_t least = count.umax < modulus ? count.umin : 0;
  uint64_t most = std::min(count.umax, modulus - 1);
  if (family == Op::Shl8) return Product(ty, x, Wide{1} << least, Wide{1} << most);
  if (family == Op::Shr8U) return Range::Unsigned(ty, x.umin >> most, x.umax >> least);
  return Range::Signed(ty, std::min(x.min >> least, x.min >> most), std::max(x.max >> least, x.max >> most));
}

Range Remainder(Ty ty, const Range& x, const Range& y) {
  auto largest = static_cast<int64_t>(std::max<Wide>({-Wide{y.min}, y.max, 1}) - 1);
  return Range::Signed(ty, std::clamp<int64_t>(x.min, -largest, 0), std::clamp<int64_t>(x.max, 0, largest));
}

Range HighProduct(Ty ty, uint64_t x, uint64_t y) {
  __extension__ using UnsignedWide = unsigned __int128;
  return Range::Unsigned(ty, 0, static_cast<uint64_t>(UnsignedWide{x} * y >> BitsOf(ty)));
}

}  // namespace

Range Range::All(Ty ty) {
  auto max = static_cast<int64_t>(MaskOf(ty) >> 1);
  return {-max - 1, max, 0, MaskOf(ty)};
}

Range Range::Signed(Ty ty, int64_t min, int64_t max) {
  if ((min < 0) != (max < 0)) return {min, max, 0, MaskOf(ty)};
  return {min, max, static_cast<uint64_t>(min) & MaskOf(ty), static_cast<uint64_t>(max) & MaskOf(ty)};
}

Range Range::Unsigned(Ty ty, uint64_t umin, uint64_t umax) {
  int64_t min = Wrap(ty, static_cast<int64_t>(umin));
  int64_t max = Wrap(ty, static_cast<int64_t>(umax));
  if ((min < 0) != (max < 0)) return {All(ty).min, All(ty).max, umin, umax};
  return {min, max, umin, umax};
}

Range Intersect(Ty ty, const Range& a, const Range& b) {
  auto meet = [](const Range& p, const Range& q) {
    return Range{std::max(p.min, q.min), std::min(p.max, q.max), std::max(p.umin, q.umin),
                 std::min(p.umax, q.umax)};
  };
  Range both = meet(a, b);
  if (both.IsEmpty()) return both;
  return meet(Range::Signed(ty, both.min, both.max), Range::Unsigned(ty, both.umin, both.umax));
}

Range Unite(const Range& a, const Range& b) {
  return {std::min(a.min, b.min), std::max(a.max, b.max), std::min(a.umin, b.umin), std::max(a.umax, b.umax)};
}

Op FamilyOf(Op op) {
  auto from = [&](Op first) { return static_cast<Op>(Index(op) - (Index(op) - Index(first)) % 4); };
  if (Between(op, Op::Add8, Op::Mod64U)) return from(Op::Add8);
  if (Between(op, Op::And8, Op::Com64)) return from(Op::And8);
  if (Between(op, Op::Shl8, Op::Shr64U)) return from(Op::Shl8);
  if (Between(op, Op::Eq8, Op::Leq64U)) return from(Op::Eq8);
  return op;
}

bool HasRangeRule(Op op) {
  return Between(op, Op::Add8, Op::Shr64U) || Between(op, Op::TrailingZeros32, Op::PopCount64) ||
         Between(op, Op::SignExt8to16, Op::Trunc64to32);
}

Range RangeOfResult(Op op, Ty ty, const Range& x, const Range& y) {
  if (x.IsEmpty() || y.IsEmpty()) return Range::All(ty);
  if (Between(op, Op::SignExt8to16, Op::SignExt32to64)) return Range::Signed(ty, x.min, x.max);
  if (Between(op, Op::ZeroExt8to16, Op::ZeroExt32to64)) return Range::Unsigned(ty, x.umin, x.umax);
  if (Between(op, Op::Trunc16to8, Op::Trunc64to32)) {
    return Intersect(ty, FromSigned(ty, x.min, x.max), FromUnsigned(ty, x.umin, x.umax));
  }
  switch (Op family = FamilyOf(op)) {
    case Op::Add8:
      return Intersect(ty, FromSigned(ty, Wide{x.min} + y.min, Wide{x.max} + y.max),
                       FromUnsigned(ty, Wide{x.umin} + y.umin, Wide{x.umax} + y.umax));
    case Op::Sub8:
      return Intersect(ty, FromSigned(ty, Wide{x.min} - y.max, Wide{x.max} - y.min),
                       FromUnsigned(ty, Wide{x.umin} - y.umax, Wide{x.umax} - y.umin));
    case Op::Neg8: return FromSigned(ty, -Wide{x.max}, -Wide{x.min});
    case Op::Com8: return Range::Signed(ty, ~x.max, ~x.min);
    case Op::Not: return x.IsConstant() ? Range::Exactly(ty, x.min ^ 1) : Range::Signed(ty, 0, 1);
    case Op::Mul8: return Product(ty, x, y.min, y.max);
    case Op::Div8:
      if (y.min <= 0) break;
      return Range::Signed(ty, std::min(x.min / y.min, x.min / y.max),
                           std::max(x.max / y.min, x.max / y.max));
    case Op::Div8U: return Range::Unsigned(ty, 0, x.umax / std::max<uint64_t>(y.umin, 1));
    case Op::Mod8: return Remainder(ty, x, y);
    case Op::Mod8U: return Range::Unsigned(ty, 0, std::min(x.umax, y.umax - 1));
    case Op::MulHigh32U:
    case Op::MulHigh64U: return HighProduct(ty, x.umax, y.umax);
    case Op::And8: return Range::Unsigned(ty, 0, std::min(x.umax, y.umax));
    case Op::Or8:
    case Op::Xor8: {
      uint64_t bits = x.umax | y.umax;
      uint64_t least = family == Op::Or8 ? std::max(x.umin, y.umin) : 0;
      return Range::Unsigned(ty, least, bits == 0 ? 0 : ~uint64_t{0} >> std::countl_zero(bits));
    }
    case Op::Shl8:
    case Op::Shr8:
    case Op::Shr8U: return Shifted(family, ty, x, y);
    case Op::LeadingZeros32:
    case Op::LeadingZeros64:
      return Range::Signed(ty, BitsOf(ty) - 64 + std::countl_zero(x.umax),
                           BitsOf(ty) - 64 + std::countl_zero(x.umin));
    case Op::TrailingZeros32:
    case Op::TrailingZeros64:
      return Range::Signed(ty, 0, x.umin > 0 ? 63 - std::countl_zero(x.umax) : BitsOf(ty));
    case Op::PopCount32:
    case Op::PopCount64: return Range::Signed(ty, 0, BitsOf(ty));
    default: break;
  }
  return Range::All(ty);
}

}  // namespace goral::opt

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

Range Shifted(Family family, Ty ty, const Range& x, const Range& count) {
  uint64_t modulus = ty == Ty::kI64 ? 64 : 32;
  uint64_t least = count.umax < modulus ? count.umin : 0;
  uint64_t most = std::min(count.umax, modulus - 1);
  if (family == Family::Shl) return Product(ty, x, Wide{1} << least, Wide{1} << most);
  if (family == Family::ShrU) return Range::Unsigned(ty, x.umin >> most, x.umax >> least);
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

bool HasRangeRule(Op op) {
  return Is(op, Family::Add, Family::Sub, Family::Mul, Family::MulHighU, Family::Neg, Family::Not) ||
         IsDivision(op) || IsBitwise(op) || IsShift(op) || IsBitCount(op) || IsResize(op);
}

Range RangeOfResult(Op op, Ty ty, const Range& x, const Range& y) {
  if (x.IsEmpty() || y.IsEmpty()) return Range::All(ty);
  switch (Family family = FamilyOf(op)) {
    case Family::SignExt: return Range::Signed(ty, x.min, x.max);
    case Family::ZeroExt: return Range::Unsigned(ty, x.umin, x.umax);
    case Family::Trunc: return Intersect(ty, FromSigned(ty, x.min, x.max), FromUnsigned(ty, x.umin, x.umax));
    case Family::Add:
      return Intersect(ty, FromSigned(ty, Wide{x.min} + y.min, Wide{x.max} + y.max),
                       FromUnsigned(ty, Wide{x.umin} + y.umin, Wide{x.umax} + y.umax));
    case Family::Sub:
      return Intersect(ty, FromSigned(ty, Wide{x.min} - y.max, Wide{x.max} - y.min),
                       FromUnsigned(ty, Wide{x.umin} - y.umax, Wide{x.umax} - y.umin));
    case Family::Neg: return FromSigned(ty, -Wide{x.max}, -Wide{x.min});
    case Family::Com: return Range::Signed(ty, ~x.max, ~x.min);
    case Family::Not: return x.IsConstant() ? Range::Exactly(ty, x.min ^ 1) : Range::Signed(ty, 0, 1);
    case Family::Mul: return Product(ty, x, y.min, y.max);
    case Family::Div:
      if (y.min <= 0) break;
      return Range::Signed(ty, std::min(x.min / y.min, x.min / y.max),
                           std::max(x.max / y.min, x.max / y.max));
    case Family::DivU: return Range::Unsigned(ty, 0, x.umax / std::max<uint64_t>(y.umin, 1));
    case Family::Mod: return Remainder(ty, x, y);
    case Family::ModU: return Range::Unsigned(ty, 0, std::min(x.umax, y.umax - 1));
    case Family::MulHighU: return HighProduct(ty, x.umax, y.umax);
    case Family::And: return Range::Unsigned(ty, 0, std::min(x.umax, y.umax));
    case Family::Or:
    case Family::Xor: {
      uint64_t bits = x.umax | y.umax;
      uint64_t least = family == Family::Or ? std::max(x.umin, y.umin) : 0;
      return Range::Unsigned(ty, least, bits == 0 ? 0 : ~uint64_t{0} >> std::countl_zero(bits));
    }
    case Family::Shl:
    case Family::Shr:
    case Family::ShrU: return Shifted(family, ty, x, y);
    case Family::LeadingZeros:
      return Range::Signed(ty, BitsOf(ty) - 64 + std::countl_zero(x.umax),
                           BitsOf(ty) - 64 + std::countl_zero(x.umin));
    case Family::TrailingZeros:
      return Range::Signed(ty, 0, x.umin > 0 ? 63 - std::countl_zero(x.umax) : BitsOf(ty));
    case Family::PopCount: return Range::Signed(ty, 0, BitsOf(ty));
    default: break;
  }
  return Range::All(ty);
}

}  // namespace goral::opt

#include "middle/ipo/inline.h"

#include "middle/ssa/cleanup.h"
#include "tests/unit/ipo/parse.h"

namespace goral::ipo {
namespace {

// Returns the larger of its parameter and the word that it captures.
constexpr std::string_view kLarger = R"(func larger (i64:i0 ptr:closure) (i64:i0)
  b0:
    m = InitMem <mem>
    x = Arg <i64> [0]
    self = Arg <ptr> [1]
    field = OffPtr <ptr> [8] self
    y = Load <i64> field m
    less = Less64 <i8> x y
    If less -> b1 b2
  b1 <- b0:
    Return y m
  b2 <- b0:
    Return x m)";

constexpr std::string_view kCaller = R"(func caller (i64:i0 i64:i1) (i64:i0)
  sig 0 (i64:i0 ptr:closure) (i64:i0)
  b0:
    m = InitMem <mem>
    x = Arg <i64> [0]
    y = Arg <i64> [1]
    m1 = Alloc <mem> [2] {layout:16.8.} m
    closure = Result <ptr> [0] m1
    function = Addr <ptr> [0] {larger}
    m2 = Store <mem> closure function m1
    field = OffPtr <ptr> [8] closure
    m3 = Store <mem> field y m2
    code = Load <ptr> closure m3
    m4 = CallIndirect <mem> [0] {} code x closure m3
    r = Result <i64> [0] m4
    Return r m4)";

std::unique_ptr<ssa::Func> InlinedCaller(bool noinline) {
  auto callee = Parse(kLarger);
  callee->flags.noinline = noinline;
  Summary summary{callee->signature};
  OfferForInlining(*callee, summary);
  auto caller = Parse(kCaller);
  InlineCalls(
      *caller, [&](Name) { return &summary; }, [&] { ssa::Cleanup(*caller); });
  EXPECT_EQ(ssa::FindFault(*caller), "");
  EXPECT_EQ(Count(*caller, ssa::Op::CallIndirect), 0);
  return caller;
}

TEST(Inline, AKnownClosureIsInlinedWithItsCaptures) {
  auto caller = InlinedCaller(false);
  EXPECT_EQ(Count(*caller, ssa::Op::Call), 0);
  EXPECT_EQ(Count(*caller, ssa::Op::Load), 0);
  EXPECT_EQ(Count(*caller, ssa::Op::Phi), 1);
  EXPECT_EQ(caller->inlined.size(), 2);
}

TEST(Inline, ANoinlineClosureIsCalledDirectly) { EXPECT_EQ(Count(*InlinedCaller(true), ssa::Op::Call), 1); }

TEST(Inline, AClosureIsAnEdgeOfTheCallGraph) {
  std::vector<Name> callees = FindCallees(*Parse(kCaller));
  EXPECT_EQ(callees, std::vector{Name("larger")});
}

}  // namespace
}  // namespace goral::ipo

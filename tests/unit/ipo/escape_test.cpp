#include "middle/ipo/escape.h"

#include "middle/ipo/placement.h"
#include "middle/ssa/cleanup.h"
#include "tests/unit/ipo/parse.h"

namespace goral::ipo {
namespace {

Escapes Analyze(const std::string& text, const Summary* callee = nullptr) {
  return FindEscapes(*Parse(text), [&](Name) { return callee; });
}

// A function of one pointer that allocates `a`, and goes on with memory `m1`.
std::string Allocating(const std::string& rest) {
  return R"(func f (ptr:i0) (ptr:i0)
    sig 0 (ptr:i0) (ptr:i0)
    sig 1 (ptr:i0) (ptr:i0) borrows
    b0:
      m = InitMem <mem>
      p = Arg <ptr> [0]
      nil = ConstNil <ptr>
      m1 = Alloc <mem> [0] {layout:8.8.1} m
      a = Result <ptr> [0] m1
  )" + rest;
}

TEST(Escape, AnObjectThatIsOnlyReadStays) {
  Escapes escapes = Analyze(Allocating("m2 = Store <mem> a p m1\n x = Load <ptr> a m2\n Return x m2"));
  EXPECT_TRUE(escapes.on_heap.empty());
  EXPECT_EQ(escapes.leaks, (std::vector<Leak>{{0, Leak::kWholeParam, 0, 0}}));
}

TEST(Escape, AReturnedObjectTakesItsContentsToTheHeap) {
  Escapes escapes = Analyze(Allocating("x = Load <ptr> p m1\n m2 = Store <mem> a x m1\n Return a m2"));
  EXPECT_EQ(escapes.on_heap.size(), 1);
  EXPECT_EQ(escapes.leaks.back(), (Leak{0, Leak::kWholeParam, Leak::kHeap, 1}));
}

TEST(Escape, AStoreThroughAParameterIsAStoreToTheHeap) {
  EXPECT_EQ(Analyze(Allocating("m2 = Store <mem> p a m1\n Return nil m2")).on_heap.size(), 1);
}

TEST(Escape, ReslicingAFieldLeaksNothing) {
  EXPECT_TRUE(
      Analyze(Allocating(
                  "x = Load <ptr> p m1\n y = OffPtr <ptr> [1] x\n m2 = Store <mem> p y m1\n Return nil m2"))
          .leaks.empty());
}

TEST(Escape, ACallFollowsTheSummary) {
  auto calling = [](int signature, const std::string& result) {
    return Allocating("m2 = Call <mem> [" + std::to_string(signature) +
                      "] {g} a m1\n r = Result <ptr> [0] m2\n Return " + result + " m2");
  };
  Summary identity{Parse(calling(0, "r"))->signature, {{0, Leak::kWholeParam, 0, 0}}};
  EXPECT_EQ(Analyze(calling(0, "nil")).on_heap.size(), 1);
  EXPECT_EQ(Analyze(calling(1, "r")).on_heap.size(), 0);
  EXPECT_EQ(Analyze(calling(0, "nil"), &identity).on_heap.size(), 0);
  EXPECT_EQ(Analyze(calling(0, "r"), &identity).on_heap.size(), 1);
}

TEST(Escape, APointerMadeFromAnAddressComesFromItsObject) {
  auto converting = [](const std::string& note, const std::string& operand) {
    return Allocating("n = PtrToInt <i64> a m1 " + note +
                      "\n c = Const64 <i64> [-8]\n k = And64 <i64> n c\n" + "r = IntToPtr <ptr> " + operand +
                      " m1\n Return r m1");
  };
  EXPECT_EQ(Analyze(converting("+address", "k")).on_heap.size(), 1);
  EXPECT_TRUE(Analyze(converting("+address", "k")).held.empty());
  EXPECT_TRUE(Analyze(converting("", "k")).on_heap.empty());
  EXPECT_TRUE(Analyze(converting("+address", "n")).on_heap.empty())
      << "that is the idiom for hiding a pointer";
}

TEST(Escape, AStoredAddressKeepsItsObjectFromMoving) {
  auto storing = [](const std::string& pointer) {
    return Allocating("n = PtrToInt <i64> " + pointer +
                      " m1 +address\n m2 = Store <mem> p n m1\n Return nil m2");
  };
  Escapes escapes = Analyze(storing("a"));
  EXPECT_EQ(escapes.on_heap.size(), 1);
  EXPECT_EQ(escapes.held, escapes.on_heap);
  EXPECT_EQ(Analyze(storing("p")).leaks, (std::vector<Leak>{{0, Leak::kWholeParam, Leak::kUnmoved, 0}}));
}

std::string Looping(const std::string& carried) {
  return R"(func f (ptr:i0 i8:i1) (i8:i0)
    b0:
      m = InitMem <mem>
      p = Arg <ptr> [0]
      c = Arg <i8> [1]
      Plain -> b1
    b1 <- b0 b1:
      m0 = Phi <mem> m m1
      last = Phi <ptr> p )" +
         carried + R"(
      m1 = Alloc <mem> [0] {layout:8.8.1} m0
      a = Result <ptr> [0] m1
      same = EqPtr <i8> a last
      If c -> b1 b2
    b2 <- b1:
      Return same m1)";
}

TEST(Escape, AnAddressMustNotCrossABackEdge) {
  EXPECT_EQ(Analyze(Looping("a")).on_heap.size(), 1);
  EXPECT_EQ(Analyze(Looping("p")).on_heap.size(), 0);
}

TEST(Placement, MakesASlotOrACall) {
  for (std::string carried : {"a", "p"}) {
    auto func = Parse(Looping(carried));
    PlaceAllocations(*func, Analyze(Looping(carried)).on_heap);
    ssa::Cleanup(*func);
    EXPECT_EQ(ssa::FindFault(*func), "");
    EXPECT_EQ(Count(*func, ssa::Op::Call), carried == "a" ? 1 : 0);
    EXPECT_EQ(Count(*func, ssa::Op::Zero), carried == "a" ? 0 : 1);
  }
}

}  // namespace
}  // namespace goral::ipo

#include "middle/ssa/verifier.h"

#include <gtest/gtest.h>

#include "middle/ssa/target.h"
#include "middle/ssa/text.h"

namespace goral::ssa {
namespace {

// `s` and `a` are a slot and an allocation of a number and a pointer, and `p` is of unknown origin.
std::string FaultOf(const std::string& access, Form form = Form::kGeneric, const std::string& result = "p") {
  Target target;
  target.ops = GenericOps();
  std::string error;
  std::unique_ptr<Func> func = ParseFunc(target, R"(func f (ptr:i0 i64:i1) (ptr:i0)
    slot 0 layout:16.8.0.1.1
    b0:
      m0 = InitMem <mem>
      p = Arg <ptr> [0]
      n = Arg <i64> [1]
      m = Alloc <mem> [0] {layout:16.8.0.1.1} m0
      a = Result <ptr> [0] m
      s = SlotAddr <ptr> [0] {0}
      s8 = SlotAddr <ptr> [8] {0}
      a15 = OffPtr <ptr> [15] a
    )" + access + "\n Return " + result + " m",
                                         error);
  return func != nullptr ? FindFault(*func, form) : error;
}

bool LosesPointer(const std::string& access) {
  return FaultOf(access).ends_with("takes a pointer for a number");
}

TEST(Verifier, AcceptsAccessesThatFollowTheLayout) {
  for (const char* access :
       {"x = Load <i64> s m", "x = Load <ptr> s8 m", "x = Load <i8> a m", "x = Load <i64> p m"})
    EXPECT_EQ(FaultOf(access), "") << access;
}

TEST(Verifier, RefusesANumberInAPointersWord) {
  EXPECT_TRUE(LosesPointer("x = Load <i64> s8 m"));
  EXPECT_TRUE(LosesPointer("x = Load <v128> s m"));
  EXPECT_TRUE(LosesPointer("x = Load <i8> a15 m"));
  EXPECT_TRUE(LosesPointer("x = Load <i64> p m +pointer"));
}

TEST(Verifier, LetsTheSourceSeeAPointerAsANumber) { EXPECT_EQ(FaultOf("x = Load <i64> s8 m +declared"), ""); }

TEST(Verifier, AfterExpansionIgnoresMemoryButNotPointers) {
  EXPECT_TRUE(FaultOf("x = Load <i64> p m0").ends_with("reads stale memory"));
  EXPECT_EQ(FaultOf("x = Load <i64> p m0", Form::kExpanded), "");
  EXPECT_TRUE(FaultOf("", Form::kExpanded, "n").ends_with("returns a number for a pointer"));
}

}  // namespace
}  // namespace goral::ssa

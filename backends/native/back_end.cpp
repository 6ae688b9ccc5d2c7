#include "backends/native/back_end.h"

#include "backends/common/check_slots.h"
#include "backends/native/allocator.h"
#include "backends/native/arguments.h"
#include "backends/native/check_allocation.h"
#include "backends/native/emit.h"
#include "backends/native/footprint.h"
#include "backends/native/locations.h"
#include "backends/native/schedule.h"
#include "backends/native/widen_loads.h"
#include "middle/ssa/verifier.h"

namespace goral::backend::native {
namespace {

constexpr Pass kPasses[] = {
    {"origins", NoteOrigins},
    {"expand", Expand},
    {"routines", CallRoutines},
    // After routines, which passes floats as integers of 64 bits.
    {"split", SplitLongWords},
    {"sink", SinkValues, true},
    {"leanings", GuessLeanings, true},
    {"widen-loads", WidenLoads, true},
    {"lower", Lower},
    {"sink-addresses", SinkAddresses, true},
    {"schedule", Schedule},
    {"byproducts", UseByproducts},
};

ssa::Symbol AllocateAndEncode(Unit& unit, std::string* listing) {
  ssa::Func& func = unit.func;
  BlockOrder order(func);
  Liveness liveness(unit, order);
  Code code = Allocator(unit, order, liveness).Run();

  ssa::Symbol symbol{.name = func.name, .section = ssa::Section::kText};
  symbol.frame = std::make_unique<ssa::FrameInfo>();
  ssa::FrameInfo& info = *symbol.frame;
  Frame frame = BuildFrame(unit, order, code, info);
  if (unit.verify) {
    ssa::RequireNoFault(func, FindAllocationFault(unit, order, liveness, code, frame, info));
    ssa::RequireNoFault(func, FindSlotFault(unit, frame, info));
  }
  info.footprint = FindFootprint(unit, code, frame);
  LocateArguments(unit, order, code, frame, info);
  Chunks chunks = Emit(unit, order, code, frame, listing != nullptr);
  if (listing != nullptr) info.locs = func.locs;
  Assemble(unit.machine, chunks, symbol, listing);
  if (!func.tracking.empty()) LocateVariables({unit, order, liveness, code, frame, info}, chunks.trail, info);
  return symbol;
}

}  // namespace

const BackEnd kBackEnd = {kPasses, AllocateAndEncode};

}  // namespace goral::backend::native

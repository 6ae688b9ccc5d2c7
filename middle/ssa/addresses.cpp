#include "middle/ssa/addresses.h"

#include "middle/ssa/runtime.h"

namespace goral::ssa {

ValueId RootOf(const Func& func, ValueId address) {
  auto stays = [](const Value& value) {
    return value.op == Op::OffPtr || value.op == Op::Copy ||
           (value.op == Op::AddPtr && !value.Has(kMayLeaveObject));
  };
  while (stays(func[address])) address = func[address].args[0];
  return address;
}

BaseAndOffset SplitAddress(const Func& func, ValueId address) {
  int64_t offset = 0;
  for (address = func.SkipCopies(address); func[address].op == Op::OffPtr;
       address = func.SkipCopies(func[address].args[0])) {
    offset += func[address].aux;
  }
  return {address, offset};
}

bool IsNewObject(const Func& func, const Value& value) {
  if (value.op != Op::Result || value.ty != Ty::kPtr) return false;
  const Value& call = func[value.args[0]];
  return Calls(call, Helper::newobject) || Calls(call, Helper::newarray);
}

}  // namespace goral::ssa

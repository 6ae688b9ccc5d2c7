// A value for each pc of a function, in the form that function_table.cpp gives.
#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "support/check.h"
#include "support/varint.h"

namespace goral::link {

// Takes the value from each pc on, by ascending pc. A step of 0 would end the table, so equal values are
// merged.
class PcTable {
 public:
  void Start(int64_t value) {
    bytes_.clear();
    written_ = -1;
    value_ = value;
    pc_ = 0;
  }

  void Set(uint32_t pc, int64_t value) {
    if (value == value_) return;
    if (pc > pc_) Close(pc);
    value_ = value;
  }

  bool IsConstant() const { return bytes_.empty(); }

  std::string_view Finish(uint32_t end) {
    Close(std::max(end, pc_ + 1));
    bytes_ += '\0';
    return bytes_;
  }

 private:
  void Close(uint32_t pc) {
    int64_t step = value_ - std::exchange(written_, value_);
    GORAL_CHECK(step != 0);
    AppendVarint(bytes_, static_cast<uint64_t>(step < 0 ? -2 * step - 1 : 2 * step));
    AppendVarint(bytes_, pc - std::exchange(pc_, pc));
  }

  std::string bytes_;
  int64_t written_ = -1;
  int64_t value_ = 0;
  uint32_t pc_ = 0;
};

}  // namespace goral::link

#include "link/code_order.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <random>

#include "backends/common/machine.h"
#include "support/align.h"

namespace goral::link {
namespace {

TEST(CodeOrder, LoopsStayWithinPagesAndNothingIsLost) {
  std::mt19937 chance(1);
  std::deque<ssa::Symbol> all(2000);
  std::vector<const ssa::Symbol*> symbols;
  for (ssa::Symbol& symbol : all) {
    symbols.push_back(&symbol);
    symbol.align = 16;
    symbol.size = 16 + chance() % 900;
    if (chance() % 4 == 0) continue;  // Data.
    symbol.packed_frame = std::make_unique<ssa::PackedFrame>();
    auto begin = static_cast<uint32_t>(chance() % symbol.size);
    if (chance() % 2 == 0) symbol.packed_frame->loops = {begin, static_cast<uint32_t>(symbol.size)};
  }
  auto count_crossings = [&] {
    int count = 0;
    for (uint64_t end = 1; const ssa::Symbol* symbol : symbols) {
      if (symbol->packed_frame == nullptr) continue;
      uint64_t start = AlignUp(end, symbol->align);
      auto [first, past] = symbol->packed_frame->loops;
      if (past != 0 && (start + first) / kCodePage != (start + past - 1) / kCodePage) ++count;
      end = start + symbol->size;
    }
    return count;
  };
  EXPECT_GT(count_crossings(), 20);
  std::vector<const ssa::Symbol*> before = symbols;
  KeepLoopsWithinPages(*backend::AllMachines()[0]->target, symbols);
  EXPECT_EQ(count_crossings(), 0);
  EXPECT_TRUE(std::ranges::is_permutation(before, symbols));
}

}  // namespace
}  // namespace goral::link

#include "link/code_order.h"

#include <algorithm>

#include "backends/common/machine.h"
#include "link/formats/prefetch.h"
#include "support/align.h"

namespace goral::link {

void KeepLoopsWithinPages(const ssa::Target& target, std::vector<const ssa::Symbol*>& symbols) {
  constexpr size_t kMostWaiting = 16;
  uint64_t least_align = backend::MachineOf(target).symbol_align;
  std::vector<const ssa::Symbol*> ordered;
  std::vector<const ssa::Symbol*> waiting;
  uint64_t end = 1;  // As Layout places them.
  auto place = [&](const ssa::Symbol* function) {
    uint64_t start = AlignUp(end, std::max<uint64_t>(function->align, least_align));
    auto [first, past] = function->packed_frame->loops;
    bool crosses = (start + first) % kCodePage + (past - first) > kCodePage;
    if (crosses && past - first <= kCodePage * 3 / 4 && waiting.size() < kMostWaiting) return false;
    ordered.push_back(function);
    end = start + function->size;
    return true;
  };
  ForEachSymbol<Reads::kFields>(symbols, [&](const ssa::Symbol& symbol) {
    if (symbol.packed_frame == nullptr) return ordered.push_back(&symbol);
    waiting.push_back(&symbol);
    for (auto at = waiting.begin(); at != waiting.end();)
      at = place(*at) ? (waiting.erase(at), waiting.begin()) : at + 1;
  });
  ordered.insert(ordered.end(), waiting.begin(), waiting.end());
  symbols = std::move(ordered);
}

}  // namespace goral::link

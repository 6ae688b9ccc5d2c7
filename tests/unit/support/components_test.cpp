#include "support/components.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace goral {
namespace {

TEST(Components, AgreeWithReachability) {
  constexpr uint32_t kNodes = 12;
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    std::vector<std::vector<uint32_t>> successors(kNodes);
    std::vector<uint32_t> reached(kNodes);
    for (int edge = 0; edge < round % 30; ++edge) successors[random() % kNodes].push_back(random() % kNodes);
    for (uint32_t step = 0; step < kNodes * (kNodes + 1); ++step) {
      uint32_t from = step % kNodes;
      reached[from] |= 1U << from;
      for (uint32_t to : successors[from]) reached[from] |= reached[to];
    }
    std::vector<uint32_t> leaders = ComponentLeaders(successors);
    for (uint32_t node = 0; node < kNodes; ++node) {
      EXPECT_EQ(leaders[node], std::ranges::find(reached, reached[node]) - reached.begin()) << round;
    }
  }
}

}  // namespace
}  // namespace goral

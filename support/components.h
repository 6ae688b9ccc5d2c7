// The strongly connected components of a graph.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace goral {

// For each node, the lowest one among those that it reaches and that reach it.
std::vector<uint32_t> ComponentLeaders(std::span<const std::vector<uint32_t>> successors);

}  // namespace goral

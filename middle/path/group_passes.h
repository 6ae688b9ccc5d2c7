// The passes that need more than one function's SSA: they apply middle/ipo to each member of a group, and
// observe those that they change.
#pragma once

#include "middle/path/function.h"

namespace goral::path {

// A member may inline those members that are smaller.
void InlineInGroup(Group& group);
// The summaries start with no leaks, and grow until they agree.
void FindEscapesInGroup(Group& group);
void FindLeavesInGroup(Group& group);
void PlaceAllocations(Group& group);
void MarkRareBranches(Group& group);
// These two apply middle/instrument, where the settings ask for it.
void AddFuzzCounters(Group& group);
void CheckForRaces(Group& group);

}  // namespace goral::path

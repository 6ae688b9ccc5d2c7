// Encoded code whose jumps are still open, and the step that closes them.
#pragma once

#include "backends/common/assembler.h"
#include "backends/native/code.h"
#include "backends/native/delay_slots.h"

namespace goral::backend {

enum class ChunkId : uint32_t { kNone = UINT32_MAX };

// Straight code, then perhaps a branch, then perhaps a jump.
struct Chunk {
  enum class Branch : uint8_t {
    kNone,
    kConditional,  // `kind` and `operands` say which.
    kStackCheck,   // operands.aux is the size to check for.
  };
  Range bytes;  // In Chunks::body.
  Branch branch = Branch::kNone;
  bool negate = false;
  bool aligned = false;   // The top of a hot loop.
  bool loops = false;     // It lies in a loop, and is not cold.
  bool unbroken = false;  // If it branches, it keeps clear of the machine's branch_boundary.
  int kind = 0;
  Operands operands;
  ChunkId taken = ChunkId::kNone;
  ChunkId next = ChunkId::kNone;  // kNone if control never gets to the end.
  int32_t filler = -1;  // In Chunks::fillers: the last of the straight code, if a delay slot may hold it.

  uint32_t address = 0;
  uint8_t branch_size = 0;
  uint8_t jump_size = 0;
};

// Something to record in the function's tables once its address is known.
struct Mark {
  enum class Kind : uint8_t { kLoc, kDepth, kSafePoint, kLostArguments, kBody, kMorestack, kRecover };
  Kind kind;
  ChunkId chunk;
  uint32_t offset;  // In Chunks::body.
  uint32_t datum;   // The LocId, the depth, the stack map or the mask.
};

// The order of the code, for following values through it.
struct Step {
  enum class Kind : uint8_t {
    kInst,    // `datum` is an index in Code::insts.
    kEntry,   // Into the block `datum`, or kNone, unless the code before is its only way in.
    kEnding,  // The branch or return of the block `datum`.
  };
  Kind kind = Kind::kInst;
  ChunkId chunk{};
  uint32_t begin = 0;  // In Chunks::body, and once assembled in the function.
  uint32_t end = 0;
  uint32_t datum = 0;
};

// It follows the code. An entry has four bytes: the signed distance from the table's start.
struct JumpTable {
  std::vector<Range> relocs;  // Those of the body that refer to it.
  std::vector<ChunkId> targets;
};

struct Chunks {
  Assembler body;
  Store<ChunkId, Chunk> chunks;
  std::vector<ChunkId> order;  // Also that of their bytes and their marks.
  std::vector<Mark> marks;
  std::vector<Step> trail;  // Only if variables are tracked.
  std::vector<JumpTable> tables;
  std::vector<Filler> fillers;
  bool is_compact = false;  // Its size matters more than its speed.
};

// Picks the shortest form of each jump, and fills in the symbol's bytes, relocations and jump tables.
// If the body has a listing, appends the finished one to `listing`.
void Assemble(const Machine& machine, Chunks& chunks, ssa::Symbol& symbol, std::string* listing);

}  // namespace goral::backend

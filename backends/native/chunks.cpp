#include "backends/native/chunks.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "support/align.h"
#include "support/check.h"

namespace goral::backend {
namespace {

using namespace ssa;

class Linker {
 public:
  Linker(const Machine& machine, Chunks& code, Symbol& symbol)
      : machine_(machine),
        hooks_(machine.encoders->hooks),
        code_(code),
        symbol_(symbol),
        out_(machine.target->big_endian) {
    out_.level_mask = code.body.level_mask;
    out_.soft_floats = code.body.soft_floats;
    out_.position_independent = code.body.position_independent;
  }

  void Run(std::string* listing) {
    symbol_.align = code_.is_compact ? InstructionAlign() : machine_.function_align;
    SkipEmptyChunks();
    UseFallThrough();
    Relax();
    out_.Clear();
    out_.listing = listing != nullptr;
    WriteCode();
    WriteMarks();
    PlaceSteps();
    uint32_t code_size = out_.size();
    WriteTables();
    WriteLiterals();
    symbol_.bytes = out_.bytes();
    symbol_.size = out_.size();
    symbol_.relocs = std::move(code_.body.relocs);
    RelocateFarBranches();
    if (listing != nullptr) List(*listing, code_size);
  }

 private:
  Chunk& At(ChunkId id) { return code_.chunks[id]; }

  // Code may start wherever an instruction may end.
  uint32_t InstructionAlign() {
    hooks_.trap(out_);
    return std::gcd(out_.size(), static_cast<uint32_t>(machine_.function_align));
  }

  // The padding runs each time that the loop is entered, and a loop that has most of its first line gains
  // little.
  uint32_t AlignLoop(uint32_t address) const {
    uint32_t aligned = AlignUp(address, machine_.loop_align);
    return 8 * (aligned - address) <= 5U * machine_.loop_align ? aligned : address;
  }

  bool IsOnlyJump(ChunkId id) {
    return id != ChunkId::kNone && At(id).bytes.empty() && At(id).branch == Chunk::Branch::kNone &&
           At(id).next != ChunkId::kNone && At(id).filler < 0;
  }

  static bool FallsThrough(const Chunk& chunk) {
    return chunk.branch == Chunk::Branch::kNone && chunk.next == ChunkId::kNone;
  }

  // Lets jumps to a chunk that only jumps go straight on, and drops what then cannot be reached.
  void SkipEmptyChunks() {
    constexpr int kMaxHops = 8;
    IdSet<ChunkId> wanted(code_.chunks.size());
    auto resolve = [&](ChunkId& id) {
      for (int hops = 0; hops < kMaxHops && IsOnlyJump(id); ++hops) id = At(id).next;
      // What is left is a long chain or a cycle.
      for (ChunkId rest = id; IsOnlyJump(rest) && wanted.Insert(rest);) rest = At(rest).next;
    };
    ChunkId first = code_.order[0];
    wanted.Insert(first);
    for (const Mark& mark : code_.marks) {
      if (mark.kind == Mark::Kind::kRecover) wanted.Insert(mark.chunk);
    }
    for (JumpTable& table : code_.tables) std::ranges::for_each(table.targets, resolve);
    for (ChunkId id : code_.order) {
      if (IsOnlyJump(id) && !wanted.Contains(id)) continue;
      resolve(At(id).taken);
      resolve(At(id).next);
    }
    auto is_dropped = [&](ChunkId id) { return IsOnlyJump(id) && !wanted.Contains(id); };
    for (size_t at = 0; at + 1 < code_.order.size(); ++at) {
      if (is_dropped(code_.order[at])) At(code_.order[at + 1]).aligned |= At(code_.order[at]).aligned;
    }
    std::erase_if(code_.marks, [&](const Mark& mark) { return is_dropped(mark.chunk); });
    std::erase_if(code_.order, is_dropped);
  }

  void UseFallThrough() {
    for (size_t at = 0; at + 1 < code_.order.size(); ++at) {
      Chunk& chunk = At(code_.order[at]);
      ChunkId following = code_.order[at + 1];
      if (chunk.branch == Chunk::Branch::kConditional && chunk.taken == following) {
        std::swap(chunk.taken, chunk.next);
        chunk.negate = !chunk.negate;
      }
      if (chunk.next != following) continue;
      chunk.next = ChunkId::kNone;
      if (chunk.branch == Chunk::Branch::kNone) chunk.unbroken = false;
    }
  }

  // Both return the size of what they append.
  uint32_t EncodeBranch(const Chunk& chunk) {
    uint32_t before = out_.size();
    int64_t distance =
        int64_t{At(chunk.taken).address} - (chunk.address + chunk.bytes.end - chunk.bytes.begin);
    if (chunk.branch == Chunk::Branch::kStackCheck) {
      hooks_.stack_check(out_, chunk.operands.aux, distance);
    } else {
      machine_.encoders->branch(out_, chunk.kind, chunk.operands, chunk.negate, distance);
    }
    return out_.size() - before;
  }
  uint32_t EncodeJump(const Chunk& chunk) {
    uint32_t before = out_.size();
    hooks_.jump(out_, int64_t{At(chunk.next).address} -
                          (chunk.address + chunk.bytes.end - chunk.bytes.begin + chunk.branch_size));
    return out_.size() - before;
  }

  // Sizes only grow, so this ends.
  void Relax() {
    for (bool grew = true; grew;) {
      uint32_t address = 0;
      for (ChunkId id : code_.order) {
        Chunk& chunk = At(id);
        chunk.address = chunk.aligned ? AlignLoop(address) : address;
        uint32_t size = chunk.bytes.end - chunk.bytes.begin + chunk.branch_size + chunk.jump_size;
        if (chunk.filler >= 0 && FallsThrough(chunk)) size += Filler::kSize;
        if (auto boundary = static_cast<uint32_t>(machine_.branch_boundary);
            chunk.unbroken && size < boundary && chunk.address % boundary + size >= boundary) {
          chunk.address = AlignUp(chunk.address, boundary);
        }
        address = chunk.address + size;
      }
      grew = false;
      auto need = [&](uint8_t& size, uint32_t needed) {
        grew |= needed > size;
        size = std::max(size, static_cast<uint8_t>(needed));
      };
      for (ChunkId id : code_.order) {
        Chunk& chunk = At(id);
        out_.Clear();
        if (chunk.next != ChunkId::kNone) need(chunk.jump_size, EncodeJump(chunk));
        if (chunk.branch != Chunk::Branch::kNone) need(chunk.branch_size, EncodeBranch(chunk));
      }
    }
  }

  void PadTo(uint32_t address) {
    while (out_.size() < address) hooks_.pad(out_, address - out_.size());
  }

  void WriteCode() {
    Assembler& body = code_.body;
    auto reloc = body.relocs.begin();
    auto line = body.lines.begin();
    for (ChunkId id : code_.order) {
      const Chunk& chunk = At(id);
      if (chunk.aligned) symbol_.align = std::max<uint32_t>(symbol_.align, machine_.loop_align);
      if (chunk.unbroken) symbol_.align = std::max<uint32_t>(symbol_.align, machine_.branch_boundary);
      PadTo(chunk.address);
      uint32_t shift = chunk.address - chunk.bytes.begin;
      for (; reloc != body.relocs.end() && reloc->offset < chunk.bytes.end; ++reloc) reloc->offset += shift;
      for (; line != body.lines.end() && line->offset < chunk.bytes.end; ++line) {
        out_.lines.push_back({line->offset + shift, std::move(line->text)});
      }
      out_.Append(body.bytes().substr(chunk.bytes.begin, chunk.bytes.end - chunk.bytes.begin));
      uint32_t end = out_.size();
      uint32_t jump_address = end + chunk.branch_size;
      if (chunk.branch != Chunk::Branch::kNone) EncodeBranch(chunk);
      PadTo(jump_address);
      if (chunk.next != ChunkId::kNone) EncodeJump(chunk);
      PadTo(jump_address + chunk.jump_size);
      if (chunk.filler >= 0) {
        const Filler& filler = code_.fillers[chunk.filler];
        FallsThrough(chunk) ? filler.AppendTo(out_) : filler.PutInSlot(out_, end);
      }
      FrameInfo::Loops& loops = symbol_.frame->loops;
      if (chunk.loops) loops = {loops.end == 0 ? chunk.address : loops.begin, out_.size()};
    }
  }

  // Of two ranges that start at one address the later stands, and a range that changes nothing is left out.
  template <typename Entry, typename Datum>
  static void AddRange(std::vector<Entry>& ranges, Datum Entry::*member, uint32_t pc, Datum datum) {
    if (!ranges.empty() && ranges.back().pc == pc) ranges.pop_back();
    if (ranges.empty() || ranges.back().*member != datum) ranges.push_back({pc, datum});
  }

  void WriteMarks() {
    FrameInfo& info = *symbol_.frame;
    for (const Mark& mark : code_.marks) {
      uint32_t pc = At(mark.chunk).address + mark.offset - At(mark.chunk).bytes.begin;
      if (mark.kind == Mark::Kind::kLoc)
        AddRange(info.loc_ranges, &FrameInfo::LocRange::loc, pc, static_cast<LocId>(mark.datum));
      if (mark.kind == Mark::Kind::kDepth)
        AddRange(info.depths, &FrameInfo::DepthRange::depth, pc, mark.datum);
      if (mark.kind == Mark::Kind::kSafePoint) info.safe_points.push_back({pc, mark.datum});
      if (mark.kind == Mark::Kind::kLostArguments) info.lost_arguments.push_back({pc, mark.datum});
      if (mark.kind == Mark::Kind::kBody) info.body_pc = pc;
      if (mark.kind == Mark::Kind::kMorestack) info.morestack_pc = pc;
      if (mark.kind == Mark::Kind::kRecover) info.recover_pc = pc;
    }
  }

  // The steps of a chunk that was dropped lie where the next ones do.
  void PlaceSteps() {
    uint32_t next = out_.size();
    for (auto step = code_.trail.rbegin(); step != code_.trail.rend(); ++step) {
      const Chunk& chunk = At(step->chunk);
      uint32_t shift = chunk.address - chunk.bytes.begin;
      bool is_dropped = chunk.address == 0 && IsOnlyJump(step->chunk);
      step->end = is_dropped ? next : step->end + shift;
      next = step->begin = is_dropped ? next : step->begin + shift;
    }
  }

  void AlignData(uint32_t align) {
    symbol_.align = std::max(symbol_.align, align);
    while (out_.size() % align != 0) out_.Put(0, 1);
  }

  void WriteTables() {
    std::vector<Reloc>& relocs = code_.body.relocs;
    for (const JumpTable& table : code_.tables) {
      AlignData(4);
      for (Range range : table.relocs) {
        for (uint32_t index = range.begin; index < range.end; ++index) relocs[index].addend += out_.size();
      }
      int64_t start = out_.size();
      for (ChunkId target : table.targets) out_.Put(At(target).address - start, 4);
    }
  }

  void WriteLiterals() {
    std::vector<Assembler::Literal>& literals = code_.body.literals;
    if (literals.empty()) return;
    AlignData(8);
    std::ranges::sort(literals, {}, &Assembler::Literal::bits);
    for (size_t at = 0; at < literals.size(); ++at) {
      if (at == 0 || literals[at].bits != literals[at - 1].bits) out_.Put(literals[at].bits, 8);
      Reloc& reloc = code_.body.relocs[literals[at].reloc];
      reloc.target = symbol_.name;
      reloc.addend += out_.size() - 8;
    }
  }

  // Some machines can jump far only to an absolute address.
  void RelocateFarBranches() {
    symbol_.relocs.insert(symbol_.relocs.end(), out_.relocs.begin(), out_.relocs.end());
    for (Reloc& reloc : symbol_.relocs) {
      if (!reloc.target.empty()) continue;
      reloc.target = symbol_.name;
      reloc.addend += reloc.offset;
    }
  }

  void List(std::string& text, uint32_t code_size) const {
    if (code_.body.unencodable || out_.unencodable) InternalError("an instruction cannot hold its operands");
    const FrameInfo& info = *symbol_.frame;
    text += fmt::format("{} size={} frame={}\n", symbol_.name.text(), symbol_.size, info.frame_size);
    auto range = info.loc_ranges.begin();
    for (const Assembler::Line& line : out_.lines) {
      while (range + 1 != info.loc_ranges.end() && range[1].pc <= line.offset) ++range;
      const Loc& loc = info.locs[range->loc];
      std::string_view file = loc.file.text();
      text += fmt::format("\t{:5} ({}:{})\t{}\n", line.offset, file.substr(file.rfind('/') + 1), loc.line,
                          line.text);
    }
    if (symbol_.size > code_size)
      text += fmt::format("\t{:5} ({} bytes of data)\n", code_size, symbol_.size - code_size);
  }

  const Machine& machine_;
  const Hooks& hooks_;
  Chunks& code_;
  Symbol& symbol_;
  Assembler out_;
};

}  // namespace

void Assemble(const Machine& machine, Chunks& chunks, Symbol& symbol, std::string* listing) {
  Linker(machine, chunks, symbol).Run(listing);
}

}  // namespace goral::backend

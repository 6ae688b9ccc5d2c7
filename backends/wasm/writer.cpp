#include "backends/wasm/writer.h"

#include <fmt/core.h>

#include <algorithm>

namespace goral::backend::wasm {
namespace {

// Constants, loads and stores each have four opcodes in a row, in this order. Those for vectors have a
// prefix.
constexpr std::string_view kTypeNames[] = {"i32", "i64", "f32", "f64", "v128"};
constexpr int OrdinalOf(ValueType type) { return kI32 - type; }

// The comparisons of each integer type have ten opcodes in a row, after its eqz.
constexpr uint8_t kFirstComparisons[] = {0x46, 0x51};
constexpr std::string_view kComparisons[] = {"eq",   "ne",   "lt_s", "lt_u", "gt_s",
                                             "gt_u", "le_s", "le_u", "ge_s", "ge_u"};
constexpr uint8_t kOpposites[] = {1, 0, 8, 9, 6, 7, 4, 5, 2, 3};

}  // namespace

void Writer::Counted(std::string_view bytes) {
  Unsigned(bytes.size());
  Append(bytes);
}

void Writer::Op(Opcode opcode) {
  if (listing) lines.push_back({size(), std::string(opcode.name)});
  Put(opcode.byte, 1);
}

void Writer::Op(Opcode opcode, uint64_t immediate) {
  Op(opcode);
  if (listing) Print(fmt::format(" {}", immediate));
  Unsigned(immediate);
}

void Writer::Open(Opcode opcode) {
  Op(opcode);
  Put(0x40, 1);
}

void Writer::KeepOperand(uint32_t offset) {
  Patch8(offset, kLocalTee.byte);
  if (listing) lines.back().text.replace(0, kLocalSet.name.size(), kLocalTee.name);
}

void Writer::Const(ValueType type, int64_t number) {
  if (listing) lines.push_back({size(), fmt::format("{}.const {}", kTypeNames[OrdinalOf(type)], number)});
  Put(0x41 + OrdinalOf(type), 1);
  if (type == kF32 || type == kF64) return Put(number, type == kF32 ? 4 : 8);
  Signed(type == kI32 ? static_cast<int32_t>(number) : number);
}

void Writer::Const(ValueType type, Link link, Name symbol, int64_t addend) {
  if (listing)
    lines.push_back(
        {size(), fmt::format("{}.const {}+{}", kTypeNames[OrdinalOf(type)], symbol.text(), addend)});
  Put(0x41 + OrdinalOf(type), 1);
  relocs.push_back({size(), RelocOf(link), false, symbol, {}, addend});
}

void Writer::Access(int opcode, ValueType type, std::string_view verb, uint32_t offset) {
  if (listing)
    lines.push_back({size(), fmt::format("{}.{} offset={}", kTypeNames[OrdinalOf(type)], verb, offset)});
  if (type == kV128) Put(0xfd, 1);
  Put(opcode, 2);  // With no promise of alignment.
  Unsigned(offset);
}

void Writer::Load(ValueType type, uint32_t offset) {
  Access(type == kV128 ? 0 : 0x28 + OrdinalOf(type), type, "load", offset);
}
void Writer::Store(ValueType type, uint32_t offset) {
  Access(type == kV128 ? 0x0b : 0x36 + OrdinalOf(type), type, "store", offset);
}

void Writer::StoreWord(ValueType type, uint32_t offset) {
  if (type == kI32) Op(kExtend);
  Store(type == kI32 ? kI64 : type, offset);
}

// The link step replaces the byte.
void Writer::Linked(Link link, Name symbol, Name type, int64_t addend) {
  Op(link == kCallIndex || link == kCallValue ? kCallIndirect : kCallFunction);
  if (listing && (link == kCall || link == kPanic)) Print(fmt::format(" {}", symbol.text()));
  relocs.push_back({size(), RelocOf(link), false, symbol, type, addend});
}

void Writer::Copy(const Writer& from, uint32_t begin, uint32_t end) {
  auto reloc = std::ranges::upper_bound(from.relocs, begin, {}, &ssa::Reloc::offset);
  for (; reloc != from.relocs.end() && reloc->offset <= end; ++reloc)
    relocs.emplace_back(*reloc).offset += size() - begin;
  auto line = std::ranges::lower_bound(from.lines, begin, {}, &Line::offset);
  for (; line != from.lines.end() && line->offset < end; ++line)
    lines.emplace_back(*line).offset += size() - begin;
  Append(from.bytes().substr(begin, end - begin));
}

void Writer::CopyNegated(const Writer& from, uint32_t begin, uint32_t end) {
  auto last = static_cast<uint8_t>(from.bytes()[end - 1]);
  Copy(from, begin, end - 1);
  if (last == kIsZero.byte) return;
  for (size_t type = 0; type < std::size(kFirstComparisons); ++type) {
    size_t which = last - kFirstComparisons[type];
    if (which >= std::size(kOpposites)) continue;
    std::string name = listing ? fmt::format("{}.{}", kTypeNames[type], kComparisons[kOpposites[which]]) : "";
    return Op({static_cast<uint8_t>(kFirstComparisons[type] + kOpposites[which]), name});
  }
  Copy(from, end - 1, end);
  Op(kIsZero);
}

}  // namespace goral::backend::wasm

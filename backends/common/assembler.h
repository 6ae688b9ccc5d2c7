// The buffer to which generated encoders append bytes, relocations and the lines of a listing.
#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "middle/ssa/symbol.h"
#include "middle/ssa/target.h"
#include "support/varint.h"

namespace goral::backend {

class Assembler {
 public:
  struct Line {
    uint32_t offset;
    std::string text;
  };
  // A relocation against an 8-byte constant that follows the function's code.
  struct Literal {
    uint32_t reloc;
    int64_t bits;
  };

  // The state before code with labels, which is made again until they stay in their places.
  struct Attempt {
    int64_t size;
    size_t relocs;
    size_t literals;
    size_t lines;
    bool unencodable;
    int retries = 0;
  };

  explicit Assembler(bool big_endian) : big_endian_(big_endian) {}
  // For instructions, which may depend on the level.
  explicit Assembler(const ssa::Target& target)
      : level_mask(target.level_mask),
        soft_floats(target.soft_floats),
        position_independent(target.position_independent),
        big_endian_(target.big_endian) {}

  // Appends the low `count` bytes, in the target's order.
  void Put(int64_t bits, int count) {
    if (size_ + sizeof bits > buffer_.size()) Grow(sizeof bits);
    uint64_t ordered = big_endian_ ? __builtin_bswap64(bits << (64 - 8 * count)) : bits;
    std::memcpy(buffer_.data() + size_, &ordered, sizeof ordered);
    size_ += count;
  }
  void push_back(char byte) { Put(byte, 1); }
  void Unsigned(uint64_t number) { AppendVarint(*this, number); }
  void Signed(int64_t number) { AppendSignedVarint(*this, number); }
  void Append(std::string_view bytes);
  // Makes room for so many bytes in all.
  void Reserve(size_t size) { buffer_.resize(std::max(buffer_.size(), size + 2 * sizeof(int64_t))); }
  // Overwrites four bytes that were appended earlier.
  void Patch32(uint32_t offset, uint32_t bits) {
    uint32_t ordered = big_endian_ ? __builtin_bswap32(bits) : bits;
    std::memcpy(buffer_.data() + offset, &ordered, sizeof ordered);
  }
  void Patch8(uint32_t offset, uint8_t byte) { buffer_[offset] = static_cast<char>(byte); }
  uint32_t Read32(uint32_t offset) const {
    uint32_t ordered = 0;
    std::memcpy(&ordered, buffer_.data() + offset, sizeof ordered);
    return big_endian_ ? __builtin_bswap32(ordered) : ordered;
  }
  // Applies one of the target's relocations to the bytes that follow. Without a symbol it does nothing.
  void Relocate(int64_t type, uint32_t symbol, int64_t addend);
  // The same for the place at this distance in the same function. The relocation has no target yet.
  void RelocateWithin(int64_t type, int64_t distance);
  void RelocateToLiteral(int64_t type, int64_t bits, int64_t addend);

  Attempt Begin() const { return {size_, relocs.size(), literals.size(), lines.size(), unencodable}; }
  // Puts the label at the next byte, and says whether that has moved it.
  bool Place(int64_t& label) const { return std::exchange(label, size_) != size_; }
  // Drops what was appended since the attempt began. Returns true.
  bool Retry(Attempt& attempt);

  void StartLine() { lines.push_back({size_, ""}); }
  void Print(std::string_view text) { lines.back().text += text; }
  void PrintNumber(int64_t number);
  void PrintSymbol(uint32_t symbol);
  // `words` are separated by spaces.
  void PrintWord(int64_t index, std::string_view words);

  uint32_t size() const { return size_; }
  std::string_view bytes() const { return {buffer_.data(), size_}; }
  void Clear();

  uint32_t level_mask = 0;
  bool soft_floats = false;
  bool position_independent = false;
  bool listing = false;
  bool unencodable = false;  // A `where` clause has failed. They are checked only while listing.
  bool flags_live = false;   // What comes next lies between a comparison and its user.
  std::vector<ssa::Reloc> relocs;
  std::vector<Literal> literals;
  std::vector<Line> lines;

 private:
  void Grow(size_t extra);

  bool big_endian_;
  uint32_t size_ = 0;
  std::string buffer_;
};

}  // namespace goral::backend

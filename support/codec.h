// Numbers, bytes and names as bytes. Names are numbers in a table, which is kept apart.
#pragma once

#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/digest.h"
#include "support/name_map.h"
#include "support/varint.h"

namespace goral {

class Encoder {
 public:
  // Appends to the table any name that it lacks.
  explicit Encoder(std::vector<Name> names = {}) : names_(std::move(names)) {
    for (uint32_t number = 0; Name name : names_) numbers_.Add(name, number++);
  }

  const std::vector<Name>& names() const { return names_; }
  // What has been written since the last call of Take.
  std::string_view bytes() const { return out_; }
  std::string Take() { return std::exchange(out_, {}); }

  void Number(uint64_t value) { AppendVarint(out_, value); }
  void Signed(int64_t value) { Number(static_cast<uint64_t>(value) << 1 ^ value >> 63); }
  void Bytes(std::string_view bytes) {
    Number(bytes.size());
    Append(bytes);
  }
  // Without their number.
  void Append(std::string_view bytes) { out_ += bytes; }
  void Write(Name name) {
    auto [number, is_new] = numbers_.Add(name, static_cast<uint32_t>(names_.size()));
    if (is_new) names_.push_back(name);
    Number(number);
  }
  void Write(Digest digest) { out_.append(reinterpret_cast<const char*>(&digest), sizeof digest); }
  // What `write` adds is read as with Bytes.
  void Section(auto write) { AppendSection(out_, write); }

  // The table of names, for ReadNames, and then what Take would give.
  std::string TakeWithNames() {
    std::string rest = Take();
    Number(names_.size());
    for (Name name : names_) Bytes(name.text());
    return std::move(rest.insert(0, Take()));
  }

 private:
  std::string out_;
  std::vector<Name> names_;
  NameMap<uint32_t> numbers_;
};

// It trusts its input, which this program wrote, or which has passed a checksum.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes, std::span<const Name> names = {})
      : at_(bytes.begin()), end_(bytes.end()), names_(names.data()) {}

  bool done() const { return at_ == end_; }

  uint64_t Number() { return ReadVarint(at_); }
  uint32_t Number32() { return static_cast<uint32_t>(Number()); }
  int64_t Signed() {
    uint64_t bits = Number();
    return static_cast<int64_t>(bits >> 1 ^ -(bits & 1));
  }
  std::string_view Bytes() {
    size_t size = Number();
    return {std::exchange(at_, at_ + size), size};
  }
  Name ReadName() { return names_[Number()]; }
  Digest ReadDigest() {
    Digest digest;
    std::memcpy(&digest, std::exchange(at_, at_ + sizeof digest), sizeof digest);
    return digest;
  }
  Decoder Section() {
    Decoder part(Bytes());
    part.names_ = names_;
    return part;
  }

  // Fills `names`, and uses it from then on.
  void ReadNames(std::vector<Name>& names) {
    std::vector<std::string_view> texts(Number());
    for (std::string_view& text : texts) text = Bytes();
    names = Name::OfAll(texts);
    names_ = names.data();
  }

 private:
  const char* at_;
  const char* end_;
  const Name* names_;
};

}  // namespace goral

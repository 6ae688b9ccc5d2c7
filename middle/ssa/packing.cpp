// The bytes are varints. An argument is written as its distance from the value, and so is a location from the
// one before.
#include "middle/ssa/packing.h"

#include "support/varint.h"

namespace goral::ssa {
namespace {

// Which of a value's fields are not zero. The number of its arguments lies above these bits.
enum Presence : uint8_t { kHasFlags = 1, kHasSym = 2, kHasAux = 4, kHasLoc = 8, kArgUnit = 16 };

class Packer {
 public:
  explicit Packer(Func& func) : func_(func), values_(func.values.size()), blocks_(func.blocks.size()) {}

  Packed Run() {
    uint32_t value_count = 1;
    for (uint32_t number = 0; BlockId block : func_.layout) {
      blocks_[block] = number++;
      for (ValueId id : func_[block].values) values_[id] = ValueId{value_count++};
    }
    // A debugger can show a constant, a slot or an argument that no code needs.
    std::vector<ValueId> loose;
    auto renumber = [&](ValueId& named) {
      ValueId id = func_.SkipCopies(named);
      Op op = func_[id].op;
      if (values_[id] == ValueId::kNone && (IsConst(op) || op == Op::SlotAddr || op == Op::Arg))
        values_[loose.emplace_back(id)] = ValueId{value_count++};
      named = values_[id];
    };
    for (Tracking::Piece& piece : func_.tracking.pieces) renumber(piece.value);
    for (Tracking::Binding& binding : func_.tracking.bindings) renumber(binding.value);
    for (ValueId& id : func_.tracking.forgotten) renumber(id);
    func_.tracking.loose_values = loose.size();
    Put(value_count, func_.layout.size(), func_.signatures.size());
    for (BlockId block : func_.layout) PutBlock(func_[block]);
    for (ValueId id : loose) PutValue(func_[id]);
    for (const Signature& signature : func_.signatures) PutSignature(signature);
    return {out_.substr(0, size_), std::move(values_)};
  }

 private:
  struct Cursor {
    char* at;
    void push_back(char byte) { *at++ = byte; }
  };

  void Put(auto... numbers) {
    constexpr size_t kLongestVarint = 10;
    if (size_ + kLongestVarint * sizeof...(numbers) > out_.size()) out_.resize(2 * out_.size());
    Cursor cursor{out_.data() + size_};
    (AppendVarint(cursor, static_cast<uint64_t>(numbers)), ...);
    size_ = cursor.at - out_.data();
  }
  void PutSigned(int64_t number) { Put(static_cast<uint64_t>(number) << 1 ^ number >> 63); }

  void PutArgs(const Args& args) {
    for (ValueId arg : args) PutSigned(int64_t{last_value_} - Index(values_[arg]));
  }

  void PutValue(const Value& value) {
    const auto& [op, ty, flags, block, loc, sym, aux, args] = value;
    Put(op, ty,
        args.size() * kArgUnit + (flags != 0 ? kHasFlags : 0) + (sym != 0 ? kHasSym : 0) +
            (aux != 0 ? kHasAux : 0) + (loc != last_loc_ ? kHasLoc : 0));
    if (flags != 0) Put(flags);
    if (sym != 0) Put(sym);
    if (aux != 0) PutSigned(aux);
    if (loc != last_loc_) PutSigned(int64_t{Index(loc)} - Index(std::exchange(last_loc_, loc)));
    ++last_value_;
    PutArgs(args);
  }

  void PutBlock(const Block& block) {
    const auto& [kind, likely, leaning, loc, aux, controls, succs, preds, values] = block;
    Put(kind, likely + 1, loc, aux, values.size(), controls.size());
    for (ValueId id : values) PutValue(func_[id]);
    PutArgs(controls);
    for (const auto* edges : {&succs, &preds}) {
      Put(edges->size());
      for (Edge edge : *edges) Put(blocks_[edge.block], edge.index);
    }
  }

  void PutSignature(const Signature& signature) {
    const auto& [params, results, stack_size, convention, panics, borrows] = signature;
    Put(stack_size, convention, panics, borrows);
    for (const auto* parts : {&params, &results}) {
      Put(parts->size());
      for (auto [ty, place, at, layout] : *parts) Put(ty, place, at, layout);
    }
  }

  Func& func_;
  Store<ValueId, ValueId> values_;
  Store<BlockId, uint32_t> blocks_;
  std::string out_ = std::string(128 + 8 * func_.values.size(), '\0');
  size_t size_ = 0;
  uint32_t last_value_ = 0;
  LocId last_loc_{};
};

class Unpacker {
 public:
  Unpacker(Func& func, std::string_view bytes) : func_(func), in_(bytes.data()) {}

  void Run(int spare_percent) {
    size_t values = ReadVarint(in_);
    size_t blocks = ReadVarint(in_);
    func_.signatures.resize(ReadVarint(in_));
    func_.values.reserve(values + values * spare_percent / 100);
    func_.values.resize(values);
    func_.blocks.reserve(blocks + blocks * spare_percent / 100);
    func_.blocks.resize(blocks);
    func_.layout.reserve(blocks);
    for (uint32_t block = 0; block < blocks; ++block) GetBlock(func_.layout.emplace_back(BlockId{block}));
    while (last_value_ + 1 < values) GetValue(BlockId::kEntry);
    for (Signature& signature : func_.signatures) GetSignature(signature);
  }

 private:
  template <typename... Fields>
  void Get(Fields&... fields) {
    ((fields = static_cast<Fields>(ReadVarint(in_))), ...);
  }
  int64_t GetSigned() {
    uint64_t bits = ReadVarint(in_);
    return static_cast<int64_t>(bits >> 1 ^ -(bits & 1));
  }

  void GetArgs(Args& args, size_t count) {
    for (; count > 0; --count) args.push_back(static_cast<ValueId>(last_value_ - GetSigned()));
  }

  ValueId GetValue(BlockId block) {
    Value& value = func_[ValueId{++last_value_}];
    size_t presence = 0;
    Get(value.op, value.ty, presence);
    if ((presence & kHasFlags) != 0) Get(value.flags);
    if ((presence & kHasSym) != 0) Get(value.sym);
    if ((presence & kHasAux) != 0) value.aux = GetSigned();
    if ((presence & kHasLoc) != 0) last_loc_ = static_cast<LocId>(Index(last_loc_) + GetSigned());
    value.loc = last_loc_;
    value.block = block;
    GetArgs(value.args, presence / kArgUnit);
    return ValueId{last_value_};
  }

  void GetBlock(BlockId id) {
    Block& block = func_[id];
    size_t values = 0;
    size_t controls = 0;
    Get(block.kind, block.likely, block.loc, block.aux, values, controls);
    --block.likely;
    block.values.resize(values);
    for (ValueId& value : block.values) value = GetValue(id);
    GetArgs(block.controls, controls);
    for (auto* edges : {&block.succs, &block.preds}) {
      edges->resize(ReadVarint(in_));
      for (Edge& edge : *edges) Get(edge.block, edge.index);
    }
  }

  void GetSignature(Signature& signature) {
    Get(signature.stack_size, signature.convention, signature.panics, signature.borrows);
    for (auto* parts : {&signature.params, &signature.results}) {
      parts->resize(ReadVarint(in_));
      for (Part& part : *parts) Get(part.ty, part.place, part.at, part.layout);
    }
  }

  Func& func_;
  const char* in_;
  uint32_t last_value_ = 0;
  LocId last_loc_{};
};

}  // namespace

Packed Pack(Func& func) {
  Packed packed = Packer(func).Run();
  // A field that is added to Func stops this from compiling. One that holds ids of values needs the new ones.
  auto& [target, name, display_name, flags, signature, values, blocks, layout, slots, signatures, locs,
         inlined, marks, known_methods, likely_methods, tracking, shown_arguments] = func;
  values = {};
  blocks = {};
  layout = std::vector<BlockId>();
  signatures = {};
  locs = Store(locs);
  signature = Signature(signature);
  tracking = Tracking(tracking);
  inlined = Store(inlined);
  slots = Store(slots);
  shown_arguments.shrink_to_fit();
  return packed;
}

void Unpack(Func& func, std::string_view bytes, int spare_percent) {
  Unpacker(func, bytes).Run(spare_percent);
}

}  // namespace goral::ssa

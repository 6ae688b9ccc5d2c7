// Each struct is taken apart whole, so one that gains a field stops this from compiling.
#include "middle/path/fingerprint.h"

#include <cstring>
#include <ranges>

#include "middle/ssa/target.h"

namespace goral::path {
namespace {

using namespace ssa;

class Fingerprinter {
 public:
  explicit Fingerprinter(const Target& target) : target_(target) {}

  Digest Of(const Function& live) {
    const auto& [optimize, inline_calls, verify, profile, dump, checks_races, logs_entry, counts_edges] =
        live.settings;
    Add(optimize, inline_calls, verify, checks_races, logs_entry, counts_edges);
    Add(live.escapes.on_heap, live.escapes.held);
    const auto& [target, name, display_name, flags, signature, values, blocks, layout, slots, signatures,
                 locs, inlined, marks, known_methods, likely_methods, tracking, shown_arguments] = *live.func;
    Add(name, display_name, flags, signature, values, blocks, layout, slots, signatures, locs, inlined, marks,
        known_methods, likely_methods, tracking, shown_arguments);
    Flush();
    return uses_system_ ? digest_.With(target_.goos) : digest_;
  }

 private:
  void Flush() {
    digest_ = digest_.With(std::string_view(buffer_, at_));
    at_ = buffer_;
  }

  template <typename... Items>
  [[gnu::always_inline]] void Raw(const Items&... items) {
    static_assert((std::has_unique_object_representations_v<Items> && ...));
    if (at_ + (sizeof(Items) + ...) > std::end(buffer_)) Flush();
    char* at = at_;
    (std::memcpy(std::exchange(at, at + sizeof(Items)), &items, sizeof(Items)), ...);
    at_ = at;
  }

  static uint64_t HashOf(LayoutId layout) { return layout == LayoutId{} ? 0 : LayoutSymbol(layout).hash(); }

  void Add(const auto&... items) { (Put(items), ...); }

  template <typename T>
  requires std::is_arithmetic_v<T> || std::is_enum_v<T>
  void Put(T number) { Raw(number); }
  void Put(Name name) { Raw(name.hash()); }
  void Put(LayoutId layout) { Raw(HashOf(layout)); }
  void Put(const std::ranges::range auto& list) {
    Raw(static_cast<uint32_t>(list.size()));
    for (const auto& item : list) Put(item);
  }

  void Put(const Value& value) {
    const auto& [op, ty, flags, block, loc, sym, aux, args] = value;
    uint64_t place = sym;
    if (SymKind kind = target_.Info(op).sym; sym != 0 && kind != SymKind::kSlot)
      place = kind == SymKind::kLayout ? HashOf(value.layout()) : value.symbol().hash();
    // There is room for so many. Taking them all spares a branch that could not be predicted.
    constexpr uint32_t kUsual = 4;
    auto size = static_cast<uint32_t>(args.size());
    auto arg = [all = args.data(), size](uint32_t at) { return Index(all[at]) & -uint32_t{at < size}; };
    Raw(op, ty, flags, block, loc, place, aux, size, arg(0), arg(1), arg(2), arg(3));
    for (uint32_t at = kUsual; at < size; ++at) Raw(args[at]);
  }
  void Put(const Block& block) {
    const auto& [kind, likely, leaning, loc, aux, controls, succs, preds, values] = block;
    Raw(kind, likely, leaning, loc, aux);
    Add(controls, succs, preds, values);
  }
  void Put(const Signature& signature) {
    const auto& [params, results, stack_size, convention, panics, borrows] = signature;
    Add(params, results, stack_size, convention, panics, borrows);
    uses_system_ |= convention != Convention::kGo && convention != Convention::kAssembly;
  }
  void Put(const Loc& loc) {
    const auto& [file, line, column, inlined] = loc;
    Raw(file.hash(), line, column, inlined);
  }
  void Put(Edge edge) { Raw(edge); }
  void Put(const FuncFlags& flags) { Raw(flags); }

#define GORAL_FIELDS(Type, ...)       \
  void Put(const Type& item) {        \
    const auto& [__VA_ARGS__] = item; \
    Add(__VA_ARGS__);                 \
  }
  GORAL_FIELDS(Part, ty, place, at, layout)
  GORAL_FIELDS(Slot, layout, role, pinned, part)
  GORAL_FIELDS(InlinedCall, display_name, start_line, wrapper, call_site)
  GORAL_FIELDS(KnownMethod, itab, offset, function)
  GORAL_FIELDS(LikelyMethod, key, function)
  GORAL_FIELDS(ShownArgument, place, size, is_half, slot, at)
  GORAL_FIELDS(Tracking, is_brief, variables, pieces, bindings, moments, forgotten, loose_values)
  GORAL_FIELDS(Tracking::Variable, name, type, form, is_parameter, first_piece, piece_count, first_loc,
               end_loc)
  GORAL_FIELDS(Tracking::Piece, value, offset, ty)
  GORAL_FIELDS(Tracking::Binding, piece, value, next)
  GORAL_FIELDS(Tracking::Moment, bindings, copy_of, memory_lags)
#undef GORAL_FIELDS

  const Target& target_;
  Digest digest_;
  bool uses_system_ = false;
  char buffer_[8192];
  char* at_ = buffer_;
};

}  // namespace

Digest FingerprintOf(const Function& live) { return Fingerprinter(*live.func->target).Of(live); }

}  // namespace goral::path

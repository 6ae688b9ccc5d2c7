#include "driver/cache/codec.h"

#include <algorithm>
#include <concepts>
#include <type_traits>

namespace goral::driver {
namespace {

// Hands all fields of a struct to `visit`. A field that is added to the struct, and not to its line here,
// does not compile.
#define GORAL_FIELDS(Type, ...)                       \
  template <typename T, typename Visit>               \
  requires std::same_as<std::remove_const_t<T>, Type> \
  void ForFields(T& item, Visit& visit) {             \
    auto& [__VA_ARGS__] = item;                       \
    visit(__VA_ARGS__);                               \
  }

GORAL_FIELDS(ssa::Symbol::Conditional, key, target)
GORAL_FIELDS(ssa::Reloc, offset, kind, weak, target, call_type, addend)
GORAL_FIELDS(ssa::Layout, size, align, pointers)
GORAL_FIELDS(ssa::PackedFrame, display_name, flags, has_fixed_variables, loops, footprint, names, bytes)
GORAL_FIELDS(ssa::Footprint, is_known, stack, registers)
GORAL_FIELDS(ssa::FrameInfo::Loops, begin, end)
GORAL_FIELDS(ssa::FuncFlags, nosplit, noinline, wrapper, topframe, returns_twice, runs_once, compact,
             in_runtime, assembly, pure, unbound)
GORAL_FIELDS(ssa::DebugType, form, kind, size, length, target, key, elem, members)
GORAL_FIELDS(ssa::DebugType::Member, name, type, offset, embedded)
GORAL_FIELDS(ssa::Signature, params, results, stack_size, convention, panics, borrows)
GORAL_FIELDS(ssa::Part, ty, place, at, layout)
GORAL_FIELDS(ipo::Leak, param, capture, sink, derefs)

template <typename T, typename Visit>
requires std::same_as<std::remove_const_t<T>, ssa::Symbol>
void ForFields(T& item, Visit& visit) {
  auto& [name, section, align, size, bytes, relocs, marks, keeps, conditional, frame, packed_frame, layout,
         typelink, debug_type] = item;
  visit(name, section, align, size, bytes, relocs, marks, keeps, conditional, packed_frame, layout, typelink,
        debug_type);
}

// A later build translates the body again.
template <typename T, typename Visit>
requires std::same_as<std::remove_const_t<T>, ipo::Summary>
void ForFields(T& item, Visit& visit) {
  auto& [signature, leaks, body, packed, cost, takes_func, constructs, calls_in_loop, may_return_new,
         finds_thread, stands_alone, leaf_height] = item;
  visit(signature, leaks, cost, takes_func, constructs, calls_in_loop, may_return_new, finds_thread,
        stands_alone, leaf_height);
}

template <typename T>
concept Scalar = std::integral<T> || std::is_enum_v<T>;
template <typename T>
concept List = requires(T list) {
  list.resize(0);
};

struct Writer {
  Encoder& out;

  void operator()(const auto&... items) { (Put(items), ...); }

  void Put(Name name) { out.Write(name); }
  void Put(const std::string& bytes) { out.Bytes(bytes); }
  // The ids of layouts differ from one process to the next.
  void Put(ssa::LayoutId id) {
    out.Number(id != ssa::LayoutId{});
    if (id != ssa::LayoutId{}) Put(ssa::LayoutOf(id));
  }
  template <typename T>
  void Put(const std::unique_ptr<T>& owned) {
    Put(owned.get());
  }

  template <typename T>
  void Put(const T& item) {
    if constexpr (std::signed_integral<T>) {
      out.Signed(item);
    } else if constexpr (Scalar<T>) {
      out.Number(static_cast<uint64_t>(item));
    } else if constexpr (std::is_pointer_v<T>) {
      out.Number(item != nullptr);
      if (item != nullptr) Put(*item);
    } else if constexpr (List<T>) {
      out.Number(item.size());
      for (const auto& element : item) Put(element);
    } else {
      ForFields(item, *this);
    }
  }
};

struct Reader {
  Decoder& in;

  void operator()(auto&... items) { (Get(items), ...); }

  void Get(Name& name) { name = in.ReadName(); }
  void Get(std::string& bytes) { bytes = in.Bytes(); }
  void Get(ssa::LayoutId& id) {
    if (in.Number() == 0) return;
    ssa::Layout layout;
    Get(layout);
    id = ssa::InternLayout(layout);
  }
  void Get(const ssa::Layout*& layout) {
    if (in.Number() == 0) return;
    ssa::Layout read;
    Get(read);
    layout = &ssa::LayoutOf(ssa::InternLayout(read));
  }
  template <typename T>
  void Get(std::unique_ptr<T>& owned) {
    if (in.Number() != 0) Get(*(owned = std::make_unique<T>()));
  }
  void Get(std::vector<bool>& bits) {
    bits.resize(in.Number());
    std::generate(bits.begin(), bits.end(), [&] { return in.Number() != 0; });
  }

  template <typename T>
  void Get(T& item) {
    if constexpr (std::signed_integral<T>) {
      item = static_cast<T>(in.Signed());
    } else if constexpr (Scalar<T>) {
      item = static_cast<T>(in.Number());
    } else if constexpr (List<T>) {
      item.resize(in.Number());
      for (auto& element : item) Get(element);
    } else {
      ForFields(item, *this);
    }
  }
};

}  // namespace

void Encode(Encoder& out, const ssa::Symbol& symbol) { Writer{out}.Put(symbol); }
void Decode(Decoder& in, ssa::Symbol& symbol) { Reader{in}.Get(symbol); }
void Encode(Encoder& out, const ipo::Summary& summary) { Writer{out}.Put(summary); }
void Decode(Decoder& in, ipo::Summary& summary) { Reader{in}.Get(summary); }

}  // namespace goral::driver

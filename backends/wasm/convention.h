// What compiled functions, the link step's helpers and the runtime agree on. docs/wasm.md explains it.
#pragma once

#include <string>

#include "middle/ssa/symbol.h"

namespace goral::backend::wasm {

enum ValueType : char { kI32 = 0x7f, kI64 = 0x7e, kF32 = 0x7d, kF64 = 0x7c, kV128 = 0x7b };

constexpr ValueType TypeOf(ssa::Ty ty) {
  if (ty == ssa::Ty::kV128) return kV128;
  return ty == ssa::Ty::kI64 ? kI64 : ty == ssa::Ty::kF32 ? kF32 : ty == ssa::Ty::kF64 ? kF64 : kI32;
}

// One ValueType for each value. A Go function also takes the stack pointer first, and returns last whether it
// is unwinding; those two are not listed.
struct FuncType {
  std::string params;
  std::string results;

  Name Intern() const { return Name(params + ' ' + results); }
  static FuncType FromName(Name name) {
    size_t space = name.text().find(' ');
    return {std::string(name.text().substr(0, space)), std::string(name.text().substr(space + 1))};
  }
  auto operator<=>(const FuncType&) const = default;
};

// All are i32.
enum Global : uint8_t {
  kStackLimit,   // A function whose caller's stack pointer is below this must call for help.
  kGoroutine,    //
  kClosure,      //
  kResumePoint,  // The address of the word with the pc at which to go on once the engine's stack is empty.
  kGlobalCount,
};

// A pc is an index in the table of functions, and then this many bits. A function with more call sites than
// that takes several entries.
inline constexpr int kSiteBits = 8;
// A function's pcs count from its entry. Going on there, or at the stack check's site, starts it afresh.
inline constexpr uint32_t kRestartSite = 1;
inline constexpr uint32_t kRecoverSite = 2;

inline constexpr int kWord = 8;
// Where arguments and results lie while no wasm frame holds them: a word for each integer, then for each
// float. Below it lie the nil page, and the 8 KiB where wasm_exec.js puts the command line.
inline constexpr uint32_t kRegisterFile = 12 << 10;
// The goroutine's stack that may be used before the engine's is emptied. A frame takes at least
// 1/kEngineBytesPerByte of what the engine needs for its locals. A parallel move can put as much again on the
// operand stack, so the engine needs at most 480 KiB. Wasmtime's default is 512.
inline constexpr int32_t kStackWindow = 48 << 10;
inline constexpr int kEngineBytesPerByte = 5;

// Each stands for no bytes, until the link step puts in the shortest. `addend` is given in brackets.
enum Link : uint16_t {
  kAddress,    // A signed number: the address of data [plus this], or a function's pc.
  kOwnPC,      // The same, but no func value is made of it.
  kCall,       // A call [of this FuncType].
  kCallIndex,  // A call [of this FuncType] to the table index on top of the operands.
  kCallValue,  // Likewise for a func value, which may be one of reflect's stubs. The addend is a local.
  kOverflow,   // A call to the helper for a failed stack check [of a function of this FuncType].
  kPanic,      // A call [of this FuncType] that never returns. Its site's pc is a last operand.
  kResults,    // A call that gives the results [of this FuncType] from the register file.
};

constexpr ssa::RelocKind RelocOf(Link link) {
  return static_cast<ssa::RelocKind>(Index(ssa::RelocKind::kFirstTarget) + link);
}

// A function's Symbol::bytes are its FuncType's text, this byte, and its body.
inline constexpr char kBodyMark = '\n';

}  // namespace goral::backend::wasm

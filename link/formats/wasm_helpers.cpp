#include "link/formats/wasm_helpers.h"

#include "link/formats/writer.h"

namespace goral::link::wasm {
namespace {

std::string I32s(size_t count) { return std::string(count, kI32); }

class HelperWriter {
 public:
  HelperWriter(Module& module, const HelperKey& key, Writer& out)
      : module_(module), key_(key), out_(out), after_params_(key.type.params.size() + 1) {}

  void Write() {
    switch (key_.helper) {
      case Helper::kStart: return Start();
      case Helper::kRun: return Run();
      case Helper::kResults: return Results();
      case Helper::kPanic: return Panic();
      case Helper::kExport: return Export();
      case Helper::kInvoke: return Invoke();
      case Helper::kThunk: return Thunk();
      case Helper::kBridge: return Bridge();
      case Helper::kAdapter: return Adapter();
      case Helper::kOverflow: return Overflow();
    }
  }

 private:
  void Declare(std::string_view locals) {
    out_.Unsigned(locals.size());
    for (char type : locals) out_.Put(1 | type << 8, 2);
  }

  void Call(Helper helper, const FuncType& type = {}) {
    out_.Op(kCallFunction, module_.FunctionIndex({helper, type}));
  }

  void CallIndirect(const FuncType& type) {
    out_.Op(kCallIndirect, module_.TypeIndex(type));
    out_.Unsigned(0);
  }

  void With(Opcode opcode, int64_t constant) {
    out_.Const(kI32, constant);
    out_.Op(opcode);
  }

  void ToRegisters(std::string_view types, uint32_t local) {
    ForEachRegister(types, module_.int_registers, [&](ValueType type, uint32_t address) {
      out_.Const(kI32, 0);
      out_.Get(local++);
      out_.StoreWord(type, address);
    });
  }

  void FromRegisters(std::string_view types) {
    ForEachRegister(types, module_.int_registers, [&](ValueType type, uint32_t address) {
      out_.Const(kI32, 0);
      out_.Load(type, address);
    });
  }

  // Takes a stack pointer, and runs the function there until it returns.
  void RunFrom(uint32_t pc) {
    With(kSub, 2 * kWord);
    out_.Op(kGlobalSet, kResumePoint);
    for (uint32_t word : {0, 1}) {
      out_.Op(kGlobalGet, kResumePoint);
      out_.Const(kI64, word == 0 ? pc : 0);
      out_.Store(kI64, word * kWord);
    }
    Call(Helper::kRun);
  }

  void Start() {
    Declare("");
    out_.Const(kI32, module_.first_stack);
    RunFrom(module_.AddressOf(kEntrySymbol));
  }

  void Results() {
    Declare("");
    FromRegisters(key_.type.results);
  }

  void Panic() {
    Declare("");
    out_.Get(0);
    out_.Get(after_params_);
    out_.StoreWord(kI32, 0);
    for (uint32_t local = 0; local < after_params_; ++local) out_.Get(local);
    out_.Op(kCallFunction, key_.callee);
    out_.Op(kDrop);
  }

  void Export() {
    Declare("");
    ToRegisters(key_.type.params, 0);
    out_.Const(kI32, module_.AddressOf("runtime.hostStack"));
    out_.Load(kI32, 0);
    RunFrom(key_.callee);
    FromRegisters(key_.type.results);
  }

  void Run() {
    enum : uint8_t { kPC, kGuard };
    Declare(I32s(2));
    out_.Open(kLoop);
    out_.Op(kGlobalGet, kResumePoint);
    out_.Load(kI32, 0);
    out_.Op(kLocalTee, kPC);
    out_.Op(kIsZero);
    out_.Op(kBranchIf, 1);

    out_.Op(kGlobalGet, kGoroutine);
    out_.Load(kI32, 0);
    out_.Op(kLocalTee, kGuard);
    out_.Op(kGlobalGet, kResumePoint);
    With(kSub, kStackWindow);
    out_.Get(kGuard);
    With(kAdd, kStackWindow);
    out_.Op(kGlobalGet, kResumePoint);
    out_.Op(kAbove);
    out_.Op(kSelect);
    out_.Op(kGlobalSet, kStackLimit);

    // A function that starts afresh gets its caller's stack pointer, and one that resumes gets 0.
    out_.Const(kI32, 0);
    out_.Set(kGuard);
    out_.Get(kPC);
    With(kAnd, (1 << kSiteBits) - 1);
    With(kBelow, kRestartSite + 1);
    out_.Open(kIf);
    out_.Op(kGlobalGet, kResumePoint);
    With(kAdd, kWord);
    out_.Op(kLocalTee, kGuard);
    out_.Op(kGlobalSet, kResumePoint);
    out_.Op(kEnd);
    out_.Get(kGuard);
    out_.Get(kPC);
    With(kShiftRight, kSiteBits);
    Call(Helper::kInvoke);
    out_.Op(kDrop);
    out_.Op(kBranch, 0);
    out_.Op(kEnd);
  }

  void Invoke() {
    Declare("");
    for (uint32_t local : {0, 1, 1}) out_.Get(local);
    With(kShiftLeft, 1);
    out_.Op(kLoad16, 0);
    out_.Unsigned(module_.thunk_list);
    With(kAdd, module_.first_thunk);
    CallIndirect(EngineTypeOf(key_));
  }

  // While the callee unwinds, the register file may hold what the next function needs.
  void Thunk() {
    constexpr uint32_t kFirstResult = 2;
    Declare(key_.type.results);
    out_.Open(kBlock);
    out_.Get(0);
    FromRegisters(key_.type.params);
    out_.Get(1);
    CallIndirect(EngineTypeOf(key_.type));
    out_.Op(kBranchIf, 0);
    for (size_t result = key_.type.results.size(); result-- > 0;) out_.Set(kFirstResult + result);
    ToRegisters(key_.type.results, kFirstResult);
    out_.Const(kI32, 0);
    out_.Op(kReturn);
    out_.Op(kEnd);
    out_.Const(kI32, 1);
  }

  void Bridge() {
    Declare("");
    ToRegisters(key_.type.params, 1);
    out_.Get(0);
    out_.Get(after_params_);
    Call(Helper::kInvoke);
    out_.Set(0);
    FromRegisters(key_.type.results);
    out_.Get(0);
  }

  void Adapter() {
    Declare("");
    for (uint32_t local = 0; local < after_params_; ++local) out_.Get(local);
    out_.Const(kI32, key_.callee);
    Call(Helper::kBridge, key_.type);
  }

  // Either way the function starts afresh, with the arguments that it finds in the register file.
  void Overflow() {
    Declare("");
    ToRegisters(key_.type.params, 1);
    out_.Get(0);
    With(kSub, kWord);
    out_.Op(kLocalTee, 0);
    out_.Get(after_params_);
    out_.StoreWord(kI32, 0);
    out_.Get(0);
    out_.Op(kGlobalSet, kResumePoint);
    out_.Get(0);
    out_.Op(kGlobalGet, kGoroutine);
    out_.Load(kI32, 0);
    out_.Get(after_params_ + 1);
    out_.Op(kAdd);
    out_.Op(kBelow);
    out_.Open(kIf);
    out_.Get(0);
    out_.Const(kI32, module_.AddressOf("runtime.morestack") >> kSiteBits);
    Call(Helper::kInvoke);
    out_.Op(kDrop);
    out_.Op(kEnd);
    for (char type : key_.type.results) out_.Const(static_cast<ValueType>(type), 0);
    out_.Const(kI32, 1);
  }

  Module& module_;
  const HelperKey& key_;
  Writer& out_;
  uint32_t after_params_;
};

}  // namespace

FuncType EngineTypeOf(const FuncType& go_type) {
  return {I32s(1) + go_type.params, go_type.results + I32s(1)};
}

FuncType EngineTypeOf(const HelperKey& key) {
  if (key.helper <= Helper::kExport) return key.type;
  if (key.helper <= Helper::kThunk) return {I32s(2), I32s(1)};
  FuncType type = EngineTypeOf(key.type);
  if (key.helper == Helper::kPanic) return {type.params + I32s(1), ""};
  type.params += I32s(key.helper == Helper::kOverflow ? 2 : key.helper == Helper::kBridge ? 1 : 0);
  return type;
}

void WriteHelper(Module& module, const HelperKey& key, Writer& out) {
  HelperWriter(module, key, out).Write();
  out.Op(kEnd);
}

}  // namespace goral::link::wasm

// Runs trials on a register machine.
#include <fmt/core.h>

#include <deque>

#include "backends/backend.h"
#include "link/formats/writer.h"
#include "tests/unit/backends/helpers.h"
#include "tests/unit/backends/trials.h"

namespace goral::backend {
namespace {

using namespace ssa;
using gen::OpDecl;

// A function with machine ops in it, which the back end passes through as they are.
class FunctionBuilder {
 public:
  FunctionBuilder(const Target& target, std::string_view name) : func_(target), word_(target.word()) {
    func_.name = Name(name);
    func_.flags.nosplit = true;
    block_ = func_.NewBlock();
    memory_ = Add(Op::InitMem, Ty::kMem, {});
  }

  ValueId Add(Op op, Ty ty, std::vector<ValueId> args, int64_t aux = 0, Name symbol = {}) {
    return func_[block_].values.emplace_back(
        func_.NewValue(block_, op, ty, args, LocId::kFunc, aux, symbol.id()));
  }
  ValueId Data(int64_t offset) { return Add(Op::Addr, Ty::kPtr, {}, offset, Name("data")); }
  ValueId Number(int64_t number) { return Add(Sized(Family::Const, word_), word_, {}, number); }

  void Call(Op op, Name callee, std::vector<ValueId> args) {
    Signature signature{.convention = op == Op::Syscall ? Convention::kSyscall : Convention::kGo};
    for (int at = 0; at < std::ssize(args); ++at)
      signature.params.push_back({word_, Part::Place::kIntReg, at});
    args.push_back(memory_);
    Add(op, Ty::kMem, args, Index(func_.signatures.Add(signature)), callee);
  }

  void AddTrial(const Trial& trial, int64_t record, Symbol& data) {
    for (int at = kWindowAt; at < kRecordSize; at += 8)
      data.PutInteger(*func_.target, record + at, 8, trial.filler);
    std::vector<std::vector<ValueId>> args;
    int64_t at = record;
    for (const Step& step : trial.steps) {
      args.emplace_back();
      for (size_t index = 0; index < step.args.size(); ++index, at += kInputSize) {
        const gen::Operand& operand = step.op->args[index];
        args.back().push_back(
            operand.InRegister() ? LoadInput(step.args[index], TyOf(operand, *func_.target), record, at, data)
                                 : memory_);
        if (!operand.InRegister()) at -= kInputSize;
      }
    }
    // This keeps rules from merging the loads into the op.
    Add(Op::KeepAlive, Ty::kMem, {Data(0), memory_});
    ValueId result = ValueId::kNone;
    for (size_t index = 0; index < trial.steps.size(); ++index) {
      const OpDecl& op = *trial.steps[index].op;
      auto flags = std::ranges::find_if(op.args, IsFlags);
      if (flags != op.args.end()) args[index][flags - op.args.begin()] = result;
      result = AddStep(trial.steps[index], args[index]);
    }
    if (func_[result].ty != Ty::kMem) Add(Op::Store, Ty::kMem, {Data(record + kResultAt), result, memory_});
  }

  Symbol Finish() {
    func_[block_].kind = BlockKind::kReturn;
    func_[block_].controls = {memory_};
    return CompileFunction(func_, {});
  }

 private:
  ValueId LoadInput(const Input& input, Ty ty, int64_t record, int64_t at, Symbol& data) {
    if (input.kind == Input::Kind::kNone)
      return func_.NewValue(block_, Op::Register, Ty::kPtr, {}, LocId::kFunc, kNoReg);
    if (input.kind == Input::Kind::kWindow) {
      data.PutAddress(*func_.target, at, data.name, record + input.low - kRecordAddress);
    } else {
      bool high_first = ty == Ty::kV128 && func_.target->big_endian;
      data.PutInteger(*func_.target, at, std::min(SizeOf(ty, 8), 8), high_first ? input.high : input.low);
      data.PutInteger(*func_.target, at + 8, 8, high_first ? input.low : input.high);
    }
    return Add(Op::Load, ty, {Data(at), memory_});
  }

  ValueId AddStep(const Step& step, const std::vector<ValueId>& args) {
    const OpDecl& op = *step.op;
    if (op.kind == OpDecl::Kind::kValue) {
      ValueId value =
          Add(static_cast<Op>(op.number), TyOf(op.results.back(), *func_.target), args, Pack(step));
      return op.results.size() == 1 ? value : Add(Op::Result, TyOf(op.results[0], *func_.target), {value});
    }
    std::vector<ValueId> outcomes = {Number(1), Number(0)};
    BlockId test = std::exchange(block_, func_.NewBlock());
    func_[test].kind = opt::TargetBlockKind(op.number);
    func_[test].aux = Pack(step);
    func_[test].controls = Args(args);
    // Which way is likely decides whether the branch is negated.
    func_[test].likely = func_.values.size() % 2 == 0 ? 1 : -1;
    func_.AddEdge(test, block_);
    func_.AddEdge(test, block_);
    return Add(Op::Phi, word_, outcomes);
  }

  Func func_;
  Ty word_;
  BlockId block_;
  ValueId memory_;
};

}  // namespace

std::string ExecuteNative(const Machine& machine, const gen::Description& description,
                          const std::vector<Trial>& trials) {
  const Target& target = *machine.target;
  std::deque<Symbol> symbols;
  Symbol& data = symbols.emplace_back(Symbol{.name = Name("data"), .section = Section::kData, .align = 16});
  FunctionBuilder entry(target, link::kEntrySymbol);
  for (size_t index = 0; index < trials.size(); ++index) {
    FunctionBuilder function(target, fmt::format("{}.{}", trials[index].subject->name, index));
    function.AddTrial(trials[index], static_cast<int64_t>(index) * kRecordSize, data);
    entry.Call(Op::Call, symbols.emplace_back(function.Finish()).name, {});
  }
  const auto& constants =
      std::ranges::find(description.pairs, target.goos, &gen::Pair::system)->runtime_constants;
  entry.Call(Op::Syscall, {},
             {entry.Number(constants.at("sysWrite")), entry.Number(1), entry.Data(0),
              entry.Number(bv::Signed(data.size))});
  entry.Call(Op::Syscall, {}, {entry.Number(constants.at("sysExitGroup")), entry.Number(0)});
  symbols.push_back(entry.Finish());
  std::vector<const Symbol*> pointers;
  for (const Symbol& symbol : symbols) pointers.push_back(&symbol);
  TemporaryFolder folder;
  ThreadPool pool(1);
  auto no_table = [] { return std::span<const Symbol* const>(); };
  EXPECT_EQ(link::WriterFor(target).Write({target, pointers, no_table}, folder.path + "/program.o", pool),
            "");
  setenv("GORAL_TEST_FOLDER", folder.path.c_str(), 1);
  auto run = [](const std::string& command) {
    return std::system(("cd \"$GORAL_TEST_FOLDER\" && " + command).c_str()) == 0;
  };
  EXPECT_TRUE(run(fmt::format("ld.lld-19 -static -e {} -o program program.o", link::kEntrySymbol)));
  // The emulator may lack a feature that the host has.
  if (!run(fmt::format("{} program >out", target.emulator)))
    run(fmt::format("test $(uname -m) = {} && ./program >out", target.host_machine));
  return ReadFile(folder.path + "/out");
}

}  // namespace goral::backend

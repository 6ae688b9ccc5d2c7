// A parsed and checked description: the generic ops, and either the generic rules or one target.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gen/expression.h"
#include "middle/ssa/ty.h"

namespace goral::gen {

// A set of SSA types, one bit for each ssa::Ty.
using TySet = uint32_t;
constexpr TySet SetOf(ssa::Ty ty) { return TySet{1} << static_cast<int>(ty); }
inline constexpr TySet kIntegerTys = SetOf(ssa::Ty::kF32) - 1;
inline constexpr TySet kGeneralTys = kIntegerTys | SetOf(ssa::Ty::kPtr);
inline constexpr TySet kFloatTys = SetOf(ssa::Ty::kF32) | SetOf(ssa::Ty::kF64) | SetOf(ssa::Ty::kV128);
std::optional<ssa::Ty> FindTy(std::string_view name);

// A register is its number in the machine's encodings, plus this for the second class.
inline constexpr int kClassSize = 32;
inline constexpr int kNoRegister = -1;

struct RegisterClass {
  std::string name;
  std::vector<std::string> registers;
};

// A result, argument or temporary of an op.
struct Operand {
  Variable variable;
  TySet tys = 0;
  bool is_word = false;
  bool is_bool = false;

  bool InRegister() const { return variable.register_class >= 0; }
  bool IsMemory() const { return tys == SetOf(ssa::Ty::kMem); }
};

enum class SymKind : uint8_t { kNone, kSymbol, kSlot, kLayout, kPlace };

struct OpDecl {
  // A group is a list of operands that several ops start with. One rule can rewrite it in all of them.
  enum class Kind : uint8_t { kValue, kBlock, kGroup };
  Kind kind = Kind::kValue;
  std::string name;
  Position position;
  bool generic = false;
  int number = 0;  // In ssa::Op, or among the target's block kinds.

  std::vector<Operand> results;
  Scope fields;  // Packed into Value::aux, the first in the lowest bits.
  SymKind sym = SymKind::kNone;
  std::string sym_name;
  std::vector<Operand> args;
  bool variadic = false;
  std::vector<Operand> temps;
  const OpDecl* group = nullptr;

  bool commutative = false;
  bool builtin = false;   // The back end itself handles it, so it needs no rule.
  bool in_place = false;  // The result takes the first argument's register.
  bool early = false;     // The result is written before the arguments are read.
  bool cheap = false;     // With only reserved registers as arguments, it is recomputed instead of spilled.
  bool faults = false;    // It accesses memory at its first argument plus its first field.
  bool keeps_flags = false;
  std::vector<int> clobbers;
  const OpDecl* leaves = nullptr;  // Its code also gives this op's result, for the same inputs.
  int leaves_in = kNoRegister;     // Where, unless that result is flags.
  const OpDecl* undoes = nullptr;  // It makes flags again from what that op made of them.
  // A target may do without a generic op that has one, and a processor without a machine op.
  std::string feature;

  const Function* encoding = nullptr;
  std::vector<Expression> meaning;  // One for each result; for a block, whether the first successor is taken.

  std::optional<Expression> given;  // What holds of its inputs wherever the op is used.

  // A generic op that no machine with words of 32 bits meets, since its values are split first.
  bool IsOnLongWords() const;
  // The types that a value of this op may have.
  TySet tys() const { return results.empty() ? SetOf(ssa::Ty::kVoid) : results.back().tys; }
};

// A pattern, or the result of a rule.
struct Term {
  enum class Kind : uint8_t { kAny, kRegister, kOp };
  Kind kind = Kind::kAny;
  Position position;
  std::string name;  // The variable that it binds or repeats, if any.
  int reg = kNoRegister;
  const OpDecl* op = nullptr;
  TySet tys = 0;  // If not empty, what `<...>` lists.
  std::string ty_variable;
  std::vector<Expression> fields;  // In a pattern, a variable's first mention binds it, and `_` is any.
  std::optional<Expression> sym;
  std::vector<Term> args;
};

struct Rule {
  enum class Successors : uint8_t { kSame, kSwapped, kOnlyFirst, kOnlySecond };
  Position position;
  Term pattern;
  std::optional<Expression> guard;
  std::vector<std::pair<std::string, Expression>> lets;  // Computed after the guard, for the result.
  std::vector<std::pair<std::string, Term>> shared;      // New values that the result uses more than once.
  Term result;                                           // `_` deletes a value without a type.
  Successors successors = Successors::kSame;
  std::string excuse;  // Why it cannot be proved.
};

bool MentionsLongWords(const Rule& rule);

// A line such as `stack_align 16`.
struct Setting {
  Position position;
  std::vector<Token> values;
};
using Settings = std::map<std::string, Setting>;
// A setting that is absent gives no values.
const std::vector<Token>& ValuesOf(const Settings& settings, const std::string& key);

// The architecture under one system.
struct Pair {
  std::string system;  // GOOS.
  Settings settings;   // Those of the architecture, the system and the pair together.
  std::map<std::string, int64_t> runtime_constants;
};

// A version of the machine, or an option that may follow one. They are numbered together.
struct Level {
  std::string name;
  uint32_t includes = 0;  // A bit for itself, and for each that it implies.
  bool is_option = false;
  bool soft_floats = false;
};

// A way in which code refers to a symbol, and its number in each object format.
struct Relocation {
  std::string name;
  int64_t elf = 0;
  // See backend::Relocation.
  int64_t near_reach = 0;
  int64_t near_words[2] = {};
  int64_t near_elf = 0;
  bool is_distance = false;
};

struct Description {
  std::string name;    // GOARCH.
  std::string folder;  // The name of the folder, which several machines may share.
  Words words;         // What the machine's line gives to the folder's files.
  std::deque<std::string> files;
  std::vector<RegisterClass> classes;  // For integers and pointers, then for floats and vectors.
  Settings settings;                   // The architecture's.
  std::vector<Pair> pairs;
  std::vector<Level> levels;
  std::vector<Relocation> relocations;
  std::set<std::string> features;  // Those whose generic ops it lowers.
  std::deque<Function> functions;
  std::deque<OpDecl> ops;
  std::map<std::string, const Function*, std::less<>> functions_by_name;
  std::map<std::string, const OpDecl*, std::less<>> ops_by_name;
  std::map<std::string, const Function*, std::less<>> hooks;
  std::vector<Rule> rules;
  std::vector<Rule> unused_defaults;  // Those that the target's own rules pre-empt.

  const OpDecl* FindOp(std::string_view op) const;
  int FindClass(std::string_view name) const;  // -1 if there is none.
  int Register(const Token& token) const;

  const std::vector<Token>& Values(const std::string& key) const { return ValuesOf(settings, key); }
  int64_t Number(const std::string& key) const { return Values(key).empty() ? 0 : Values(key)[0].number; }
  // Its ops name types instead of registers, and it has no hooks.
  bool IsStackMachine() const { return Number("stack_machine") != 0; }
  bool HasNarrowWords() const { return Number("word_size") == 4; }
  std::vector<int> Registers(const std::string& key) const;
};

// The parts of a description point to each other, so it must not be copied.
using Descriptions = std::deque<Description>;

// What shared code asks each target to encode.
struct HookDecl {
  std::string_view name;
  std::vector<Type> params;
};
const std::vector<HookDecl>& Hooks();

// Reads the generic ops and generic.rules from the folder.
void LoadGeneric(const std::string& generic_folder, Description& description);
// The words of each machine that the folder describes. Without `machine` lines it is one, named like it.
std::vector<Words> MachinesOf(const std::string& folder);
// Reads the generic ops, the files of the folder and of its systems, and the default expansions that it
// needs. The first form is for the folder's first machine.
void LoadTarget(const std::string& generic_folder, const std::string& folder, Description& description);
void LoadTarget(const std::string& generic_folder, const std::string& folder, const Words& machine,
                Description& description);
// Appends a description for each machine of the folder.
void LoadTargets(const std::string& generic_folder, const std::string& folder, Descriptions& descriptions);

}  // namespace goral::gen

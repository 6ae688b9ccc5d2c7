// The grammar and the checks of .ops files.
#include "gen/declarations.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace goral::gen {
namespace {

using ssa::Ty;

// The back end keeps an instruction's registers in arrays of these sizes.
constexpr size_t kMaxArgs = 4;
constexpr size_t kMaxTemps = 2;

class Parser {
 public:
  Parser(const Statement& statement, bool generic, Description& description)
      : tokens_(statement), generic_(generic), description_(description) {}

  void Parse() {
    if (tokens_.Accept("op")) {
      Op(OpDecl::Kind::kValue);
    } else if (tokens_.Accept("block")) {
      Op(OpDecl::Kind::kBlock);
    } else if (tokens_.Accept("group")) {
      Op(OpDecl::Kind::kGroup);
    } else if (tokens_.Accept("insn")) {
      Function function = Header();
      if (!tokens_.At(Token::Kind::kString)) tokens_.Unexpected("the instruction's text");
      Encoding(function);
      Define(std::move(function));
    } else if (tokens_.Accept("def")) {
      Function function = Header();
      tokens_.Expect("=");
      function.body = ParseExpression(tokens_, description_, function.params);
      Define(std::move(function));
    } else if (tokens_.Accept("hook")) {
      Hook();
    } else if (tokens_.Accept("relocation")) {
      DeclareRelocation();
    } else {
      tokens_.Unexpected("op, block, group, insn, def, relocation or hook");
    }
    tokens_.ExpectEnd();
  }

 private:
  // s12 or u6.
  static bool ParseWidth(const std::string& text, Variable& variable) {
    if (text.size() < 2 || (text[0] != 's' && text[0] != 'u')) return false;
    if (text.find_first_not_of("0123456789", 1) != std::string::npos) return false;
    variable.is_signed = text[0] == 's';
    variable.bits = std::atoi(text.c_str() + 1);
    return variable.bits >= 1 && variable.bits <= 64;
  }

  Variable Parameter() {
    Variable variable{tokens_.ExpectName()};
    if (!tokens_.Accept(":")) return variable;
    Position position = tokens_.position();
    std::string kind = tokens_.ExpectName();
    variable.register_class = description_.FindClass(kind);
    variable.may_be_none = variable.register_class >= 0 && tokens_.Accept("?");
    if (variable.register_class >= 0 || ParseWidth(kind, variable)) return variable;
    for (int type = 0; type < static_cast<int>(Type::kCode); ++type) {
      variable.type = static_cast<Type>(type);
      if (TypeName(variable.type) == kind) return variable;
    }
    Fail(position, fmt::format("{} is not a type, a width or a register class", kind));
  }

  const OpDecl* AcceptGroup() {
    const OpDecl* op = tokens_.At(Token::Kind::kName) ? description_.FindOp(tokens_.Peek().text) : nullptr;
    if (op == nullptr || op->kind != OpDecl::Kind::kGroup) return nullptr;
    tokens_.Next();
    return op;
  }

  Function Header() {
    Function function{.position = tokens_.position()};
    function.name = tokens_.ExpectName();
    if (!tokens_.Accept("(")) return function;
    do {
      if (const OpDecl* group = AcceptGroup()) {
        for (const Variable& variable : Variables(*group, true)) function.params.push_back(variable);
      } else {
        function.params.push_back(Parameter());
      }
    } while (tokens_.Accept(","));
    tokens_.Expect(")");
    return function;
  }

  const Function* Define(Function function) {
    const Function& added = description_.functions.emplace_back(std::move(function));
    if (!description_.functions_by_name.emplace(added.name, &added).second) {
      Fail(added.position, fmt::format("{} is already defined", added.name));
    }
    return &added;
  }

  // Its name becomes a constant that holds its index.
  void DeclareRelocation() {
    Position position = tokens_.position();
    Relocation relocation{tokens_.ExpectName()};
    if (!description_.Values("elf_machine").empty()) {
      auto number = [&] { return tokens_.Expect(Token::Kind::kNumber, "a number").number; };
      tokens_.Expect("elf");
      relocation.elf = number();
      relocation.is_distance = tokens_.Accept("distance");
      if (!relocation.is_distance && tokens_.Accept("within")) {
        relocation.near_reach = number();
        for (int64_t& word : relocation.near_words) word = number();
        tokens_.Expect("elf");
        relocation.near_elf = number();
      }
    }
    Expression index{
        .type = Type::kRelocation, .position = position, .number = std::ssize(description_.relocations)};
    Define({.name = relocation.name, .position = position, .body = index});
    description_.relocations.push_back(relocation);
  }

  void Encoding(Function& function) {
    auto parse = [&](Type type) {
      return ParseExpression(tokens_, description_, function.params, type, kInEncoding);
    };
    if (tokens_.At(Token::Kind::kString)) function.text.push_back(parse(Type::kText));
    if (tokens_.Accept("where")) function.where.push_back(parse(Type::kBool));
    tokens_.Expect("=");
    function.body = parse(Type::kCode);
    function.body.contexts = kInEncoding;
  }

  void Hook() {
    Function function = Header();
    auto decl = std::ranges::find(Hooks(), function.name, &HookDecl::name);
    if (decl == Hooks().end()) Fail(function.position, fmt::format("there is no hook {}", function.name));
    if (!std::ranges::equal(decl->params, function.params, {}, {}, &Variable::type)) {
      std::string types;
      for (Type type : decl->params) types += fmt::format("{}{}", types.empty() ? "" : ", ", TypeName(type));
      Fail(function.position, fmt::format("hook {} takes ({})", function.name, types));
    }
    Encoding(function);
    function.name = "hook_" + function.name;
    description_.hooks.emplace(decl->name, Define(std::move(function)));
  }

  // `name:kind`, or only the kind.
  Operand ParseOperand() {
    Operand operand;
    Variable& variable = operand.variable;
    variable.name = tokens_.Peek().text;
    if (tokens_.SecondIs(":")) {
      tokens_.ExpectName();
      tokens_.Next();
    }
    const Token& kind = tokens_.Next();
    if (kind.kind == Token::Kind::kRegister) {
      variable.fixed_register = description_.Register(kind);
      variable.register_class = variable.fixed_register / kClassSize;
    } else {
      variable.register_class = description_.FindClass(kind.text);
    }
    if (operand.InRegister()) {
      operand.tys = variable.register_class == 0 ? kGeneralTys : kFloatTys & ~SetOf(Ty::kV128);
      variable.may_be_none = tokens_.Accept("?");
      if (tokens_.Accept("vector")) operand.tys = SetOf(Ty::kV128);
      if (tokens_.At("f32") || tokens_.At("f64")) operand.tys = SetOf(*FindTy(tokens_.Next().text));
    } else {
      operand.tys = NamedTys(kind);
      operand.is_word = kind.text == "word";
      operand.is_bool = kind.text == "bool";
    }
    if (operand.IsMemory()) variable.type = Type::kMemory;
    if (operand.tys == SetOf(Ty::kV128)) variable.type = Type::kVector;
    return operand;
  }

  TySet NamedTys(const Token& kind) const {
    if (kind.text == "mem") return SetOf(Ty::kMem);
    if (kind.text == "flags") return SetOf(Ty::kFlags);
    bool names_types = !generic_ && description_.IsStackMachine();
    if (names_types && kind.text == "i32") return kGeneralTys & ~SetOf(Ty::kI64);
    if (!generic_ && !names_types) Fail(kind.position, "expected a register class, a register, mem or flags");
    if (std::optional<Ty> ty = FindTy(kind.text)) return SetOf(*ty);
    if (kind.text == "bool") return SetOf(Ty::kI8);
    if (kind.text == "word") return SetOf(Ty::kI32) | SetOf(Ty::kI64);
    if (kind.text == "general") return kGeneralTys;
    if (kind.text == "scalar") return kGeneralTys | kFloatTys;
    if (kind.text == "i64_or_ptr") return SetOf(Ty::kI64) | SetOf(Ty::kPtr);
    if (kind.text == "i32_or_ptr") return SetOf(Ty::kI32) | SetOf(Ty::kPtr);
    if (kind.text == "any") return SetOf(Ty::kVoid) - 1;
    Fail(kind.position, fmt::format("{} is not a type", kind.text));
  }

  void Inputs(OpDecl& op) {
    if (const OpDecl* group = AcceptGroup()) {
      op.group = group;
      op.fields = group->fields;
      op.sym = group->sym;
      op.sym_name = group->sym_name;
      op.args = group->args;
      op.faults = group->faults;
    }
    if (tokens_.Accept("[")) {
      do {
        op.fields.push_back(Parameter());
      } while (tokens_.Accept(","));
      int bits = 0;
      for (const Variable& field : op.fields) bits += field.bits;
      if (bits > 64) Fail(tokens_.position(), "an op's fields must fit 64 bits together");
      tokens_.Expect("]");
    }
    if (tokens_.Accept("{")) {
      op.sym_name = tokens_.ExpectName();
      op.sym = !generic_                 ? SymKind::kPlace
               : op.sym_name == "slot"   ? SymKind::kSlot
               : op.sym_name == "layout" ? SymKind::kLayout
                                         : SymKind::kSymbol;
      tokens_.Expect("}");
    }
    while (true) {
      if (tokens_.Accept("...")) {
        op.variadic = true;
      } else if (tokens_.SecondIs(":") || tokens_.At("mem") || tokens_.At("flags")) {
        op.args.push_back(ParseOperand());
      } else {
        break;
      }
    }
  }

  const OpDecl* EarlierMachineOp() {
    Position position = tokens_.position();
    const OpDecl* op = description_.FindOp(tokens_.ExpectName());
    if (op == nullptr || op->generic || op->results.size() != 1 || op->results[0].IsMemory())
      Fail(position, "expected an earlier op of this target, with a register or flags as its result");
    return op;
  }

  void Attributes(OpDecl& op) {
    const std::pair<std::string_view, bool*> flags[] = {{"commutative", &op.commutative},
                                                        {"builtin", &op.builtin},
                                                        {"in_place", &op.in_place},
                                                        {"early", &op.early},
                                                        {"cheap", &op.cheap},
                                                        {"keeps_flags", &op.keeps_flags},
                                                        {"faults", &op.faults}};
    for (bool found = true; found;) {
      found = false;
      for (auto [name, flag] : flags) {
        if (tokens_.Accept(name)) found = *flag = true;
      }
      if (tokens_.Accept("feature")) {
        op.feature = tokens_.ExpectName();
        found = true;
      }
      if (tokens_.Accept("leaves")) {
        op.leaves = EarlierMachineOp();
        if (tokens_.At(Token::Kind::kRegister)) op.leaves_in = description_.Register(tokens_.Next());
        found = true;
      }
      if (tokens_.Accept("undoes")) {
        op.undoes = EarlierMachineOp();
        found = true;
      }
      if (tokens_.Accept("temp")) {
        op.temps.push_back(ParseOperand());
        found = true;
      }
      if (tokens_.Accept("clobbers")) {
        while (tokens_.At(Token::Kind::kRegister))
          op.clobbers.push_back(description_.Register(tokens_.Next()));
        found = true;
      }
    }
  }

  // An encoding sees the results, arguments, fields, symbol and temporaries, in that order, without memory
  // and flags. A meaning sees the inputs.
  static Scope Variables(const OpDecl& op, bool for_encoding) {
    Scope scope;
    auto add = [&](const std::vector<Operand>& operands) {
      for (const Operand& operand : operands) {
        if (for_encoding && !operand.InRegister()) continue;
        scope.push_back(operand.variable);
        if (for_encoding) scope.back().type = Type::kInt;
      }
    };
    if (for_encoding) add(op.results);
    add(op.args);
    scope.insert(scope.end(), op.fields.begin(), op.fields.end());
    if (op.sym != SymKind::kNone) scope.push_back({op.sym_name, Type::kSym});
    if (for_encoding) add(op.temps);
    if (for_encoding && op.kind == OpDecl::Kind::kBlock) {
      scope.push_back({"negate", Type::kBool});
      scope.push_back({.name = "distance", .bits = 31});
    }
    return scope;
  }

  void Meaning(OpDecl& op) {
    Scope scope = Variables(op, false);
    if (op.results.empty()) {
      Type type = op.kind == OpDecl::Kind::kGroup ? Type::kInt : Type::kBool;
      op.meaning.push_back(ParseExpression(tokens_, description_, scope, type, kInMeaning));
    }
    for (const Operand& result : op.results) {
      if (!op.meaning.empty()) tokens_.Expect(",");
      op.meaning.push_back(ParseExpression(tokens_, description_, scope, result.variable.type, kInMeaning));
    }
  }

  void Op(OpDecl::Kind kind) {
    OpDecl op{.kind = kind, .position = tokens_.position(), .generic = generic_};
    op.name = tokens_.ExpectName();
    op.number = static_cast<int>(std::ranges::count_if(description_.ops, [&](const OpDecl& other) {
      return other.kind == kind && (kind == OpDecl::Kind::kValue || !other.generic);
    }));
    if (kind == OpDecl::Kind::kValue) {
      while (!tokens_.AtEnd() && !tokens_.At("<-")) op.results.push_back(ParseOperand());
      tokens_.Expect("<-");
    }
    Inputs(op);
    Attributes(op);
    if (!generic_ && kind != OpDecl::Kind::kGroup) {
      Function function{op.name, op.position, Variables(op, true)};
      Encoding(function);
      op.encoding = Define(std::move(function));
      CheckShape(op);
    }
    if (tokens_.Accept("given"))
      op.given = ParseExpression(tokens_, description_, Variables(op, false), Type::kBool, kInMeaning);
    if (tokens_.Accept("means")) {
      Meaning(op);
    } else if (!op.builtin && kind != OpDecl::Kind::kGroup) {
      tokens_.Unexpected("`means`");
    }
    const OpDecl& added = description_.ops.emplace_back(std::move(op));
    if (!description_.ops_by_name.emplace(added.name, &added).second) {
      Fail(added.position, fmt::format("{} is already declared", added.name));
    }
  }

  static void CheckShape(const OpDecl& op) {
    auto require = [&](bool holds, std::string_view message) {
      if (!holds) Fail(op.position, message);
    };
    size_t memories = std::ranges::count_if(op.args, &Operand::IsMemory);
    require(op.args.size() - memories <= kMaxArgs, "an op may have four arguments besides mem");
    require(memories == 0 || (memories == 1 && op.args.back().IsMemory()), "mem must be the last argument");
    require(op.temps.size() <= kMaxTemps, "an op may have two temporaries");
    require(op.results.size() < 2 || (op.results.size() == 2 && op.results[1].IsMemory()),
            "an op has one result, and perhaps mem after it");
    require(!op.commutative || op.args.size() >= 2, "a commutative op needs two arguments");
    require(!op.in_place || (!op.results.empty() && !op.args.empty() && op.results[0].InRegister()),
            "in_place needs a result and an argument in registers");
    require(!op.cheap || (op.temps.empty() && op.clobbers.empty() && !op.in_place),
            "a cheap op may write only its result");
    auto is_flags = [](const Operand& operand) { return operand.tys == SetOf(Ty::kFlags); };
    bool gives_register = op.results.size() == 1 && op.results[0].InRegister();
    if (op.leaves != nullptr) {
      require(gives_register && memories == 0 && !op.cheap,
              "only a plain op with a result can leave another");
      require(std::ranges::equal(op.args, op.leaves->args, {}, &Operand::tys, &Operand::tys) &&
                  op.fields.size() == op.leaves->fields.size(),
              "an op and the one that it leaves must have the same inputs");
      require(is_flags(op.leaves->results[0]) ? op.leaves_in == kNoRegister
                                              : std::ranges::count(op.clobbers, op.leaves_in) != 0 &&
                                                    std::ranges::none_of(op.args, is_flags),
              "an op leaves flags, or else a result in a register that it clobbers");
    }
    require(op.undoes == nullptr ||
                (op.results.size() == 1 && is_flags(op.results[0]) && op.args.size() == 1 &&
                 op.undoes->args.size() == 1 && is_flags(op.undoes->args[0]) && op.undoes->keeps_flags),
            "undoes needs an op from a register to flags, and one from flags to a register that keeps them");
  }

  Tokens tokens_;
  bool generic_;
  Description& description_;
};

}  // namespace

void ParseDeclaration(const Statement& statement, bool generic, Description& description) {
  Parser(statement, generic, description).Parse();
}

}  // namespace goral::gen

#include "frontend/ssagen/names.h"

#include <fmt/core.h>

#include "frontend/syntax/unicode.h"
#include "support/limit.h"

namespace goral::ssagen {
namespace {

using types::Kind;
using types::Type;
using types::TypeList;

// As strconv.Quote does it.
std::string Quote(std::string_view text) {
  constexpr std::string_view kSpecial = "\a\b\f\n\r\t\v\"\\";
  std::string quoted = "\"";
  while (!text.empty()) {
    auto [rune, size, valid] = syntax::DecodeRune(text);
    if (size_t special = kSpecial.find(text[0]); special != std::string_view::npos) {
      quoted += {'\\', "abfnrtv\"\\"[special]};
    } else if (valid && syntax::IsPrint(rune)) {
      quoted += text.substr(0, size);
    } else if (size == 1) {
      quoted += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    } else {
      quoted +=
          rune > 0xffff ? fmt::format("\\U{:08x}", uint32_t{rune}) : fmt::format("\\u{:04x}", uint32_t{rune});
    }
    text.remove_prefix(size);
  }
  return quoted + '"';
}

class TypeWriter {
 public:
  enum class Style : uint8_t {
    kReflect,
    kArgument,  // Inside type arguments reflect shows paths, and the numbers of local types.
    kLink,
  };

  TypeWriter(Style style, std::string& out) : style_(style), out_(out) {}

  void Write(const Type* type) {
    // Shared parts can make a type's text exponentially long.
    if (out_.size() > 16 << 20)
      PastLimit(fmt::format("the name of a type or an instance is longer than 16 MiB: {:.100}…", out_));
    switch (type->kind) {
      case Kind::kNamed: return WriteNamed(type);
      case Kind::kPointer: return Write("*", type->elem);
      case Kind::kSlice: return Write("[]", type->elem);
      case Kind::kArray: return Write(fmt::format("[{}]", type->length), type->elem);
      case Kind::kMap: Write("map[", type->key); return Write("]", type->elem);
      case Kind::kChan: return WriteChan(type);
      case Kind::kFunc: out_ += "func"; return WriteSignature(type);
      case Kind::kStruct: return WriteStruct(type);
      case Kind::kInterface: return WriteInterface(type);
      default: out_ += types::TypeString(type);
    }
  }

  void WriteList(TypeList list, std::string_view separator) {
    for (size_t index = 0; index < list.size(); ++index) Write(index == 0 ? "" : separator, list[index]);
  }

  // A named type without its package.
  void WriteLocalName(const Type* type) {
    const types::TypeName& decl = *type->decl;
    out_ += decl.name.text();
    if (!type->type_args.empty()) {
      TypeWriter arguments(std::max(style_, Style::kArgument), out_);
      out_ += '[';
      arguments.WriteList(type->type_args.first(decl.implicit_params), ",");
      if (decl.implicit_params > 0 && decl.implicit_params < type->type_args.size()) out_ += ';';
      arguments.WriteList(type->type_args.subspan(decl.implicit_params), ",");
      out_ += ']';
    }
    if (decl.is_local && style_ != Style::kReflect) out_ += fmt::format("·{}", decl.ordinal);
  }

 private:
  void Write(std::string_view before, const Type* type) {
    out_ += before;
    Write(type);
  }

  void Qualify(const types::Package* package) {
    if (package == nullptr) return;
    out_ += style_ == Style::kReflect ? std::string(package->name.text()) : SymbolPrefix(*package);
    out_ += '.';
  }

  void WriteNamed(const Type* type) {
    Qualify(type->decl->package);
    WriteLocalName(type);
  }

  void WriteChan(const Type* type) {
    if (type->dir == types::ChanDir::kReceive) return Write("<-chan ", type->elem);
    if (type->dir == types::ChanDir::kSend) return Write("chan<- ", type->elem);
    bool ambiguous = type->elem->kind == Kind::kChan && type->elem->dir == types::ChanDir::kReceive;
    Write(ambiguous ? "chan (" : "chan ", type->elem);
    if (ambiguous) out_ += ')';
  }

  void WriteSignature(const Type* type) {
    out_ += '(';
    WriteList(type->params.first(type->params.size() - (type->variadic ? 1 : 0)), ", ");
    if (type->variadic) Write(type->params.size() > 1 ? ", ..." : "...", type->params.back()->elem);
    out_ += ')';
    if (type->results.empty()) return;
    out_ += type->results.size() > 1 ? " (" : " ";
    WriteList(type->results, ", ");
    if (type->results.size() > 1) out_ += ')';
  }

  // Whether the name of an embedded field follows from its type, which an alias may prevent.
  static bool IsImplied(const types::Field& field) {
    const Type* base = field.type->kind == Kind::kPointer ? field.type->elem : field.type;
    return base->kind == Kind::kNamed && base->decl->name == field.name && !base->decl->is_local &&
           base->type_args.empty() && (field.package == nullptr || field.package == base->decl->package);
  }

  void WriteStruct(const Type* type) {
    out_ += "struct {";
    for (const types::Field& field : type->fields) {
      out_ += &field == type->fields.data() ? " " : "; ";
      if (!field.embedded || (style_ != Style::kReflect && !IsImplied(field))) {
        if (style_ != Style::kReflect) Qualify(field.package);
        out_ += field.name.text();
        out_ += field.embedded ? " = " : " ";
      }
      Write(field.type);
      if (!field.tag.empty()) out_ += " " + Quote(field.tag.text());
    }
    out_ += type->fields.empty() ? "}" : " }";
  }

  void WriteInterface(const Type* type) {
    out_ += "interface {";
    for (const types::InterfaceMethod& method : type->methods) {
      out_ += &method == type->methods.data() ? " " : "; ";
      Qualify(method.package);
      out_ += method.name.text();
      WriteSignature(method.type);
    }
    out_ += type->methods.empty() ? "}" : " }";
  }

  Style style_;
  std::string& out_;
};

std::string Spell(TypeWriter::Style style, const Type* type) {
  std::string text;
  TypeWriter(style, text).Write(type);
  return text;
}

}  // namespace

std::string LinkString(const Type* type) { return Spell(TypeWriter::Style::kLink, type); }
std::string ReflectString(const Type* type) { return Spell(TypeWriter::Style::kReflect, type); }

std::string SymbolPrefix(const types::Package& package) {
  constexpr std::string_view kPunctuation = "%\"()[]{}*,:;<=&";
  std::string_view path = package.path.text();
  size_t last_element = path.rfind('/') + 1;
  std::string prefix;
  for (size_t at = 0; at < path.size(); ++at) {
    auto c = static_cast<unsigned char>(path[at]);
    bool is_dot = c == '.' && (at == 0 || at >= last_element);
    if (c <= ' ' || c >= 0x7f || is_dot || kPunctuation.find(path[at]) != std::string_view::npos) {
      prefix += fmt::format("%{:02x}", c);
    } else {
      prefix += path[at];
    }
  }
  return prefix;
}

std::string QualifiedName(const types::Object& object) {
  return SymbolPrefix(*object.package).append(".").append(object.name.text());
}

FuncName NameOfFunc(const types::Func& func, TypeList type_args) {
  if (func.receiver != nullptr) {
    return NameOfMethod(types::Subst(func.receiver, func.type_params, type_args), func.name, func.package);
  }
  FuncName name{QualifiedName(func), QualifiedName(func)};
  if (!type_args.empty()) {
    name.symbol += '[';
    TypeWriter(TypeWriter::Style::kLink, name.symbol).WriteList(type_args, ",");
    name.symbol += ']';
    name.display += "[...]";
  }
  return name;
}

FuncName NameOfMethod(const Type* receiver, Name method, const types::Package* package) {
  bool is_pointer = receiver->kind == Kind::kPointer;
  const Type* base = is_pointer ? receiver->elem : receiver;
  const types::Package* home = base->kind == Kind::kNamed ? base->decl->package : nullptr;
  FuncName type;
  if (home != nullptr) {
    TypeWriter(TypeWriter::Style::kLink, type.symbol).WriteLocalName(base);
    type.display = base->decl->name.text();
    if (!base->type_args.empty()) type.display += "[...]";
    if (base->decl->is_local) type.display += fmt::format("·{}", base->decl->ordinal);
  } else {
    type.symbol = LinkString(base);
    type.display = (base->kind == Kind::kNamed ? "builtin." : "") + type.symbol;
  }
  std::string before = (home != nullptr ? SymbolPrefix(*home) + "." : "go:") + (is_pointer ? "(*" : "");
  FuncName name = FuncName{before + type.symbol, before + type.display} + (is_pointer ? ")." : ".");
  if (package == nullptr || package == home) return name + method.text();
  // Without the braces, this could be a function of a package with a long path, or a closure in a method.
  std::string foreign = SymbolPrefix(*package).append(".").append(method.text());
  return {name.symbol + "{" + foreign + "}", name.display + foreign};
}

}  // namespace goral::ssagen

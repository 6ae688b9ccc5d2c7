// A node's operands are written as distances from it, and its position as one from the position before.
#include "driver/load/parsed_files.h"

#include "support/codec.h"
#include "support/small_vector.h"

namespace goral::driver {
namespace {

using syntax::Kind;
using syntax::Node;
using syntax::NodeId;
using syntax::Tree;

constexpr bool IsLiteral(Kind kind) { return kind >= Kind::kIntLit && kind <= Kind::kStringLit; }
constexpr bool HasEnd(Kind kind) {
  return kind == Kind::kBlock || kind == Kind::kCompositeLit || kind == Kind::kCall;
}
constexpr NodeId Node::*kOperands[] = {&Node::a, &Node::b, &Node::c, &Node::d};

// The low bits of a node's shape say which operands it has.
enum Shape : uint8_t { kHasFlag = 16, kOpUnit = 32 };

class FileEncoder {
 public:
  FileEncoder(Encoder& out, const SourceFile& source) : out_(out), source_(source) {}

  void Put(const syntax::File& file) {
    const auto& [tree, package_name, imports, declarations, parts, directives, local_types, bodies_skipped,
                 has_errors, language_version] = file;
    Put(tree);
    out_.Number(Index(package_name));
    for (const std::vector<NodeId>* ids : {&imports, &declarations})
      PutAll(*ids, [&](NodeId id) { out_.Number(Index(id)); });
    PutAll(parts, [&](const syntax::Part& part) { Put(part); });
    PutAll(directives, [&](const syntax::Directive& directive) {
      Put(directive.pos);
      out_.Bytes(directive.text);
      out_.Number(directive.alone_on_line ? 1 : 0);
      out_.Number(Index(directive.target));
    });
    PutAll(local_types, [&](Pos pos) { Put(pos); });
    PutAll(source_.line_directives(), [&](const SourceFile::LineDirective& directive) {
      out_.Number(directive.offset);
      out_.Write(directive.location.file);
      out_.Number(directive.location.line);
      out_.Number(directive.location.column);
    });
  }

 private:
  void PutAll(const auto& items, auto put) {
    out_.Number(items.size());
    for (const auto& item : items) put(item);
  }

  void Put(Pos pos) {
    int64_t place = pos == Pos::kNone ? 0 : int64_t{source_.OffsetOf(pos)} + 1;
    out_.Signed(place - std::exchange(last_place_, place));
  }

  // A function's body can wait until the program needs it.
  void Put(const syntax::Part& part) {
    const auto& [offset, size, is_initializer, is_self_contained, tree, outline] = part;
    for (uint32_t field : {offset, size, uint32_t{is_initializer}, uint32_t{is_self_contained}})
      out_.Number(field);
    if (!is_initializer) return;
    out_.Number(outline != nullptr ? 1 : 0);
    Put(outline != nullptr ? *outline : *tree);
  }

  void Put(const Tree& tree) {
    out_.Number(tree.size());
    out_.Number(Index(tree.root()));
    for (uint32_t id = 1; id < tree.size(); ++id) Put(tree, NodeId{id});
  }

  void Put(const Tree& tree, NodeId id) {
    const Node& node = tree[id];
    auto put_child = [&](NodeId child) { out_.Signed(int64_t{Index(id)} - Index(child)); };
    out_.Number(static_cast<uint64_t>(node.kind));
    if (node.kind == Kind::kList) return PutAll(tree.List(id), put_child);
    Put(node.pos);
    if (node.kind == Kind::kName) return out_.Write(tree.NameOf(id));
    if (IsLiteral(node.kind)) return out_.Bytes(tree.LiteralText(id));
    int shape = static_cast<int>(node.op) * kOpUnit + (node.flag ? kHasFlag : 0);
    for (int at = 0; at < 4; ++at) shape |= (node.*kOperands[at] != NodeId::kNone ? 1 : 0) << at;
    out_.Number(shape);
    for (int at = 0; at < 4; ++at) {
      NodeId operand = node.*kOperands[at];
      if (operand == NodeId::kNone) continue;
      if (at < ChildCount(node.kind)) {
        put_child(operand);
      } else {
        HasEnd(node.kind) ? Put(tree.End(id)) : out_.Number(Index(operand));
      }
    }
  }

  Encoder& out_;
  const SourceFile& source_;
  int64_t last_place_ = 0;
};

class FileDecoder {
 public:
  FileDecoder(Decoder in, const char* start, SourceFile& source) : in_(in), start_(start), source_(source) {}

  void Get(syntax::File& file) {
    Get(file.tree);
    file.package_name = NodeId{in_.Number32()};
    for (std::vector<NodeId>* ids : {&file.imports, &file.declarations})
      GetAll(*ids, [&](NodeId& id) { id = NodeId{in_.Number32()}; });
    GetAll(file.parts, [&](syntax::Part& part) { Get(part); });
    GetAll(file.directives, [&](syntax::Directive& directive) {
      directive = {GetPos(), in_.Bytes(), in_.Number() != 0, NodeId{in_.Number32()}};
    });
    GetAll(file.local_types, [&](Pos& pos) { pos = GetPos(); });
    for (uint64_t count = in_.Number(); count > 0; --count) {
      uint32_t offset = in_.Number32();
      source_.AddLineDirective(offset, {in_.ReadName(), in_.Number32(), in_.Number32()});
    }
    file.bodies_skipped = true;
  }

 private:
  void GetAll(auto& items, auto get) {
    items.resize(in_.Number());
    for (auto& item : items) get(item);
  }

  Pos GetPos() {
    last_place_ += in_.Signed();
    return last_place_ == 0 ? Pos::kNone : source_.PosAt(last_place_ - 1);
  }

  void Get(syntax::Part& part) {
    part = {in_.Number32(), in_.Number32(), in_.Number() != 0, in_.Number() != 0};
    if (!part.is_initializer) return;
    std::unique_ptr<Tree>& tree = in_.Number() != 0 ? part.outline : part.tree;
    Get(*(tree = std::make_unique<Tree>(source_)));
  }

  void Get(Tree& tree) {
    uint32_t size = in_.Number32();
    tree.Reserve(size);
    tree.set_root(NodeId{in_.Number32()});
    tree.set_literals(start_);
    for (uint32_t id = 1; id < size; ++id) GetNode(tree, id);
  }

  void GetNode(Tree& tree, uint32_t id) {
    auto get_child = [&](NodeId& child) { child = static_cast<NodeId>(id - in_.Signed()); };
    auto kind = static_cast<Kind>(in_.Number());
    if (kind == Kind::kList) {
      GetAll(items_, get_child);
      tree.AddList(items_);
      return;
    }
    Node& node = tree.Edit(tree.Add({}));
    node.kind = kind;
    node.pos = GetPos();
    if (kind == Kind::kName) {
      node.a = NodeId{in_.ReadName().id()};
    } else if (IsLiteral(kind)) {
      std::string_view text = in_.Bytes();
      node.a = static_cast<NodeId>(text.size());
      node.b = static_cast<NodeId>(text.data() - start_);
    } else {
      uint32_t shape = in_.Number32();
      node.op = static_cast<syntax::Op>(shape / kOpUnit);
      node.flag = (shape & kHasFlag) != 0;
      for (int at = 0; at < 4; ++at) {
        if ((shape >> at & 1) == 0) continue;
        if (at < ChildCount(kind)) {
          get_child(node.*kOperands[at]);
        } else {
          node.*kOperands[at] = HasEnd(kind) ? static_cast<NodeId>(GetPos()) : NodeId{in_.Number32()};
        }
      }
    }
  }

  Decoder in_;
  const char* start_;
  SourceFile& source_;
  int64_t last_place_ = 0;
  SmallVector<NodeId, 16> items_;
};

}  // namespace

std::string EncodeFiles(const ParsedFiles& files) {
  Encoder out;
  for (const std::unique_ptr<syntax::File>& file : files)
    out.Section([&] { FileEncoder(out, file->tree.source()).Put(*file); });
  return out.TakeWithNames();
}

ParsedFiles DecodeFiles(std::string_view bytes, std::span<SourceFile* const> sources) {
  Decoder in(bytes);
  std::vector<Name> names;
  in.ReadNames(names);
  ParsedFiles files;
  for (SourceFile* source : sources)
    FileDecoder(in.Section(), bytes.data(), *source)
        .Get(*files.emplace_back(std::make_unique<syntax::File>(*source)));
  return files;
}

}  // namespace goral::driver

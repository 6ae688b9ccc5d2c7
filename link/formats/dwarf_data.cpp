#include "link/formats/dwarf_data.h"

#include <algorithm>
#include <unordered_map>

#include "support/varint.h"

namespace goral::link::dwarf {
namespace {

using TypeForm = ssa::DebugType::Form;

Abbreviation ShapeOf(const ssa::DebugType& type) {
  switch (type.form) {
    case TypeForm::kPointer: return type.target.empty() ? kOpaquePointerType : kPointerType;
    case TypeForm::kArray: return kArrayType;
    case TypeForm::kStruct: return type.elem.empty() ? kStructType : kSliceType;
    case TypeForm::kFunction: return kFunctionType;
    case TypeForm::kAlias:
      return !type.key.empty() ? kMapType : type.elem.empty() ? kInterfaceType : kChannelType;
    default: return kBaseType;
  }
}

int EncodingOf(TypeForm form) {
  constexpr int kEncodings[] = {0x02, 0x05, 0x07, 0x04, 0x03};  // In the order of the forms.
  return kEncodings[static_cast<int>(form)];
}

Name DebugTypeOf(const ssa::Symbol& symbol) {
  auto kept = std::ranges::find_if(symbol.keeps,
                                   [](Name name) { return name.text().starts_with(ssa::kDebugTypePrefix); });
  return kept != symbol.keeps.end() ? *kept : Name();
}

struct Cursor {
  char* at;
  void push_back(char byte) { *at++ = byte; }
};

}  // namespace

void DataWriter::DeclareShapes(Assembler& shapes) {
  using Numbers = std::initializer_list<int>;
  auto put = [&](Numbers numbers) {
    for (int number : numbers) shapes.Unsigned(number);
  };
  put({kScope, kTagLexicalBlock, true, kAtRanges, kFormSecOffset, 0, 0});
  auto put_variables = [&](Abbreviation parameter, Abbreviation local, Numbers more) {
    for (auto [shape, tag] : {std::pair{parameter, kTagFormalParameter}, std::pair{local, kTagVariable}}) {
      put({shape, tag, false, kAtName, kFormString, kAtType, kFormRef4, kAtDeclLine, kFormUdata});
      put(more);
      put({0, 0});
    }
  };
  put_variables(kParameter, kLocal, {kAtLocation, kFormExpression});
  put_variables(kMovingParameter, kMovingLocal, {kAtLocation, kFormSecOffset});
  put_variables(kLostParameter, kLostLocal, {});
  put({kGlobal, kTagVariable, false, kAtName, kFormString, kAtType, kFormRef4, kAtExternal, kFormFlagPresent,
       kAtLocation, kFormExpression, 0, 0});
  put({kMember, kTagMember, false, kAtName, kFormString, kAtType, kFormRef4, kAtMemberLocation, kFormUdata,
       kAtGoEmbedded, kFormFlag, 0, 0});
  put({kSubrange, kTagSubrangeType, false, kAtCount, kFormUdata, 0, 0});
  auto put_type = [&](Abbreviation shape, Tag tag, bool has_children, Numbers more) {
    put({shape, tag, has_children, kAtName, kFormString, kAtByteSize, kFormUdata, kAtGoKind, kFormData1,
         kAtGoDescriptor, kFormAddr});
    put(more);
    put({0, 0});
  };
  put_type(kBaseType, kTagBaseType, false, {kAtEncoding, kFormData1});
  put_type(kOpaquePointerType, kTagPointerType, false, {});
  put_type(kPointerType, kTagPointerType, false, {kAtType, kFormRef4});
  put_type(kArrayType, kTagArrayType, true, {kAtType, kFormRef4});
  put_type(kStructType, kTagStructureType, true, {});
  put_type(kSliceType, kTagStructureType, true, {kAtGoElem, kFormRef4});
  put_type(kFunctionType, kTagSubroutineType, false, {});
  put_type(kInterfaceType, kTagTypedef, false, {kAtType, kFormRef4});
  put_type(kChannelType, kTagTypedef, false, {kAtType, kFormRef4, kAtGoElem, kFormRef4});
  put_type(kMapType, kTagTypedef, false, {kAtType, kFormRef4, kAtGoKey, kFormRef4, kAtGoElem, kFormRef4});
}

void DataWriter::Refer(Name type) {
  const uint32_t* known = entries_.Find(type);
  if (known == nullptr) references_.emplace_back(out_.size(), type);
  out_.Put(known != nullptr ? *known : 0, 4);
}

void DataWriter::TypesAndVariables(FunctionRef<uint64_t(Name)> offset_of) {
  if (image_.debug_types.empty()) return;
  std::unordered_map<Name, uint64_t> descriptors;
  for (const ssa::Symbol* symbol : image_.symbols) {
    Name type = symbol->packed_frame == nullptr ? DebugTypeOf(*symbol) : Name();
    if (type.empty()) continue;
    if (symbol->name.text().starts_with("type:")) {
      descriptors[type] = offset_of(symbol->name);
    } else {
      Global(*symbol, type);
    }
  }
  for (const ssa::Symbol* symbol : image_.debug_types) Type(*symbol, descriptors[symbol->name]);
  for (auto [at, type] : references_) out_.Patch32(at, *entries_.Find(type));
}

void DataWriter::Type(const ssa::Symbol& symbol, uint64_t descriptor) {
  const ssa::DebugType& type = *symbol.debug_type;
  Abbreviation shape = ShapeOf(type);
  entries_.Add(symbol.name, out_.size());
  out_.Put(shape, 1);
  PutString(out_, symbol.name.text().substr(ssa::kDebugTypePrefix.size()));
  out_.Unsigned(type.size);
  out_.Put(type.kind, 1);
  out_.Put(static_cast<int64_t>(descriptor), image_.target.word_size);
  if (shape == kBaseType) out_.Put(EncodingOf(type.form), 1);
  for (Name other : {type.target, type.key, type.elem}) {
    if (!other.empty()) Refer(other);
  }
  for (const ssa::DebugType::Member& member : type.members) {
    out_.Put(kMember, 1);
    PutString(out_, member.name.text());
    Refer(member.type);
    out_.Unsigned(member.offset);
    out_.Put(member.embedded, 1);
  }
  if (shape == kArrayType) {
    out_.Put(kSubrange, 1);
    out_.Unsigned(type.length);
  }
  if (type.form == TypeForm::kArray || type.form == TypeForm::kStruct) out_.Put(kNoEntry, 1);
}

void DataWriter::Global(const ssa::Symbol& symbol, Name type) {
  out_.Put(kGlobal, 1);
  PutString(out_, symbol.name.text());
  Refer(type);
  PutBytes(out_, {1 + image_.target.word_size, kOpAddr});
  info_.addresses.push_back({out_.size(), 0, symbol.name});
  out_.Put(0, image_.target.word_size);
}

void DataWriter::Local(const PlacedCode& code, Abbreviation shape, Decoder& in) {
  PutString(out_, in.ReadName().text());
  Refer(in.ReadName());
  out_.Unsigned(in.Number());
  std::string_view location = in.Bytes();
  if (shape == kParameter || shape == kLocal) {
    out_.Unsigned(location.size());
    return out_.Append(location);
  }
  if (location.empty()) return;
  out_.Put(locations_.size(), 4);
  // An entry has four bytes or more, and grows by its kind and by the function's offset in both bounds.
  list_.resize(std::max(list_.size(), 4 * location.size()));
  Cursor list{list_.data()};
  for (const char* at = location.data(); at != location.data() + location.size();) {
    list.push_back(kOffsetPair);
    for (int bound = 0; bound < 2; ++bound) AppendVarint(list, code.offset + ReadVarint(at));
    uint64_t size = ReadVarint(at);
    AppendVarint(list, size);
    for (; size > 0; --size) list.push_back(*at++);
  }
  list.push_back(kEndOfList);
  locations_.Append({list_.data(), list.at});
}

}  // namespace goral::link::dwarf

// The vocabulary of .debug_info. The numbers are those of the DWARF standard, and of gc's additions to it.
#pragma once

#include <initializer_list>
#include <string_view>

#include "backends/common/assembler.h"

namespace goral::link::dwarf {

enum Tag : uint8_t {
  kTagArrayType = 0x01,
  kTagFormalParameter = 0x05,
  kTagLexicalBlock = 0x0b,
  kTagMember = 0x0d,
  kTagPointerType = 0x0f,
  kTagCompileUnit = 0x11,
  kTagStructureType = 0x13,
  kTagSubroutineType = 0x15,
  kTagTypedef = 0x16,
  kTagInlinedSubroutine = 0x1d,
  kTagSubrangeType = 0x21,
  kTagBaseType = 0x24,
  kTagSubprogram = 0x2e,
  kTagVariable = 0x34,
};
enum Attribute : uint16_t {
  kAtLocation = 0x02,
  kAtName = 0x03,
  kAtByteSize = 0x0b,
  kAtStmtList = 0x10,
  kAtLowPc = 0x11,
  kAtHighPc = 0x12,
  kAtLanguage = 0x13,
  kAtInline = 0x20,
  kAtProducer = 0x25,
  kAtAbstractOrigin = 0x31,
  kAtCount = 0x37,
  kAtMemberLocation = 0x38,
  kAtDeclLine = 0x3b,
  kAtEncoding = 0x3e,
  kAtExternal = 0x3f,
  kAtFrameBase = 0x40,
  kAtType = 0x49,
  kAtRanges = 0x55,
  kAtCallFile = 0x58,
  kAtCallLine = 0x59,
  kAtGoKind = 0x2900,
  kAtGoKey = 0x2901,
  kAtGoElem = 0x2902,
  kAtGoEmbedded = 0x2903,
  kAtGoDescriptor = 0x2904,
};
enum Form : uint8_t {
  kFormAddr = 0x01,
  kFormString = 0x08,
  kFormData1 = 0x0b,
  kFormFlag = 0x0c,
  kFormUdata = 0x0f,
  kFormRef4 = 0x13,
  kFormSecOffset = 0x17,
  kFormExpression = 0x18,
  kFormFlagPresent = 0x19,
};
enum Operation : uint8_t { kOpAddr = 0x03, kOpZero = 0x30, kOpCallFrameCfa = 0x9c };

// In the lists of ranges and of locations. Offsets count from the unit's lowest address, and so need no
// relocation.
enum ListEntry : uint8_t { kEndOfList = 0, kOffsetPair = 4 };

// Our own numbers for the shapes of entries.
enum Abbreviation : uint8_t {
  kNoEntry,
  kUnit,
  kFunction,
  kInlinedFunction,
  kInlinedCall,
  kScope,
  kParameter,
  kLocal,
  kMovingParameter,
  kMovingLocal,
  kLostParameter,
  kLostLocal,
  kGlobal,
  kMember,
  kSubrange,
  kBaseType,
  kOpaquePointerType,
  kPointerType,
  kArrayType,
  kStructType,
  kSliceType,
  kFunctionType,
  kInterfaceType,
  kChannelType,
  kMapType,
};

inline void PutBytes(backend::Assembler& out, std::initializer_list<int> bytes) {
  for (int byte : bytes) out.Put(byte, 1);
}

inline void PutString(backend::Assembler& out, std::string_view text) {
  out.Append(text);
  out.Put(0, 1);
}

}  // namespace goral::link::dwarf

// Links symbols into a module. Doing it here, not in wasm-ld, lets every number take its shortest form, and
// lets a call reach a function whose type differs, as calls through //go:linkname and reflect may.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "link/formats/wasm_helpers.h"
#include "link/formats/writer.h"
#include "support/files.h"

namespace goral::link::wasm {
namespace {

using ssa::Reloc;
using ssa::Symbol;

enum SectionId : uint8_t {
  kCustom,
  kTypes,
  kImports,
  kFunctions,
  kTables,
  kMemories,
  kGlobals,
  kExports,
  kElements = 9,
  kCode,
  kData
};

constexpr uint64_t kPage = 64 << 10;
// Memory starts with the nil page, room for the command line, the register file and the runtime's first
// stack.
constexpr uint32_t kFirstStack = 4 * kPage;

// The items of a section, which starts with their number.
struct List : Writer {
  Writer& Next() {
    ++count;
    return *this;
  }
  uint32_t count = 0;
};

class Linker : Module {
 public:
  explicit Linker(const Image& image)
      : image_(image), symbols_(image.symbols.begin(), image.symbols.end()), options_(image.options) {
    std::ranges::copy(image.function_table(), std::back_inserter(symbols_));
    const ssa::Target& target = image.target;
    // Addresses and pcs fit 32 bits, so they serve as offsets.
    for (std::string_view start : kSectionStarts) placed_[Name(start)] = {};
    int_registers = target.int_arg_registers;
    first_stack = kFirstStack;
    all_registers_.params = all_registers_.results =
        std::string(int_registers, kI64) + std::string(target.float_arg_registers, kF64);
  }

  std::string Run(std::string& error) {
    NumberImports();
    NumberFunctions();
    PlaceData();
    if (memory_end_ > INT32_MAX || table_.size() > (INT32_MAX >> kSiteBits)) {
      error = "the program's variables and tables need more than 2 GiB, which is too much for wasm";
      return {};
    }
    for (const Symbol* function : functions_) WriteFunction(*function);
    AddExports();
    // NOLINTNEXTLINE(modernize-loop-convert): one helper may ask for another.
    for (size_t next = 0; next < helpers_.size(); ++next) {
      body_.Clear();
      WriteHelper(*this, HelperKey(helpers_[next]), body_);
      AddFunction(EngineTypeOf(helpers_[next]), fmt::format("goral.helper{}", next));
    }
    return Assemble();
  }

 private:
  struct Placed {
    uint32_t address = 0;  // Or pc.
    uint32_t index = 0;    // Of a function.
    Name type;             // Of a Go function.
  };

  static Link LinkOf(const Reloc& reloc) {
    return static_cast<Link>(Index(reloc.kind) - Index(ssa::RelocKind::kFirstTarget));
  }
  static bool IsCode(const Symbol& symbol) { return symbol.section == ssa::Section::kText; }

  uint32_t TypeIndex(const FuncType& type) override {
    auto [known, is_new] = type_indices_.try_emplace(type, types_.count);
    if (is_new) {
      types_.Next().Put(0x60, 1);
      types_.Counted(type.params);
      types_.Counted(type.results);
    }
    return known->second;
  }

  uint32_t FunctionIndex(const HelperKey& key) override {
    auto [known, is_new] =
        helper_indices_.try_emplace(key, imports_.count + functions_.size() + helpers_.size());
    if (is_new) helpers_.push_back(key);
    return known->second;
  }

  uint32_t AddressOf(std::string_view symbol) const override { return placed_.at(Name(symbol)).address; }

  // An import is named "MODULE NAME". Declarations of it with different types are imported one by one.
  void NumberImports() {
    for (const Symbol* symbol : symbols_) {
      for (const Reloc& reloc : symbol->relocs) {
        if (reloc.kind != RelocOf(kCall) || !reloc.target.text().starts_with(ssa::kImportPrefix)) continue;
        if (!import_indices_.try_emplace({reloc.target.id(), reloc.call_type.id()}, imports_.count).second)
          continue;
        std::string_view name = reloc.target.text().substr(ssa::kImportPrefix.size());
        imports_.Next().Counted(name.substr(0, name.find(' ')));
        imports_.Counted(name.substr(name.find(' ') + 1));
        imports_.Put(0, 1);
        imports_.Unsigned(TypeIndex(FuncType::FromName(reloc.call_type)));
      }
    }
  }

  // The table starts with nil, so that no pc is 0. Functions keep their order, and the thunks follow them.
  void NumberFunctions() {
    table_.push_back(0);
    thunk_bytes_.Put(0, 2);
    std::unordered_map<Name, uint32_t> thunk_numbers;
    std::vector<Name> thunk_types;
    for (const Symbol* symbol : symbols_) {
      if (!IsCode(*symbol)) continue;
      Name type(std::string_view(symbol->bytes).substr(0, symbol->bytes.find(kBodyMark)));
      auto [number, is_new] = thunk_numbers.try_emplace(type, thunk_types.size());
      if (is_new) thunk_types.push_back(type);
      Placed& placed =
          placed_[symbol->name] = {Count(table_) << kSiteBits, imports_.count + Count(functions_), type};
      for (uint64_t pc = 0; pc < symbol->size; pc += 1 << kSiteBits) {
        table_.push_back(placed.index);
        thunk_bytes_.Put(number->second, 2);
      }
      functions_.push_back(symbol);
    }
    first_thunk = Count(table_);
    for (Name type : thunk_types) table_.push_back(FunctionIndex({Helper::kThunk, FuncType::FromName(type)}));
    for (std::string_view stub : {"reflect.makeFuncStub", "reflect.methodValueCall"}) {
      if (placed_.contains(Name(stub))) stubs_.push_back(AddressOf(stub) >> kSiteBits);
    }
  }

  static uint32_t Count(const auto& items) { return static_cast<uint32_t>(items.size()); }

  void PlaceData() {
    thunk_list = kFirstStack;
    memory_end_ = thunk_list + thunk_bytes_.size();
    for (bool zeroed : {false, true}) {
      for (const Symbol* symbol : symbols_) {
        if (IsCode(*symbol) || symbol->IsZero() != zeroed) continue;
        memory_end_ = (memory_end_ + symbol->align - 1) / symbol->align * symbol->align;
        placed_[symbol->name].address = static_cast<uint32_t>(memory_end_);
        memory_end_ += symbol->size;
      }
      if (!zeroed) image_end_ = memory_end_;
    }
  }

  int64_t ValueOf(const Reloc& reloc) const {
    auto found = placed_.find(reloc.target);
    return found == placed_.end() ? 0 : found->second.address + reloc.addend;
  }

  void WriteFunction(const Symbol& function) {
    std::string_view bytes = function.bytes;
    size_t done = bytes.find(kBodyMark) + 1;
    body_.Clear();
    for (const Reloc& reloc : function.relocs) {
      bool is_call = LinkOf(reloc) >= kCall;
      body_.Append(bytes.substr(done, reloc.offset - done - (is_call ? 1 : 0)));
      done = reloc.offset;
      is_call ? WriteCall(reloc) : body_.Signed(ValueOf(reloc));
    }
    body_.Append(bytes.substr(done));
    AddFunction(EngineTypeOf(FuncType::FromName(placed_[function.name].type)), function.name.text());
  }

  uint32_t CalleeIndex(const Reloc& call) {
    auto import = import_indices_.find({call.target.id(), call.call_type.id()});
    if (import != import_indices_.end()) return import->second;
    const Placed& callee = placed_.at(call.target);
    if (callee.type == call.call_type) return callee.index;
    return FunctionIndex({Helper::kAdapter, FuncType::FromName(call.call_type), callee.address >> kSiteBits});
  }

  void WriteCall(const Reloc& reloc) {
    Link link = LinkOf(reloc);
    if (link == kCall) return body_.Op(kCallFunction, CalleeIndex(reloc));
    FuncType type = FuncType::FromName(reloc.call_type);
    if (link == kPanic)
      return body_.Op(kCallFunction, FunctionIndex({Helper::kPanic, type, CalleeIndex(reloc)}));
    if (link == kResults) return body_.Op(kCallFunction, FunctionIndex({Helper::kResults, type}));
    if (link == kOverflow) return body_.Op(kCallFunction, FunctionIndex({Helper::kOverflow, type}));
    // The runtime passes every register when it does not know the callee's type.
    if (type == all_registers_) return body_.Op(kCallFunction, FunctionIndex({Helper::kBridge, type}));
    for (uint32_t stub : stubs_) {
      if (link == kCallValue) RedirectStub(stub, type, reloc.addend);
    }
    body_.Op(kCallIndirect, TypeIndex(EngineTypeOf(type)));
    body_.Unsigned(0);
  }

  // One of reflect's stubs stands for functions of any type, so the table has an adapter for each.
  void RedirectStub(uint32_t stub, const FuncType& type, uint32_t scratch) {
    HelperKey key{Helper::kAdapter, type, stub};
    auto [adapter, is_new] = stub_adapters_.try_emplace(key, table_.size());
    if (is_new) table_.push_back(FunctionIndex(key));
    body_.Op(kLocalTee, scratch);
    body_.Const(kI32, adapter->second);
    body_.Get(scratch);
    body_.Const(kI32, stub);
    body_.Op(kSub);
    body_.Op(kSelect);
  }

  void AddExports() {
    auto add = [&](std::string_view name, const HelperKey& key) {
      exports_.Next().Counted(name);
      exports_.Put(0, 1);
      exports_.Unsigned(FunctionIndex(key));
    };
    exports_.Next().Counted(image_.target.host_memory);
    exports_.Put(2, 2);
    if (image_.target.host_starts)
      add(options_.mode == BuildMode::kLibrary ? "_initialize" : "_start", {Helper::kStart});
    for (const Symbol* function : functions_) {
      std::string_view name = function->name.text();
      if (!name.starts_with(ssa::kExportPrefix)) continue;
      const Placed& placed = placed_[function->name];
      add(name.substr(ssa::kExportPrefix.size()),
          {Helper::kExport, FuncType::FromName(placed.type), placed.address});
    }
  }

  void AddFunction(const FuncType& type, std::string_view name) {
    names_.Next().Unsigned(imports_.count + code_.count);
    names_.Counted(name);
    declarations_.Next().Unsigned(TypeIndex(type));
    code_.Next().Counted(body_.bytes());
  }

  // Memory starts as zeros, so long runs of them are left out.
  List DataSegments() const {
    constexpr size_t kShortestGap = 12;
    std::string image(thunk_bytes_.bytes());
    image.resize(image_end_ - thunk_list);
    for (const Symbol* symbol : symbols_) {
      if (IsCode(*symbol) || symbol->IsZero()) continue;
      char* start = image.data() + (placed_.at(symbol->name).address - thunk_list);
      std::ranges::copy(symbol->bytes, start);
      for (const Reloc& reloc : symbol->relocs) {
        for (int byte = 0; byte < 4; ++byte)
          start[reloc.offset + byte] = static_cast<char>(ValueOf(reloc) >> 8 * byte);
      }
    }
    List segments;
    const std::string gap(kShortestGap + image.size() / 50000, '\0');  // Engines take 100,000 segments.
    for (size_t begin = 0; (begin = image.find_first_not_of('\0', begin)) != std::string::npos;) {
      size_t end = std::min(image.find(gap, begin), image.size());
      segments.Next().Put(0, 1);
      segments.Const(kI32, static_cast<int64_t>(thunk_list + begin));
      segments.Op(kEnd);
      segments.Counted(std::string_view(image).substr(begin, end - begin));
      begin = end;
    }
    return segments;
  }

  static void AddSection(Writer& out, uint8_t id, const List& list) {
    Writer count;
    count.Unsigned(list.count);
    out.Put(id, 1);
    out.Unsigned(count.size() + list.size());
    out.Append(count.bytes());
    out.Append(list.bytes());
  }

  std::string Assemble() {
    List tables, memories, globals, elements;
    tables.Next().Put(0x70, 2);  // Of functions, with no maximum.
    tables.Unsigned(table_.size());
    memories.Next().Put(0, 1);
    memories.Unsigned((memory_end_ + kPage - 1) / kPage);
    while (globals.count < kGlobalCount) {
      globals.Next().Put(kI32 | 1 << 8, 2);  // Mutable.
      globals.Const(kI32, 0);
      globals.Op(kEnd);
    }
    elements.Next().Put(0, 1);
    elements.Const(kI32, 1);
    elements.Op(kEnd);
    elements.Unsigned(table_.size() - 1);
    for (uint32_t function : std::span(table_).subspan(1)) elements.Unsigned(function);

    Writer out;
    out.Append({"\0asm\1\0\0\0", 8});
    const List data = DataSegments();
    if (std::string id = image_.GoBuildId(Digest::Of(code_.bytes()).With(data.bytes())); !id.empty()) {
      Writer note;
      note.Counted("go:buildid");
      note.Append(fmt::format("\xff Go build ID: \"{}\"\n \xff", id));
      out.Put(kCustom, 1);
      out.Counted(note.bytes());
    }
    const std::pair<SectionId, const List*> sections[] = {
        {kTypes, &types_},      {kImports, &imports_}, {kFunctions, &declarations_}, {kTables, &tables},
        {kMemories, &memories}, {kGlobals, &globals},  {kExports, &exports_},        {kElements, &elements},
        {kCode, &code_},        {kData, &data}};
    for (auto [id, list] : sections) AddSection(out, id, *list);
    if (options_.strip_symbols) return std::string(out.bytes());
    Writer names;
    names.Counted("name");
    AddSection(names, 1, names_);
    out.Put(kCustom, 1);
    out.Counted(names.bytes());
    return std::string(out.bytes());
  }

  const Image& image_;
  std::vector<const Symbol*> symbols_;
  const Options& options_;
  FuncType all_registers_;
  std::unordered_map<Name, Placed> placed_;
  std::vector<const Symbol*> functions_;
  std::vector<HelperKey> helpers_;
  std::map<HelperKey, uint32_t> helper_indices_;
  std::map<FuncType, uint32_t> type_indices_;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> import_indices_;
  std::map<HelperKey, uint32_t> stub_adapters_;  // Entries of the table.
  std::vector<uint32_t> table_;
  std::vector<uint32_t> stubs_;
  Writer thunk_bytes_;
  uint64_t image_end_ = 0;
  uint64_t memory_end_ = 0;
  Writer body_;
  List types_, imports_, exports_, declarations_, code_, names_;
};

class Format : public link::Writer {
 public:
  bool Supports(const ssa::Target& target, BuildMode mode) const override {
    return mode == BuildMode::kExecutable || (mode == BuildMode::kLibrary && target.host_starts);
  }

  std::string Write(const Image& image, const std::string& path, ThreadPool& /*pool*/) const override {
    std::string error;
    std::string module = Linker(image).Run(error);
    if (error.empty() && !WriteFile(path, module))
      error = fmt::format("cannot write {}: {}", path, std::strerror(errno));
    return error;
  }
};

}  // namespace
}  // namespace goral::link::wasm

const goral::link::Writer& goral::link::WasmWriter() {
  static const wasm::Format kWriter;
  return kWriter;
}

// The contents of variables with //go:embed.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <map>

#include "frontend/ssagen/initializers.h"
#include "frontend/ssagen/static_data.h"

namespace goral::ssagen {
namespace {

Name DeclareMade(Context& context, const types::Var& var, std::shared_ptr<ssa::Symbol> data) {
  return context.DeclareMade("static:" + QualifiedName(var) + ".files", std::move(data));
}

// An embed.FS points to a slice of files and folders, sorted by folder and then by name.
Name FileList(Context& context, const types::Var& var) {
  std::map<std::pair<std::string, std::string>, const types::EmbeddedFile*> entries;
  for (const types::EmbeddedFile& file : var.embed->files) {
    const types::EmbeddedFile* entry = &file;
    for (std::string path = file.name; path != "."; entry = nullptr) {
      size_t slash = path.rfind('/');
      std::string folder = slash == std::string::npos ? "." : path.substr(0, slash);
      entries[{folder, path}] = entry;
      path = folder;
    }
  }
  int64_t word = context.target.word_size;
  int64_t entry_size = 4 * word + sizeof(XXH128_canonical_t);
  std::shared_ptr<ssa::Symbol> list = context.NewData(3 * word + std::ssize(entries) * entry_size, word);
  Name symbol = DeclareMade(context, var, list);
  WriteSlice(context, symbol, std::ssize(entries), *list, 0);
  list->relocs[0].addend = 3 * word;
  for (int64_t at = 3 * word; const auto& [key, file] : entries) {
    WriteString(context, file != nullptr ? key.second : key.second + "/", *list, at);
    if (file != nullptr) {
      const std::string& bytes = file->bytes;
      WriteString(context, bytes, *list, at + 2 * word);
      XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
      list->PutInteger(context.target, at + 4 * word, 8, hash.low64);
      list->PutInteger(context.target, at + 4 * word + 8, 8, hash.high64);
    }
    at += entry_size;
  }
  return symbol;
}

}  // namespace

void WriteEmbedded(Context& context, const types::Var& var, ssa::Symbol& data) {
  Kind kind = types::UnderlyingKind(var.type);
  if (kind == Kind::kStruct) return data.PutAddress(context.target, 0, FileList(context, var));
  const std::string& bytes = var.embed->files.at(0).bytes;
  if (kind == Kind::kString) return WriteString(context, bytes, data, 0);
  int64_t length = std::ssize(bytes);
  std::shared_ptr<ssa::Symbol> array = context.NewData(length, 1);
  array->section = ssa::Section::kData;
  array->bytes = bytes;
  WriteSlice(context, DeclareMade(context, var, array), length, data, 0);
}

}  // namespace goral::ssagen

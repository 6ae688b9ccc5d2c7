// One entry holds the inputs' digest and the list of //go:embed patterns. Another, which is large and so is
// read only if the first fits, holds the result.
#include "driver/command/receipt.h"

#include "driver/cache/codec.h"
#include "driver/load/embed.h"

namespace goral::driver {

std::optional<std::string> Receipt::Find(const LoadSettings& settings) const {
  std::optional<std::string> entry = cache_.Get(slot_);
  if (!entry) return std::nullopt;
  Decoder in(*entry);
  if (in.Bytes() != inputs_.Hex()) return std::nullopt;
  Digest all = inputs_;
  while (!in.done()) {
    std::string folder(in.Bytes());
    types::Embed embed;
    embed.patterns.resize(in.Number());
    for (std::string& pattern : embed.patterns) pattern = in.Bytes();
    if (!FindEmbeddedFiles(settings, folder, embed).empty()) return std::nullopt;
    all = all.With(DigestOf(embed));
  }
  std::optional<std::string> result = cache_.Get(slot_.With("result"));
  std::string stamp = all.Hex();
  if (!result || !result->ends_with(stamp)) return std::nullopt;
  result->resize(result->size() - stamp.size());
  return result;
}

void Receipt::Store(const Loader& loader, std::string_view result) const {
  if (!cache_.enabled()) return;
  Encoder out;
  out.Bytes(inputs_.Hex());
  Digest all = inputs_;
  for (const LoadedPackage* loaded : loader.packages()) {
    for (const types::Embed* embed : loaded->embeds) {
      out.Bytes(loaded->site.folder);
      out.Number(embed->patterns.size());
      for (const std::string& pattern : embed->patterns) out.Bytes(pattern);
      all = all.With(DigestOf(*embed));
    }
  }
  cache_.Put(slot_.With("result"), std::string(result).append(all.Hex()));
  cache_.Put(slot_, out.Take());
}

}  // namespace goral::driver

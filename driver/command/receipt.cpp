// One entry holds the inputs' digest, the paths of C libraries and the //go:embed patterns. Another, which is
// large and so is read only if the first fits, holds the result if that has no lasting place of its own. A
// third knows the file that the result was last written to, and a fourth the result's digest.
#include "driver/command/receipt.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/load/embed.h"
#include "support/codec.h"

namespace goral::driver {

std::optional<Digest> Receipt::Match(const LoadSettings& settings) const {
  std::optional<std::string> entry = cache_.Get(slot_);
  if (!entry) return std::nullopt;
  Decoder in(*entry);
  if (in.Bytes() != inputs_.Hex()) return std::nullopt;
  Digest all = inputs_;
  for (uint64_t count = in.Number(); count > 0; --count)
    all = all.With(FileIdentity(std::string(in.Bytes())));
  while (!in.done()) {
    std::string folder(in.Bytes());
    types::Embed embed;
    embed.patterns.resize(in.Number());
    for (std::string& pattern : embed.patterns) pattern = in.Bytes();
    if (!FindEmbeddedFiles(settings, folder, embed).empty()) return std::nullopt;
    all = all.With(DigestOf(embed));
  }
  return all;
}

std::optional<Digest> Receipt::DigestOfResult(Digest all) const {
  std::optional<std::string> entry = cache_.Get(slot_.With("digest"), all);
  if (!entry) return std::nullopt;
  return Decoder(*entry).ReadDigest();
}

void Receipt::NoteDigestOfResult(Digest all, Digest digest) const {
  Encoder out;
  out.Write(digest);
  cache_.Put(slot_.With("digest"), out.Take(), all);
}

Digest Receipt::Store(const Loader& loader, std::span<const std::string> libraries) const {
  if (!cache_.enabled()) return {};
  Encoder out;
  out.Bytes(inputs_.Hex());
  Digest all = inputs_;
  out.Number(libraries.size());
  for (const std::string& path : libraries) {
    out.Bytes(path);
    all = all.With(FileIdentity(path));
  }
  for (const LoadedPackage* loaded : loader.packages()) {
    for (const types::Embed* embed : loaded->embeds) {
      out.Bytes(loaded->site.folder);
      out.Number(embed->patterns.size());
      for (const std::string& pattern : embed->patterns) out.Bytes(pattern);
      all = all.With(DigestOf(*embed));
    }
  }
  cache_.Put(slot_, out.Take());
  return all;
}

// The file is known by its descriptor, since another build may replace it at any time.
bool Receipt::Refresh(Digest all, const std::string& output) const {
  int file = IsFile(output) ? open(output.c_str(), O_RDONLY | O_CLOEXEC) : -1;
  if (file < 0) return false;
  bool is_fresh =
      cache_.Get(slot_.With("output"), all.With(output, FileIdentity(file))) && futimens(file, nullptr) == 0;
  if (is_fresh) NoteOutput(all, output, FileIdentity(file));
  close(file);
  return is_fresh;
}

void Receipt::NoteOutput(Digest all, const std::string& output, Digest identity) const {
  if (IsFile(output)) cache_.Put(slot_.With("output"), "", all.With(output, identity));
}

}  // namespace goral::driver

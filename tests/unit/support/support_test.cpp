#include <gtest/gtest.h>

#include <atomic>

#include "support/codec.h"
#include "support/diagnostics.h"
#include "support/files.h"
#include "support/small_vector.h"
#include "support/text.h"
#include "support/thread_pool.h"

namespace goral {
namespace {

TEST(Paths, JoinCleans) {
  EXPECT_EQ(JoinPath("/a/b", "../c/./d/"), "/a/c/d");
  EXPECT_EQ(JoinPath("/a", "/b"), "/b");
  EXPECT_EQ(JoinPath("a", ""), "a");
  EXPECT_EQ(ParentPath("/a"), "/");
  EXPECT_EQ(ParentPath("/"), "");
}

TEST(Paths, WithinRespectsElements) {
  EXPECT_TRUE(IsWithin("a/b", "a"));
  EXPECT_TRUE(IsWithin("/a", "/"));
  EXPECT_FALSE(IsWithin("ab", "a"));
  EXPECT_EQ(PathBelow("a/b/c", "a"), "b/c");
}

TEST(Text, CutAtTakesAllWithoutSeparator) {
  std::string_view text = "a=>b";
  EXPECT_EQ(CutAt(text, "=>"), "a");
  EXPECT_EQ(CutAt(text, "=>"), "b");
  EXPECT_TRUE(text.empty());
  EXPECT_EQ(Trim(" \r\n"), "");
}

TEST(Codec, ReadsWhatWasWritten) {
  Encoder out;
  for (int number = 0; number < 1000; ++number) out.Write(Name(std::to_string(number % 300)));
  out.Section([&] {
    out.Signed(INT64_MIN);
    out.Write(Name());
  });
  out.Number(UINT64_MAX);
  std::string bytes = out.TakeWithNames();
  Decoder in(bytes);
  std::vector<Name> names;
  in.ReadNames(names);
  EXPECT_EQ(names.size(), 301U);
  for (int number = 0; number < 1000; ++number) EXPECT_EQ(in.ReadName(), Name(std::to_string(number % 300)));
  Decoder section = in.Section();
  EXPECT_EQ(in.Number(), UINT64_MAX);
  EXPECT_EQ(section.Signed(), INT64_MIN);
  EXPECT_EQ(section.ReadName(), Name());
  EXPECT_TRUE(in.done() && section.done());
}

TEST(SmallVector, KeepsItemsWhenItOutgrowsItsRoom) {
  SmallVector<int, 2> items = {1, 2};
  items.push_back(3);
  SmallVector<int, 2> copy = items;
  SmallVector<int, 2> moved = std::move(items);
  EXPECT_TRUE((copy == SmallVector<int, 2>{1, 2, 3}));
  EXPECT_TRUE(moved == copy);
}

TEST(ThreadPool, WaitsForTasksThatTasksSubmit) {
  ThreadPool pool(3);
  std::atomic<int> sum = 0;
  pool.ForEach(100, [&](size_t i) { pool.Submit([&sum, i] { sum += static_cast<int>(i); }); });
  EXPECT_EQ(sum, 4950);
}

TEST(Diagnostics, SortsAndLimits) {
  SourceMap sources;
  const SourceFile& second = *sources.Add(Name("b.go"), "x");
  const SourceFile& first = *sources.Add(Name("a.go"), "x\nyz\n");
  Diagnostics diagnostics(sources);
  diagnostics.Error(second.PosAt(0), "third");
  diagnostics.Error(first.PosAt(3), "second");
  diagnostics.Error(first.PosAt(0), "first");
  diagnostics.Error(first.PosAt(0), "first");
  EXPECT_EQ(diagnostics.Take(2), "a.go:1:1: first\na.go:2:2: second\nb.go:1:1: too many errors\n");
}

}  // namespace
}  // namespace goral

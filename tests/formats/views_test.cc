// Thin views that share a storage.
#include <gtest/gtest.h>

#include <random>

#include "core/elements.h"
#include "core/layout.h"
#include "formats/listing.h"

namespace tolera::test {
namespace {

// Each u32 holds its own position.
class CountedStorage final : public formats::Bytes {
 public:
  int64_t size() const override { return INT64_MAX; }
  formats::Reopen reopener() const override { return {}; }
  mutable int64_t bytes_read = 0;

 private:
  void read_inside(int64_t offset, int64_t count, void* to) const override {
    bytes_read += count;
    for (int64_t i = 0; i < count / 4; ++i) store_element(static_cast<uint32_t>(offset / 4 + i), to, i);
  }
};

class Views : public testing::Test {
 protected:
  void add(const Dims& shape, const Dims& strides, int64_t first, int64_t storage_number = 0) {
    views_.push_back({{DType::kU32, shape, strides}, {[this] { return storage; }, 4 * first, storage_number}});
    listing_.add(std::to_string(views_.size()), [&] { return views_.back(); });
  }

  // Opens the views with these numbers, or all, and counts the elements that are not at their positions.
  int64_t wrong_elements(std::vector<size_t> numbers = {}) {
    const formats::FileContents contents = listing_.finish();
    if (numbers.empty()) {
      for (size_t i = 0; i < views_.size(); ++i) numbers.push_back(i);
    }
    int64_t wrong = 0;
    for (const size_t number : numbers) {
      const Layout& stored = views_[number].layout;
      const auto reader = contents.tensors[number].source.open(stored.shape);
      Scratch scratch;
      const View view = reader->read({Dims::filled(stored.shape.size(), 0), stored.shape}, scratch);
      for (int64_t i = 0; i < element_count(stored.shape); ++i) {
        const Dims index = unravel(i, stored.shape);
        const int64_t position = views_[number].place.offset / 4 + offset_of(index, stored.strides);
        wrong += load_element<uint32_t>(view.data, offset_of(index, view.strides)) != position ? 1 : 0;
      }
    }
    return wrong;
  }

  std::shared_ptr<CountedStorage> storage = std::make_shared<CountedStorage>();

 private:
  formats::Listing listing_{"file"};
  std::vector<formats::StoredTensor> views_;
};

TEST_F(Views, TheColumnsOfAMatrixTakeOnePass) {
  for (int column = 0; column < 512; ++column) add({1000}, {512}, column);
  EXPECT_EQ(wrong_elements(), 0);
  EXPECT_LE(storage->bytes_read, 1000 * 512 * 4);
}

TEST_F(Views, SoDoColumnsThatLieFarApart) {
  for (int column = 0; column < 500; ++column) add({10, 20, 2}, {20'000, 1000, 1}, 2 * column);
  EXPECT_EQ(wrong_elements(), 0);
  EXPECT_LE(storage->bytes_read, 200 * 1000 * 4 * 11 / 10);
}

TEST_F(Views, ALoneColumnReadsOnlyItsElements) {
  add({100}, {100'000}, 7);
  EXPECT_EQ(wrong_elements(), 0);
  EXPECT_EQ(storage->bytes_read, 100 * 4);
}

TEST_F(Views, AnyMixtureHasTheRightElements) {
  std::mt19937 random(1);
  const std::vector<int64_t> some_strides = {0, 1, 1, 3, 16, 50, 700, 9000, 70'000};
  for (int view = 0; view < 1500; ++view) {
    Dims shape;
    Dims strides;
    for (size_t axis = random() % 4; axis > 0; --axis) {
      shape.push_back(1 + random() % 12);
      strides.push_back(some_strides[random() % some_strides.size()]);
    }
    add(shape, strides, random() % 100'000, view % 2);
  }
  EXPECT_EQ(wrong_elements(), 0);
}

TEST_F(Views, StayRightWhenTheirBatchIsGone) {
  constexpr int kStorages = 20;  // more than are kept
  for (int column = 0; column < 8; ++column) {
    for (int number = 0; number < kStorages; ++number) add({50}, {8}, 400 * number + column, number);
  }
  EXPECT_EQ(wrong_elements(), 0);
}

TEST_F(Views, CanBeOpenedAgainAndInAnyOrder) {
  for (int column = 0; column < 4; ++column) add({50}, {8}, column);
  EXPECT_EQ(wrong_elements({3, 3, 0, 2, 1, 0, 3}), 0);
}

}  // namespace
}  // namespace tolera::test

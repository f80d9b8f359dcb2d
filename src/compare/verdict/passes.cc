#include "compare/verdict/passes.h"

#include <atomic>

#include "compare/verdict/per_thread.h"
#include "compare/views/mask.h"
#include "core/layout.h"
#include "core/number.h"
#include "cpu/comparison/tallier.h"

namespace tolera {
namespace {

Dims moved_by(Dims index, const Dims& origin) {
  std::transform(index.begin(), index.end(), origin.begin(), index.begin(), std::plus());
  return index;
}

Placement placement_of(const TensorReader& reader, const std::optional<Placement>& part) {
  const Dims& shape = reader.layout().shape;
  return part.value_or(Placement{Dims::filled(shape.size(), 0), shape});
}

tally::Tally merged(const std::vector<tally::Tally>& chunks) {
  tally::Tally total;
  for (const tally::Tally& chunk : chunks) total.merge(chunk);
  return total;
}

// Works through boxes that are made of whole tiles.
class BoxScorer {
 public:
  BoxScorer(const PairReaders& readers, const Scoring& scoring, const Dims& shape)
      : readers_(readers),
        is_swapped_(scoring.budget.traits().truth_is_actual),
        scorer_(scoring, shape),
        all_tiles_(readers.shape(), scorer_.plan().extent) {}

  // Calls `visit(tile, actual, expected, mask, scorer)` with each tile of the box, gathered and ready to be scored.
  template <class Visit>
  void for_each_tile(const Box& box, const View& actual, const View& expected, const Visit& visit) {
    TileViews views{is_swapped_ ? expected : actual, is_swapped_ ? actual : expected};
    if (readers_.reference != nullptr) views.reference = readers_.reference->read(box, reference_);
    if (readers_.mask != nullptr) views.mask = readers_.mask->read(box, mask_);
    const Tiling tiles(box.extent, scorer_.plan().extent);
    for (int64_t number = 0; number < tiles.count(); ++number) {
      const Box tile = tiles.at(number);
      Box next{moved_by(tile.origin, box.origin), tile.extent};
      all_tiles_.advance(next);
      std::ranges::transform(next.origin, box.origin, next.origin.begin(), std::minus());
      const TileViews& own = scorer_.gather(views, tile, next.origin);
      // A copy that is padded or transposed would only be copied back.
      const auto dense = [&](const View& gathered, const View& stored) {
        return is_dense(tile.extent, gathered.strides) ? gathered : subview(stored, tile);
      };
      visit(tile, dense(is_swapped_ ? own.truth : own.actual, actual),
            dense(is_swapped_ ? own.actual : own.truth, expected), own.mask, scorer_);
    }
  }

 private:
  const PairReaders& readers_;
  bool is_swapped_;
  TileScorer scorer_;
  Tiling all_tiles_;
  Scratch reference_, mask_;
};

// `tile` counts in the cursor's box, and `origin` is the tile's in the whole tensors.
void note_first_mismatches(const Scan::Cursor& cursor, const Box& tile, const Dims& origin, const Dims& shape,
                           const TileScorer& scorer, tally::Tally& tally) {
  const Dims strides = dense_strides(shape);
  const int64_t start = offset_of(origin, strides);
  if (!tally.wants_mismatch_at(start)) return;
  scorer.for_each_mismatch(strides, [&](int64_t offset) {
    if (!tally.wants_mismatch_at(start + offset)) return;
    const Box element{moved_by(unravel(offset, shape), tile.origin), Dims::filled(shape.size(), 1)};
    const auto value_in = [&](const View& side) { return load_number(side.dtype, subview(side, element).data); };
    tally.note_mismatch({start + offset, value_in(cursor.actual()), value_in(cursor.expected())});
  });
}

}  // namespace

tally::Tally tally_pair(const TensorReader& actual, const TensorReader& expected, const Criterion& criterion,
                        const Progress& progress, tally::Detail detail, const std::optional<Placement>& part,
                        const MayPassClearly& may_pass) {
  const Placement at = placement_of(actual, part);
  const Scan scan(actual, expected);
  std::vector<tally::Tally> chunks(scan.chunk_count());
  PerThread<cpu::Tallier> talliers;
  std::atomic<bool> has_stopped = false;
  scan.share(
      [&](Scan::Cursor& cursor) {
        cpu::Tallier& tallier = talliers.own(actual.layout().dtype, expected.layout().dtype, at.shape, criterion,
                                             detail, may_pass != nullptr);
        while (!has_stopped && cursor.next_chunk()) {
          while (cursor.next_box())
            tallier.add(cursor.actual(), cursor.expected(), moved_by(cursor.box().origin, at.origin));
          chunks[cursor.chunk()] = tallier.take();
          if (may_pass && !may_pass(chunks[cursor.chunk()])) has_stopped = true;
        }
      },
      progress);
  return merged(chunks);
}

tally::Tally score_pair(const PairReaders& readers, const Scoring& scoring, const std::optional<Placement>& part) {
  const Placement at = placement_of(readers.actual, part);
  if (element_count(readers.shape()) == 0) return {};
  const Scan scan(readers.actual, readers.expected, scoring.budget.plan(at.shape).extent);
  std::vector<tally::Tally> chunks(scan.chunk_count());
  PerThread<cpu::Tallier> talliers;
  PerThread<BoxScorer> scorers;
  const Criterion all_agree{.rtol = scoring.criterion.rtol, .atol = INFINITY, .equal_nan = true};
  scan.share(
      [&](Scan::Cursor& cursor) {
        cpu::Tallier& tallier =
            talliers.own(readers.actual.layout().dtype, readers.expected.layout().dtype, at.shape, all_agree,
                         tally::Detail::kFigures, scoring.criterion.has_usual_tolerance());
        BoxScorer& boxes = scorers.own(readers, scoring, at.shape);
        Scratch zeroed[2];
        tally::Tally found;
        const auto add_tile = [&](const Box& tile, const View& actual, const View& expected,
                                  const std::optional<View>& mask, TileScorer& scorer) {
          const Dims origin = moved_by(moved_by(tile.origin, cursor.box().origin), at.origin);
          tallier.add(mask ? zeroed_by(*mask, actual, zeroed[0]) : actual,
                      mask ? zeroed_by(*mask, expected, zeroed[1]) : expected, origin);
          const int64_t mismatches = scorer.score({origin, tile.extent}, *found.scores);
          found.mismatches += mismatches;
          found.nonfinite_mismatches += scorer.nonfinite_mismatches();
          if (mismatches > 0) note_first_mismatches(cursor, tile, origin, at.shape, scorer, found);
        };
        while (cursor.next_chunk()) {
          found = {.scores = tally::Scores()};
          while (cursor.next_box()) boxes.for_each_tile(cursor.box(), cursor.actual(), cursor.expected(), add_tile);
          tally::Tally& chunk = chunks[cursor.chunk()] = tallier.take();
          chunk.mismatches = chunk.nonfinite_mismatches = 0;
          chunk.first.clear();
          chunk.merge(found);
        }
      },
      readers.progress);
  return merged(chunks);
}

std::vector<uint8_t> ScoredMismatches::mark_close(const Box& box) const {
  std::vector<uint8_t> close(element_count(box.extent), 1);
  const Dims strides = dense_strides(box.extent);
  Scratch actual, expected;
  tally::Scores unused;
  const auto mark = [&](const Box& tile, const View&, const View&, const std::optional<View>&, TileScorer& scorer) {
    if (scorer.score({moved_by(tile.origin, box.origin), tile.extent}, unused) == 0) return;
    scorer.mark_close(strides, &close[offset_of(tile.origin, strides)]);
  };
  BoxScorer(readers_, scoring_, readers_.shape())
      .for_each_tile(box, readers_.actual.read(box, actual), readers_.expected.read(box, expected), mark);
  return close;
}

}  // namespace tolera

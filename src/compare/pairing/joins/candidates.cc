#include "compare/pairing/joins/candidates.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "compare/pairing/rules/rules.h"
#include "core/words.h"

namespace tolera::pairing {
namespace {

using JoinCandidates = std::vector<JoinCandidate>;
using Parts = std::vector<const JoinCandidate*>;

constexpr std::string_view kRankWords = "rank shard tp mp part chunk slice gpu device worker";
constexpr size_t kMostNeighboursJoined = 4;

JoinCandidates singles(const std::vector<Member>& members, const std::vector<size_t>& numbers) {
  JoinCandidates found;
  found.reserve(numbers.size());
  for (const size_t number : numbers) {
    const Member& member = members[number];
    found.push_back({Join::of(*member.source, number), member.name.key, member.role});
  }
  return found;
}

// Adds the join if the shapes allow it. It is like `model`, but for one more step.
JoinCandidate* add_join(JoinCandidate model, Join::Kind kind, int axis, const Parts& parts, JoinCandidates& found) {
  std::vector<JoinPtr> joins(parts.size());
  std::ranges::transform(parts, joins.begin(), &JoinCandidate::join);
  model.join = Join::of(kind, axis, std::move(joins));
  return model.join ? &found.emplace_back(std::move(model)) : nullptr;
}

int rank_of_parts(const Parts& parts) { return parts.front()->join->shape.size(); }

// Calls `visit` for the candidates whose names differ in just one number that `counts`, in the order of that number.
template <class Counts, class Visit>
void for_each_series(const JoinCandidates& candidates, const Counts& counts, const Visit& visit) {
  struct Entry {
    int64_t number;
    const JoinCandidate* candidate;
    Numeral numeral;
  };
  std::unordered_map<std::string, size_t> places;
  std::vector<std::vector<Entry>> all;
  for (const JoinCandidate& own : candidates) {
    for (const Numeral& numeral : numerals_in(own.name)) {
      const size_t after = numeral.after.size();
      const bool is_role = after >= own.role.tail && after < own.role.tail + own.role.size;
      if (is_role || !counts(own, numeral)) continue;
      const auto [place, is_new] =
          places.try_emplace(fmt::format("{}*{} {}", numeral.before, numeral.after, steps_of(*own.join)), all.size());
      if (is_new) all.emplace_back();
      all[place->second].push_back({numeral.value, &own, numeral});
    }
  }
  for (std::vector<Entry>& series : all) {
    if (series.size() < 2) continue;
    std::ranges::stable_sort(series, {}, &Entry::number);
    Parts parts(series.size());
    std::ranges::transform(series, parts.begin(), &Entry::candidate);
    const Numeral& numeral = series.front().numeral;
    JoinCandidate model = *parts.front();
    model.name = fmt::format("{}*{}", numeral.before, numeral.after);
    if (numeral.after.size() < model.role.tail) model.role.tail -= numeral.digits.size() - 1;
    visit(model, parts);
  }
}

bool counts_ranks(const JoinCandidate& /*candidate*/, const Numeral& numeral) { return is_rank(numeral); }

JoinCandidates across_ranks(const JoinCandidates& candidates) {
  JoinCandidates found;
  for_each_series(candidates, counts_ranks, [&](JoinCandidate model, const Parts& parts) {
    model.assembly.ranks = std::ssize(parts);
    for (int axis = 0; axis < rank_of_parts(parts); ++axis) {
      model.assembly.rank_axis = axis - rank_of_parts(parts);
      add_join(model, Join::Kind::kConcat, axis, parts, found);
    }
  });
  return found;
}

void add_fusions(const Parts& siblings, std::string_view letters, JoinCandidates& found) {
  Parts parts;
  std::vector<std::string_view> words;
  for (const char letter : letters) {
    const auto part = std::ranges::find(siblings, letter, [](const auto* own) { return own->role.letters.front(); });
    if (part == siblings.end()) return;
    parts.push_back(*part);
    words.push_back((*part)->role.word_in((*part)->name));
  }
  JoinCandidate model = *parts.front();
  const std::string word = fmt::format("{{{}}}", fmt::join(words, ","));
  model.name = model.role.replaced_in(model.name, word);
  model.role = {std::string(letters), word.size(), model.role.tail};
  for (int axis = 0; axis < rank_of_parts(parts); ++axis) {
    JoinCandidate* const fused = add_join(model, Join::Kind::kConcat, axis, parts, found);
    if (fused == nullptr) continue;
    fused->assembly.fused_axis = axis - rank_of_parts(parts);
    for (const JoinCandidate* part : parts) fused->assembly.fused_sizes.push_back(part->join->shape[axis]);
  }
}

JoinCandidates fusions(const JoinCandidates& candidates) {
  std::map<std::pair<std::string, int>, Parts> modules;
  for (const JoinCandidate& own : candidates) {
    if (own.role.letters.size() != 1) continue;
    modules[{own.role.replaced_in(own.name, "{}"), own.assembly.rank_axis}].push_back(&own);
  }
  JoinCandidates found;
  for (const auto& [key, siblings] : modules) {
    for (const std::string_view letters : kFusions) add_fusions(siblings, letters, found);
  }
  return found;
}

JoinCandidates series_of(const JoinCandidates& candidates) {
  const auto counts = [](const JoinCandidate& own, const Numeral& numeral) {
    // Layers may be stacked around a stack of experts.
    const bool is_outer = own.join->kind == Join::Kind::kStack && numeral.after.find('*') != std::string_view::npos;
    return own.assembly.is_series ? is_outer : own.assembly.ranks == 1 || !is_rank(numeral);
  };
  JoinCandidates found;
  for_each_series(candidates, counts, [&](JoinCandidate model, const Parts& parts) {
    const bool is_nested = std::exchange(model.assembly.is_series, true);
    add_join(model, Join::Kind::kStack, 0, parts, found);
    for (int axis = 0; !is_nested && axis < rank_of_parts(parts); ++axis) {
      add_join(model, Join::Kind::kConcat, axis, parts, found);
    }
  });
  return found;
}

void append_candidates(JoinCandidates more, JoinCandidates& to) { std::ranges::move(more, std::back_inserter(to)); }

// Sorts "layer9" before "layer10".
std::string with_padded_numbers(std::string_view name) {
  std::string text;
  size_t done = 0;
  for (const Numeral& numeral : numerals_in(name)) {
    text += fmt::format("{}{:020}", numeral.before.substr(done), numeral.value);
    done = name.size() - numeral.after.size();
  }
  return text.append(name.substr(done));
}

}  // namespace

std::string_view word_before(const Numeral& numeral) {
  const std::string_view before = numeral.before.substr(0, numeral.before.find_last_not_of("._-/") + 1);
  return before.substr(before.find_last_of("._-/:") + 1);
}

bool is_rank(const Numeral& numeral) {
  const size_t colon = numeral.after.find(':');
  if (colon != std::string_view::npos && !numeral.after.substr(colon).starts_with("::")) return true;
  return is_among(word_before(numeral), kRankWords);
}

JoinCandidates join_candidates(const std::vector<Member>& members, const std::vector<size_t>& numbers) {
  JoinCandidates found = singles(members, numbers);
  append_candidates(across_ranks(found), found);
  append_candidates(fusions(found), found);
  JoinCandidates series = series_of(found);
  append_candidates(series_of(series), found);
  append_candidates(std::move(series), found);
  return found;
}

JoinCandidates neighbour_candidates(const std::vector<Member>& members, const std::vector<size_t>& numbers) {
  // By the module around them, and their number of axes.
  std::map<std::pair<std::string, int>, std::map<std::string, const JoinCandidate*>> groups;
  const JoinCandidates alone = singles(members, numbers);
  for (const JoinCandidate& own : alone) {
    if (!own.role.letters.empty()) continue;
    const size_t dot = own.name.rfind('.');
    const bool has_module = own.name.ends_with(".weight") || own.name.ends_with(".bias");
    const std::string parent = own.name.substr(0, own.name.rfind('.', has_module ? dot - 1 : dot) + 1);
    groups[{parent, own.join->shape.size()}].emplace(with_padded_numbers(own.name), &own);
  }
  JoinCandidates found = alone;
  for (const auto& [key, sorted] : groups) {
    for (auto first = sorted.begin(); first != sorted.end(); ++first) {
      Parts parts{first->second};
      JoinCandidate model = *first->second;
      model.assembly.is_series = true;
      for (auto next = std::next(first); next != sorted.end() && parts.size() < kMostNeighboursJoined; ++next) {
        parts.push_back(next->second);
        model.name += " + " + next->second->name;
        add_join(model, Join::Kind::kStack, 0, parts, found);
        for (int axis = 0; axis < key.second; ++axis) add_join(model, Join::Kind::kConcat, axis, parts, found);
      }
    }
  }
  return found;
}

JoinCandidates replica_candidates(const std::vector<Member>& members, const std::vector<size_t>& numbers) {
  JoinCandidates found;
  for_each_series(singles(members, numbers), counts_ranks, [&](const JoinCandidate& model, const Parts& parts) {
    add_join(model, Join::Kind::kCopies, 0, parts, found);
  });
  return found;
}

std::string signature_of(const JoinCandidate& candidate) {
  const std::string name = candidate.role.replaced_in(candidate.name, "");
  std::vector<std::string> words = words_of(std::string_view(name).substr(name.rfind(':') + 1));
  std::erase_if(words, [](const std::string& word) { return word == "weight" || is_among(word, kRankWords); });
  std::string letters = candidate.role.letters;
  std::ranges::sort(letters);
  return fmt::format("{}/{}", fmt::join(words, " "), letters);
}

}  // namespace tolera::pairing

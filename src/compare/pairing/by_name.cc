#include <algorithm>
#include <unordered_map>

#include "compare/pairing/steps.h"
#include "core/advice.h"
#include "core/fail.h"

namespace tolera::pairing {
namespace {

// `is_glob_used` is by glob of `only`.
std::vector<Member> members_of(const TensorSet& set, const Renamer& renamer, const PairingOptions& options,
                               std::vector<bool>& is_glob_used) {
  std::vector<Member> members;
  members.reserve(set.tensors.size());
  for (const TensorSource& tensor : set.tensors) {
    const Name original = name_of(tensor);
    const Name renamed = tensor.name.empty() ? original : renamer(original);
    const Name weight{tensor.notes ? tensor.notes->part_of : ""};
    const auto matches = [&](const std::string& glob) {
      return matches_glob(glob, original) || matches_glob(glob, renamed) ||
             (!weight.key.empty() && (matches_glob(glob, weight) || matches_glob(glob, renamer(weight))));
    };
    bool is_wanted = options.only.empty();
    for (size_t i = 0; i < options.only.size(); ++i) {
      if (matches(options.only[i])) is_wanted = is_glob_used[i] = true;
    }
    const bool is_skipped = std::ranges::any_of(options.skip, matches);
    members.push_back({&tensor, renamed, is_skipped, is_skipped || !is_wanted});
    members.back().extra_kind = tensor.extra_kind;
  }
  return members;
}

void join_namesakes(Links& links, bool with_skipped) {
  const auto may_join = [&](const Member& member) { return !member.partner && (with_skipped || !member.is_skipped); };
  std::unordered_map<std::string, size_t> expected;
  for (size_t number = 0; number < links.side(kExpected).size(); ++number) {
    if (may_join(links.side(kExpected)[number])) expected.emplace(links.side(kExpected)[number].name.key, number);
  }
  for (size_t number = 0; number < links.side(kActual).size(); ++number) {
    if (!may_join(links.side(kActual)[number])) continue;
    if (const auto namesake = expected.extract(links.side(kActual)[number].name.key)) {
      links.join_by_name(number, namesake.mapped());
    }
  }
}

// `only` and `skip` may cut a file down to the one tensor that a nameless one then meets.
void join_nameless(Links& links, int side) {
  const std::vector<Member>& own = links.side(side);
  const std::vector<Member>& others = links.side(1 - side);
  if (own.size() != 1 || !own[0].name.key.empty() || own[0].partner || own[0].is_skipped) return;
  if (std::ranges::count(others, false, &Member::is_left_out) != 1) return;
  const size_t other = std::ranges::find(others, false, &Member::is_left_out) - others.begin();
  links.join_by_name(side == kActual ? 0 : other, side == kActual ? other : 0);
}

void refuse_clashes(const std::vector<Member>& members, std::string_view side) {
  std::unordered_map<std::string_view, const Member*> firsts;
  for (const Member& member : members) {
    if (member.is_skipped) continue;
    const auto [earlier, is_new] = firsts.emplace(member.name.key, &member);
    if (is_new || (member.is_left_out && earlier->second->is_left_out)) continue;
    const TensorSource &first = *earlier->second->source, &second = *member.source;
    if (name_of(first).key != name_of(second).key) {
      fail(ErrorKind::kValue, "{} gives '{}' and '{}' of the {} side the same name, '{}'", advice::name("--rename"),
           first.name, second.name, side, member.name.key);
    }
    if (first.name == second.name) fail(ErrorKind::kValue, "the {} side has two tensors named '{}'", side, first.name);
    fail(ErrorKind::kFile, "'{}' and '{}' of the {} side both pair as '{}': leave one out with {}", first.name,
         second.name, side, member.name.key, advice::name("--skip"));
  }
}

std::string describe(const std::vector<std::string_view>& names) {
  if (names.empty()) return "no tensor";
  if (names[0].empty()) return "a nameless tensor";
  return fmt::format("'{}'{}", names[0], names.size() == 1 ? "" : fmt::format(" and {} more", names.size() - 1));
}

}  // namespace

std::vector<std::string_view> reported_names(const Links& links, int side) {
  std::vector<std::string_view> names;
  for (const Member& member : links.side(side)) {
    if (!member.is_left_out && !member.join) names.push_back(member.name.key);
  }
  return names;
}

Links link_by_name(const TensorSet& actual, const TensorSet& expected, const PairingOptions& options,
                   std::vector<std::string>& hints) {
  const Renamer renamer(options.rename);
  std::vector<bool> is_used(options.only.size());
  Links links({members_of(actual, renamer, options, is_used), members_of(expected, renamer, options, is_used)});
  // Skipping a tensor takes its partner along, unless another stands in: x.npy for a skipped x.pt.
  for (const bool with_skipped : {false, true}) join_namesakes(links, with_skipped);
  for (const int side : kSides) join_nameless(links, side);
  for (const int side : kSides) refuse_clashes(links.side(side), side == kActual ? "actual" : "expected");

  for (size_t i = 0; i < options.only.size(); ++i) {
    if (!is_used[i]) hints.push_back(unused_glob_hint(options.only[i]));
  }
  if (options.pair != PairBy::kContent && options.map.empty()) {
    if (auto hint = hint_on_unpaired(links)) hints.push_back(std::move(*hint));
  }
  return links;
}

void refuse_no_pair(const Links& links, const Pairing& pairing, const PairingOptions& options, bool may_go_by_values) {
  const std::array names{reported_names(links, kActual), reported_names(links, kExpected)};
  std::string message = "nothing to compare: ";
  if (pairing.pairs.empty() && pairing.skipped > 0) {
    message += fmt::format("{} and {} leave no tensor", advice::name("--only"), advice::name("--skip"));
  } else {
    message += fmt::format("actual has {}, and expected has {}", describe(names[kActual]), describe(names[kExpected]));
  }
  for (const std::string& hint : pairing.hints) message += "; " + hint;
  if (names[kActual].empty() || names[kExpected].empty() || !options.map.empty())
    fail(ErrorKind::kValue, "{}", message);
  if (may_go_by_values && options.pair == PairBy::kContent)
    fail(ErrorKind::kValue, "{}; none pair by name or by their values", message);

  const auto nameless = [](const Pair& pair) { return pair.name.empty(); };
  if (pairing.pairs.size() > 2 && std::any_of(pairing.pairs.begin(), pairing.pairs.end(), nameless)) {
    message += "; choose its partner with " + advice::name("--only");
  } else if (pairing.hints.empty()) {
    message += fmt::format("; tensors pair by name, which {} can change", advice::name("--rename"));
  }
  if (may_go_by_values)
    message += fmt::format("; {} pairs them by their values", advice::with_word("--pair", "content"));
  fail(ErrorKind::kValue, "{}", message);
}

}  // namespace tolera::pairing

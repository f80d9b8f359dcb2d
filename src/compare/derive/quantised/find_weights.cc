#include "compare/derive/quantised/find_weights.h"

#include <set>
#include <unordered_map>
#include <unordered_set>

#include "compare/derive/quantised/layouts.h"
#include "compare/derive/quantised/limits.h"
#include "compare/derive/quantised/recipes.h"
#include "core/interruption.h"
#include "core/layout.h"
#include "core/words.h"

namespace tolera::quantised {
namespace {

constexpr std::string_view kNameSeparators = ".:/";

std::string_view last_part_of(std::string_view name) { return name.substr(name.find_last_of(kNameSeparators) + 1); }

bool is_named_like_weight(std::string_view name) {
  const std::string_view last = last_part_of(name);
  return last.ends_with("weight") || last.ends_with("_proj") || is_among(last, "w1 w2 w3 w13");
}

bool is_known_method(std::string_view method) {
  return std::ranges::any_of(stored_layouts(), [&](const StoredLayout& row) { return is_among(method, row.methods); });
}

// Of these only the FP8 is known. Their other layouts have names like those of other rows.
bool is_partly_known(std::string_view method) { return is_among(method, "quark fbgemm_fp8 mxfp8 modelopt"); }

[[noreturn]] void refuse_method(std::string_view method, DType codes) {
  unknown_layout("{} codes of the quant_method '{}'", codes, method);
}

// The name without the ending of a layout's codes, if it has that ending.
std::optional<std::string_view> stem_of(const TensorSource& tensor, const StoredLayout& row) {
  const std::string_view name = key_of(tensor);
  if (!row.dtypes.contains(tensor.dtype) || !name.ends_with(row.codes)) return std::nullopt;
  const std::string_view stem = name.substr(0, name.size() - row.codes.size());
  // A stem is the name of a module, with its dot, unless it is that of the weight.
  const bool is_module = stem.empty() || kNameSeparators.find(stem.back()) != kNameSeparators.npos;
  return is_module != row.plain.empty() ? std::optional(stem) : std::nullopt;
}

// What the config calls the owner of a weight. Stacked experts are parameters of their own.
std::string module_of(std::string_view name) {
  return std::string(name.ends_with(".weight") ? name.substr(0, name.rfind('.')) : name);
}

struct Candidate {
  const StoredLayout* row = nullptr;
  Parts parts;
  std::string name;
  Configs::Match config;
  std::vector<Scheme> schemes;
  std::string fault{};  // of the config
};

void check_config(const Candidate& found, DType codes) {
  const Config& config = found.config.entry->config;
  if (found.row->describe == nullptr) unknown_layout("{}", found.row->name);
  if (found.row->methods.empty()) return;
  if (!found.fault.empty()) broken("{}", found.fault);
  if (config.is_of_plain_model() && found.config.is_loaded && found.row->needs_config) {
    broken("it is stored as {} codes, but config.json has no quantization_config, so a loader would not decode it",
           found.row->name);
  }
  if (config.method().empty() || is_among(config.method(), found.row->methods)) return;
  if (!is_known_method(config.method()) || is_partly_known(config.method())) refuse_method(config.method(), codes);
  broken("it is stored as {} codes, but the config's quant_method is '{}'", found.row->name, config.method());
}

// Of several schemes, the one that the parts fit. `tensors` take the place of the candidate's own.
Weight describe_candidate(const Candidate& found, std::span<const TensorSource> tensors) {
  check_config(found, tensors.front().dtype);
  Parts parts = found.parts;
  parts.stored_codes = &tensors.front();
  for (size_t i = 0; i < parts.others.size(); ++i) parts.others[i].second = &tensors[i + 1];
  std::optional<Weight> fitting;
  std::exception_ptr first_fault;
  for (const Scheme& scheme : found.schemes) {
    if (scheme.is_excluded) broken("it is stored as codes, but the config says that its module is not quantised");
    parts.scheme = &scheme;
    std::optional<Weight> weight;
    try {
      weight = found.row->describe(parts);
    } catch (const Fault&) {
      if (!first_fault) first_fault = std::current_exception();
      continue;
    }
    if (!fitting) fitting = weight;
    const bool is_same = weight->decoding.codes.shape == fitting->decoding.codes.shape &&
                         weight->decoding.block == fitting->decoding.block;
    if (!is_same) broken("its tensors fit several of the config's groups, which give them different meanings");
  }
  if (!fitting) std::rethrow_exception(first_fault);
  return std::move(*fitting);
}

// What shows that a tensor is codes. Those that have lost all their other parts take the layout of their neighbours.
enum class KnownBy { kParts, kCompany, kConfig };

class WeightFinder {
 public:
  WeightFinder(const TensorSet& set, Configs& configs) : set_(set), configs_(configs), is_taken_(set.tensors.size()) {
    for (const TensorSource& tensor : set.tensors) by_key_.emplace(key_of(tensor), &tensor);
  }

  std::vector<FoundWeight> find() && {
    for (const TensorSource& tensor : set_.tensors) {
      if (tensor.recipe) add_by_recipe(tensor);
    }
    for (const KnownBy sign : {KnownBy::kParts, KnownBy::kCompany, KnownBy::kConfig}) {
      for (const TensorSource& tensor : set_.tensors) {
        allow_interruption();
        if (may_be_codes(tensor) && (sign == KnownBy::kParts || !kFloats.contains(tensor.dtype)))
          try_rows(tensor, sign);
      }
    }
    for (const TensorSource& tensor : set_.tensors) try_unknown_method(tensor);
    return std::move(found_);
  }

 private:
  bool may_be_codes(const TensorSource& tensor) const {
    const int64_t count = element_count(tensor.shape);
    return !tensor.shapeless && !tensor.encoding && !tensor.recipe && !tensor.shape.empty() && count > 0 &&
           count <= kMaxElements && !is_taken(tensor);
  }

  Parts parts_of(const TensorSource& codes, std::string_view stem, const StoredLayout& row) const {
    Parts parts{.stored_codes = &codes, .prefix = std::string(last_part_of(stem))};
    for (std::string_view endings = row.parts; !endings.empty();) {
      const std::string_view ending = endings.substr(0, endings.find(' '));
      endings.remove_prefix(std::min(ending.size() + 1, endings.size()));
      if (parts.scale_ending.empty()) parts.scale_ending = ending;
      const auto part = by_key_.find(std::string(stem).append(ending));
      if (part != by_key_.end() && !part->second->shapeless && !is_taken(*part->second)) {
        parts.others.emplace_back(ending, part->second);
      }
    }
    return parts;
  }

  // The file of a folder, with the layout and the dtype.
  using Company = std::tuple<std::string_view, const StoredLayout*, DType>;
  static Company company_of(const TensorSource& codes, const StoredLayout& row) {
    return {std::string_view(key_of(codes)).substr(0, key_of(codes).rfind(':') + 1), &row, codes.dtype};
  }

  bool has_evidence(const Candidate& found, KnownBy sign) const {
    const StoredLayout& row = *found.row;
    const bool is_stated = is_among(found.config.entry->config.method(), row.methods);
    if (sign != KnownBy::kParts) {
      return row.describe != nullptr && found.parts.codes().shape.size() >= 2 && is_named_like_weight(found.name) &&
             !found.schemes.front().is_excluded &&
             (sign == KnownBy::kConfig ? is_stated : companies_.contains(company_of(found.parts.codes(), row)));
    }
    return row.evidence != StoredLayout::Evidence::kAnyPartOfWeight || is_stated || is_named_like_weight(found.name);
  }

  void add_schemes(Candidate& found) {
    found.config = configs_.of(found.name);
    found.fault = found.config.entry->fault;
    found.schemes = {Scheme()};
    if (found.row->methods.empty()) return;
    try {
      found.schemes = found.config.entry->config.schemes_for(module_of(found.name.substr(found.config.prefix_size)));
    } catch (const Fault& fault) {
      found.fault = fault.what();
    }
  }

  void try_rows(const TensorSource& codes, KnownBy sign) {
    for (const StoredLayout& row : stored_layouts()) {
      const std::optional<std::string_view> stem = stem_of(codes, row);
      if (!stem) continue;
      Candidate found{&row, parts_of(codes, *stem, row), std::string(*stem).append(row.plain)};
      const bool is_alone = found.parts.others.empty() && row.evidence != StoredLayout::Evidence::kCodesAlone;
      const auto namesake = by_key_.find(found.name);
      const bool is_name_free = namesake == by_key_.end() ? !names_.contains(found.name) : namesake->second == &codes;
      if (is_alone == (sign == KnownBy::kParts) || !is_name_free) continue;
      add_schemes(found);
      found.parts.scheme = &found.schemes.front();
      if (has_evidence(found, sign) && (row.applies == nullptr || row.applies(found.parts))) {
        return add(found);
      }
    }
  }

  void add(const Candidate& found) {
    companies_.insert(company_of(found.parts.codes(), *found.row));
    std::vector<const TensorSource*> parts{&found.parts.codes()};
    for (const auto& [ending, part] : found.parts.others) parts.push_back(part);
    take(found.name, parts, shared_form(found, parts), !found.config.entry->config.method().empty());
  }

  void take(const std::string& name, const std::vector<const TensorSource*>& parts,
            std::shared_ptr<const WeightForm> form, bool has_config) {
    for (const TensorSource* part : parts) is_taken_[part - set_.tensors.data()] = true;
    found_.push_back({std::make_shared<const StoredWeight>(name, parts, std::move(form)), parts, has_config});
    if (name != key_of(*parts.front())) names_.insert(found_.back().name());
  }

  bool is_taken(const TensorSource& tensor) const { return is_taken_[&tensor - set_.tensors.data()]; }

  std::shared_ptr<const WeightForm> shared_form(const Candidate& found, std::span<const TensorSource* const> parts) {
    WeightForm form(found.name, parts, std::bind_front(describe_candidate, found));
    auto& [schemes, last] = forms_[{found.row, found.config.entry.get(), found.config.is_loaded, found.fault,
                                    found.parts.prefix, form.key()}];
    if (!last || schemes != found.schemes) last = std::make_shared<const WeightForm>(std::move(form));
    schemes = found.schemes;
    return last;
  }

  void add_by_recipe(const TensorSource& carrier) {
    const QuantisationRecipe& recipe = *carrier.recipe;
    const std::string& key = key_of(carrier);
    if (!key.ends_with(recipe.carrier)) return;
    const std::string prefix = key.substr(0, key.size() - recipe.carrier.size());
    // A file that is one quantised tensor is named by its path in a folder.
    const std::string name = recipe.weight.empty() ? prefix.substr(0, prefix.size() - 1) : prefix + recipe.weight;
    if (name != key && (by_key_.contains(name) || names_.contains(name))) return;
    std::vector<const TensorSource*> parts{&carrier};
    for (const auto& [role, part] : recipe.parts) {
      const auto listed = by_key_.find(prefix + part.name);
      if (listed == by_key_.end() || listed->second->recipe || listed->second->extra_kind != carrier.extra_kind)
        continue;
      if (kind_of_bystander(role).empty()) parts.push_back(listed->second);
    }
    const auto describe = [own = carrier.recipe](std::span<const TensorSource>) { return describe_recipe(*own); };
    take(name, parts, std::make_shared<const WeightForm>(name, parts, describe), true);
  }

  // Under a method that is not wholly known, any matrix of integers may be codes.
  void try_unknown_method(const TensorSource& tensor) {
    if (!may_be_codes(tensor) || tensor.shape.size() < 2 || (kFloats | kComplex | kBool).contains(tensor.dtype)) return;
    const std::string method = configs_.of(key_of(tensor)).entry->config.method();
    if (method.empty() || tensor.dtype == DType::kI64) return;
    if (is_known_method(method) && !(is_partly_known(method) && is_named_like_weight(key_of(tensor)))) return;
    const auto refuse = [method](std::span<const TensorSource> own) -> Weight { refuse_method(method, own[0].dtype); };
    const std::vector<const TensorSource*> parts{&tensor};
    take(key_of(tensor), parts, std::make_shared<const WeightForm>(key_of(tensor), parts, refuse), true);
  }

  const TensorSet& set_;
  Configs& configs_;
  std::unordered_map<std::string_view, const TensorSource*> by_key_;
  std::vector<bool> is_taken_;
  std::unordered_set<std::string_view> names_;
  // The latest form of each kind, with its schemes.
  using Kind = std::tuple<const StoredLayout*, const Configs::Entry*, bool, std::string, std::string, std::string>;
  std::map<Kind, std::pair<std::vector<Scheme>, std::shared_ptr<const WeightForm>>> forms_;
  std::set<Company> companies_;
  std::vector<FoundWeight> found_;
};

}  // namespace

Configs::Configs(const TensorSet& set) {
  for (const ConfigSource& source : set.configs) by_prefix_.try_emplace(source.prefix, &source, nullptr);
}

Configs::Match Configs::of(std::string_view name) {
  static const auto kNone = std::make_shared<const Entry>();
  auto found = by_prefix_.end();
  for (size_t size = name.size(); found == by_prefix_.end() && size > 0;) {
    size = size < 2 ? 0 : name.find_last_of(kNameSeparators, size - 2) + 1;
    found = by_prefix_.find(name.substr(0, size));
  }
  if (found == by_prefix_.end()) return {kNone};
  auto& [source, entry] = found->second;
  try {
    if (!entry) {
      const std::vector<ConfigFile> files = source->read();
      std::string text;
      for (const ConfigFile& file : files) text += file.name + file.json;
      std::shared_ptr<const Entry>& shared = by_text_[text];
      if (!shared) shared = std::make_shared<const Entry>(Entry{Config(files)});
      entry = shared;
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kFile) throw;
    entry = std::make_shared<const Entry>(Entry{.fault = error.what()});
  }
  return {entry, source->prefix.size(), source->is_loaded};
}

std::vector<FoundWeight> find_weights(const TensorSet& set, Configs& configs) {
  return WeightFinder(set, configs).find();
}

}  // namespace tolera::quantised

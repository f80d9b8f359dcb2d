#include "api/open_side.h"

#include <algorithm>
#include <functional>

#include "compare/derive/raw_data.h"
#include "compare/pairing/names.h"
#include "compare/verdict/criteria.h"
#include "core/advice.h"
#include "core/fail.h"
#include "core/layout.h"
#include "formats/map/map_file.h"
#include "formats/open.h"

namespace tolera::api {
namespace {

// Only a glob that spells out the extension means a file: "*.pt" does, while "model.*" is meant for tensors.
bool names_file(const std::vector<std::string>& globs, const std::string& path) {
  const std::string extension = std::filesystem::path(path).extension();
  return !extension.empty() && std::any_of(globs.begin(), globs.end(), [&](const std::string& glob) {
    return glob.ends_with(extension) && matches_glob(glob, {path});
  });
}

// Faulty options are refused before any file is read.
OpenOptions open_options(const DiffOptions& options) {
  check_options(options.compare);
  const auto filter = std::make_shared<const NameFilter>(options.pairing);
  return {.dtype = options.dtype,
          .shape = options.compare.shape.empty() ? std::nullopt : std::optional(options.compare.shape),
          .skip = [filter](std::string_view name) { return filter->skips({std::string(name)}); },
          .skip_file = [globs = options.pairing.skip](const std::string& path) { return names_file(globs, path); },
          .wants = [filter](std::string_view name) { return filter->wants({std::string(name)}); },
          .wants_prefix = [filter](std::string_view prefix) { return filter->wants_prefix(std::string(prefix)); }};
}

void check_map_target(const DiffOptions& options, std::vector<std::filesystem::path> inputs) {
  if (options.pairing.save_map.empty()) return;
  inputs.push_back(options.pairing.map);
  for (const std::optional<Tensors>* further : {&options.compare.baseline, &options.compare.mask}) {
    if (*further) inputs.push_back((*further)->path);
  }
  formats::check_map_target(options.pairing.save_map, inputs);
}

bool exists(const std::string& path) {
  std::error_code reported_on_opening;
  return std::filesystem::exists(path, reported_on_opening);
}

// Both the path and the name may have colons of their own.
TensorSet open_mask(const std::string& text, std::optional<DType> dtype) {
  size_t colon = exists(text) ? text.npos : text.find(':');
  while (colon != text.npos && !exists(text.substr(0, colon))) colon = text.find(':', colon + 1);
  if (colon == text.npos) return open_side(text, {.dtype = dtype});

  const std::string path = text.substr(0, colon);
  const std::string name = text.substr(colon + 1);
  TensorSet set = open_side(path, {.pairing = {.only = {name}}, .dtype = dtype});
  std::erase_if(set.tensors, [&](const TensorSource& tensor) { return !matches_glob(name, name_of(tensor)); });
  if (set.tensors.empty()) fail(ErrorKind::kFile, "{}: it has no tensor '{}' to take as the mask", path, name);
  return set;
}

}  // namespace

void check_baseline_path(const std::filesystem::path& actual, const DiffOptions& options) {
  std::error_code reported_on_opening;
  if (options.compare.baseline &&
      std::filesystem::equivalent(actual, options.compare.baseline->path, reported_on_opening)) {
    fail(ErrorKind::kValue,
         "{} is the actual side itself, which would excuse any error; give the result of another implementation",
         advice::given("--baseline"));
  }
}

TensorSet open_side(const std::filesystem::path& path, const DiffOptions& options) {
  return open_tensors(path, open_options(options));
}

std::pair<TensorSet, TensorSet> open_sides(const std::filesystem::path& actual, const std::filesystem::path& expected,
                                           const DiffOptions& options) {
  check_map_target(options, {actual, expected});
  const OpenOptions how = open_options(options);
  check_baseline_path(actual, options);
  return open_both(actual, expected, how);
}

TensorSet set_of(const std::vector<NamedView>& views, std::string_view side, const Dims& shape) {
  TensorSet set;
  for (const NamedView& named : views) {
    const auto label = [&] {
      return named.name.empty() ? std::string(side) : fmt::format("{} '{}'", side, named.name);
    };
    if (const auto problem = layout_problem(named.view)) fail(ErrorKind::kValue, "compare: {} {}", label(), *problem);
    if (!named.view.data && element_count(named.view.shape) > 0) {
      fail(ErrorKind::kNull, "compare: {} has elements, but its data is null", label());
    }
    const std::optional<TensorSource> tensor = shape.empty() || named.view.shape.size() != 1
                                                   ? source_of(named.name, named.view)
                                                   : in_shape(raw_source_of(named.name, named.view), shape);
    if (!tensor) {
      fail(ErrorKind::kValue, "compare: {} has {} elements, which do not fill the shape {}", label(),
           named.view.shape[0], shape);
    }
    set.tensors.push_back(*tensor);
  }
  return set;
}

FurtherSets open_further(const DiffOptions& options) {
  check_map_target(options, {});
  FurtherSets further;
  if (const std::optional<Tensors>& baseline = options.compare.baseline) {
    further.baseline = baseline->path.empty() ? set_of(baseline->views, "baseline", options.compare.shape)
                                              : open_side(baseline->path, options);
  }
  if (const std::optional<Tensors>& mask = options.compare.mask) {
    // A flat mask may also be one of rows.
    const bool is_of_elements = mask->views.size() == 1 && checked_byte_count(DType::kU8, options.compare.shape) &&
                                mask->views[0].view.shape == Dims{element_count(options.compare.shape)};
    further.mask = mask->path.empty() ? set_of(mask->views, "mask", is_of_elements ? options.compare.shape : Dims())
                                      : open_mask(mask->path, options.dtype);
  }
  if (!options.pairing.map.empty()) further.map.rows = formats::read_map(options.pairing.map);
  if (!options.pairing.save_map.empty())
    further.map.save = std::bind_front(formats::write_map, options.pairing.save_map);
  return further;
}

}  // namespace tolera::api

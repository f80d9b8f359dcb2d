// Do these tensors agree, and if not, where and why? tolera/render.h turns the answer into text, JSON or HTML.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tolera/error.h"
#include "tolera/export.h"
#include "tolera/options.h"
#include "tolera/report.h"
#include "tolera/view.h"

namespace tolera {

// A report of one nameless tensor. The dtypes may differ; different shapes are a failure and never broadcast.
TOLERA_API Report compare(const View& actual, const View& expected, const CompareOptions& options = {});

// Pairs the tensors by name and lists them in the order of `actual`. Finding no pair at all is an error.
TOLERA_API Report compare(const std::vector<NamedView>& actual, const std::vector<NamedView>& expected,
                          const CompareOptions& options = {}, const PairingOptions& pairing = {},
                          const ProgressCallback& progress = {});

struct DiffOptions {
  CompareOptions compare;
  PairingOptions pairing;
  std::optional<DType> dtype;  // for data with no type of its own
  ProgressCallback progress;
};

// What `tolera diff` does with two files or folders. They are streamed, and may be larger than memory.
TOLERA_API Report diff(const std::filesystem::path& actual, const std::filesystem::path& expected,
                       const DiffOptions& options = {});

}  // namespace tolera

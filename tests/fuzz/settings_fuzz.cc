// Feeds text to the readers of settings, which the formats' targets reach only in folders or through a zip archive.
#include <cstdlib>

#include "formats/json_values.h"
#include "formats/settings/json_settings.h"
#include "formats/torch/export_graph.h"
#include "formats/torch/script_code.h"
#include "tolera/error.h"

namespace {

using namespace tolera;

void check_values(const std::vector<OtherValue>& values) {
  for (const OtherValue& value : values) {
    if (!formats::is_json(value.json)) std::abort();
  }
}

template <class Read>
void allow_refusal(const Read& read) {
  try {
    read();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kFile) std::abort();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  formats::GraphBudget budget(static_cast<int64_t>(size));
  formats::Listing listing("input");
  allow_refusal([&] { check_values(formats::read_json_settings(text, SettingsFile::Kind::kConfig).values); });
  allow_refusal([&] { formats::list_export_graph(text, "", budget, listing); });
  allow_refusal([&] { formats::add_graph(formats::nodes_of_script(text, "", budget), {}, listing); });
  for (const GraphNode& node : listing.finish().nodes) check_values(node.attributes);
  return 0;
}

#include "formats/torch/torch_export.h"

#include "formats/element_budget.h"
#include "formats/limits.h"
#include "formats/pickle/pickle_listing.h"
#include "formats/refuse.h"
#include "formats/torch/export_graph.h"
#include "formats/torch/export_table.h"
#include "formats/torch/torch_archive.h"
#include "formats/zip/zip_data.h"

namespace tolera::formats {
namespace {

constexpr std::string_view kProgramConstants = "the constants of an exported program";
// Before PyTorch 2.8, these lay at the top of the archive.
constexpr std::string_view kOldWeights = "serialized_state_dict.";
constexpr std::string_view kOldProgram = "serialized_exported_program.json";
constexpr std::string_view kOldConstants = "serialized_constants.";

struct Section {
  std::string_view folder;
  std::string_view table_ending;
  std::string_view extra_kind;
};

constexpr Section kSections[] = {{"data/weights/", "_weights_config.json", ""},
                                 {"data/constants/", "_constants_config.json", kProgramConstants}};

void list_saved_member(const InputFile& file, const ZipMember& member, const std::string& prefix,
                       std::string_view extra_kind, Listing& listing) {
  if (member.size == 0) return;
  const SavedObject saved = load_nested(*bytes_of_member(*file.bytes, member));
  list_pickled(saved, file.dtype, {prefix, extra_kind, kProgramConstants}, listing);
}

void list_program(const InputFile& file, const ZipMember& program, const std::string& prefix, GraphBudget& budget,
                  Listing& listing) {
  if (program.size > kMaxIndexBytes)
    refuse("the exported program has {} bytes; the limit is {} (1 GiB)", program.size, kMaxIndexBytes);
  list_export_graph(read_member(*file.bytes, program, program.size), prefix.empty() ? "" : prefix + ".", budget,
                    listing);
}

class ExportedPrograms {
 public:
  ExportedPrograms(const InputFile& file, Listing& listing)
      : file_(file), listing_(listing), archive_(*file.bytes, file.zip_members()), budget_(unpacked_bytes(file)) {}

  void list() {
    const std::vector<std::string> models = model_names();
    if (models.empty()) refuse("it is a compiled package with no exported program; save that with torch.export.save");
    GraphBudget graph_budget(file_.bytes->size());
    for (const std::string& model : models) {
      const std::string prefix = models.size() > 1 ? model : "";
      for (const Section& section : kSections) list_section(section, model, prefix);
      list_program(file_, archive_.at("models/" + model + ".json"), prefix, graph_budget, listing_);
    }
  }

 private:
  static int64_t unpacked_bytes(const InputFile& file) {
    int64_t bytes = 0;
    for (const ZipMember& member : file.zip_members()) bytes += member.size;
    return bytes;
  }

  std::vector<std::string> model_names() const {
    std::vector<std::string> names;
    for (const ZipMember& member : file_.zip_members()) {
      const std::filesystem::path record = record_name(member);
      if (record.parent_path() == "models" && record.extension() == ".json") names.push_back(record.stem());
    }
    return names;
  }

  void list_section(const Section& section, const std::string& model, const std::string& prefix) {
    const std::string start = std::string(section.folder) + model;
    // PyTorch 2.8 wrote each section with torch.save.
    if (archive_.has(start + ".pt")) {
      return list_saved_member(file_, archive_.at(start + ".pt"), prefix, section.extra_kind, listing_);
    }
    const ZipMember& table = archive_.at(start + std::string(section.table_ending));
    if (table.size > kMaxIndexBytes) {
      refuse("the table of weights has {} bytes; the limit is {} (1 GiB)", table.size, kMaxIndexBytes);
    }
    const std::vector<ExportedTensor> tensors = read_export_table(read_member(*file_.bytes, table, table.size));
    for (const ExportedTensor& tensor : tensors) list_tensor(section, tensor, prefix);
  }

  void list_tensor(const Section& section, const ExportedTensor& tensor, const std::string& prefix) {
    const std::string name = prefix.empty() ? tensor.name : prefix + "." + tensor.name;
    const std::string record = std::string(section.folder) + tensor.record;
    const auto locate = [&] {
      if (tensor.is_pickled) refuse("it is a subclass of Tensor or an object; export a plain tensor instead");
      StoredTensor stored = view_of(archive_.storage(record, 1), tensor.layout(), tensor.first_element);
      budget_.spend(stored.layout);
      return stored;
    };
    listing_.add(name, locate, section.extra_kind);
  }

  const InputFile& file_;
  Listing& listing_;
  TorchArchive archive_;
  ElementBudget budget_;
};

bool is_old_weights(const ZipMember& member) { return member.name.starts_with(kOldWeights); }

}  // namespace

bool is_torch_export(const InputFile& file) {
  return file.has_zip_member([](const ZipMember& member) {
    return record_name(member) == "archive_format" || (is_old_weights(member) && !member.name.ends_with(".npy"));
  });
}

void list_torch_export(const InputFile& file, Listing& listing) {
  if (!file.has_zip_member(is_old_weights)) return ExportedPrograms(file, listing).list();
  GraphBudget budget(file.bytes->size());
  for (const ZipMember& member : file.zip_members()) {
    if (member.name == kOldProgram) list_program(file, member, "", budget, listing);
    if (is_old_weights(member)) list_saved_member(file, member, "", "", listing);
    if (member.name.starts_with(kOldConstants)) list_saved_member(file, member, "", kProgramConstants, listing);
  }
}

}  // namespace tolera::formats

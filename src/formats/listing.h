// What a format finds in one file.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/quantisation_recipe.h"
#include "core/tensor_set.h"
#include "formats/dense_tensors.h"
#include "formats/stored_tensor.h"
#include "formats/view_batches.h"

namespace tolera::formats {

struct ListedTensor {
  TensorSource source;
  // For a tensor that cannot be read, the whole message. It becomes an error unless the user leaves the tensor out.
  std::string problem;
  size_t cause_at = 0;                  // where in that the cause starts, if the tensor's name comes before it
  bool hides_tensors = false;           // it is a container, and their names would start with its own
  size_t name_bytes_inside_object = 0;  // for one in a pickled object, what its name adds to the object's

  // Empty if it lies in none.
  std::string object_name() const {
    return name_bytes_inside_object == 0 ? "" : source.name.substr(0, source.name.size() - name_bytes_inside_object);
  }
};

struct FileContents {
  std::vector<ListedTensor> tensors;
  bool can_hold_other_values = false;
  std::vector<OtherValue> other_values;
  std::vector<SettingsFile> settings_files;
  std::vector<GraphNode> nodes;
  std::vector<std::shared_ptr<const FileVersion>> versions;  // of every file that it was read from
  bool is_incomplete = false;
};

// A recipe whose parts are still names. The first of them will carry it.
struct ListedRecipe {
  QuantisationRecipe recipe;
  std::vector<std::pair<std::string, std::string>> parts{};  // the role of each, and the name of a listed tensor
};

class Listing {
 public:
  explicit Listing(std::string file) : file_(std::make_shared<std::string>(std::move(file))) {}

  void reserve(size_t count) { contents_.tensors.reserve(count); }
  // An Error from `locate` makes this tensor unreadable, but not the file.
  ListedTensor& add(std::string name, const std::function<StoredTensor()>& locate, std::string_view extra_kind = {});
  // The same in less memory, for a format whose tensors are all row-major, little-endian and in the same bytes.
  ListedTensor& add_dense(const std::string& name, const std::function<StoredTensor()>& locate);
  // The same for a tensor with a reader of its own, whose errors are to start with `label`.
  void add_source(const std::string& name, const std::function<TensorSource(const std::string& label)>& describe);
  // Flat data that takes any shape of its size.
  void add_shapeless(const StoredTensor& tensor);
  // What holds tensors that cannot be reached.
  ListedTensor& add_closed_container(const std::string& name, std::string_view cause);
  // The parts may be added later. If one never is, the recipe is dropped. One that cannot be read is left out of it.
  void add_recipe(ListedRecipe recipe) { recipes_.push_back(std::move(recipe)); }
  // For a part of a recipe that is no tensor of the file.
  TensorSource unlisted(const std::string& name, const StoredTensor& tensor) const;
  void add_other_values(std::vector<OtherValue> values);
  void add_extra_value(OtherValue value) { contents_.other_values.push_back(std::move(value)); }
  void add_metadata(SettingsFile metadata) { contents_.settings_files.push_back(std::move(metadata)); }
  void add_node(GraphNode node) { contents_.nodes.push_back(std::move(node)); }

  // For a format of several files. A folder does not list a part by itself.
  void add_part(std::filesystem::path path) { parts_.push_back(std::move(path)); }
  const std::vector<std::filesystem::path>& parts() const { return parts_; }
  void add_listed(ListedTensor tensor) { contents_.tensors.push_back(std::move(tensor)); }
  void mark_incomplete() { contents_.is_incomplete = true; }
  void depend_on(std::shared_ptr<const FileVersion> version);

  // Tensors that share a name become unreadable.
  FileContents finish();

 private:
  struct DenseFile {
    std::string file;
    DenseTensors tensors;
  };

  ListedTensor& start_tensor(const std::string& name);
  // Empty if `locate` fails.
  std::optional<StoredTensor> locate_listed(const std::function<StoredTensor()>& locate, ListedTensor& listed) const;

  std::shared_ptr<const std::string> file_;
  FileContents contents_;
  std::vector<std::filesystem::path> parts_;
  std::vector<ListedRecipe> recipes_;
  ViewBatches batches_;
  std::shared_ptr<DenseFile> dense_;
};

void check_name_length(std::string_view name);
void check_tensor_count(size_t count);

}  // namespace tolera::formats

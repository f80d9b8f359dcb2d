#include "file.h"

#include "api/open_side.h"
#include "compare/pairing/names.h"
#include "compare/pairing/pairing.h"
#include "long_call.h"
#include "options.h"
#include "raw_bytes.h"
#include "values.h"

namespace tolera::python {
namespace {

void open_file(File* file, const nb::bytes& path, const nb::dict& keywords) {
  const DiffOptions options = options_from(keywords);
  TensorSet set;
  long_call(kUnknownElements, [&](const Progress& /*progress*/) { set = api::open_side(path.c_str(), options); });
  new (file) File(std::move(set));
}

File open_mask(const nb::bytes& path) {
  DiffOptions options;
  options.compare.mask = Tensors(path.c_str());
  TensorSet set;
  long_call(kUnknownElements, [&](const Progress& /*progress*/) { set = *api::open_further(options).mask; });
  return File(std::move(set));
}

nb::list names_of_tensors(const File& file) {
  nb::list names;
  for (const TensorSource& tensor : file.set().tensors) names.append(python_text(name_of(tensor).key));
  return names;
}

nb::list names_of_other_values(const File& file) {
  nb::list names;
  for (const OtherValue& value : file.set().other_values) names.append(python_text(value.name));
  return names;
}

}  // namespace

nb::object File::read(nb::handle name, nb::handle like) {
  if (numbers_.empty()) {
    for (size_t i = 0; i < set_.tensors.size(); ++i) numbers_.emplace(name_of(set_.tensors[i]).key, i);
  }
  const std::string key = text_from(name, "name");
  const auto found = numbers_.find(key);
  if (found == numbers_.end()) fail(ErrorKind::kFile, "the file has no tensor '{}'", key);
  return copy_like(set_.tensors[found->second], like);
}

void bind_files(nb::module_& module) {
  nb::class_<File>(module, "File")
      .def("__init__", open_file)
      .def_static("of_mask", open_mask)
      .def_prop_ro("is_incomplete", [](const File& file) { return file.set().is_incomplete; })
      .def_prop_ro("pairs_by_content", [](const File& file) { return pairs_by_content(file.set(), {}, {}); })
      .def("names", names_of_tensors)
      .def("other_names", names_of_other_values)
      .def("read", &File::read, nb::arg(), nb::arg().none());
}

}  // namespace tolera::python

#include "formats/torch/script_modules.h"

#include <algorithm>
#include <map>

#include "formats/limits.h"
#include "formats/refuse.h"
#include "formats/settings/values.h"
#include "formats/torch/script_code.h"
#include "formats/zip/zip_data.h"

namespace tolera::formats {
namespace {

constexpr GraphTraits kScriptTraits{.language = "TorchScript", .has_counted_names = true};
constexpr GraphTraits kDefinitionTraits{.language = "TorchScript", .has_counted_names = true, .is_definition = true};

class ScriptModules {
 public:
  ScriptModules(const InputFile& file, const Pickle& pickle, Listing& listing)
      : file_(file), pickle_(pickle), listing_(listing), is_listed_(pickle.nodes().size()) {}

  void list() {
    constexpr std::string_view kFolder = "code/";
    constexpr std::string_view kEnding = ".py";
    for (const ZipMember& member : file_.zip_members()) {
      const std::string_view record = record_name(member);
      if (!record.starts_with(kFolder) || !record.ends_with(kEnding)) continue;
      std::string scope(record.substr(kFolder.size(), record.size() - kFolder.size() - kEnding.size()));
      std::ranges::replace(scope, '/', '.');
      spend(member.size);
      read_definitions(scope, read_member(*file_.bytes, member, member.size));
    }
    list_module(pickle_.root(), "", 0);
    for (const auto& [name, code] : functions_) add(code, name + ".", kDefinitionTraits);
  }

 private:
  // Each starts at the left edge: "class Linear(Module):" or "def gelu(input: Tensor,".
  void read_definitions(const std::string& scope, std::string_view text) {
    std::string* code = nullptr;
    while (!text.empty()) {
      const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
      text.remove_prefix(line.size());
      if (line.starts_with("class ") || line.starts_with("def ")) {
        const std::string_view rest = line.substr(line.find(' ') + 1, kMaxSettingNameBytes);
        const std::string name(rest.substr(0, rest.find_first_of("(:")));
        spend(std::ssize(scope));
        budget_.spend();
        code =
            line[0] == 'c' ? &classes_[fmt::format("{}.{}", scope, name)] : &functions_.emplace_back(name, "").second;
      } else if (code != nullptr) {
        code->append(line);
      }
    }
  }

  void list_module(PickleValue module, const std::string& prefix, int depth) {
    const auto code = classes_.find(pickle_.callee_name(module));
    if (code == classes_.end() || is_listed_[module.number] || depth > kMaxObjectNesting) return;
    is_listed_[module.number] = true;
    add_class(code->first, prefix);
    add(code->second, prefix, kScriptTraits);
    const PickleValue state = pickle_.node(module).state;
    if (state.kind != PickleValue::Kind::kDict) return;
    const std::vector<PickleValue>& items = pickle_.node(state).items;
    spend(std::ssize(items));
    for (size_t i = 0; i + 1 < items.size(); i += 2) {
      if (items[i].kind != PickleValue::Kind::kText || items[i + 1].kind != PickleValue::Kind::kObject) continue;
      const std::string name = prefix + std::string(pickle_.text(items[i]).substr(0, kMaxSettingNameBytes));
      list_module(items[i + 1], name.substr(0, kMaxSettingNameBytes) + ".", depth + 1);
    }
  }

  // One of PyTorch's own says what the module computes, however that was scripted or traced.
  void add_class(const std::string& name, const std::string& prefix) {
    if (!name.starts_with("__torch__.torch.nn.")) return;
    budget_.spend();
    const GraphNode node{prefix.substr(0, prefix.rfind('.')), name.substr(name.rfind('.') + 1)};
    add_graph({{node, {digest_of_text(prefix)}}}, kDefinitionTraits, listing_);
  }

  void add(std::string_view code, const std::string& prefix, const GraphTraits& traits) {
    spend(std::ssize(code));
    add_graph(nodes_of_script(code, prefix, budget_), traits, listing_);
  }

  void spend(int64_t bytes) {
    if (bytes > bytes_left_)
      refuse("the code of its modules is longer than the limit of {} bytes (256 MiB)", kMaxScriptBytes);
    bytes_left_ -= bytes;
  }

  const InputFile& file_;
  const Pickle& pickle_;
  Listing& listing_;
  std::vector<bool> is_listed_;
  std::map<std::string, std::string> classes_;
  std::deque<std::pair<std::string, std::string>> functions_;
  int64_t bytes_left_ = kMaxScriptBytes;
  GraphBudget budget_{file_.bytes->size()};
};

}  // namespace

void list_script_code(const InputFile& file, const Pickle& modules, Listing& listing) {
  ScriptModules(file, modules, listing).list();
}

}  // namespace tolera::formats

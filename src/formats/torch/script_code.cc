#include "formats/torch/script_code.h"

#include <cctype>
#include <charconv>
#include <unordered_map>

#include "core/words.h"
#include "formats/limits.h"
#include "formats/refuse.h"
#include "formats/settings/values.h"

namespace tolera::formats {
namespace {

// Their literals are dtypes, devices and messages.
constexpr std::string_view kCallsWithoutSettings = "to device type format warn RaiseException";

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.'; }

std::optional<Scalar> number_of_token(std::string_view token) {
  if (token == "True" || token == "False") return Scalar(token == "True");
  const char* const end = token.data() + token.size();
  if (int64_t whole = 0; std::from_chars(token.data(), end, whole).ptr == end) return Scalar(whole);
  if (double real = 0; std::from_chars(token.data(), end, real).ptr == end) return Scalar(real);
  return std::nullopt;
}

// A string, a number, a dotted name or one sign, which it takes off the front.
std::string_view next_token(std::string_view& line) {
  size_t length = 1;
  if (line[0] == '"') {
    while (length < line.size() && line[length] != '"') length += line[length] == '\\' ? 2 : 1;
    length = std::min(length + 1, line.size());
  } else if (is_word_character(line[0]) || line[0] == '-') {
    const auto is_sign_of_exponent = [&](size_t at) {
      return line[at - 1] == 'e' && (line[at] == '-' || line[at] == '+');
    };
    while (length < line.size() && (is_word_character(line[length]) || is_sign_of_exponent(length))) ++length;
  }
  const std::string_view token = line.substr(0, length);
  line.remove_prefix(length);
  return token;
}

class ScriptReader {
 public:
  ScriptReader(const std::string& prefix, GraphBudget& budget) : prefix_(prefix), budget_(budget) {}

  void read_line(std::string_view line) {
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
    // These list the names of members.
    if (line.empty() || line.starts_with("__")) return;
    std::string_view rest = line;
    const std::string_view target = next_token(rest);
    // A long name gets a variable first: "_0 = __torch__.torch.nn.functional.silu".
    if (rest.starts_with(" = __torch__.") && rest.find('(') == std::string_view::npos) {
      budget_.spend();
      functions_[target] = rest.substr(3);
      return;
    }
    calls_.push_back({.callee = target, .is_statement = true});
    while (!line.empty()) read_token(line);
    while (!calls_.empty()) end_call();
  }

  std::deque<WiredNode> finish() && { return std::move(nodes_); }

 private:
  struct Call {
    std::string_view callee;
    bool is_statement = false;
    bool is_scripted = false;  // the callee is a function of the archive, and no operator
    WiredNode wired{};
    int brackets = 0;  // that are open within the argument
    int position = 0;
    uint64_t variables = 0;  // and calls, among its arguments
    std::string_view keyword{};
    std::vector<OtherValue> literals{};  // of the argument
  };

  void read_token(std::string_view& line) {
    const std::string_view token = next_token(line);
    Call& call = calls_.back();
    const bool ends_argument = call.brackets == 0 && !call.is_statement;
    if (is_word_character(token[0]) && line.starts_with('(')) {
      if (calls_.size() > kMaxNesting) refuse("its code is nested deeper than the limit of {} levels", kMaxNesting);
      line.remove_prefix(1);
      ++call.variables;
      const auto named = functions_.find(token);
      const std::string_view callee =
          (named == functions_.end() ? token : named->second).substr(0, kMaxSettingNameBytes);
      calls_.push_back(
          {.callee = callee.substr(callee.rfind('.') + 1), .is_scripted = callee.starts_with("__torch__.")});
    } else if (token == ")" && ends_argument) {
      end_call();
    } else if (token == "," && ends_argument) {
      end_argument(call);
    } else if (is_among(token, "( [ {")) {
      ++call.brackets;
    } else if (is_among(token, ") ] }")) {
      --call.brackets;
    } else if (token[0] == '"') {
      budget_.spend();
      call.literals.push_back(text_value("", token.substr(1, token.size() - 2)));
    } else if (const std::optional<Scalar> number = number_of_token(token)) {
      budget_.spend();
      call.literals.push_back(number_value("", *number));
    } else if (is_word_character(token[0]) && line.starts_with('=')) {
      call.keyword = token;
    } else if (is_word_character(token[0]) && token != "None") {
      ++call.variables;
    }
  }

  static void end_argument(Call& call) {
    const std::string_view keyword = std::exchange(call.keyword, {}).substr(0, kMaxSettingNameBytes);
    const int position = call.position++;
    if (call.literals.empty()) return;
    ListValue list;
    for (const OtherValue& item : call.literals) {
      if (item.numbers.empty()) {
        list.add(item.json, item.digest);
      } else {
        list.add(item.numbers[0]);
      }
    }
    OtherValue value = call.literals.size() == 1 ? call.literals[0] : std::move(list).finish("");
    if (!call.is_statement) value.name = keyword.empty() ? std::to_string(position) : std::string(keyword);
    call.wired.node.attributes.push_back(std::move(value));
    call.literals.clear();
  }

  void end_call() {
    Call call = std::move(calls_.back());
    calls_.pop_back();
    end_argument(call);
    GraphNode& node = call.wired.node;
    if (is_among(call.callee, kCallsWithoutSettings) || (call.is_statement && node.attributes.empty())) return;
    const std::string callee(call.callee.substr(0, kMaxSettingNameBytes));
    node.op = call.is_statement ? "=" : callee + (call.is_scripted ? "()" : "");
    const int count = counts_[callee]++;
    node.name = prefix_ + callee + (count > 0 ? fmt::format("_{}", count) : "");
    // The wiring is that of this module, and of how its calls are nested.
    call.wired.inputs.assign(std::min<uint64_t>(call.variables, 16) + 1,
                             combine_digests(digest_of_text(prefix_), calls_.size()));
    budget_.spend();
    nodes_.push_back(std::move(call.wired));
  }

  const std::string& prefix_;
  GraphBudget& budget_;
  std::vector<Call> calls_;                                           // that are open; the first is the statement
  std::unordered_map<std::string_view, std::string_view> functions_;  // by their variables
  std::unordered_map<std::string, int> counts_;
  std::deque<WiredNode> nodes_;
};

}  // namespace

std::deque<WiredNode> nodes_of_script(std::string_view code, const std::string& prefix, GraphBudget& budget) {
  ScriptReader reader(prefix, budget);
  while (!code.empty()) {
    const size_t length = std::min(code.find('\n'), code.size());
    reader.read_line(code.substr(0, length));
    code.remove_prefix(std::min(length + 1, code.size()));
  }
  return std::move(reader).finish();
}

}  // namespace tolera::formats

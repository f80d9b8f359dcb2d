#include "formats/folder/no_tensors.h"

#include <algorithm>

#include "core/text.h"
#include "formats/extensions.h"
#include "formats/limits.h"
#include "formats/pickle/pickle_names.h"
#include "tolera/error.h"

namespace tolera::formats {
namespace {

bool is_control(char c) {
  return static_cast<uint8_t>(c) < ' ' && std::string_view("\a\b\t\n\v\f\r\x1b").find(c) == std::string_view::npos;
}

// In any encoding. Enough where the name says text too.
bool could_be_text(std::string_view head) {
  return head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff") ||
         std::none_of(head.begin(), head.end(), is_control);
}

// Lines of UTF-8, which numbers hardly ever form. The head may end inside a character.
bool is_plainly_text(std::string_view head) {
  int continuations = 0;
  for (const char c : head) {
    const auto byte = static_cast<uint8_t>(c);
    if (is_control(c) || byte > 0xf4 || ((byte & 0xc0) == 0x80) != (continuations > 0)) return false;
    continuations = byte >= 0xf0 ? 3 : byte >= 0xe0 ? 2 : byte >= 0xc0 ? 1 : std::max(continuations - 1, 0);
  }
  const bool has_words = std::any_of(head.begin(), head.end(), [](unsigned char byte) { return byte > ' '; });
  return has_words && (head.find('\n') != std::string_view::npos || head.starts_with("{\""));
}

bool starts_like_image(std::string_view head) {
  return head.starts_with("\x89PNG\r\n") || head.starts_with("\xff\xd8\xff") || head.starts_with("GIF8");
}

// SentencePiece writes a protobuf that starts with its first piece. Others are text.
bool is_tokenizer_model(const InputFile& file) {
  const std::string name = lower_case(file.path.filename().native());
  const std::string_view head = file.head;
  const bool says_so = name.find("token") != std::string::npos || name.find("piece") != std::string::npos;
  // Only at the end, or before a version as in ".model.v3": "lm.model.embed_tokens.weight" is a tensor.
  const std::string_view ending = std::string_view(name).substr(std::min(name.rfind(".model"), name.size()));
  const bool is_versioned = ending.starts_with(".model.v") && ending.find_first_of("0123456789") == 8;
  if (says_so && (ending == ".model" || is_versioned)) return true;
  return (name.ends_with(".model") || name.ends_with(".spm")) && head.size() > 2 && head[0] == '\n' && head[2] == '\n';
}

bool is_pickle_without_tensors(const InputFile& file) {
  if (!starts_like_pickle(file.head)) return false;
  try {
    const Pickle pickle(*file.bytes, 0, max_pickle_memory(file.bytes->size()));
    return pickle.size() == file.bytes->size() && !holds_tensors(pickle);
  } catch (const Error&) {
    return false;  // Raw data, or damaged: reading it decides.
  }
}

}  // namespace

bool is_known_to_hold_no_tensors(const InputFile& file, bool may_be_raw) {
  const bool is_stand_in = file.kind == FileKind::kEmpty || file.kind == FileKind::kLfsPointer ||
                           file.kind == FileKind::kWebPage || file.kind == FileKind::kLinkAsText;
  if ((file.kind != FileKind::kOther && !is_stand_in) || is_named_like_index(file.path)) return false;
  if (is_pickle_without_tensors(file)) return true;

  const NamedLike name = named_like(file.path);
  if (name == NamedLike::kTensors) return false;
  if (name == NamedLike::kImage || is_tokenizer_model(file)) return true;
  if (name == NamedLike::kText) return could_be_text(file.head);
  if (name == NamedLike::kTextOrTensor) return file.head.empty() || is_plainly_text(file.head);
  if (is_stand_in) return false;
  // Raw bytes may spell anything, so with a dtype only the name can tell.
  return !may_be_raw && (is_plainly_text(file.head) || starts_like_image(file.head));
}

}  // namespace tolera::formats

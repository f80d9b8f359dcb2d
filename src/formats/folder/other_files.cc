#include "formats/folder/other_files.h"

#include <algorithm>

#include "core/text.h"
#include "formats/extensions.h"
#include "formats/limits.h"
#include "formats/pickle/pickle_names.h"
#include "tolera/error.h"

namespace tolera::formats {
namespace {

constexpr std::string_view kTextExtensions =
    ".txt .md .rst .log .json .jsonl .yaml .yml .toml .csv .tsv .xml .html .htm .svg .py .ipynb .sh .cc .cpp .jinja "
    ".tiktoken .md5 .sha1 .sha256 .sha512 .pbtxt .prototxt .pyi .hpp .cuh .cmake .ps1 .css .js .tex .bib";
constexpr std::string_view kTextNames =
    "readme license licence notice copying makefile dockerfile modelfile authors changelog sha256sums md5sums "
    "desktop.ini";
// "lstm.h" may be a header or a hidden state.
constexpr std::string_view kTextOrTensorExtensions = ".c .h .cu .ini .cfg .conf .vocab .lock .gin .proto .bat .url";
constexpr std::string_view kLitterExtensions =
    ".png .jpg .jpeg .gif .webp .bmp .ico .tif .tiff .pdf .pyc .pyo .wandb .lnk .mp4 .webm .nsys-rep .ncu-rep";
constexpr std::string_view kLitterNames = "thumbs.db ehthumbs.db icon\r";
// What trainers and job runners leave to say that, or where, they have finished. Empty, or a line of text.
constexpr std::string_view kMarkerNames =
    "latest last best checkpoint version tag done success complete completed finished ready started lock py.typed "
    "cachedir.tag";
constexpr std::string_view kMarkerExtensions = ".done .success .complete .finished .ready .ok .pid .stamp .marker";
constexpr std::string_view kZippedDocumentExtensions = ".docx .pptx .odt .odp .whl .jar";
constexpr std::string_view kZippedTableExtensions = ".xlsx .xlsm .ods";

// Long enough that raw data does not start so by chance.
bool starts_like_litter(std::string_view head) {
  constexpr std::string_view kStarts[] = {"%PDF-1.", "%PDF-2.", "\x89PNG\r\n", "\177ELF\2\1\1", "!<arch>\n"};
  return std::any_of(std::begin(kStarts), std::end(kStarts), [&](auto start) { return head.starts_with(start); });
}

bool starts_like_image(std::string_view head) { return head.starts_with("\xff\xd8\xff") || head.starts_with("GIF8"); }

// SentencePiece writes a protobuf that starts with its first piece. Others are text.
bool is_tokenizer_model(std::string_view name, std::string_view head) {
  const bool says_so = name.find("token") != std::string::npos || name.find("piece") != std::string::npos;
  // Only at the end, or before a version as in ".model.v3": "lm.model.embed_tokens.weight" is a tensor.
  const std::string_view ending = name.substr(std::min(name.rfind(".model"), name.size()));
  const bool is_versioned = ending.starts_with(".model.v") && ending.find_first_of("0123456789") == 8;
  if (says_so && (ending == ".model" || is_versioned)) return true;
  return (name.ends_with(".model") || name.ends_with(".spm")) && head.size() > 2 && head[0] == '\n' && head[2] == '\n';
}

bool is_marker(std::string_view name, std::string_view extension, std::string_view head) {
  // Hadoop and its kin write "_SUCCESS", "_started_123" and "_committed_123".
  const bool hadoop = name.starts_with("_success") || name.starts_with("_started") || name.starts_with("_committed");
  if (!hadoop && !is_among(name, kMarkerNames) && !is_among(extension, kMarkerExtensions)) return false;
  const auto is_ascii = [](unsigned char c) { return c < 0x7f; };
  return is_plainly_text(head) || (could_be_text(head) && std::all_of(head.begin(), head.end(), is_ascii));
}

bool is_litter(std::string_view name, std::string_view extension, std::string_view head) {
  return is_among(extension, kLitterExtensions) || is_among(name, kLitterNames) || starts_like_litter(head) ||
         is_tokenizer_model(name, head) || is_marker(name, extension, head) || name.ends_with(":zone.identifier") ||
         name.starts_with("~$");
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

OtherFile kind_of_other_file(const InputFile& file, const Format& format) {
  if (format.is_typed() && !starts_like_zip(file.head)) return OtherFile::kNone;
  const std::string name = lower_case(file.path.filename().native());
  const std::string extension = lower_case(file.path.extension().native());
  if (starts_like_zip(file.head) && is_among(extension, kZippedDocumentExtensions)) return OtherFile::kLitter;
  if (starts_like_zip(file.head) && is_among(extension, kZippedTableExtensions)) return OtherFile::kTable;

  // A rank of a distributed checkpoint may have nothing to save.
  if (extension == ".distcp" && file.head.empty()) return OtherFile::kLitter;

  const bool is_stand_in = format.role == Format::Role::kStandIn;
  if ((format.role != Format::Role::kRaw && !is_stand_in) || is_named_like_index(file.path)) return OtherFile::kNone;
  if (is_pickle_without_tensors(file)) return OtherFile::kPlainPickle;
  // The name ends in that of a host, which may look like any extension.
  if (name.find(".tfevents.") != std::string::npos) return OtherFile::kLitter;
  if (is_named_like_tensors(file.path)) return OtherFile::kNone;
  if (is_litter(name, extension, file.head)) return OtherFile::kLitter;

  const auto text_if = [](bool condition) { return condition ? OtherFile::kText : OtherFile::kNone; };
  if (is_among(extension, kTextExtensions) || is_among(name, kTextNames)) return text_if(could_be_text(file.head));
  if (is_among(extension, kTextOrTensorExtensions)) return text_if(file.head.empty() || is_plainly_text(file.head));
  // Raw bytes may spell anything, so with a dtype only the name can tell.
  if (is_stand_in || file.dtype) return OtherFile::kNone;
  return starts_like_image(file.head) ? OtherFile::kLitter : text_if(is_plainly_text(file.head));
}

}  // namespace tolera::formats

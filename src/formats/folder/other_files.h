// Tells the ordinary files of a folder from those that must be read.
#pragma once

#include "formats/format_table.h"

namespace tolera::formats {

enum class OtherFile {
  kNone,  // it holds tensors, or may: a damaged tensor file must never be passed over
  kText,
  kPlainPickle,  // without tensors
  kTable,        // a spreadsheet or the like: numbers in a form that is not read
  kLitter,       // an image, a document, a program, a log of events, a marker
};

OtherFile kind_of_other_file(const InputFile& file, const Format& format);

}  // namespace tolera::formats

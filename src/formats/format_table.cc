#include "formats/format_table.h"

#include <algorithm>

#include "formats/dcp/dcp.h"
#include "formats/gguf/gguf.h"
#include "formats/npy/npy.h"
#include "formats/npz/npz.h"
#include "formats/onnx/onnx.h"
#include "formats/pickle/plain_pickle.h"
#include "formats/raw/raw.h"
#include "formats/recording/recording.h"
#include "formats/refuse.h"
#include "formats/safetensors/safetensors.h"
#include "formats/shards/shards.h"
#include "formats/torch/torch.h"
#include "formats/torch/torch_export.h"
#include "formats/unsupported/unsupported.h"

namespace tolera::formats {
namespace {

using Role = Format::Role;

constexpr Format kFormats[] = {
    {"recording", "", is_recording_index, list_recording, Role::kOrdered},  // by its name, even if it is damaged
    {"empty", "", is_empty, refuse_empty, Role::kStandIn},
    {"Git LFS pointer", "", is_lfs_pointer, refuse_lfs_pointer, Role::kStandIn},
    {"link as text", "", is_link_as_text, refuse_link_as_text, Role::kStandIn},
    {"web page", "", is_web_page, refuse_web_page, Role::kStandIn},
    {"distributed part", "", is_dcp_part, refuse_dcp_part, Role::kUnsupported},
    {"npy of objects", "", is_npy_of_objects, list_npy_of_objects, Role::kOrdered},
    {"npy", ".npy", is_npy, list_npy, Role::kOrdered},
    {"PyTorch", ".pt .pth .torch .ckpt", is_torch, list_torch, Role::kOrdered},
    {"pt2", ".pt2", is_torch_export, list_torch_export, Role::kOrdered},
    {"npz", ".npz .zip", is_npz, list_npz, Role::kOrdered},  // after every other kind of zip archive
    {"safetensors", ".safetensors .sft", is_safetensors, list_safetensors, Role::kSorted},
    {"GGUF", ".gguf", is_gguf, list_gguf, Role::kOrdered},
    {"ATB", "", is_atb_dump, refuse_atb_dump, Role::kUnsupported},
    {"HDF5", ".h5 .hdf5", is_hdf5, refuse_hdf5, Role::kUnsupported},
    {"shard index", "", is_shard_index, list_shards, Role::kSorted},
    {"distributed", "", is_dcp_index, list_dcp, Role::kOrdered},
    {"pickle", ".pkl .pickle .pdparams .pdopt", is_plain_pickle, list_plain_pickle, Role::kOrdered},
    {"ONNX", ".onnx", is_onnx_model, list_onnx_model, Role::kOrdered},
    {"TensorProto", ".pb", is_onnx_tensor, list_onnx_tensor, Role::kOrdered},
    {"raw", kRawExtensions, is_raw, list_raw, Role::kRaw},
};

}  // namespace

std::span<const Format> all_formats() { return kFormats; }

const Format& format_of(const InputFile& file) {
  const auto fits = [&](const Format& format) { return format.sniff(file); };
  return *within(file.path.native(), [&] { return std::find_if(std::begin(kFormats), std::end(kFormats), fits); });
}

FileContents list_file(const InputFile& file, const Format& format, Listing& listing) {
  return within(file.path.native(), [&] {
    listing.depend_on(file.bytes->version());
    format.list(file, listing);
    return listing.finish();
  });
}

}  // namespace tolera::formats

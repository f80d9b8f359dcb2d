tolera_layer(formats
  SOURCES
    bytes.cc
    extensions.cc
    file_kind.cc
    json_values.cc
    listing.cc
    open.cc
    single_file.cc
    stored_tensor.cc
    folder/folder.cc
    folder/folder_walk.cc
    folder/no_tensors.cc
    npy/npy.cc
    pickle/pickle.cc
    pickle/pickle_names.cc
    pickle/pickled_array.cc
    pickle/unpickler.cc
    safetensors/safetensors.cc
    shards/shards.cc
    torch/torch.cc
    torch/torch_tensor.cc
    zip/zip_data.cc
    zip/zip_directory.cc
  USES core
  LIBRARIES libzip::zip nlohmann_json::nlohmann_json ZLIB::ZLIB)

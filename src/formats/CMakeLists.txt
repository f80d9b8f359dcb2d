tolera_layer(formats
  SOURCES bytes.cc extensions.cc file_kind.cc folder.cc folder_walk.cc json_values.cc listing.cc no_tensors.cc npy.cc open.cc
          pickle.cc pickle_names.cc pickled_array.cc safetensors.cc shards.cc single_file.cc stored_tensor.cc torch.cc
          torch_tensor.cc unpickler.cc zip_data.cc zip_directory.cc
  USES core
  LIBRARIES libzip::zip nlohmann_json::nlohmann_json ZLIB::ZLIB)

tolera_layer(derive
  SOURCES incremented.cc joined.cc raw_data.cc regex.cc relaid.cc
          quantised/bitsandbytes.cc quantised/config.cc quantised/decode_sets.cc quantised/decoded_weight.cc
          quantised/decoder.cc quantised/find_weights.cc quantised/float_layouts.cc quantised/integer_layouts.cc
          quantised/layouts.cc quantised/packing.cc quantised/parts.cc quantised/stored_weight.cc
          quantised/onnx_recipes.cc quantised/recipes.cc quantised/torch_recipes.cc
  ALONE quantised/json_tree.cc
  USES views
  LIBRARIES nlohmann_json::nlohmann_json PCRE2::8BIT)
tolera_vectorise(tolera_derive)

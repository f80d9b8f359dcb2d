tolera_layer(acl
  SOURCES aclop.cc arguments.cc attributes.cc descriptions.cc devices.cc dtypes.cc events.cc executor.cc init.cc
          memory.cc named_call.cc ops.gen.cc recipe.cc status.cc streams.cc tensor.cc weight_size.cc
  USES entries runtime
  LIBRARIES nlohmann_json::nlohmann_json)

tolera_layer(runtime
  SOURCES context.cc cpu_device.cc cpu_stream.cc cuda_device.cc cuda_stream.cc devices.cc fork.cc memory.cc run.cc
          trace.cc
  USES cpu cuda
  LIBRARIES nlohmann_json::nlohmann_json Threads::Threads)

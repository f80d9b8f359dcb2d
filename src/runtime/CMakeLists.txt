tolera_layer(runtime
  SOURCES context.cc cpu_device.cc cpu_stream.cc cuda_device.cc cuda_stream.cc devices.cc fork.cc memory.cc
  USES cpu cuda
  LIBRARIES Threads::Threads)

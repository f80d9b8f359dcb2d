tolera_layer(runtime
  SOURCES context.cc cpu_device.cc cpu_stream.cc devices.cc memory.cc
  USES cpu
  LIBRARIES Threads::Threads)

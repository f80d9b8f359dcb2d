tolera_layer(calibration
  SOURCES channel_fit.cc find_factors.cc module_names.cc rescaled.cc
  USES views)
tolera_vectorise(tolera_calibration)

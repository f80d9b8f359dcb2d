tolera_layer(calibration
  SOURCES block.cc channel_fit.cc find_factors.cc layer_factors.cc module_names.cc norm_factors.cc rescaled.cc
  USES views)
tolera_vectorise(tolera_calibration)

tolera_layer(cpu
  SOURCES
    kernels.cc
    scalar_conversions.cc
    schedule.cc
    staging.cc
    strided_copy.cc
    target.cc
    threads.cc
    comparison/block_surveyor.cc
    comparison/byte_bars.cc
    comparison/pair_block.cc
    comparison/tallier.cc
    comparison/tile_side.cc
    operators/backend.cc
    operators/indexed_driver.cc
    operators/map_driver.cc
    operators/product_driver.cc
    operators/reduce_driver.cc
    operators/rows_driver.cc
    operators/scalar_kernels.cc
  # Highway's files, and Eigen's.
  ALONE
    vector_conversions.cc
    comparison/group_kernels.cc
    comparison/logit_kernels.cc
    comparison/tile_kernels.cc
    comparison/pair_kernels.cc
    comparison/run_kernels.cc
    comparison/survey_kernels.cc
    operators/function_kernels.cc
    operators/math_kernels.cc
    operators/matrix_kernels.cc
    operators/product_kernels.cc
    operators/row_kernels.cc
    operators/truth_kernels.cc
  USES plan tally
  LIBRARIES Eigen3::Eigen hwy::hwy sleef::sleef TBB::tbb Threads::Threads)

# Unoptimised, a kernel has thousands of inlined locals, and guarding each would take most of its time.
if(TOLERA_SANITIZE)
  set_source_files_properties(
    comparison/logit_kernels.cc comparison/tile_kernels.cc comparison/pair_kernels.cc comparison/survey_kernels.cc
    operators/function_kernels.cc operators/math_kernels.cc operators/product_kernels.cc operators/row_kernels.cc
    operators/truth_kernels.cc vector_conversions.cc
    PROPERTIES COMPILE_OPTIONS "-mllvm;-asan-stack=0;-fno-sanitize-address-use-after-scope")
endif()

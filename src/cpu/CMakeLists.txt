tolera_layer(cpu
  SOURCES backend.cc truth_kernels.cc driver.cc kernels.cc math_kernels.cc pair_block.cc
          pair_kernels.cc reduce_driver.cc scalar_conversions.cc scalar_kernels.cc staging.cc strided_copy.cc tallier.cc target.cc
          threads.cc vector_conversions.cc
  USES plan
  LIBRARIES hwy::hwy TBB::tbb Threads::Threads)

# Unoptimised, a kernel has thousands of inlined locals, and guarding each would take most of its time.
if(TOLERA_SANITIZE)
  set_source_files_properties(math_kernels.cc pair_kernels.cc truth_kernels.cc vector_conversions.cc PROPERTIES
                              COMPILE_OPTIONS "-mllvm;-asan-stack=0;-fno-sanitize-address-use-after-scope")
endif()

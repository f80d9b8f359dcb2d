tolera_layer(cpu SOURCES target.cc threads.cc USES plan LIBRARIES hwy::hwy TBB::tbb Threads::Threads)

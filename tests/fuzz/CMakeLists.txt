set(TOLERA_FUZZ_SECONDS 15 CACHE STRING "How long each fuzz test runs")
add_custom_target(fuzzers)

# Coverage guides the search through the layers that judge input. In the kernels it would only slow every test down.
foreach(layer core ops plan formats derive entries acl)
  target_compile_options(tolera_${layer} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()

# A libFuzzer program NAME_fuzz, and a test that runs it with a fixed seed, starting from the files in SEEDS.
function(tolera_fuzz name)
  cmake_parse_arguments(fuzz "" "" "SOURCES;LIBRARIES;DEFINITIONS;SEEDS" ${ARGN})
  add_executable(${name}_fuzz ${fuzz_SOURCES})
  tolera_compile_options(${name}_fuzz)
  target_compile_options(${name}_fuzz PRIVATE -fsanitize=fuzzer)
  target_compile_definitions(${name}_fuzz PRIVATE ${fuzz_DEFINITIONS})
  target_link_libraries(${name}_fuzz PRIVATE ${fuzz_LIBRARIES} -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name}_fuzz)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name}_corpus)
  file(COPY ${fuzz_SEEDS} DESTINATION ${name}_corpus)
  add_test(NAME ${name}.fuzz COMMAND ${name}_fuzz -seed=1 -max_total_time=${TOLERA_FUZZ_SECONDS} -timeout=10
                                     -malloc_limit_mb=1024 -len_control=0 ${name}_corpus)
  math(EXPR patience "${TOLERA_FUZZ_SECONDS} + 300")
  set_tests_properties(${name}.fuzz PROPERTIES LABELS fuzz TIMEOUT ${patience})
endfunction()

function(tolera_fuzz_format name format)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/tests/formats/files/)
  tolera_fuzz(${name} SOURCES formats_fuzz.cc LIBRARIES tolera_formats DEFINITIONS TOLERA_FUZZ_FORMAT="${format}"
              TOLERA_FUZZ_FOLDER="${PROJECT_SOURCE_DIR}/tests/formats/files/distributed" SEEDS ${ARGN})
endfunction()

tolera_fuzz_format(npy npy fortran.npy bf16.npy)
tolera_fuzz_format(safetensors safetensors dtypes.safetensors)
# The legacy container is pickles with no zip around them.
tolera_fuzz_format(pickle PyTorch legacy2.pt legacy4.pt)
tolera_fuzz_format(npz npz stored.npz deflated.npz)
tolera_fuzz_format(zip PyTorch bare.pt big_endian.pt rezipped.pt zip5.pt dtypes.pt refused.pt module1.pt
                   script.pt quantised.pt)
tolera_fuzz_format(plain_pickle pickle plain.pkl jax.pkl)
tolera_fuzz_format(pt2 pt2 program.pt2)
tolera_fuzz_format(dcp distributed distributed/.metadata)
tolera_fuzz_format(gguf GGUF types.gguf)
tolera_fuzz_format(onnx ONNX model.onnx quantised.onnx)
tolera_fuzz_format(tensor_proto TensorProto tensor.pb)
tolera_fuzz(settings SOURCES settings_fuzz.cc LIBRARIES tolera_formats SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/settings_seeds/)
tolera_fuzz(quantised SOURCES quantised_fuzz.cc LIBRARIES tolera_derive SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/quantised_seeds/)
tolera_fuzz(acl SOURCES acl_fuzz.cc LIBRARIES tolera_acl)

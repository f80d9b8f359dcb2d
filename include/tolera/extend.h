// Adds an element-wise operator from outside the library. It then works in call(), in plans and in aclopExecuteV2.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "tolera/export.h"

namespace tolera {

struct Attribute {
  std::string_view name;
  double default_value;
};

namespace detail {

using AttributeValues = std::array<double, 4>;
using ElementwiseLoop = void (*)(const void* const* inputs, void* out, int64_t count,
                                 const AttributeValues& attributes);

struct ElementwiseOp {
  std::string_view name;
  std::string_view doc;
  std::span<const char* const> inputs;
  std::span<const Attribute> attributes;
  bool gives_bool;
  ElementwiseLoop f32;
  ElementwiseLoop f64;
};

TOLERA_API void register_op(const ElementwiseOp& op);

template <class T>
T load(const void* array, int64_t index) {
  T value;
  std::memcpy(&value, static_cast<const std::byte*>(array) + index * sizeof(T), sizeof(T));
  return value;
}

template <class Functor, class T, class Result, size_t... kInputs, size_t... kAttributes>
ElementwiseLoop loop_of(std::index_sequence<kInputs...>, std::index_sequence<kAttributes...>) {
  return [](const void* const* inputs, void* out, int64_t count, [[maybe_unused]] const AttributeValues& attributes) {
    for (int64_t i = 0; i < count; ++i) {
      const auto result = static_cast<Result>(Functor{}(load<T>(inputs[kInputs], i)..., attributes[kAttributes]...));
      std::memcpy(static_cast<std::byte*>(out) + i * sizeof(Result), &result, sizeof(Result));
    }
  };
}

template <class Functor, size_t... kArguments>
constexpr bool gives_bool(std::index_sequence<kArguments...>) {
  return std::is_same_v<decltype(Functor{}(double{kArguments}...)), bool>;
}

template <class Functor, size_t kInputCount, size_t kAttributeCount>
void register_functor(std::string_view name, std::string_view doc, const char* const* inputs,
                      const Attribute* attributes) {
  static_assert(kInputCount <= 3 && kAttributeCount <= 3, "an operator has at most 3 inputs and 3 attributes");
  static_assert(std::is_empty_v<Functor>, "the functor may capture nothing; pass values as attributes");
  constexpr bool kGivesBool = gives_bool<Functor>(std::make_index_sequence<kInputCount + kAttributeCount>());
  constexpr std::make_index_sequence<kInputCount> kInputs;
  constexpr std::make_index_sequence<kAttributeCount> kAttributes;
  register_op({name,
               doc,
               {inputs, kInputCount},
               {attributes, kAttributeCount},
               kGivesBool,
               loop_of<Functor, float, std::conditional_t<kGivesBool, bool, float>>(kInputs, kAttributes),
               loop_of<Functor, double, std::conditional_t<kGivesBool, bool, double>>(kInputs, kAttributes)});
}

}  // namespace detail

// The functor takes one element of each input, all as float or all as double, and then each attribute as a double. It
// returns a number or a bool, and may run on several threads at once. A name that is taken is an error.
template <size_t kInputCount, size_t kAttributeCount, class Functor>
void register_elementwise(std::string_view name, std::string_view doc, const char* const (&inputs)[kInputCount],
                          const Attribute (&attributes)[kAttributeCount], Functor /*functor*/) {
  detail::register_functor<Functor, kInputCount, kAttributeCount>(name, doc, inputs, attributes);
}

template <size_t kInputCount, class Functor>
void register_elementwise(std::string_view name, std::string_view doc, const char* const (&inputs)[kInputCount],
                          Functor /*functor*/) {
  detail::register_functor<Functor, kInputCount, 0>(name, doc, inputs, nullptr);
}

}  // namespace tolera

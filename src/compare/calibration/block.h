// One layer of a model, while its factors are being found.
#pragma once

#include <map>

#include "compare/calibration/channel_fit.h"
#include "compare/calibration/find_factors.h"
#include "compare/calibration/rescaled.h"

namespace tolera::calibration {

struct Weight {
  size_t member;
  std::optional<size_t> norm{};  // the member whose output it reads
  double offset = 0;             // of that norm
  Factors columns{}, rows{};
  double noise = 0;
  std::optional<size_t> source{}, sink{};  // the weights with which it shares its columns' and its rows' factors
  Fitted free_columns{};                   // of its sample
  bool is_broken = false;                  // no factors make it right
  double usual_row = 1;                    // the factor that its rows have beside `free_columns`
  double misfit = 0;                       // with its norm
  bool is_sure = false;                    // free factors would fit no better than its norm's
};

struct Block {
  Block(std::span<const Member> all, const Progress& chance_to_cancel);

  const std::string& name_of(size_t member) const { return members[member].calibrated.name; }
  const Dims& shape_of(const Weight& weight) const { return members[weight.member].original.shape; }
  RowSample sample_of(const Weight& weight) const;
  // On all threads.
  void for_each_weight(const std::function<void(Weight&)>& work);
  // Of the module of that member, if it has one.
  void rescale_bias(size_t owner, const Factors& factors, double noise);

  std::span<const Member> members;
  const Progress& progress;
  std::vector<Finding> findings;
  std::vector<Weight> weights;
  std::vector<size_t> changed_vectors;
  std::map<std::string_view, size_t> biases;  // by their modules
};

// The steps, in their order. The first also fits each weight's free factors.
void find_factors_of_norms(Block& block);
void find_factors_of_layers(Block& block);

inline Factors shared(std::vector<float> factors) {
  return std::make_shared<const std::vector<float>>(std::move(factors));
}

}  // namespace tolera::calibration

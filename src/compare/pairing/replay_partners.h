// Finds the recorded tensor that stands for a module's output by its values, while a replay runs.
//
// Each module then has the port's inputs, so its partner is close even far behind a fault. The risk is a module that
// the port has fused away, and that finds something similar. A plain run of the reference tells these cases apart.
#pragma once

#include <map>

#include "compare/match/fingerprint.h"
#include "compare/match/neighbours.h"
#include "core/tensor_source.h"

namespace tolera {

class ReplayPartners {
 public:
  struct Tensor {
    explicit Tensor(const TensorSource& source);

    std::pair<std::vector<int64_t>, bool> form;  // the shape, and whether it is inexact
    Fingerprint fingerprint;
  };

  struct Match {
    size_t turn;   // the number of a recorded tensor
    bool is_near;  // rounding may explain its distance
  };

  // Both are in the order of execution. `named` has, for each output, the recorded tensor that its name pairs it with,
  // or -1. `epsilon` is that of the port's dtype.
  ReplayPartners(std::vector<Tensor> recorded, std::vector<Tensor> plain_run, std::vector<int64_t> named,
                 double epsilon);

  // Whether the plain run departs from the recording anywhere. If not, every match is near.
  bool expects_fault() const;

  // For what has been output `number` of the plain run. Values cannot tell which tensor a faulty module has made, so if
  // none is near, a `guess` of 1, 2 and so on takes the free ones in their order.
  std::optional<Match> match(size_t number, const Tensor& output, size_t guess);
  // Before each run.
  void restart() { next_turn_ = 0; }

 private:
  using Candidate = std::pair<double, size_t>;  // a recorded tensor's distance and number

  void set_limits(std::span<const std::vector<Candidate>> candidates, double epsilon);
  // The one that its name gives comes first.
  std::vector<Candidate> candidates_for(size_t number, const Tensor& output) const;
  bool is_taken(size_t turn, size_t number) const;
  std::optional<Candidate> nearest_free(size_t number, std::span<const Candidate> candidates) const;
  std::optional<size_t> free_in_order(size_t number, size_t passed_over) const;

  std::vector<Tensor> recorded_;
  std::vector<Tensor> plain_run_;
  std::vector<int64_t> named_;
  std::map<decltype(Tensor::form), std::vector<size_t>> turns_;  // of the recorded tensors
  std::map<decltype(Tensor::form), NeighbourIndex> indexes_;
  std::vector<double> nearest_in_plain_run_;  // by recorded tensor
  std::vector<double> limits_;                // by output
  double near_ = 0;                           // the largest distance that is near
  size_t next_turn_ = 0;                      // after the partners so far
};

}  // namespace tolera

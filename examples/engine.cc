// The engine of docs/engines.md, built with -include dump.h. It reads the input and then the weights, as f32.
#include <cmath>
#include <iostream>
#include <vector>

using Row = std::vector<float>;

Row read(size_t count) {
  Row values(count);
  std::cin.read(reinterpret_cast<char*>(values.data()), count * sizeof(float));
  return values;
}

Row linear(const Row& x, size_t in, size_t out) {
  const Row weight = read(in * out), bias = read(out);
  Row y(x.size() / in * out);
  for (size_t i = 0; i < y.size(); ++i) {
    y[i] = bias[i % out];
    for (size_t k = 0; k < in; ++k) y[i] += x[i / out * in + k] * weight[i % out * in + k];
  }
  return y;
}

int main() {
  Row h = read(8 * 64), gain = read(64);
  for (float* row = h.data(); row != h.data() + h.size(); row += 64) {
    float squares = 0;
    for (int k = 0; k < 64; ++k) squares += row[k] * row[k];
    for (int k = 0; k < 64; ++k) row[k] *= gain[k] / std::sqrt(squares / 64 + 1e-6f);
  }
  dump("norm", h);
  dump("up", h = linear(h, 64, 256));
  for (float& value : h) value /= 1 + std::exp(-value);
  dump("act", h);
  dump("down", h = linear(h, 256, 64));
  dump("output", h);
}

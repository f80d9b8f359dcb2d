// The hot operators on dense arrays of f32, f16 or bf16.
#pragma once

#include "cuda/operators/variants.h"

namespace tolera::cuda {

template <class T>
struct DenseSqrt {
  using Args = DenseArgs;
  static constexpr int kLength = kPacketLength<T, T>;
  using Elements = Packet<T, kLength>;

  TOLERA_ELEMENT static T root(T x) { return from_float<T>(scalar_lanes::Sqrt()(to_float(x))); }

  TOLERA_ELEMENT static void run(const Args& args, Thread thread) {
    const auto load = [&](int64_t number) { return Elements::load(args.inputs[0], number); };
    for_each_packet(0, args.elements / kLength, thread, load, [&](int64_t number, const Elements& in) {
      Elements out{};
      TOLERA_UNROLL
      for (int i = 0; i < kLength; ++i) out.set(i, root(in[i]));
      out.store(args.output, number);
    });
    if (const int64_t i = tail_element(args.elements, kLength, thread); i < args.elements) {
      static_cast<T*>(args.output)[i] = root(static_cast<const T*>(args.inputs[0])[i]);
    }
  }
};

// Calls `use_packet(number, truths)` for the thread's packets, and `use_one(index, truth)` for its element of the tail.
template <class F, class T, class UsePacket, class UseOne>
TOLERA_ELEMENT void test_pairs(const DenseArgs& args, Thread thread, const UsePacket& use_packet,
                               const UseOne& use_one) {
  constexpr int kLength = kPacketLength<T, T>;
  const F functor = scalar_lanes::make_functor<F>(args.attributes);
  const auto test = [&](T a, T b) { return Bool{functor(to_float(a), to_float(b))}; };
  const auto load = [&](int64_t number) { return PacketPair<T, T>::load(args.inputs[0], args.inputs[1], number); };
  for_each_packet(0, args.elements / kLength, thread, load, [&](int64_t number, const PacketPair<T, T>& in) {
    Packet<Bool, kLength> truths{};
    TOLERA_UNROLL
    for (int i = 0; i < kLength; ++i) truths.set(i, test(in.first[i], in.second[i]));
    use_packet(number, truths);
  });
  if (const int64_t i = tail_element(args.elements, kLength, thread); i < args.elements) {
    use_one(i, test(static_cast<const T*>(args.inputs[0])[i], static_cast<const T*>(args.inputs[1])[i]));
  }
}

template <class T>
struct DenseIsClose {
  using Args = DenseArgs;

  TOLERA_ELEMENT static void run(const Args& args, Thread thread) {
    test_pairs<scalar_lanes::IsClose, T>(
        args, thread, [&](int64_t number, const auto& truths) { truths.store(args.output, number); },
        [&](int64_t index, Bool truth) { static_cast<Bool*>(args.output)[index] = truth; });
  }
};

template <class F, class T>
struct DenseCount {
  using Args = DenseArgs;
  using Total = Count;

  TOLERA_ELEMENT static Count fold(const Args& args, Thread thread) {
    Count count;
    const auto add_packet = [&](int64_t /*number*/, const auto& truths) {
      // The product's top byte is the sum of a word's four bytes.
      for (const uint32_t word : truths.words) count.value += word * 0x01010101U >> 24;
    };
    test_pairs<F, T>(args, thread, add_packet, [&](int64_t /*index*/, Bool truth) { count.value += truth.bits; });
    return count;
  }
  TOLERA_ELEMENT static void finish(const Args& args, int block, Count count) {
    static_cast<Count*>(args.output)[block] = count;
  }
};

}  // namespace tolera::cuda

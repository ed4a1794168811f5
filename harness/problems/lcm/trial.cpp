#include <cmath>
#include <vector>

#include "lcm/engine.hpp"
#include "problems/lcm/judge.hpp"
#include "problems/lcm/variants.hpp"
#include "problems/lcm/workload.hpp"
#include "problems/placed_buffer.hpp"

namespace voxpix::lcm {
namespace {

using harness::PlacedBuffer;
using harness::Placement;

/// One batch's input and output. A resident run stops at the bit array; the others go on to
/// targets.
struct Slot {
  Slot(const Batch& source, Placement placement, harness::Processor processor, Stream stream)
      : batch(source),
        words(placement == Placement::resident ? words_a_row(batch.width()) : 0),
        frames(batch.bytes(), placement, processor, stream),
        bits(sizeof(std::uint32_t) * words * batch.pixels.rows, placement, processor, stream),
        thresholds(sizeof(float) * batch.frames, placement, processor, stream) {
    frames.write(batch.pixels.data);
  }

  ImageView<std::uint32_t> bit_view(std::uint32_t* data, Memory memory) const {
    return detail::packed_view(data, words, batch.height(), batch.frames, memory);
  }

  void run(Detector& detector) {
    const auto process = [&](auto view) {
      if (words > 0) {
        detector.mark(view,
                      {bit_view(bits.as<std::uint32_t>(), bits.memory()), thresholds.as<float>()});
      } else {
        detections = detector.detect(view, {});
      }
    };
    batch.visit(process, frames.as<void>(), frames.memory());
  }

  void poison() {
    bits.fill(0x55);
    thresholds.fill(0xff);
    detections.assign(batch.frames, {NAN, {}});
  }

  void check(Judge& judge, std::size_t first_frame) const {
    if (words == 0) {
      for (const Detection& detection : detections) judge.check_targets(first_frame++, detection);
      return;
    }
    std::vector<std::uint32_t> host_bits(bits.bytes() / sizeof(std::uint32_t));
    std::vector<float> host_thresholds(batch.frames);
    bits.read(host_bits.data());
    thresholds.read(host_thresholds.data());
    for (int frame = 0; frame < batch.frames; ++frame) {
      judge.check_bits(first_frame + frame, host_thresholds[frame],
                       bit_view(host_bits.data(), Memory::host).frame(frame));
    }
  }

  Batch batch;
  int words;
  PlacedBuffer frames;
  PlacedBuffer bits;
  PlacedBuffer thresholds;
  std::vector<Detection> detections;
};

class LcmTrial final : public harness::Trial {
 public:
  LcmTrial(LcmWorkload& workload, const harness::VariantRow<detail::EngineFactory>& row,
           const Execution& execution, Placement placement)
      : workload_(workload),
        detector_(workload.parameters(), execution, row.make),
        queued_(placement == Placement::resident &&
                row.variant.processor == harness::Processor::gpu) {
    for (const Batch& batch : workload.input().batches) {
      slots_.emplace_back(batch, placement, row.variant.processor, execution.stream);
    }
    poison();
  }

  void poison() override {
    for (Slot& slot : slots_) slot.poison();
  }

  void run() override {
    for (Slot& slot : slots_) slot.run(detector_);
  }

  harness::Completion completion() const override {
    return queued_ ? harness::Completion::on_stream : harness::Completion::on_return;
  }

  harness::Verdict verify() override {
    Judge judge(workload_.answers(), workload_.input().truth);
    std::size_t first_frame = 0;
    for (Slot& slot : slots_) {
      slot.check(judge, first_frame);
      if (!judge.passing()) return judge.verdict();
      if (slots_.size() > 1) slot.run(detector_);  // an engine keeps only its last map
      const ImageView<float> map = workload_.spare_map(slot.batch);
      detector_.copy_map(map);
      for (int frame = 0; frame < map.frames; ++frame)
        judge.check_map(first_frame++, map.frame(frame));
    }
    harness::Verdict verdict = judge.verdict();
    if (verdict.verified) verdict.curves = workload_.curves();  // its map is the reference's
    if (const std::size_t bytes = detector_.engine().shared_bytes(); bytes > 0) {
      verdict.accuracy["shared_kib"] = static_cast<double>(bytes) / 1024;
    }
    return verdict;
  }

  harness::Work work() const override { return workload_.work(); }

 private:
  LcmWorkload& workload_;
  Detector detector_;
  bool queued_;
  std::vector<Slot> slots_;
};

}  // namespace

std::unique_ptr<harness::Trial> LcmWorkload::make_trial(const std::string& variant,
                                                        const Execution& execution,
                                                        Placement placement) {
  return std::make_unique<LcmTrial>(*this, harness::find_variant(variant_table(), variant),
                                    execution, placement);
}

}  // namespace voxpix::lcm

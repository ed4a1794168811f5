#include <nppi_filtering_functions.h>

#include <algorithm>
#include <string>

#include "cuda/check.hpp"
#include "cuda/edge/staging.hpp"
#include "problems/edge/peer.hpp"
#include "problems/edge/variants.hpp"

namespace voxpix::harness {
namespace {

using Job = edge::detail::Job<std::uint8_t>;

void check_npp(NppStatus status, const std::string& call) {
  if (status < NPP_SUCCESS) throw CudaError(call + " failed with status " + std::to_string(status));
}

NppStreamContext context_for(Stream stream) {
  NppStreamContext context{};
  context.hStream = stream;
  VOXPIX_CUDA_CHECK(cudaGetDevice(&context.nCudaDeviceId));
  VOXPIX_CUDA_CHECK(cudaStreamGetFlags(stream, &context.nStreamFlags));
  context.nMultiProcessorCount = device::attribute(cudaDevAttrMultiProcessorCount);
  context.nMaxThreadsPerMultiProcessor = device::attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  context.nMaxThreadsPerBlock = device::attribute(cudaDevAttrMaxThreadsPerBlock);
  context.nSharedMemPerBlock = device::attribute(cudaDevAttrMaxSharedMemoryPerBlock);
  context.nCudaDevAttrComputeCapabilityMajor = device::attribute(cudaDevAttrComputeCapabilityMajor);
  context.nCudaDevAttrComputeCapabilityMinor = device::attribute(cudaDevAttrComputeCapabilityMinor);
  return context;
}

Npp16s whole(double threshold) { return static_cast<Npp16s>(std::clamp(threshold, 0.0, 32767.0)); }

class NppCanny final : public EdgePeer {
 public:
  NppCanny(const edge::Parameters& parameters, const Execution& execution)
      : first_(whole(parameters.low)),
        second_(whole(parameters.high.value_or(parameters.low))),
        norm_(parameters.norm == edge::Norm::l2 ? nppiNormL2 : nppiNormL1),
        context_(context_for(execution.stream)),
        queue_(execution) {}

  using EdgePeer::detect;
  void detect(const Job& job) override {
    staging_.run(job, [&](const Job& resident) { queue(resident); });
  }

 private:
  void queue(const Job& job) {
    const NppiSize size{job.image.width, job.image.height};
    int bytes = 0;
    check_npp(nppiFilterCannyBorderGetBufferSize(size, &bytes),
              "nppiFilterCannyBorderGetBufferSize");
    scratch_.reserve(bytes);
    for (int frame = 0; frame < job.image.frames; ++frame) {
      check_npp(nppiFilterCannyBorder_8u_C1R_Ctx(
                    job.image.row(0, frame), job.image.pitch, size, {0, 0}, job.edges.row(0, frame),
                    job.edges.pitch, size, NPP_FILTER_SOBEL, NPP_MASK_SIZE_3_X_3,
                    std::min(first_, second_), std::max(first_, second_), norm_,
                    NPP_BORDER_REPLICATE, scratch_.data(), context_),
                "nppiFilterCannyBorder");
    }
  }

  Npp16s first_;
  Npp16s second_;
  NppiNorm norm_;
  NppStreamContext context_;
  device::Queue queue_;
  edge::detail::Staging staging_{queue_};
  device::Scratch<Npp8u> scratch_{queue_};
};

}  // namespace

std::unique_ptr<edge::detail::Engine> make_npp_canny(const edge::Parameters& parameters,
                                                     const Execution& execution) {
  return std::make_unique<NppCanny>(parameters, execution);
}

}  // namespace voxpix::harness

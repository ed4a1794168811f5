#include <dlfcn.h>

#include "runner/machine/gpu.hpp"
#include "runner/serve.hpp"

using namespace voxpix;

void voxpix_serve(int channel, const voxpix_variant* variants, int count,
                  std::int32_t (*empty_call)(void*, const voxpix_call*)) {
  harness::serve(channel, {variants, variants + count}, {empty_call, true});
}

const char* voxpix_store(const voxpix_array* to, const voxpix_array* from) {
  static std::string failure;
  try {
    if (from->type_code == VOXPIX_UINT && from->type_bits == 8 && from->strides[1] == 1) {
      device::copy_rows(to->data, to->strides[0], from->data, from->strides[0], to->shape[1],
                        to->shape[0], nullptr);
    } else {
      harness::gpu::store_mask(*to, *from, nullptr);
    }
    return nullptr;
  } catch (const std::exception& error) {
    return (failure = error.what()).c_str();
  }
}

const char* voxpix_runner_path() {
  static const char in_this_library = 0;
  Dl_info library{};
  dladdr(&in_this_library, &library);
  return library.dli_fname;
}

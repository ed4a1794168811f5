// A plug-in in C++:
//   c++ -O2 -shared -fPIC -I PREFIX/include my_cpp_add.cpp -o my_cpp_add.so
//   voxpix check --plugin my_cpp_add.so
#include <voxpix/plugin.h>

static int32_t run(void* /*state*/, const voxpix_call* call) {
  const voxpix_array& points = call->arrays[0];
  const double* offset = voxpix_find(call, "offset")->numbers;
  for (int64_t index = 0; index < points.shape[0]; ++index) {
    float* point = static_cast<float*>(points.data) + index * points.strides[0];
    for (int axis = 0; axis < 3; ++axis) point[axis] += static_cast<float>(offset[axis]);
  }
  return VOXPIX_OK;
}

const voxpix_variant* voxpix_plugin(int32_t index) {
  static const voxpix_variant variant = {VOXPIX_PLUGIN_VERSION, "add", run};
  return index == 0 ? &variant : nullptr;
}

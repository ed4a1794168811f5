// A plug-in in CUDA, whose block size the harness tunes:
//   nvcc -arch=native -lineinfo -shared -Xcompiler -fPIC -IPREFIX/include my_cuda_add.cu -o mine.so
//   voxpix check --plugin mine.so
#include <voxpix/plugin.h>

static __global__ void shift(float* points, int64_t count, int64_t stride, float3 offset) {
  const int64_t index = blockIdx.x * int64_t{blockDim.x} + threadIdx.x;
  if (index >= count) return;
  points[index * stride + 0] += offset.x;
  points[index * stride + 1] += offset.y;
  points[index * stride + 2] += offset.z;
}

static int32_t run(void* /*state*/, const voxpix_call* call) {
  const voxpix_array& points = call->arrays[0];
  const double* offset = voxpix_find(call, "offset")->numbers;
  const int64_t count = points.shape[0];
  shift<<<count / call->tuning + 1, call->tuning, 0, static_cast<cudaStream_t>(call->stream)>>>(
      static_cast<float*>(points.data), count, points.strides[0],
      make_float3(offset[0], offset[1], offset[2]));
  const cudaError_t error = cudaGetLastError();
  if (error == cudaSuccess) return VOXPIX_OK;
  call->explain(call, cudaGetErrorString(error));
  return VOXPIX_FAILED;
}

const voxpix_variant* voxpix_plugin(int32_t index) {
  static const int32_t blocks[] = {128, 256, 512};
  static const voxpix_variant variant = {
      VOXPIX_PLUGIN_VERSION, "add", run, VOXPIX_GPU, nullptr, nullptr, blocks, 3};
  return index == 0 ? &variant : nullptr;
}

#include "runner/channel.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <system_error>
#include <utility>

#include <nlohmann/json.hpp>

#include "common/host_device.hpp"

namespace voxpix::harness {

using Message = nlohmann::json;

void to_json(Message& message, const Settings& settings) {
  message = Message::object();
  for (const auto& entry : settings.values) {
    std::visit([&](const auto& value) { message[entry.first] = value; }, entry.second);
  }
}

void from_json(const Message& message, Settings& settings) {
  for (const auto& item : message.items()) {
    AxisValue& value = settings.values[item.key()];
    if (item.value().is_number()) value = item.value().get<double>();
    if (item.value().is_string()) value = item.value().get<std::string>();
    if (item.value().is_array()) value = item.value().get<std::vector<double>>();
  }
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ArraySpec, content, type_code, type_bytes, channels, shape,
                                   row_bytes, pitch, margin, stays_on_host, is_kept)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Spread, shift_pixels, scrambles_unrelated, source_metres,
                                   source_radians, guess_metres, target_step_metres)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Task, operation, arrays, parameters, spread, calls, is_sequence,
                                   placement, guard_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sampling, precision, budget_s, min_samples, max_samples, repeats,
                                   paced_frames)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, variant, task, scope, threads, tuning, mode, count,
                                   sampling, seed, only_sample_ms, utilisation, energy_s,
                                   uses_library_threads, give_up_ms)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Samples, ms, stopped)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Evidence, seed, digest, input_changed, is_timed, arrays)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Measurement, samples, evidence, by_events, conditions, reported,
                                   device_memory, utilisation, energy, stages, soak)

namespace {

/// If the other side has gone, the next receive reports it.
void send_bytes(int channel, const void* data, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t sent =
        ::send(channel, static_cast<const char*>(data) + done, bytes - done, MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    done += std::max<ssize_t>(sent, 0);
  }
}

bool receive_bytes(int channel, void* data, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t got = recv(channel, static_cast<char*>(data) + done, bytes - done, 0);
    if (got == 0 || (got < 0 && errno != EINTR)) return false;
    done += std::max<ssize_t>(got, 0);
  }
  return true;
}

template <class Result>
Result checked(Result result, const char* call) {
  if (result < 0 && (errno == ENOSPC || errno == ENOMEM)) throw std::bad_alloc();
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

std::size_t room_for_base(const ArraySpec& spec) {
  return spec.content == Content::output ? 0 : detail::round_up(spec.base_bytes(), std::size_t{64});
}

}  // namespace

void send(int channel, const Message& message, const std::vector<std::string>& blobs) {
  std::vector<std::size_t> sizes(blobs.size());
  std::transform(blobs.begin(), blobs.end(), sizes.begin(),
                 [](const auto& blob) { return blob.size(); });
  // Unlike JSON text, CBOR carries paths that are not UTF-8.
  const std::vector<std::uint8_t> head = Message::to_cbor(Message::array({message, sizes}));
  const std::size_t size = head.size();
  send_bytes(channel, &size, sizeof size);
  send_bytes(channel, head.data(), size);
  for (const std::string& blob : blobs) send_bytes(channel, blob.data(), blob.size());
}

bool await_message(int channel, double seconds) {
  constexpr double kSliceSeconds = 0.1;
  pollfd watched{channel, POLLIN, 0};
  for (int slice = 0; slice * kSliceSeconds < seconds; ++slice) {
    if (poll(&watched, 1, static_cast<int>(1e3 * kSliceSeconds)) > 0) return true;
  }
  return false;
}

Message receive(int channel, std::vector<std::string>* blobs) {
  std::size_t size = 0;
  if (!receive_bytes(channel, &size, sizeof size)) return nullptr;
  std::vector<std::uint8_t> head(size);
  if (!receive_bytes(channel, head.data(), size)) return nullptr;
  Message both = Message::from_cbor(head);
  for (const std::size_t bytes : both[1]) {
    if (!receive_bytes(channel, blobs->emplace_back(bytes, '\0').data(), bytes)) return nullptr;
  }
  return std::move(both[0]);
}

Message to_message(const Request& request) { return request; }
Request request_from(const Message& message) { return message.get<Request>(); }

Message to_message(Measurement measurement, std::vector<std::string>& blobs) {
  for (Evidence& evidence : measurement.evidence) {
    std::move(evidence.arrays.begin(), evidence.arrays.end(), std::back_inserter(blobs));
    evidence.arrays.clear();
  }
  return measurement;
}

Measurement measurement_from(const Message& message, std::vector<std::string> blobs) {
  auto measurement = message.get<Measurement>();
  const std::size_t arrays = blobs.size() / measurement.evidence.size();
  auto next = std::make_move_iterator(blobs.begin());
  for (Evidence& evidence : measurement.evidence) {
    evidence.arrays.assign(next, next + arrays);
    next += arrays;
  }
  return measurement;
}

SharedBases::SharedBases(const Task& task)
    : file_(checked(memfd_create("input", MFD_CLOEXEC | MFD_ALLOW_SEALING), "memfd_create")) {
  for (const ArraySpec& spec : task.arrays) {
    for (std::size_t done = 0; spec.content != Content::output && done < spec.base_bytes();) {
      done += checked(pwrite(file_, static_cast<const char*>(spec.base) + done,
                             spec.base_bytes() - done, bytes_ + done),
                      "pwrite");
    }
    bytes_ += room_for_base(spec);
  }
  checked(ftruncate(file_, bytes_), "ftruncate");
  checked(fcntl(file_, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_SHRINK), "fcntl");
}

SharedBases::SharedBases(const std::string& path, Task& task)
    : file_(checked(open(path.c_str(), O_RDONLY | O_CLOEXEC), "open")),
      bytes_(lseek(file_, 0, SEEK_END)) {
  if (bytes_ == 0) return;
  data_ = mmap(nullptr, bytes_, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file_, 0);
  checked(data_ == MAP_FAILED ? -1 : 0, "mmap");
  const char* next = static_cast<const char*>(data_);
  for (ArraySpec& spec : task.arrays) spec.base = std::exchange(next, next + room_for_base(spec));
}

SharedBases::~SharedBases() {
  if (data_ != nullptr) munmap(data_, bytes_);
  close(file_);
}

std::string SharedBases::path() const {
  return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(file_);
}

}  // namespace voxpix::harness

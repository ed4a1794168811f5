#include "measure/worker/process.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

namespace voxpix::harness {
namespace {

int checked(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

std::vector<char*> null_terminated(const std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::transform(words.begin(), words.end(), pointers.begin(),
                 [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  return pointers;
}

std::vector<std::string> environment_with(const std::vector<std::string>& variables) {
  std::vector<std::string> all = variables;
  for (char** own = environ; *own != nullptr; ++own) {
    const auto replaces = [own](const std::string& variable) {
      return std::strncmp(*own, variable.c_str(), variable.find('=') + 1) == 0;
    };
    if (std::none_of(variables.begin(), variables.end(), replaces)) all.emplace_back(*own);
  }
  return all;
}

}  // namespace

std::string Ending::text() const {
  if (signal == 0) return "exit status " + std::to_string(code);
  return std::string(strsignal(signal)) + (signal == SIGKILL ? ", perhaps for want of memory" : "");
}

Process::Process(const std::vector<std::string>& command,
                 const std::vector<std::string>& variables) {
  const std::vector<char*> arguments = null_terminated(command);
  const std::vector<std::string> all_variables = environment_with(variables);
  const std::vector<char*> environment = null_terminated(all_variables);
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  channel_ = ends[0];
  output_ = checked(memfd_create("output", MFD_CLOEXEC), "memfd_create");
  checked(fcntl(output_, F_SETFL, O_APPEND), "fcntl");  // its own children write there too
  pid_ = checked(fork(), "fork");
  if (pid_ == 0) {
    setpgid(0, 0);  // so that Ctrl-C is not taken for its crash
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(ends[1], STDIN_FILENO);
    dup2(output_, STDOUT_FILENO);
    dup2(output_, STDERR_FILENO);
    execvpe(arguments[0], arguments.data(), environment.data());
    _exit(kNotFound);
  }
  setpgid(pid_, pid_);  // whichever side comes first
  close(ends[1]);
}

Process::~Process() {
  kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
  close(channel_);
  close(output_);
}

void Process::send_signal(int signal) const { kill(pid_, signal); }

std::optional<Ending> Process::wait(double seconds) const {
  // Counted in naps, so that time for which this process is suspended does not count.
  for (int nap = 0; nap * 0.005 < seconds; ++nap, usleep(5000)) {
    siginfo_t info{};
    // Left unreaped, so that its id is still its own when the destructor kills the group.
    checked(waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT), "waitid");
    if (info.si_pid == 0) continue;
    return info.si_code == CLD_EXITED ? Ending{info.si_status, 0} : Ending{0, info.si_status};
  }
  return std::nullopt;
}

std::string Process::output() const {
  std::string text(lseek(output_, 0, SEEK_END), '\0');
  text.resize(checked(pread(output_, text.data(), text.size(), 0), "pread"));
  return text;
}

std::string last_line(const std::string& text) {
  const std::string trimmed = text.substr(0, text.find_last_not_of(" \r\n") + 1);
  return trimmed.substr(trimmed.rfind('\n') + 1, 300);
}

}  // namespace voxpix::harness

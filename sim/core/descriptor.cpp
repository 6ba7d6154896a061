#include "sim/core/descriptor.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

namespace bubblesim::inline core {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

bool Descriptor::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    ssize_t count = send(number_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno == ENOTSOCK) count = write(number_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

bool Descriptor::read_all(void* into, std::size_t size) const {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = read(number_, static_cast<char*>(into) + done, size - done);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) done += count;
  }
  return true;
}

}  // namespace bubblesim::inline core

#include "files/image.hpp"

#include <algorithm>
#include <set>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "files/cloud_formats.hpp"
#include "files/decoder_watch.hpp"
#include "files/file_error.hpp"
#include "files/folder.hpp"
#include "files/input_file.hpp"
#include "files/output.hpp"

namespace voxpix::datasets {
namespace {

/// A JPEG spends at least a bit on each 64 pixels, and a 1-bit PNG a byte on each 8,256. WebP has
/// no such floor, but small sides.
std::uint64_t most_pixels_in(const InputFile& file) {
  constexpr std::uint64_t kHarmless = 1 << 26;
  const std::string magic = file.text(0, 2);
  if (magic == "RI") return 1 << 28;
  const bool raw = magic == "P2" || magic == "P3" || magic == "P5" || magic == "P6";
  const int most_a_byte = raw ? 1 : magic == "BM" ? 128 : magic == "\xff\xd8" ? 512 : 8256;
  return std::max(kHarmless, file.size() * most_a_byte);
}

std::size_t pages_in(const std::filesystem::path& path) {
  const DecoderWatch quiet;
  return cv::imcount(path);
}

cv::Mat decode(const InputFile& file, bool keeps_colour) {
  const DecoderWatch watch(most_pixels_in(file));
  cv::Mat image;
  try {
    image = cv::imread(file.path(), cv::IMREAD_ANYDEPTH | (keeps_colour ? cv::IMREAD_ANYCOLOR : 0));
  } catch (const DecoderWatch::TooLarge& size) {
    refuse("it is cut short: its header promises {}x{} pixels", size.width, size.height);
  } catch (const cv::Exception& error) {
    if (error.err.find("CV_IO_MAX_IMAGE") == std::string::npos) throw;
    refuse("it is past the limit of 2^30 pixels, or of 2^20 a side");
  }
  if (image.empty() && !cv::haveImageReader(file.path())) {
    refuse("it is not an image that OpenCV can decode; a cloud's name ends in {}",
           cloud_extensions());
  }
  if (image.empty() || watch.complained_of("remature end") || watch.complained_of("bad Huffman")) {
    refuse("the image is cut short or damaged");
  }
  return image;
}

void require_writer(const std::string& extension) {
  if (!cv::haveImageWriter(extension)) {
    refuse("an image's name must end in a format's extension, such as .png");
  }
}

/// OpenCV would clip the pixels to 8 bits without a word.
void require_depth_kept(const std::string& extension, int depth) {
  const std::set<std::string> sixteen_bits = {".png", ".pgm", ".ppm", ".pnm", ".pam", ".jp2"};
  if (depth == CV_8U || extension == ".tif" || extension == ".tiff") return;
  if (depth == CV_16U && sixteen_bits.count(extension) != 0) return;
  refuse("{} cannot hold pixels of type {}; write a .tif", extension, cv::depthToString(depth));
}

/// By extension, so that a frame that cannot be decoded is reported and not passed over.
bool is_picture(const std::filesystem::path& file) {
  static const std::set<std::string> unwritable = {".avif", ".gif", ".heic", ".heif", ".jfif"};
  const std::string extension = extension_of(file);
  return cv::haveImageWriter(extension) || unwritable.count(extension) != 0;
}

}  // namespace

std::vector<std::filesystem::path> list_images(const std::filesystem::path& path) {
  return list_files(path, "images", is_picture);
}

cv::Mat read_image(const std::filesystem::path& path, bool keeps_colour) {
  return naming_file(path, [&] {
    cv::Mat image = decode(InputFile(path), keeps_colour);
    if (const std::size_t pages = pages_in(path); pages > 1) {
      fmt::print(stderr, "voxpix: {}: only the first of its {} pages is read\n", path.string(),
                 pages);
    }
    if (image.channels() == 3 && !keeps_colour) {
      cv::cvtColor(image, image, cv::COLOR_BGR2GRAY);  // Radiance, PFM
    }
    return image;
  });
}

cv::Mat read_unsigned_image(const std::filesystem::path& path, bool keeps_colour) {
  cv::Mat image = read_image(path, keeps_colour);
  if (image.depth() != CV_8U && image.depth() != CV_16U) {
    refuse("{}: its depth is {}, not 8 or 16 unsigned bits", path.string(),
           cv::depthToString(image.depth()));
  }
  return image;
}

cv::Mat read_infrared_image(const std::filesystem::path& path) {
  cv::Mat image = read_image(path);
  if (image.depth() != CV_8U && image.depth() != CV_16U) image.convertTo(image, CV_32F);
  return image;
}

void check_image_output(const std::filesystem::path& path) {
  check_output(path);
  naming_file(path, [&] { require_writer(extension_of(path)); });
}

void write_image(const std::filesystem::path& path, const cv::Mat& image) {
  write_whole_stream(path, [&](std::ostream& file) {
    const std::string extension = extension_of(path);
    require_writer(extension);
    require_depth_kept(extension, image.depth());
    std::vector<std::uint8_t> bytes;
    const DecoderWatch quiet;
    try {
      CV_Assert(cv::imencode(extension, image, bytes));
    } catch (const cv::Exception&) {
      refuse("OpenCV cannot write this image as {}; write a .png", extension);
    }
    file.write(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  });
}

void write_map(const std::filesystem::path& path, const cv::Mat& map) {
  if (extension_of(path) == ".tif" || extension_of(path) == ".tiff") return write_image(path, map);
  cv::Mat picture;
  cv::normalize(map, picture, 0, 255, cv::NORM_MINMAX, CV_8U);
  write_image(path, picture);
}

}  // namespace voxpix::datasets

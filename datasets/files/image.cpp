#include "files/image.hpp"

#include <algorithm>
#include <regex>
#include <set>
#include <string_view>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "files/cloud_formats.hpp"
#include "files/decoder_watch.hpp"
#include "files/file_error.hpp"
#include "files/formats/image_formats.hpp"
#include "files/input_file.hpp"
#include "files/output.hpp"

namespace voxpix::datasets {
namespace {

/// A JPEG spends at least a bit on each 64 pixels, and a 1-bit PNG a byte on each 8,256. WebP has
/// no such floor, but small sides.
std::uint64_t max_pixels_in(const InputFile& file) {
  constexpr std::uint64_t kHarmless = 1 << 26;
  const std::string magic = file.text(0, 2);
  if (magic == "RI") return 1 << 28;
  const bool raw = magic == "P2" || magic == "P3" || magic == "P5" || magic == "P6";
  const int max_a_byte = raw ? 1 : magic == "BM" ? 128 : magic == "\xff\xd8" ? 512 : 8256;
  return std::max(kHarmless, file.size() * max_a_byte);
}

bool is_tiff(const InputFile& file) {
  const std::string magic = file.text(0, 2);
  return magic == "II" || magic == "MM";
}

/// libjpeg gives only its first warning. Bytes that it skips after pixels mean that it lost step,
/// unless they are a camera's padding: a few, or zeros.
void check_jpeg_warning(const InputFile& file, const std::string& warning) {
  constexpr std::size_t kFew = 16;
  static const std::regex skipped(R"((\d+) extraneous bytes before marker 0x(d[0-9a]|c4))");
  static const std::regex damage("remature end|Corrupt JPEG data: [a-z]|Inconsistent progression");
  if (std::regex_search(warning, damage)) refuse("the image is cut short or damaged: {}", warning);
  if (std::smatch found;
      std::regex_search(warning, found, skipped) && std::stoul(found[1]) > kFew) {
    const std::string zeros(std::stoul(found[1]), '\0');
    const char marker = static_cast<char>(std::stoi(found[2], nullptr, 16));
    if (file.text(0).find(zeros + '\xff' + marker) == std::string::npos)
      refuse("the image is damaged: {}", warning);
  }
  fmt::print(stderr, "voxpix: {}: it is read, but may be damaged: {}\n", file.path().string(),
             warning);
}

cv::Mat decode(const InputFile& file, int flags) {
  cv::Mat image;
  std::string complaints;
  try {
    const DecoderWatch watch(max_pixels_in(file));
    image = cv::imread(file.path(), flags);
    complaints = watch.complaints();
  } catch (const DecoderWatch::TooLarge& size) {
    refuse("it is cut short: its header promises {}x{} pixels", size.width, size.height);
  } catch (const cv::Exception& error) {
    if (error.err.find("CV_IO_MAX_IMAGE") == std::string::npos) throw;
    refuse("it is past the limit of 2^30 pixels, or of 2^20 a side");
  }
  if (image.empty()) refuse_python_formats(file.path());
  if (image.empty() && !cv::haveImageReader(file.path())) {
    refuse("it is not an image that OpenCV can decode; a cloud's name ends in {}",
           cloud_extensions());
  }
  if (complaints.find("Unsupported number of output channels") != std::string::npos)
    refuse("OpenCV cannot decode JPEG 2000 in grey with alpha; save it as a PNG");
  if (image.empty()) refuse("the image is cut short or damaged");
  if (!complaints.empty() && file.text(0, 2) == "\xff\xd8")
    check_jpeg_warning(file, complaints.substr(0, complaints.find('\n')));
  return image;
}

/// The data of the first chunk of that name, or nothing.
std::string_view chunk_of(std::string_view png, std::string_view name) {
  constexpr std::size_t kSignatureBytes = 8;
  // A chunk has its length, its name, its data and a checksum.
  for (std::size_t at = kSignatureBytes; at + 8 <= png.size();) {
    const std::size_t length = __builtin_bswap32(load<std::uint32_t>(&png[at]));
    if (png.substr(at + 4, 4) == name) return png.substr(at + 8, length);
    at += 12 + length;
  }
  return {};
}

/// OpenCV gives the first frame of a PNG without a word, and nothing of a WebP.
[[noreturn]] void refuse_animation() {
  refuse("it is an animation; save each frame as a file, or as a page of a TIFF");
}

/// `flags` are for an opaque one. Only IMREAD_UNCHANGED keeps the alpha, and it turns nothing.
cv::Mat read_png(const InputFile& file, int flags, bool lays_over_white) {
  constexpr std::size_t kBitsAt = 24, kColourTypeAt = 25, kGrey = 0, kHasAlpha = 4;
  const std::string png = file.text(0);
  if (chunk_of(png, "acTL").substr(0, 4) > std::string_view("\0\0\0\1", 4)) refuse_animation();
  if (!lays_over_white || png.size() <= kColourTypeAt) return decode(file, flags);
  const std::string_view clear = chunk_of(png, "tRNS");
  if (png[kColourTypeAt] == kGrey && clear.size() == 2) {
    // OpenCV ignores a transparent grey, and stretches fewer than 8 bits to 8.
    cv::Mat grey = decode(file, flags);
    const int white = grey.depth() == CV_8U ? 255 : 65535, step = white / ((1 << png[kBitsAt]) - 1);
    return grey.setTo(white, grey == step * __builtin_bswap16(load<std::uint16_t>(clear.data())));
  }
  if ((png[kColourTypeAt] & kHasAlpha) != 0 || !clear.empty()) {
    const cv::Mat stored = decode(file, cv::IMREAD_UNCHANGED);
    const int orientation = orientation_in_exif(std::string(chunk_of(png, "eXIf")));
    if (has_transparency(stored)) return upright(over_white(stored, false), orientation);
  }
  return decode(file, flags);
}

enum class Alpha { over_white, ignored };

cv::Mat as_shown(const InputFile& file, std::uint64_t tiff_start, bool keeps_colour, Alpha alpha) {
  const auto opaque = [&](const cv::Mat& image, bool is_premultiplied) {
    return alpha == Alpha::ignored ? without_alpha(image) : over_white(image, is_premultiplied);
  };
  if (tiff_start != 0) {
    const TiffPage page = read_tiff_page(file.path(), tiff_start);
    return upright(opaque(page.pixels, page.is_premultiplied), page.orientation);
  }
  const int flags = cv::IMREAD_ANYDEPTH | (keeps_colour ? cv::IMREAD_ANYCOLOR : 0);
  constexpr std::size_t kBmpBitsAt = 28;
  std::string start = file.text(0, kBmpBitsAt + 1);
  start.resize(kBmpBitsAt + 1);
  if (start.substr(0, 4) == "\x89PNG") return read_png(file, flags, alpha == Alpha::over_white);
  if (start.substr(0, 4) == "RIFF") {
    const std::string webp = file.text(0);
    if (is_animated_webp(webp)) refuse_animation();
    return upright(opaque(decode(file, cv::IMREAD_UNCHANGED), false),
                   orientation_in_exif(exif_of_webp(webp)));
  }
  const bool is_jpeg2000 = start.substr(4, 4) == "jP  " || start.substr(0, 2) == "\xff\x4f";
  if (is_jpeg2000) return opaque(decode(file, cv::IMREAD_UNCHANGED), false);
  if (start.substr(0, 2) == "BM" && start[kBmpBitsAt] == 32) {
    // A fourth byte that is zero throughout is padding.
    const cv::Mat stored = decode(file, cv::IMREAD_UNCHANGED);
    if (has_transparency(stored) && cv::sum(stored)[3] > 0) return opaque(stored, false);
  }
  return decode(file, flags);
}

cv::Mat read_page(const Page& page, bool keeps_colour, Alpha alpha = Alpha::over_white) {
  return naming_file(page.file, [&] {
    cv::Mat image = as_shown(InputFile(page.file), page.start, keeps_colour, alpha);
    if (image.channels() == 1 || keeps_colour) return image;
    if (image.depth() != CV_8U && image.depth() != CV_16U) image.convertTo(image, CV_32F);
    cv::cvtColor(image, image, cv::COLOR_BGR2GRAY);
    return image;
  });
}

Page first_page(const std::filesystem::path& path) {
  const std::vector<Page> pages = list_pages(path);
  if (pages.size() > 1) {
    fmt::print(stderr, "voxpix: {}: only the first of its {} pages is read\n", path.string(),
               pages.size());
  }
  return pages.front();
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

std::vector<Page> list_pages(const std::filesystem::path& path) {
  return naming_file(path, [&] {
    if (!is_tiff(InputFile(path))) return std::vector<Page>{{path}};
    std::vector<Page> pages;
    const std::vector<std::uint64_t> starts = find_tiff_pages(path);
    pages.reserve(starts.size());
    for (const std::uint64_t start : starts)
      pages.push_back({path, starts.size() > 1 ? pages.size() + 1 : 0, start});
    return pages;
  });
}

cv::Mat read_image(const std::filesystem::path& path, bool keeps_colour) {
  return read_page(first_page(path), keeps_colour);
}

cv::Mat read_stored_image(const std::filesystem::path& path) {
  return read_page(first_page(path), false, Alpha::ignored);
}

cv::Mat read_unsigned_image(const std::filesystem::path& path, bool keeps_colour) {
  cv::Mat image = read_image(path, keeps_colour);
  if (image.depth() != CV_8U && image.depth() != CV_16U) {
    refuse("{}: its depth is {}, not 8 or 16 unsigned bits; convert it to those", path.string(),
           cv::depthToString(image.depth()));
  }
  return image;
}

cv::Mat read_infrared_image(const Page& page) {
  cv::Mat image = read_page(page, false);
  if (image.depth() != CV_8U && image.depth() != CV_16U) image.convertTo(image, CV_32F);
  return image;
}

void check_image_output(const std::filesystem::path& path) {
  check_output(path);
  naming_file(path, [&] { require_writer(extension_of(path)); });
}

void write_image(const std::filesystem::path& path, const cv::Mat& image) {
  write_whole(path, [&](std::ostream& file) {
    const std::string extension = extension_of(path);
    require_writer(extension);
    require_depth_kept(extension, image.depth());
    std::vector<std::uint8_t> bytes;
    const DecoderWatch quiet;
    try {
      CV_Assert(cv::imencode(extension, image, bytes));
    } catch (const cv::Exception&) {
      refuse("OpenCV cannot write this image as {}; write a {}", extension,
             extension == ".png" ? ".tif" : ".png");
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

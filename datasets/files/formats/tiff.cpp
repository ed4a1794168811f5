#include "files/formats/image_formats.hpp"

#include <tiffio.h>
#include <zlib.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <string>

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "files/file_error.hpp"

namespace voxpix::datasets {
namespace {

/// The file, with libtiff's first complaint kept for a message.
class Tiff {
 public:
  explicit Tiff(const std::filesystem::path& path) {
    const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(
        TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), note, &error_);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), note, &warning_);
    file_.reset(TIFFOpenExt(path.c_str(), "rm", options.get()));
    require(file_ != nullptr);
  }
  Tiff(const Tiff&) = delete;
  Tiff& operator=(const Tiff&) = delete;

  TIFF* get() const { return file_.get(); }

  template <class T>
  T field(std::uint32_t tag, T otherwise = 0) const {
    TIFFGetFieldDefaulted(get(), tag, &otherwise);
    return otherwise;
  }

  std::string text(std::uint32_t tag) const { return field<const char*>(tag, ""); }

  bool warned_of(const char* words) const { return warning_.find(words) != std::string::npos; }

  void require(bool succeeded) const {
    if (!succeeded)
      refuse("the image is cut short or damaged: {}", error_.empty() ? warning_ : error_);
  }

  /// Tags often earn a harmless warning. Pixels earn one when a decoder has made some up.
  template <class Decode>
  void decode(Decode work) {
    error_.clear();
    warning_.clear();
    require(work() && error_.empty() && !warned_of("orrupt") && !warned_of("remature") &&
            !warned_of("iscarding"));
  }

 private:
  static int note(TIFF*, void* first, const char*, const char* format, va_list arguments) {
    char text[200];
    std::vsnprintf(text, sizeof text, format, arguments);
    if (auto* kept = static_cast<std::string*>(first); kept->empty()) *kept = text;
    return 1;
  }

  std::string error_;
  std::string warning_;
  std::unique_ptr<TIFF, void (*)(TIFF*)> file_{nullptr, TIFFClose};
};

int depth_of(int format, int bits) {
  static const std::map<std::pair<int, int>, int> depths = {
      {{SAMPLEFORMAT_INT, 8}, CV_8S},      {{SAMPLEFORMAT_INT, 16}, CV_16S},
      {{SAMPLEFORMAT_INT, 32}, CV_32S},    {{SAMPLEFORMAT_UINT, 32}, CV_32S},
      {{SAMPLEFORMAT_IEEEFP, 16}, CV_16F}, {{SAMPLEFORMAT_IEEEFP, 32}, CV_32F},
      {{SAMPLEFORMAT_IEEEFP, 64}, CV_64F}};
  if (format == SAMPLEFORMAT_UINT && bits <= 16) return bits == 8 ? CV_8U : CV_16U;
  const auto found = depths.find({format, bits});
  if (found == depths.end())
    refuse("its samples of {} bits, in TIFF's format {}, are not read; save it with 8, 16 or 32",
           bits, format);
  return found->second;
}

/// Counts of 9 to 15 bits, with the highest bit first.
void unpack(const std::uint8_t* from, int bits, int count, std::uint16_t* to) {
  unsigned held = 0;
  for (int have = 0; count-- > 0; have -= bits) {
    for (; have < bits; have += 8) held = held << 8 | *from++;
    *to++ = held >> (have - bits) & ((1U << bits) - 1);
  }
}

/// Of strips or tiles whose bands are interleaved.
cv::Mat read_samples(Tiff& tiff, cv::Size size, int type, int bits) {
  const bool is_tiled = TIFFIsTiled(tiff.get()) != 0;
  const cv::Size piece =
      is_tiled
          ? cv::Size(tiff.field<std::uint32_t>(TIFFTAG_TILEWIDTH),
                     tiff.field<std::uint32_t>(TIFFTAG_TILELENGTH))
          : cv::Size(size.width, std::min<std::uint32_t>(
                                     tiff.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), size.height));
  const tmsize_t pitch = is_tiled ? TIFFTileRowSize(tiff.get()) : TIFFScanlineSize(tiff.get());
  tiff.require(!piece.empty() && pitch > 0 && pitch < INT_MAX);
  cv::Mat image(size, type), bytes(piece.height, pitch, CV_8U);
  const auto read = is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  for (int top = 0, index = 0; top < size.height; top += piece.height) {
    for (int left = 0; left < size.width; left += piece.width, ++index) {
      cv::Mat part = image(cv::Rect({left, top}, piece) & cv::Rect({}, size));
      tiff.decode([&] { return read(tiff.get(), index, bytes.data, -1) >= part.rows * pitch; });
      for (int y = 0; y < part.rows; ++y) {
        if (bits % 8 == 0) {
          std::memcpy(part.ptr(y), bytes.ptr(y), part.cols * part.elemSize());
        } else {
          unpack(bytes.ptr(y), bits, part.cols * part.channels(), part.ptr<std::uint16_t>(y));
        }
      }
    }
  }
  return image;
}

/// Palettes, bitmaps, YCbCr and the like, as libtiff shows them.
cv::Mat read_picture(Tiff& tiff, cv::Size size) {
  char reason[1024];
  TIFFRGBAImage trial;
  if (TIFFRGBAImageBegin(&trial, tiff.get(), 1, reason) == 0) {
    const bool has_palette = tiff.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_PALETTE;
    refuse("libtiff cannot show its {}-bit {} ({}); save it as grey or RGB",
           tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE), has_palette ? "palette" : "colours",
           reason);
  }
  TIFFRGBAImageEnd(&trial);
  cv::Mat image(size, CV_8UC4);
  const int as_stored = tiff.field<std::uint16_t>(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
  tiff.decode([&] {
    return TIFFReadRGBAImageOriented(tiff.get(), size.width, size.height,
                                     image.ptr<std::uint32_t>(), as_stored, 1) != 0;
  });
  return image;
}

/// libtiff stops inflating once it has enough pixels, and so never reaches the checksum.
void require_checksums(const Tiff& tiff, std::uint64_t file_bytes) {
  const int compression = tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION);
  if (compression != COMPRESSION_ADOBE_DEFLATE && compression != COMPRESSION_DEFLATE) return;
  const bool is_tiled = TIFFIsTiled(tiff.get()) != 0;
  const auto read = is_tiled ? TIFFReadRawTile : TIFFReadRawStrip;
  std::vector<Bytef> packed, pixels((is_tiled ? TIFFTileSize : TIFFStripSize)(tiff.get()));
  const std::uint32_t pieces = (is_tiled ? TIFFNumberOfTiles : TIFFNumberOfStrips)(tiff.get());
  for (std::uint32_t piece = 0; piece < pieces; ++piece) {
    packed.resize(std::min(TIFFGetStrileByteCount(tiff.get(), piece), file_bytes));
    tiff.require(read(tiff.get(), piece, packed.data(), packed.size()) > 0);
    uLongf size = pixels.size();
    if (uncompress(pixels.data(), &size, packed.data(), packed.size()) != Z_OK)
      refuse("the image is damaged: its pixels do not match their checksum");
  }
}

/// Before any room is taken for them. No codec packs by more than this.
void require_room(const Tiff& tiff, double bytes, const std::filesystem::path& path) {
  const bool is_raw = tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE;
  if (bytes > std::max(0x1p26, (is_raw ? 1.0 : 4e4) * std::filesystem::file_size(path))) {
    refuse("it is cut short: its header promises {:.0f} bytes of pixels", bytes);
  }
}

/// ImageJ past 4 GB, and tifffile's `truncate`, put all frames after the first one's directory.
/// A frame that was cut out of a stack may keep the description, but not the size.
bool hides_frames(const Tiff& tiff, std::uint64_t file_bytes) {
  const std::string description = tiff.text(TIFFTAG_IMAGEDESCRIPTION);
  const std::size_t count = description.find("\nimages=");
  return ((count != std::string::npos && std::strtol(&description[count + 8], nullptr, 10) > 1) ||
          description.find("\"truncated\": true") != std::string::npos) &&
         file_bytes / 2 >=
             TIFFVStripSize64(tiff.get(), tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH));
}

}  // namespace

std::vector<std::uint64_t> find_tiff_pages(const std::filesystem::path& path) {
  const Tiff tiff(path);
  if (TIFFLastDirectory(tiff.get()) != 0 && hides_frames(tiff, std::filesystem::file_size(path)))
    refuse(
        "it is a stack in a single page, as ImageJ saves large ones; save a page for each frame");
  std::vector<std::uint64_t> pages;
  while (true) {
    const bool is_page =
        (tiff.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) == 0;
    if (is_page || pages.empty()) pages.push_back(TIFFCurrentDirOffset(tiff.get()));
    if (TIFFLastDirectory(tiff.get()) != 0) return pages;
    tiff.require(TIFFReadDirectory(tiff.get()) != 0);
  }
}

TiffPage read_tiff_page(const std::filesystem::path& path, std::uint64_t start) {
  Tiff tiff(path);
  tiff.require(TIFFSetSubDirectory(tiff.get(), start) != 0);
  const double width = tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
               height = tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  if (width * height > 0x1p30 || std::max(width, height) > 0x1p20)
    refuse("it is past the limit of 2^30 pixels, or of 2^20 a side");
  const cv::Size size(width, height);
  const auto tag = [&](std::uint32_t which) -> int { return tiff.field<std::uint16_t>(which, 1); };
  const int bits = tag(TIFFTAG_BITSPERSAMPLE), bands = tag(TIFFTAG_SAMPLESPERPIXEL),
            kind = tag(TIFFTAG_PHOTOMETRIC), format = tag(TIFFTAG_SAMPLEFORMAT);
  if (const auto slices = tiff.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH); slices > 1)
    refuse("it is a volume of {} slices; save a page for each", slices);
  require_room(tiff, width * height * bands * bits / 8, path);
  if (TIFFIsCODECConfigured(tag(TIFFTAG_COMPRESSION)) == 0)
    refuse("libtiff lacks its compression, {}; save it with another", tag(TIFFTAG_COMPRESSION));

  std::uint16_t extras = 0, *meanings = nullptr;
  TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_EXTRASAMPLES, &extras, &meanings);
  const bool is_grey = kind == PHOTOMETRIC_MINISBLACK || kind == PHOTOMETRIC_MINISWHITE;
  // OpenCV writes RGBA with no such tag. One that says "unspecified" may mean near infrared.
  const bool is_untagged = kind == PHOTOMETRIC_RGB && tiff.warned_of("ExtraSamples doesn't match");
  const bool has_alpha = extras == 1 && (meanings[0] != EXTRASAMPLE_UNSPECIFIED || is_untagged);
  const bool is_plain = is_grey || kind == PHOTOMETRIC_RGB;
  if (is_plain && bands != (is_grey ? 1 : 3) + (has_alpha ? 1 : 0)) {
    refuse("it has {} bands, which are neither grey nor colour; save one band, or a page for each",
           bands);
  }
  const bool has_planes = bands > 1 && tag(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  // By default tifffile saves a stack of 3 or 4 frames as the planes of one colour picture.
  if (has_planes && (bits > 8 || tiff.text(TIFFTAG_SOFTWARE) == "tifffile.py")) {
    refuse(
        "its {} separate bands may be colours or frames; save it interleaved, or a page for each "
        "frame, as tifffile does with photometric='minisblack'",
        bands);
  }

  TiffPage page{{}, has_alpha && meanings[0] == EXTRASAMPLE_ASSOCALPHA, tag(TIFFTAG_ORIENTATION)};
  if (bits < 8 || !is_plain || has_planes) {
    page.pixels = read_picture(tiff, size);
    page.is_premultiplied = true;
  } else {
    page.pixels = read_samples(tiff, size, CV_MAKETYPE(depth_of(format, bits), bands), bits);
    if (kind == PHOTOMETRIC_MINISWHITE) {
      if (format != SAMPLEFORMAT_UINT || bits > 16 || page.is_premultiplied)
        refuse("it is min-is-white, with no plain value for black; save it as min-is-black");
      cv::absdiff(page.pixels, cv::Scalar((1 << bits) - 1, 0), page.pixels);
    }
  }
  require_checksums(tiff, std::filesystem::file_size(path));
  cv::Mat& pixels = page.pixels;
  if (format == SAMPLEFORMAT_UINT && bits == 32 && !cv::checkRange(pixels, true, nullptr, 0))
    refuse("it has counts of over 31 bits; save it with floats");
  if (pixels.depth() == CV_16F) pixels.convertTo(pixels, CV_32F);
  if (pixels.channels() >= 3) {
    const int red_for_blue[] = {0, 2, 2, 0};
    cv::mixChannels(std::vector{pixels.clone()}, std::vector{pixels}, red_for_blue, 2);
  }
  return page;
}

}  // namespace voxpix::datasets

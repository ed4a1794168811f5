#include "files/formats/image_formats.hpp"

#include <libexif/exif-data.h>
#include <webp/decode.h>
#include <webp/demux.h>

#include <memory>
#include <vector>

#include <opencv2/core.hpp>

namespace voxpix::datasets {
namespace {

double white_of(int depth) { return depth == CV_8U ? 255 : depth == CV_16U ? 65535 : 1; }

}  // namespace

bool has_transparency(const cv::Mat& image) {
  if (image.empty() || image.channels() % 2 == 1) return false;
  cv::Mat alpha;
  cv::extractChannel(image, alpha, image.channels() - 1);
  return cv::countNonZero(alpha < white_of(image.depth())) > 0;
}

cv::Mat over_white(const cv::Mat& image, bool is_premultiplied) {
  if (image.channels() % 2 == 1) return image;
  std::vector<cv::Mat> channels;
  cv::split(image, channels);
  const cv::Mat alpha = channels.back();
  channels.pop_back();
  const double white = white_of(image.depth());
  for (cv::Mat& channel : channels) {
    if (!is_premultiplied) cv::multiply(channel, alpha, channel, 1 / white);
    channel += cv::Mat(white - alpha);
  }
  cv::Mat opaque;
  cv::merge(channels, opaque);
  return opaque;
}

cv::Mat without_alpha(const cv::Mat& image) {
  if (image.channels() % 2 == 1) return image;
  std::vector<cv::Mat> channels;
  cv::split(image, channels);
  cv::Mat rest;
  cv::merge(channels.data(), channels.size() - 1, rest);
  return rest;
}

cv::Mat upright(const cv::Mat& image, int orientation) {
  if (orientation < 2 || orientation > 8) return image;
  cv::Mat turned = orientation > 4 ? image.t() : image;
  constexpr int kFlips[] = {1, -1, 0};  // left for right, both, and top for bottom
  cv::Mat flipped;
  if (orientation == 5) return turned;
  cv::flip(turned, flipped, kFlips[(orientation - 2) % 4]);
  return flipped;
}

int orientation_in_exif(std::string block) {
  // libexif wants the mark that a JPEG has. Some writers put it here too.
  const std::string mark("Exif\0\0", 6);
  if (block.rfind(mark, 0) != 0) block.insert(0, mark);
  const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(block.data()), block.size()),
      exif_data_unref);
  const ExifEntry* entry =
      exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  return entry != nullptr && entry->size >= 2
             ? exif_get_short(entry->data, exif_data_get_byte_order(exif.get()))
             : 1;
}

std::string exif_of_webp(const std::string& file) {
  const WebPData data{reinterpret_cast<const std::uint8_t*>(file.data()), file.size()};
  const std::unique_ptr<WebPDemuxer, void (*)(WebPDemuxer*)> demuxer(WebPDemux(&data),
                                                                     WebPDemuxDelete);
  WebPChunkIterator found;
  if (!demuxer || WebPDemuxGetChunk(demuxer.get(), "EXIF", 1, &found) == 0) return {};
  std::string block(reinterpret_cast<const char*>(found.chunk.bytes), found.chunk.size);
  WebPDemuxReleaseChunkIterator(&found);
  return block;
}

bool is_animated_webp(const std::string& file) {
  WebPBitstreamFeatures features{};
  WebPGetFeatures(reinterpret_cast<const std::uint8_t*>(file.data()), file.size(), &features);
  return features.has_animation != 0;
}

}  // namespace voxpix::datasets

#include <unistd.h>

#include <fstream>
#include <functional>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <voxpix/error.hpp>

#include "files/cloud.hpp"
#include "files/cloud_formats.hpp"
#include "generators/random.hpp"

namespace voxpix::datasets {
namespace {

namespace fs = std::filesystem;
using Row = std::vector<double>;
using RowMaker = std::function<Row(int index, double x, double y, double z)>;

auto is_refused(const std::string& cause) {
  return testing::ThrowsMessage<InvalidArgument>(testing::HasSubstr(cause));
}

class Clouds : public testing::Test {
 protected:
  static constexpr int kPoints = 600;

  Clouds() { fs::create_directory(folder_); }
  ~Clouds() override { fs::remove_all(folder_); }

  fs::path saved(const std::string& name, const std::string& content) const {
    std::ofstream(folder_ / name, std::ios::binary) << content;
    return folder_ / name;
  }

  double draw(double from, double to) { return random_.uniform(from, to); }

  std::vector<Row> rows(const RowMaker& make) {
    std::vector<Row> all;
    all.reserve(kPoints);
    for (int index = 0; index < kPoints; ++index)
      all.push_back(make(index, draw(-40, 40), draw(-40, 40), draw(-2, 6)));
    return all;
  }

  fs::path text(const RowMaker& make) {
    std::string content;
    for (const Row& row : rows(make)) content += fmt::format("{:.6f}\n", fmt::join(row, " "));
    return saved("a.txt", content);
  }

  fs::path bin(const RowMaker& make) {
    std::vector<float> values;
    for (const Row& row : rows(make)) values.insert(values.end(), row.begin(), row.end());
    return saved("a.bin", {reinterpret_cast<const char*>(values.data()), values.size() * 4});
  }

  fs::path floats(const std::vector<std::array<float, 3>>& points) const {
    return saved("a.pcd",
                 fmt::format("FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS {}\nDATA binary\n",
                             points.size()) +
                     std::string(reinterpret_cast<const char*>(points.data()), 12 * points.size()));
  }

  CloudTable moved(const fs::path& file, const Pose& pose, const CloudOptions& options = {}) const {
    write_moved_cloud(file, pose, folder_ / "out.pcd", options);
    return read_table(folder_ / "out.pcd", {});
  }

  const fs::path folder_ = testing::TempDir() + "voxpix-clouds-" + std::to_string(getpid());

 private:
  Random random_{1};
};

double first_value(const CloudTable& table, std::size_t field) {
  return load_double(table.point(0) + table.fields.at(field).offset, table.fields[field].type);
}

TEST_F(Clouds, TimesAndIndicesAreNotTakenForX) {
  double t = 0;
  const auto tick = [&](double most) { return t += draw(0, most); };
  const std::vector<RowMaker> makers = {
      [&](int, auto x, auto y, auto z) { return Row{tick(3e-4), x, y, z + 10}; },
      [&](int, auto x, auto y, auto z) { return Row{tick(1), x, y, z}; },
      [&](int, auto x, auto y, auto z) { return Row{draw(0, 0.1), x, y, z}; },
      [&](int, auto x, auto y, auto z) { return Row{345600 + tick(1), x, y, z + 10}; },
      [&](int, auto x, auto y, auto z) { return Row{345600 + tick(1), x + 5e5, y + 5e6, z + 90}; },
      [](int n, auto x, auto y, auto z) { return Row{345600.25 + (n >> 4) * 55e-6, x, y, z}; },
      [](int n, auto x, auto y, auto z) { return Row{1.0 * n * n, 1.0 * (n % 16), x, y, z}; },
      [](int n, auto x, auto y, auto z) { return Row{1.0 * (n >> 4), 1.0 * (n % 16), x, y, z}; },
      [](int n, auto x, auto y, auto z) { return Row{7, 1.0 * (n % 16), 1, x, y, z, 0.5}; }};
  for (const RowMaker& make : makers) {
    EXPECT_THAT([&] { read_cloud(text(make)); }, is_refused("--columns")) << &make - makers.data();
  }
}

TEST_F(Clouds, SortedCloudsGridsAndWallsAreRead) {
  double t = 0;
  const auto rising = [&] { return t += draw(0, 0.2); };
  const auto row = [](int n) { return 1.0 * (n >> 6); };
  const auto column = [](int n) { return 1.0 * (n % 64); };
  const std::vector<RowMaker> makers = {
      [&](int, auto, auto y, auto z) { return Row{rising(), y, z, draw(0, 255)}; },
      [&](int, auto, auto y, auto z) { return Row{5e5 + rising(), 5e6 + y, z, draw(0, 1)}; },
      [&](int, auto, auto y, auto z) { return Row{4e6 + rising(), 6e5 + y, 5e6 + z, draw(0, 1)}; },
      [&](int, auto x, auto y, auto z) { return Row{x, y, z, draw(-20, 5)}; },
      [&](int, auto, auto y, auto z) { return Row{draw(5, 5.01), y, z, draw(0, 1)}; },
      [](int, auto, auto y, auto z) { return Row{5.5, y, z, -0.6, 0.8, 0}; },
      [&](int n, auto, auto y, auto z) { return Row{row(n) / 4, y, z, draw(0, 1)}; },
      [&](int n, auto, auto, auto z) { return Row{row(n), column(n), z, draw(0, 255)}; },
      [&](int n, auto, auto, auto z) { return Row{column(n), row(n), z, 0.48, 0.64, 0.6}; },
      [&](int n, auto, auto, auto) { return Row{row(n), column(n), 3, 9, 8, 7, 0.48, 0.64, 0.6}; }};
  for (const RowMaker& make : makers) {
    EXPECT_NO_THROW(read_cloud(text(make))) << &make - makers.data();
  }
}

TEST_F(Clouds, ACommentMayListOrNumberTheColumns) {
  const auto first_point = [&](const std::string& above) {
    return read_table(saved("a.txt", above + "\n0.5 1 2 3\n"), {}).position(0);
  };
  for (const char* above :
       {"# Point cloud (t, x, y, z)", "# ['t', 'x', 'y', 'z']", "# ['t' 'x' 'y' 'z']",
        "# Scan 7 (t [s], x [m], y [m], z [m])", "# 0: t, 1: x, 2: y, 3: z",
        "# Scan 1\n# column 1: time\n# column 2: x (m)\n# column 3: y (m)\n# column 4: z (m)"}) {
    EXPECT_EQ(first_point(above), (Position{1, 2, 3})) << above;
  }
  for (const char* above : {"# Point cloud (x, y, z, i)", "# turned by (w, x, y, z) = 1 0 0 0",
                            "# 1. x\n# 2. y\n# 3. z", "# Full range scan 2"}) {
    EXPECT_EQ(first_point(above), (Position{0.5, 1, 2})) << above;
  }
  EXPECT_THAT([&] { first_point("# start (t, x, y, z) = 0 4 5 6"); }, is_refused("--columns"));
}

TEST_F(Clouds, AHeaderOfOtherQuantitiesIsRefused) {
  for (const std::string above : {"range,azimuth,elevation", "lat,lon,alt", "# r theta phi",
                                  "# columns: u, v, depth", "x,y,intensity"}) {
    EXPECT_THAT([&] { read_cloud(saved("a.csv", above + "\n1.5,2,3\n")); }, is_refused("--columns"))
        << above;
  }
}

TEST_F(Clouds, AWidePointInABinIsNotSeveralOfKittis) {
  for (const int width : {8, 11, 12, 13, 16, 20, 32}) {
    const fs::path file = bin([&](int, auto x, auto y, auto z) {
      Row row{x, y, z, 1};
      row.resize(width);
      return row;
    });
    EXPECT_THAT([&] { read_cloud(file); }, is_refused(fmt::format("like {} floats", width)));
  }
}

TEST_F(Clouds, ANarrowGridInABinIsNotOneWidePoint) {
  for (const int width : {2, 3, 4, 5, 8, 10, 12}) {
    const fs::path file = bin([&](int n, auto, auto, auto) {
      return Row{n % width - (width - 1) / 2.0, std::floor(1.0 * n / width) - 20, 0, 1};
    });
    EXPECT_EQ(read_cloud(file).points.size(), kPoints) << width;
  }
}

TEST_F(Clouds, FloatsBecomeDoublesOnlyIfTheMoveWouldRoundThem) {
  const auto by = [](double x) { return Pose(Eigen::Translation3d(x, 0, 0)); };
  const fs::path stray = floats({{1.25F, 2, 3}, {3.4e38F, 3.4e38F, 3.4e38F}});
  EXPECT_EQ(moved(stray, by(500000.123)).position(0)[0], 1.25 + 500000.123);
  EXPECT_EQ(moved(stray, by(1) * Eigen::AngleAxisd(1e-3, Eigen::Vector3d::UnitZ())).stride, 12);

  const fs::path far = floats({{5400000.5F, 2, 3}, {0, 0, 0}});
  EXPECT_EQ(moved(far, by(0.2)).position(0)[0], 5400000.5 + 0.2);
  EXPECT_EQ(moved(far, by(2)).stride, 12);
  EXPECT_EQ(moved(far, by(-5400000.2)).stride, 12);

  const fs::path millimetres = floats({{45000.5F, 2, 3}, {100, 0, 0}});
  EXPECT_EQ(moved(millimetres, by(5000.123)).stride, 12);
}

TEST_F(Clouds, ColumnsThatAreNoLengthsKeepTheirDigits) {
  const fs::path file = saved("a.csv",
                              "x,y,z,lat,time,intensity,gain\n"
                              "1,2,3,47.37708302,900.000001,77.123456789,12.3\n");
  const CloudTable table = moved(file, Pose::Identity());
  EXPECT_EQ(first_value(table, 3), 47.37708302);
  EXPECT_EQ(first_value(table, 4), 900.000001);
  EXPECT_EQ(first_value(table, 5), 77.123456789F);
  EXPECT_EQ(first_value(table, 6), 12.3F);
  EXPECT_THAT([&] { write_moved_cloud(file, Pose::Identity(), folder_ / "a.bin", {7}); },
              is_refused("'lat'"));
}

TEST_F(Clouds, NormalsTurnUnderAnyUsualNameOrNone) {
  const Pose quarter(Eigen::AngleAxisd(M_PI / 2, Eigen::Vector3d::UnitZ()));
  const auto expect_turned = [&](const std::string& content, const CloudOptions& options = {}) {
    const CloudTable table = moved(saved("a.csv", content), quarter, options);
    const auto normals = normals_of(table.fields);
    ASSERT_TRUE(normals) << content;
    EXPECT_NEAR(first_value(table, (*normals)[0]), -0.8, 1e-6) << content;
    EXPECT_NEAR(first_value(table, (*normals)[1]), 0.6, 1e-6) << content;
  };
  for (const std::string names :
       {"Normals:0,Normals:1,Normals:2", "normal x,normal y,normal z",
        "Normals_x,Normals_y,Normals_z", "x_normal,y_normal,z_normal",
        "normal[0],normal[1],normal[2]", "surface_nx,surface_ny,surface_nz"}) {
    expect_turned("px,py,pz," + names + "\n1,2,3,0.6,0.8,0\n");
  }
  expect_turned("1,2,3,0,0,0,0.6,0.8,0\n");
  expect_turned("1,2,3,1.0,0.0,0.0,0.6,0.8,0\n");
  expect_turned("1,2,3,77,0.6,0.8,0\n4,5,6,78,0,0,0\n");
  expect_turned("# x y z\n1,2,3,0.6,0.8,0\n");
  expect_turned("9,1,2,3,0.6,0.8,0\n", {0, {}, Axes{1, 2, 3}});
  const fs::path colours = saved("a.csv", "1,2,3,0.6,0.8,0\n4,5,6,0.1,0.1,0.1\n");
  EXPECT_FALSE(normals_of(moved(colours, quarter).fields));
}

TEST_F(Clouds, ADotInANameStartsACountOrAFraction) {
  using List = std::vector<std::string>;
  for (const List& names :
       {List{"run1.0", "run1.2", "run1.10", "run1.23", "run2.1"},
        List{"9.9", "10.0", "10.15", "10.2"}, List{"0.05", "0.10", "0.5"},
        List{"2024.10.30_1.25", "2024.10.30_1.5"}, List{"2024.01.05_1.9", "2024.01.05_1.10"}}) {
    for (const std::string& name : names) saved(name + ".pcd", "");
    List found;
    for (const fs::path& file : list_clouds(folder_)) {
      found.push_back(file.stem());
      fs::remove(file);
    }
    EXPECT_EQ(found, names);
  }
}

TEST_F(Clouds, AFolderOfLasFilesPointsToPython) {
  saved("1.las", "LASF");
  EXPECT_THAT([&] { list_clouds(folder_); }, is_refused("laspy"));
  const fs::path scan = saved("2.pcd", "");
  EXPECT_THAT(list_clouds(folder_), testing::ElementsAre(scan));
}

}  // namespace
}  // namespace voxpix::datasets

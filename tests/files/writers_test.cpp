#include <unistd.h>

#include <cmath>
#include <fstream>

// Clang cannot compile these two of an older Boost, and only PCL's writers call them.
#ifdef __clang__
#include <boost/numeric/conversion/cast.hpp>
template <>
int boost::numeric_cast<int>(signed char);
template <>
unsigned boost::numeric_cast<unsigned>(unsigned char);
#endif

#include <gmock/gmock.h>
#include <pcl/io/pcd_io.h>
#include <pcl/io/ply_io.h>
#include <pcl/point_types.h>

#include "files/cloud.hpp"

namespace voxpix::datasets {
namespace {

using PclCloud = pcl::PointCloud<pcl::PointXYZRGBNormal>;

/// Each test writes through a chain of formats, and reads the last file with PCL.
class Writers : public testing::TestWithParam<std::vector<std::string>> {
 protected:
  Writers() { std::filesystem::create_directory(folder_); }
  ~Writers() override { std::filesystem::remove_all(folder_); }

  PclCloud converted(const std::string& name, const std::string& content) const {
    std::filesystem::path file = folder_ / name;
    std::ofstream(file) << content;
    for (const std::string& extension : GetParam()) {
      const std::filesystem::path next = file.string() + extension;
      write_moved_cloud(file, Pose::Identity(), next);
      file = next;
    }
    PclCloud cloud;
    EXPECT_EQ(file.extension() == ".pcd" ? pcl::PCDReader().read(file, cloud)
                                         : pcl::PLYReader().read(file, cloud),
              0);
    return cloud;
  }

 private:
  const std::filesystem::path folder_ =
      testing::TempDir() + "voxpix-writers-" + std::to_string(getpid());
};

TEST_P(Writers, PclFindsThePointsNormalsAndColoursOfATextCloud) {
  const PclCloud cloud = converted("a.csv",
                                   "x,y,z,red,green,blue,nx,ny,nz\n"
                                   "1.1,2.2,3.3,10,20,30,0,0.6,0.8\n"
                                   "-4.4,5.5,6.6,200,100,50,1,0,0\n");
  ASSERT_EQ(cloud.size(), 2);
  EXPECT_EQ(cloud[1].getVector3fMap(), Eigen::Vector3f(-4.4F, 5.5F, 6.6F));
  EXPECT_EQ(cloud[0].getNormalVector3fMap(), Eigen::Vector3f(0, 0.6F, 0.8F));
  EXPECT_EQ(cloud[1].getRGBVector3i(), Eigen::Vector3i(200, 100, 50));
}

TEST_P(Writers, AnOrganisedCloudWithAHoleKeepsItsShape) {
  const PclCloud cloud =
      converted("a.pcd",
                "VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 2\n"
                "HEIGHT 2\nPOINTS 4\nDATA ascii\n1 2 3\nnan nan nan\n4 5 6\n7 8 9\n");
  ASSERT_EQ(std::pair(cloud.width, cloud.height), std::pair(2U, 2U));
  EXPECT_TRUE(std::isnan(cloud.at(1, 0).x));
  EXPECT_EQ(cloud.at(1, 1).getVector3fMap(), Eigen::Vector3f(7, 8, 9));
}

INSTANTIATE_TEST_SUITE_P(Chains, Writers,
                         testing::Values(std::vector<std::string>{".pcd"},
                                         std::vector<std::string>{".ply"},
                                         std::vector<std::string>{".ply", ".pcd"},
                                         std::vector<std::string>{".pcd", ".ply", ".ply"}));

}  // namespace
}  // namespace voxpix::datasets

#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace voxpix::datasets {

using Names = std::vector<std::string>;
using Axes = std::array<std::size_t, 3>;

/// The columns of x, y and z, if the names leave no doubt. They are named alike, as `pos_x`,
/// `pos_y` and `pos_z` are, or as a surveyor would name them.
std::optional<Axes> axes_among(const Names& names);

/// Whether at least `min_named` axes are named, and one of them not in its usual column.
bool has_axis_out_of_place(const Names& names, int min_named);

/// Such columns often precede the coordinates.
bool is_usual_column(const std::string& name);

/// Whether at least `min_named` of the first three are plainly no axis, as `azimuth` is.
bool starts_with_other_quantities(const Names& names, int min_named);

bool is_time_or_degrees(const std::string& name);

/// Whether PCL's point types have a float of this name, besides x, y and z.
bool is_float_in_pcl(const std::string& name);

/// The columns of a normal, such as `nx`, `x_normal` or `Normals:0`.
std::optional<Axes> normals_among(const Names& names);

}  // namespace voxpix::datasets

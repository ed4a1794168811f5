#include "files/formats/formats.hpp"
#include "files/formats/ply_types.hpp"

namespace voxpix::datasets {

void write_ply(std::ostream& file, const CloudTable& table) {
  const std::vector<Field>& fields = table.fields;
  file << "ply\nformat binary_little_endian 1.0\n" << table.ply_comments;
  if (table.height > 1) {  // as PCL reads the shape
    file << "obj_info num_cols " << table.size() / table.height << "\nobj_info num_rows "
         << table.height << '\n';
  }
  file << "element vertex " << table.size() << '\n';
  for (const Field& field : fields) {
    file << "property " << (field.count == 1 ? "" : "list uint ") << ply_name(field.type) << ' '
         << field.name << '\n';
  }
  file << table.ply_other_header << "end_header\n";

  std::string row;
  for (std::size_t index = 0; index < table.size(); ++index) {
    row.clear();
    for (const Field& field : fields) {
      const auto count = static_cast<std::uint32_t>(field.count);
      if (count != 1) row.append(reinterpret_cast<const char*>(&count), sizeof count);
      row.append(table.point(index) + field.offset, field.bytes());
    }
    file << row;
  }
  file.write(table.ply_other_data.data(), table.ply_other_data.size());
}

}  // namespace voxpix::datasets

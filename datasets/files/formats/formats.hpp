#pragma once

#include <ostream>

#include "files/cloud_table.hpp"
#include "files/input_file.hpp"

// One reader and one writer for each cloud format. They throw the cause without the file's name,
// and no reader allocates for more points than the file's size has room for.
namespace voxpix::datasets {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "binary clouds are little-endian");

// These two may throw NeedsDoubles, unless `in_doubles` widens the coordinates.
CloudTable read_pcd(const InputFile& file, bool in_doubles);
void write_pcd(std::ostream& file, const CloudTable& table);
CloudTable read_ply(const InputFile& file, bool in_doubles);
void write_ply(std::ostream& file, const CloudTable& table);

CloudTable read_bin(const InputFile& file, int floats);
void write_bin(std::ostream& file, const CloudTable& table, int floats);

CloudTable read_text(const InputFile& file, const std::optional<Axes>& columns);
void write_text(std::ostream& file, const CloudTable& table, char delimiter);

/// For a table from `read_text`: that text again, with the table's coordinates and normals in their
/// cells.
void rewrite_text(std::ostream& file, const CloudTable& table);
/// For a table from `read_text`: a table of all its columns, which must be numbers.
CloudTable with_text_columns(const CloudTable& table);

/// For a table from another format: the names and types under which PCL, and the programs that
/// follow it, find the fields in a PCD or else a PLY file.
CloudTable with_usual_fields(const CloudTable& table, bool for_pcd);

/// Whether a float would be printed as the same number. This suits a value of any unit.
bool float_keeps_digits(double value);

}  // namespace voxpix::datasets
